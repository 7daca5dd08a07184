import random
import re
import textwrap

import numpy as np
import pytest
from prose import ChineseGenerator, SpanishGenerator, join_paragraphs
from support import load_documents, read_file_tree, run_tokenmill, write_documents

from tokenmill.corpus.decontamination.index import ItemIndex
from tokenmill.corpus.decontamination.items import find_test_sets
from tokenmill.corpus.decontamination.settings import DecontaminateSettings
from tokenmill.corpus.decontamination.stage import decontaminate_documents
from tokenmill.corpus.execution import MERGE_PHASE, Execution
from tokenmill.corpus.letters import extract_letters
from tokenmill.documents import batches, writer
from tokenmill.documents.drops import find_drops
from tokenmill.documents.stats import StageStats
from tokenmill.utils.string_array import StringArray

EDITS = [
    str,
    str.upper,
    lambda text: re.sub(r"[.。]", "", text),
    lambda text: text.replace(" ", ",  ").replace("ó", "o"),
    lambda text: "-\n".join(text[start : start + 13] for start in range(0, len(text), 13)),
]


def convert_to_letters(strings):
    array = StringArray.from_items(map(str.encode, strings))
    return extract_letters(array.data, array.offsets[:-1], array.offsets[1:])


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.slow
def test_index_matches_exhaustive_search(seed):
    rng = random.Random(seed)
    length, words = rng.randint(24, 72), ["a" * 9, "ab", "bcabcabca", "c" * 15, "abcdefghijk"]

    def make_string(word_count):
        return "".join(rng.choices(words, k=word_count))

    items = [make_string(rng.randint(5, 14))[: rng.randint(10, 120)] for _ in range(30)]
    texts = [make_string(rng.randint(0, 30)) for _ in range(20)]
    sets, expected, offset = np.sort(rng.choices(range(3), k=len(items))), set(), 0
    for text in texts:
        for item, set_index in zip(items, sets, strict=True):
            size = min(len(item), length)
            for start in range(len(text) - size + 1):
                if text[start : start + size] in item:
                    expected |= {(set_index, offset + start + i) for i in range(size)}
        offset += len(text)
    index = ItemIndex(convert_to_letters(items), sets, length)
    matches = zip(*index.find_matches(convert_to_letters(texts)), strict=True)
    assert {(sets[item], i) for start, end, item in matches for i in range(start, end)} == expected


