"""Exact copies, near copies, short documents and files of one book."""

import json
import textwrap
import unicodedata
from collections import Counter
from itertools import permutations

import pytest
from prose import ChineseGenerator, SpanishGenerator, join_paragraphs

from tokenmill.documents.schema import Document

parametrize_language = pytest.mark.parametrize("language", [SpanishGenerator, ChineseGenerator])

LEAFLET = (
    "Este jarabe {} mezclarse con leche, y su precio es de {}. Guarde el envase cerrado lejos del "
    "calor, y pregunte en la farmacia si no recuerda cuántas veces al día tiene que tomarlo."
)
VILLAGE = (
    "{}是位于本省北部的一个行政村，地处河谷平原，距离县城不远，有公路相通。根据最近一次人口普查，"
    "村民主要从事粮食种植和畜牧业。村委会每月召开一次会议，每年夏天举办传统庙会。"
)
THAI_VILLAGE = "บ้าน{}ตั้งอยู่ริมแม่น้ำ ชาวบ้านส่วนมากทำนาและเลี้ยงปลา มีวัดหนึ่งแห่งและตลาดเล็กทุกวันเสาร์"


def strip_accents(text):
    return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode()


def make_book(origin, text, book_number=1):
    return Document(origin, "gutenberg", origin, "Un libro", text, book=book_number)


def test_tiny_documents_are_dropped_only_as_exact_copies(dedup):
    texts = ["Sí.", "Si.", "No.", "sí", "En 1492.", "En 1493.", "你好", "", "¡!", "🙂", "🙃"]
    result = dedup([*texts, "Sí.", "你好"])
    assert sorted(result.texts) == sorted(texts)
    assert [drop.reason for drop in result.drops] == ["exact_copy"] * 2


def test_exact_copies_keep_smallest_id(dedup):
    text = SpanishGenerator().make_text()
    result = dedup([Document(name, "s", "o", "", text) for name in "bac"])
    assert result.ids == ["a"]
    assert [(drop.duplicate_of, drop.duplicate_offset) for drop in result.drops] == [("a", 0)] * 2


@pytest.mark.parametrize(
    "variants",
    [
        [LEAFLET.format(verb, "9 €") for verb in ("puede", "no puede", "pudo", "pudó")],
        [
            LEAFLET.format("puede", price)
            for price in ["9€", "9$", "-9", "+9", "9,5", "9.5", "95", "<9", ">9", "nueve"]
        ],
        [
            VILLAGE.format(name)
            for name in ("石桥村", "柳湾村", "杏花村", "东山村", "西河村", "南坡村")
        ],
        [THAI_VILLAGE.format(name) for name in ("ใหม่", "ท่าทราย", "ป่าไผ่", "โนนสูง", "นาคำ")],
    ],
    ids=["words", "symbols", "Chinese", "Thai"],
)
@pytest.mark.parametrize("shared_count", [0, 3])
def test_short_documents_that_differ_stay_whole(dedup, variants, shared_count):
    shared = SpanishGenerator().make_paragraphs(shared_count)
    texts = [join_paragraphs(variant, *shared) for variant in variants]
    assert dedup(texts).texts == texts


def test_reported_short_documents_stay_whole(dedup, real_data):
    paths = sorted(real_data.glob("faults/dedup/*.jsonl"))
    texts = [json.loads(line)["text"] for path in paths for line in path.read_text().splitlines()]
    assert texts
    assert dedup(texts).texts == texts


def test_short_document_with_other_whitespace_is_a_near_copy(dedup):
    text = SpanishGenerator().make_text(2)
    result = dedup([text, f" {text.replace('. ', '.\n')}\n"])
    assert [(drop.reason, drop.whole) for drop in result.drops] == [("near_copy", True)]


def test_short_document_goes_only_if_one_document_contains_it(dedup):
    paragraphs = SpanishGenerator().make_paragraphs(12)
    book, selection = join_paragraphs(*paragraphs), join_paragraphs(*paragraphs[2:7:2])
    result = dedup([book, join_paragraphs(*paragraphs[4:6]), selection])
    assert result.texts == [book, selection]
    assert result.get_survivor(result.drops[0]).startswith(paragraphs[4])


def test_overlapping_windows_lose_no_words(dedup):
    words = SpanishGenerator().make_words(190)
    windows = [" ".join(words[start : start + 100]) for start in range(0, 100, 10)]
    assert dedup(windows).texts == windows


@parametrize_language
def test_omnibus_and_volumes_keep_each_passage_once(dedup, language):
    generator = language()
    first, second, preface = (generator.make_text(count) for count in (20, 25, 1))
    omnibus = join_paragraphs(first, second)
    result = dedup([join_paragraphs(preface, first), second, omnibus])
    assert result.texts == [preface, omnibus]
    assert [drop[4:6] for drop in result.drops] == [("near_copy", False), ("near_copy", True)]
    assert list(map(result.get_survivor, result.drops)) == [omnibus, second]


def test_overlap_chain_result_is_independent_of_input_order(dedup):
    paragraphs = SpanishGenerator().make_paragraphs(16)
    chain = [join_paragraphs(*paragraphs[start : start + 10]) for start in (0, 3, 6)]
    (texts,) = {tuple(sorted(dedup(order).texts)) for order in permutations(chain)}
    assert Counter(join_paragraphs(*texts).split("\n\n")) == Counter(paragraphs)


