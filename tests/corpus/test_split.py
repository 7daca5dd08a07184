import json
import re
import shutil
from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prose import ChineseGenerator, SpanishGenerator, join_paragraphs
from support import load_documents, read_file_tree, run_tokenmill, write_documents

from tokenmill.corpus.execution import MERGE_PHASE, Execution
from tokenmill.corpus.split import copies
from tokenmill.corpus.split.ngrams import PASSAGE_LETTERS
from tokenmill.corpus.split.settings import PHASE_NAMES, SPLIT_NAMES, SplitSettings
from tokenmill.corpus.split.stage import run_split, split_documents
from tokenmill.documents import batches, writer
from tokenmill.documents.drops import find_drops
from tokenmill.documents.ids import get_parent_id
from tokenmill.documents.schema import Document
from tokenmill.documents.stats import StageStats


class ThaiGenerator(SpanishGenerator):
    space = full_stop = ""

    def make_word(self):
        return "".join(chr(self.random.randrange(0xE01, 0xE2F)) for _ in range(5))


@pytest.fixture
def split(tmp_path):
    def run_split(texts, **settings):
        directory, output_directory = write_documents(tmp_path / "in", texts), tmp_path / "out"
        split_documents([directory], output_directory, SplitSettings(**settings), worker_count=1)
        splits = (
            load_documents(output_directory / "train"),
            load_documents(output_directory / "validation"),
        )
        for name, documents in zip(("train", "validation"), splits, strict=True):
            kept = StageStats.load(output_directory / name).total.kept
            assert (kept.documents, kept.bytes) == (len(documents), count_bytes(documents))
        return splits

    return run_split


def count_bytes(documents):
    return sum(len(document.text.encode()) for document in documents)