@pytest.mark.parametrize("language", [SpanishGenerator, ChineseGenerator])
def test_planted_items_are_removed_with_their_paragraph_only(decontaminate, language):
    generator = language()
    long_items = [generator.make_paragraph() for _ in range(50)]
    short_items = [generator.space.join(generator.make_words(4)) for _ in range(50)]
    excerpts = [item[len(item) // 4 : -len(item) // 4] for item in long_items[:25]]
    texts, expected = [], []
    for index, item in enumerate([*excerpts, *long_items[25:], *short_items]):
        before, after, context = generator.make_paragraphs(3)
        planted = EDITS[index % len(EDITS)](item)
        texts.append(
            join_paragraphs(before, f"{context} {planted}" if index % 2 else planted, after)
        )
        expected += [before, after]
    test_set = [{"text": item} for item in [*long_items, *short_items]]
    assert decontaminate(texts, test_set) == expected


def test_less_than_an_ngram_or_a_whole_short_item_is_no_match(decontaminate):
    long_item, short_item = "".join(SpanishGenerator().make_words(30)), "¿Quién pintó el Guernica?"
    texts = [
        f"1 {long_item[20:69]} 2",
        "Nadie sabe quién pintó el cuadro.",
        f"1 {long_item[20:70]}",
    ]
    assert decontaminate(texts, [long_item, short_item]) == texts[:2]
    assert decontaminate(texts, [long_item], ngram_letters=49) == texts[1:2]


def test_item_is_found_across_lines_that_are_paragraphs(decontaminate):
    before, item, after = SpanishGenerator().make_paragraphs(3)
    text = "\n".join([before, *textwrap.wrap(item, 30), after])
    assert decontaminate([text], [item]) == [before, after]


def test_match_that_runs_on_by_chance_keeps_the_neighbour(decontaminate):
    first, second = SpanishGenerator().make_paragraphs(2)
    neighbour = f"{second[:4]} y otras cosas distintas."
    assert decontaminate([join_paragraphs(first, neighbour)], [f"{first} {second}"]) == [neighbour]


def test_tiny_item_matches_only_as_a_paragraph(decontaminate):
    texts = ["Dijo que llueve mucho allí.", "¡Llueve mucho!", "Sí."]
    assert decontaminate(texts, ["Llueve mucho.", "Sí."]) == [texts[0], texts[2]]


def test_short_answers_and_labels_remove_nothing(decontaminate):
    record = {"question": "quién ganó la guerra", "answers": ["Estados Unidos de América", "Rusia"]}
    record |= {"label": "contradiction", "note": "Nadie la ganó del todo."}
    texts = ["Viajó a Estados Unidos de América.", "Contradiction", "Rusia"]
    planted = ["Y bien: ¿quién ganó la guerra?", "Según él, nadie la ganó del todo"]
    assert decontaminate([*texts, *planted], [record]) == texts


def test_code_block_goes_whole_but_a_text_without_breaks_does_not(decontaminate):
    generator = SpanishGenerator()
    item, line = generator.make_sentence(), generator.make_paragraph(600)
    code = f"Antes.\n\n```\nx = 1\n\n# {item}\n\ny = 2\n```\n\nDespués."
    *around_code, first, second = decontaminate([code, f"{line} {item} {line}"], [item])
    assert around_code == ["Antes.", "Después."]
    assert item not in first + second
    assert len(first + second) > 0.9 * 2 * len(line)


def test_drops_name_the_item_and_hits_are_counted_by_test_set(decontaminate, tmp_path):
    one, two, shared, unseen, kept = SpanishGenerator().make_paragraphs(5)
    texts = [one, join_paragraphs(kept, two, kept), join_paragraphs(shared, kept)]
    decontaminate(texts, {"a.jsonl": [one, two, shared], "b.jsonl": [shared], "c.txt": unseen})
    ids = [document.id for document in load_documents(tmp_path / "out")]
    assert ids == ["test:1#1", "test:1#2", "test:2"]
    drops = [drop for _, drop in find_drops([tmp_path / "out"], reason="contaminated")]
    assert [(drop.id, drop.whole, drop.text, drop.duplicate_of) for drop in drops[:2]] == [
        ("test:0", True, one[:300], "a.jsonl#1"),
        ("test:1", False, two[:300], "a.jsonl#2"),
    ]
    hits = StageStats.load(tmp_path / "out").notes["test_set_hits"]
    assert dict(hits) == {"a.jsonl": 3, "b.jsonl": 1, "c.txt": 0}


def test_output_is_independent_of_workers_and_partitions(decontaminate, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "ROW_GROUP_BYTES", 9000)
    monkeypatch.setattr(batches, "BATCH_BYTES", 9000)
    generator, settings = SpanishGenerator(), DecontaminateSettings()
    texts = [generator.make_text() for _ in range(30)]
    decontaminate(texts, [text[600:800] for text in texts[::3]])
    arguments = [tmp_path / "in"], find_test_sets([tmp_path / "test.jsonl"], settings)
    for phase, index in [("remove", 2), ("remove", 0), ("remove", 1), (MERGE_PHASE, 0)]:
        job = {"phase": phase, "partition_index": index, "partition_count": 3, "worker_count": 1}
        execution = Execution(work_directory=tmp_path / "work", **job)
        decontaminate_documents(*arguments, tmp_path / "merged", settings, execution)
    assert read_file_tree(tmp_path / "merged") == read_file_tree(tmp_path / "out")


def test_command_takes_several_test_sets_and_prints_their_hits(tmp_path):
    first, second, third, kept = SpanishGenerator().make_paragraphs(4)
    write_documents(tmp_path / "in", [first, second, third, kept])
    (tmp_path / "a.txt").write_text(first)
    (tmp_path / "b.txt").write_text(second)
    (tmp_path / "c.jsonl").write_text(f'{{"body": "{third}", "other": "{kept}"}}')
    command = "decontaminate in --against a.txt b.txt -o out --text c.jsonl --text-field body"
    completed = run_tokenmill(*command.split(), cwd=tmp_path)
    assert "b.txt: 1 item, found in 1 paragraph" in completed.stdout
    assert [document.text for document in load_documents(tmp_path / "out")] == [kept]
    summary = run_tokenmill("inspect", "out", cwd=tmp_path).stdout
    assert re.search(r"paragraphs removed\s+a.txt +1 +1", summary)


@pytest.mark.parametrize("marker", ["1. ", "12) ", "[3] ", "4、"])
def test_list_number_is_not_part_of_a_short_item(decontaminate, marker):
    item = "¿Cuál es la capital de Australia?"
    assert decontaminate([f"Dime: {item}", "Otro."], {"test.txt": marker + item}) == ["Otro."]


def test_question_without_spaces_is_the_main_text(decontaminate):
    record = {"q": "เมืองหลวงของประเทศไทยคืออะไร", "topic": "world geography"}
    texts = [f"ครูถามว่า{record['q']}ครับ", "World geography"]
    assert decontaminate(texts, [record]) == texts[1:]