def test_near_copy_removal_is_not_transitive(dedup):
    def reword_text(text, phase):
        words = enumerate(text.split(" "))
        return " ".join(f"{word}a" if n % 80 == phase else word for n, word in words)

    versions = [SpanishGenerator().make_text(30)]
    for phase in range(5, 75, 9):
        versions.append(reword_text(versions[-1], phase))
    assert len(dedup(versions[:2]).texts) == 1
    kept_words = set(" ".join(dedup(versions).texts).split())
    assert set(versions[1].split()) & set(versions[2].split()) - kept_words <= set(
        versions[0].split()
    )


@parametrize_language
@pytest.mark.parametrize("position", [0, 6, 12])
@pytest.mark.parametrize("replaced_count", [0, 1])
def test_near_copy_keeps_unique_paragraph(dedup, language, position, replaced_count):
    generator = language()
    paragraphs, unique_text = generator.make_paragraphs(12), generator.make_paragraph()
    original = join_paragraphs(*paragraphs, generator.make_text(3))
    paragraphs[position : position + replaced_count] = [unique_text]
    assert dedup([original, join_paragraphs(*paragraphs)]).texts == [original, unique_text]


def test_near_copy_keeps_paragraph_with_other_figure(dedup):
    generator = SpanishGenerator()
    before, after = generator.make_text(6), generator.make_text(6)
    paragraphs = [LEAFLET.format("puede", price) for price in ("345", "354", "1345")]
    texts = dedup([join_paragraphs(before, paragraph, after) for paragraph in paragraphs]).texts
    assert sorted(texts) == sorted([*paragraphs[:2], join_paragraphs(before, paragraphs[2], after)])


def test_near_copy_leaves_no_isolated_heading(dedup):
    generator = SpanishGenerator()
    before, after = generator.make_text(), generator.make_text()
    original = join_paragraphs(before, after, generator.make_text(1))
    copy = join_paragraphs(before, "CAPÍTULO SEGUNDO, QUE ES EL ÚLTIMO DE LA OBRA", after)
    assert dedup([original, copy]).texts == [original]
    assert len(dedup([original, copy], near_copy_share=1).texts) == 2


@pytest.mark.parametrize(
    "make_edition",
    [
        lambda text: text,
        str.upper,
        lambda text: text.replace("j", "x").replace("v", "b").replace("s", "ss"),
        lambda text: text.replace(". ", ";\n").replace("\n\n", "\n\n  —"),
        lambda text: text.replace("a. ", "a.\n\n"),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("n. ", "n.[12] "),
        lambda text: text.replace("r t", "rt"),
    ],
    ids=["accents", "case", "spelling", "layout", "paragraphs", "lines", "footnotes", "spaces"],
)
def test_edition_variants_are_duplicates(dedup, make_edition):
    text = SpanishGenerator().make_text(20)
    assert dedup([make_edition(strip_accents(text)), text]).texts == [text]


def test_correct_encoding_ranks_above_mojibake(dedup):
    text = SpanishGenerator().make_text(20)
    assert text in dedup([text.encode().decode("latin-1"), text]).texts


@pytest.mark.parametrize(
    "text", ["El niño comió.", SpanishGenerator().make_text(20)], ids=["tiny", "long"]
)
def test_same_book_keeps_one_accented_file(dedup, text):
    ascii_text = join_paragraphs(strip_accents(text), "Fin" * (len(text) // 100)).strip()
    result = dedup(
        [make_book("1.txt", ascii_text), make_book("1-8.txt", text), make_book("1-0.txt", text)]
    )
    assert [(d.origin, d.text) for d in result.documents] == [("1-0.txt", text)]
    assert [drop.reason for drop in result.drops] == ["same_book", "exact_copy"]


def test_different_texts_with_same_book_number_are_kept(dedup):
    generator = SpanishGenerator()
    books = [make_book(origin, generator.make_text()) for origin in ("a/1.txt", "b/1.txt")]
    assert dedup(books).documents == books


def test_truncated_file_does_not_replace_complete_book(dedup):
    generator = SpanishGenerator()
    start, remainder = generator.make_text(12), strip_accents(generator.make_text(8))
    complete_text = join_paragraphs(strip_accents(start), remainder)
    result = dedup([make_book("1-8.txt", start), make_book("1.txt", complete_text)])
    assert result.texts == [start, remainder]


def test_zero_reworded_share_keeps_any_other_word(dedup):
    words = SpanishGenerator().make_words(400)
    copies = [" ".join(words), " ".join([*words[:150], "no", *words[150:]])]
    assert len(dedup(copies).texts) == 1
    assert dedup(copies, max_reworded_share=0).texts == copies


def test_short_programs_that_differ_in_indentation_are_kept(dedup):
    program = f"{SpanishGenerator().make_paragraph()}\n\nfor x in y:\n    f(x)\n"
    texts = [f"{program}    g()", f"{program}g()"]
    assert dedup(texts).texts == texts


@pytest.mark.parametrize("width", [60, 1_000_000])
@pytest.mark.parametrize("seed", range(4))
def test_copy_without_paragraph_breaks_is_dropped_whole(dedup, width, seed):
    paragraphs = SpanishGenerator(seed).make_paragraphs(40)
    text = join_paragraphs(*(f"{index} {body}" for index, body in enumerate(paragraphs)))
    result = dedup([text, textwrap.fill(text, width)])
    assert [(drop.reason, drop.whole) for drop in result.drops] == [("near_copy", True)]


def test_very_long_paragraph_keeps_its_new_text(dedup):
    generator = SpanishGenerator()
    shared = generator.make_paragraph(2000)
    texts = [f"{shared} {generator.make_paragraph(count)}" for count in (90, 30)]
    assert dedup(texts).texts == texts