def list_passages(documents):
    """Return every run of letters that is long enough to be found in both splits."""
    texts = ("".join(re.findall(r"[^\W_]", document.text.lower())) for document in documents)
    return {
        text[start : start + length]
        for text in texts
        for length in [PASSAGE_LETTERS // (3 if text[:1] >= "\u4e00" else 1) + 1]
        for start in range(len(text) - length + 1)
    }


def list_drops(tmp_path):
    return [drop for _, drop in find_drops([tmp_path / "out"])]


def read_leakage(tmp_path):
    return json.loads((tmp_path / "out/_split.json").read_text())["validation_in_train"]


def test_single_book_fills_both_splits_with_maximal_pieces(split):
    book = Document(
        "b", "gutenberg", "1.txt", "Libro", SpanishGenerator().make_text(1500), "yo", book=1
    )
    train, validation = split([book], validation_share=0.1)
    pieces = sorted([*train, *validation], key=lambda piece: int(piece.id.removeprefix("b#")))
    assert join_paragraphs(*(piece.text for piece in pieces)) == book.text
    assert {piece._replace(id="b", text=book.text) for piece in pieces} == {book}
    assert pieces[::2] in (train, validation)
    assert 0.02 < count_bytes(validation) / count_bytes([book]) < 0.3


def test_short_documents_are_intact_and_match_validation_share(split):
    generator = SpanishGenerator()
    texts = [
        join_paragraphs(generator.make_sentence(), generator.make_sentence()) for _ in range(4000)
    ]
    train, validation = split(texts, validation_share=0.1)
    assert Counter(document.text for document in [*train, *validation]) == Counter(texts)
    assert len(validation) == pytest.approx(400, abs=60)
    assert split(texts, validation_share=0.1, seed=1)[1] != validation
    assert split(texts, validation_share=0)[1] == []
    extended_validation = split([*texts, *generator.make_paragraphs(500)], validation_share=0.1)[1]
    assert extended_validation[: len(validation)] == validation


@pytest.mark.parametrize("seed", range(5))
def test_every_source_of_small_corpus_is_in_both_splits(split, seed):
    generator = SpanishGenerator(seed)
    sizes = {"wiki": [5] * 30, "books": [40] * 3, "poem": [3]}
    corpus = [
        Document(f"{source}:{index}", source, "o", "", generator.make_text(paragraphs))
        for source in sizes
        for index, paragraphs in enumerate(sizes[source])
    ]
    train, validation = split(corpus)
    assert (
        {document.source for document in train}
        == {document.source for document in validation}
        == set(sizes)
    )
    assert count_bytes(validation) < 0.15 * count_bytes(corpus)


@pytest.mark.parametrize("texts", [["Hola."], ["a", "a"], ["a", "b"], [""], ["a" * 5000, "b"]])
def test_training_is_never_empty(split, texts):
    for seed in range(6):
        train, _ = split(texts, validation_share=0.5, seed=seed)
        assert 2 * count_bytes(train) >= len("".join(texts))
        assert train


def test_empty_input_gives_empty_splits(split, tmp_path):
    assert split([]) == ([], [])
    assert read_leakage(tmp_path) == 0


@pytest.mark.parametrize("line_count", [30, 900])
def test_book_without_blank_lines_is_split_at_newlines(split, line_count):
    lines = SpanishGenerator().make_paragraphs(line_count)
    train, validation = split(["\n".join(lines)])
    assert validation
    assert sorted(
        line for document in [*train, *validation] for line in document.text.split("\n")
    ) == sorted(lines)


@settings(max_examples=40)
@given(st.lists(st.text("añ人 \n", max_size=200), min_size=1, max_size=5), st.integers(1, 40))
def test_pieces_preserve_text_except_separating_newlines(split, texts, block_bytes):
    train, validation = split(texts, validation_share=0.4, block_bytes=block_bytes)
    pieces = defaultdict(dict)
    for document in [*train, *validation]:
        name, _, piece_number = document.id.partition("#")
        pieces[name][int(piece_number or 0)] = document.text
    for index, text in enumerate(texts):
        rejoined = join_paragraphs(*(piece for _, piece in sorted(pieces[f"test:{index}"].items())))
        assert rejoined.split() == text.split()


SHAPES = {
    "title and lines": lambda g: ["Título\n\n" + "\n".join(g.make_sentence() for _ in range(350))],
    "one line": lambda g: [g.make_paragraph(500)],
    "long lines": lambda g: ["\n".join(g.make_paragraph(100) for _ in range(8))],
    "no sentence ends": lambda g: [g.space.join(g.make_words(6000))],
    "few books": lambda g: [g.make_text(count) for count in (100, 20, 3)],
    "one book and many notes": lambda g: [g.make_text(300), *g.make_words(300)],
    "pasted twice": lambda g: [join_paragraphs(*[g.make_text(100)] * 2)],
    "pasted on one line": lambda g: [" ".join([g.make_paragraph(300)] * 3)],
    "two editions": lambda g: [text := g.make_text(100), text.upper().replace("\n\n", "\n")],
    "near copies": lambda g: [p + end for p in g.make_paragraphs(200) for end in ("", " Fin.")],
    "exact copies": lambda g: g.make_paragraphs(200) * 2,
}


@pytest.mark.parametrize("language", [SpanishGenerator, ChineseGenerator, ThaiGenerator])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.slow
def test_any_shape_gives_the_share_and_no_shared_passage(split, tmp_path, shape, language):
    texts = SHAPES[shape](language())
    train, validation = split(texts)
    size = len("".join(texts).encode())
    assert 0.005 <= count_bytes(validation) / size <= 0.02
    assert count_bytes(train) >= 0.93 * size
    assert not list_passages(validation) & list_passages(train)
    assert read_leakage(tmp_path) == 0
    if not re.search("pasted|editions|near", shape):
        assert not list_drops(tmp_path)


def test_text_pasted_twice_loses_only_copies_of_validation(split, tmp_path):
    paragraphs = SpanishGenerator().make_paragraphs(400)
    train, validation = split([join_paragraphs(*paragraphs, "\n\n\n".join(paragraphs))])
    kept, held_out = (
        {paragraph for piece in pieces for paragraph in re.split("\n+", piece.text)}
        for pieces in (train, validation)
    )
    assert held_out == set(paragraphs) - kept != set()
    assert {drop.reason for drop in list_drops(tmp_path)} == {"in_validation"}


@pytest.mark.parametrize("separator", ["\n", "\n\n", " "])
@pytest.mark.parametrize("paragraph", ["Hola, mundo.", SpanishGenerator().make_sentence()])
def test_one_repeated_paragraph_stays_on_one_side(split, paragraph, separator):
    texts = [separator.join([paragraph] * count) for count in (3000, 3000, 1234)]
    train, validation = split(texts)
    assert ([document.text for document in train], validation) == (texts, [])


def test_boilerplate_is_dropped_from_validation_only(split, tmp_path):
    generator = SpanishGenerator()
    footer, bodies = generator.make_paragraph(), generator.make_paragraphs(500)
    train, validation = split([join_paragraphs(body, footer) for body in bodies])
    assert 5 <= len(validation) <= 20
    assert all(document.text in bodies for document in validation)
    assert all(document.text.endswith(footer) for document in train)
    assert len(train) + len(validation) == len(bodies)
    drops = [(drop.id, drop.reason, drop.text) for drop in list_drops(tmp_path)]
    assert drops == [(document.id, "in_training", footer[:300]) for document in validation]


def test_unique_documents_are_preferred_to_dropping_text(split, tmp_path):
    generator = SpanishGenerator()
    quotation = generator.make_paragraph()
    texts = [f"{p} {quotation * (i % 2)}" for i, p in enumerate(generator.make_paragraphs(600))]
    train, validation = split(texts, validation_share=0.05)
    assert not any(quotation in document.text for document in validation)
    assert Counter(document.text for document in [*train, *validation]) == Counter(texts)


@pytest.mark.parametrize(
    ("count", "hold_out", "is_whole"),
    [(200, "auto", True), (30, "auto", False), (30, "documents", True), (200, "blocks", False)],
)
def test_whole_documents_are_held_out_where_there_are_many(split, count, hold_out, is_whole):
    generator = SpanishGenerator()
    texts = [generator.make_text(6) for _ in range(count)]
    _, validation = split(texts, hold_out=hold_out, validation_share=0.05, block_bytes=512)
    assert {document.text in texts for document in validation} == {is_whole}


def test_pieces_from_earlier_stages_are_held_out_together(split):
    generator = SpanishGenerator()
    ids = [f"web:a.jsonl#{index}:0000abcd#{piece}" for index in range(250) for piece in (1, 2)]
    pieces = [Document(name, "web", "a.jsonl", "", generator.make_sentence()) for name in ids]
    _, validation = split(pieces, validation_share=0.1)
    assert set(Counter(get_parent_id(piece.id) for piece in validation).values()) == {2}


def test_document_in_two_sources_is_not_on_both_sides(split):
    texts = SpanishGenerator().make_paragraphs(300)
    corpus = [Document(f"{s}:{i}", s, "o", "", t) for s in "ab" for i, t in enumerate(texts)]
    train, validation = split([*corpus[:400], *corpus[550:]], validation_share=0.1)
    assert {document.source for document in validation} == {"a", "b"}
    assert not list_passages(validation) & list_passages(train)


@pytest.mark.parametrize("partition_count", [2, 7])
def test_output_is_independent_of_partitions(tmp_path, monkeypatch, partition_count):
    monkeypatch.setattr(writer, "ROW_GROUP_BYTES", 40_000)
    monkeypatch.setattr(batches, "BATCH_BYTES", 40_000)
    generator, split_settings = SpanishGenerator(), SplitSettings(validation_share=0.1)
    footer, bodies = generator.make_sentence() * 2, generator.make_paragraphs(150)
    texts = [join_paragraphs(title, body, footer) for title in ("Uno", "Dos") for body in bodies]
    inputs = [write_documents(tmp_path / "in", texts)]
    split_documents(inputs, tmp_path / "single", split_settings)
    monkeypatch.setattr(copies, "BATCHES_PER_CANDIDATE_BUCKET", 1)
    jobs = [(phase, index) for phase in PHASE_NAMES for index in range(partition_count)]
    for phase, index in [*jobs, (MERGE_PHASE, 0)]:
        partition = {"partition_index": index, "partition_count": partition_count}
        execution = Execution(work_directory=tmp_path / "work", phase=phase, **partition)
        run_split(inputs, tmp_path / "out", split_settings, execution)
    assert read_file_tree(tmp_path / "out") == read_file_tree(tmp_path / "single")
    assert all(StageStats.load(tmp_path / "out" / name).total.dropped for name in SPLIT_NAMES)


def test_output_is_independent_of_workers_input_order_and_paths(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "ROW_GROUP_BYTES", 9000)
    monkeypatch.setattr(batches, "BATCH_BYTES", 9000)
    generator = SpanishGenerator()
    first_input, second_input = (
        write_documents(tmp_path / source, [generator.make_text(9) for _ in range(20)], source)
        for source in "ab"
    )
    split_documents(
        [first_input, second_input], tmp_path / "first", SplitSettings(), worker_count=1
    )
    copy = shutil.copytree(first_input, tmp_path / "z")
    split_documents([second_input, copy], tmp_path / "second", SplitSettings(), worker_count=4)
    assert read_file_tree(tmp_path / "first") == read_file_tree(tmp_path / "second")


@pytest.mark.slow
def test_command_prints_leakage_and_validates_share(tmp_path):
    directory = write_documents(tmp_path / "in", [SpanishGenerator().make_text(50)])
    completed = run_tokenmill("split", directory, "-o", tmp_path / "out")
    assert "0.00% of the validation text also occurs in training" in completed.stdout
    failed = run_tokenmill("split", directory, "-o", tmp_path / "out", "--validation-share", 0.9)
    assert failed.stderr.startswith("error: validation")
