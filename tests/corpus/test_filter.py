import base64
import random
import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load_documents, read_file_tree, run_tokenmill, write_documents

from tokenmill.corpus.filter.character_counts import count_characters, normalize_text
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.filter.stage import filter_documents
from tokenmill.documents.reader import read_drops
from tokenmill.settings import SettingError
from tokenmill.sources.gutenberg.extract import extract_gutenberg
from tokenmill.sources.gutenberg.settings import GutenbergSettings
from tokenmill.utils.string_array import StringArray

SPANISH = (
    "Aquella tarde el niño subió al faro con su abuelo, y desde lo alto vieron cómo las barcas "
    "volvían despacio al puerto, cargadas de sardinas. Nadie en el pueblo recordaba un otoño tan "
    "manso, ni un mar que se dejase mirar durante tantas horas sin cambiar de color ni de humor."
)
OLD_SPANISH = (
    "Et quando el mançebo ovo subido a la torre, dixo a su avuelo que nunca viera tantas naves, et "
    "el viejo respondiol que non eran sinon las barcas de los pescadores que tornavan a la villa, "
    "et que fiziesse commo fazen los omnes cuerdos, que non fablan de lo que non saben fasta que "
    "lo han bien catado, ca assí ge lo avían mostrado a él."
)
ENGLISH = (
    "This edition is meant for pupils in their second year. The stories have been shortened where "
    "that seemed wise, and every word that might give trouble will be found in the vocabulary at "
    "the end. The editor wishes to thank the teachers who tried these pages with their classes, "
    "and whose advice has made the notes far more useful than they would otherwise have been."
)
PORTUGUESE = (
    "Esta edição destina-se aos alunos do segundo ano. As histórias foram encurtadas quando isso "
    "pareceu melhor, e todas as palavras que podem dar trabalho estão no vocabulário. O editor não "
    "quer deixar de agradecer aos professores que experimentaram estas páginas com as suas turmas, "
    "e cujos conselhos tornaram as notas muito mais úteis do que seriam sem a ajuda deles."
)
CHINESE = (
    "傍晚的时候，老人带着孩子登上灯塔，看见渔船慢慢地回到港口。村里没有人记得这样平静的秋天，"
    "也没有人见过这么久都不变颜色的大海。孩子问那些船从哪里来，老人想了很久，才说他年轻的时候也"
    "问过同样的问题，可是到现在还没有找到答案。"
)
HINDI = "शाम को बूढ़ा आदमी बच्चे के साथ मीनार पर चढ़ा और देर तक समुद्र को देखता रहा।"
THAI = "ตอนเย็นชายชราพาเด็กขึ้นไปบนประภาคารและมองดูเรือหาปลาที่กำลังกลับเข้าฝั่งอย่างช้าๆ"


def run_filter(tmp_path, texts, **settings):
    write_documents(tmp_path / "in", texts)
    stats = filter_documents([tmp_path / "in"], tmp_path / "out", FilterSettings(**settings))
    return [document.text for document in load_documents(tmp_path / "out")], stats


@pytest.mark.parametrize("foreign", [ENGLISH, PORTUGUESE, CHINESE], ids=["en", "pt", "zh"])
@pytest.mark.parametrize("index", [0, 2, 4])
def test_foreign_passage_is_removed_at_any_index(tmp_path, foreign, index):
    paragraphs = [SPANISH] * 4
    text = "\n\n".join([*paragraphs[:index], foreign, *paragraphs[index:]])
    [kept], stats = run_filter(tmp_path, [text])
    assert kept.strip() == "\n\n".join(paragraphs)
    [drop] = read_drops(tmp_path / "out")
    assert (drop.reason, drop.whole, drop.text[:50]) == ("other_language", False, foreign[:50])
    assert stats.total.read.bytes == len(text.encode())


def test_run_of_short_foreign_paragraphs_is_removed(tmp_path):
    preface = ENGLISH.replace(". ", ".\n\nII\n\n")
    [kept], _ = run_filter(tmp_path, [f"EL FARO\n\n{preface}\n\n--Sí, abuelo.\n\n{SPANISH}"])
    assert kept == f"EL FARO\n\n--Sí, abuelo.\n\n{SPANISH}"


def test_text_without_blank_lines_is_classified_by_line(tmp_path):
    [kept], _ = run_filter(tmp_path, ["\n".join([*[SPANISH] * 6, ENGLISH, *[SPANISH] * 6])])
    assert kept == "\n".join([SPANISH] * 12)


@pytest.mark.parametrize(
    "passage",
    [ENGLISH[:220], "Nihil est in intellectu quod non prius fuerit in sensu.", OLD_SPANISH],
    ids=["quotation", "motto", "old spelling"],
)
def test_quotations_and_archaic_spelling_are_kept(tmp_path, passage):
    text = f"{SPANISH}\n\n{passage}\n\n{SPANISH}"
    assert run_filter(tmp_path, [text])[0] == [text]


def test_unidentified_verse_between_foreign_passages_is_kept(tmp_path):
    verse = (
        "Alta torre, mar serena,\nblanca vela, roja aurora;\nsobre el monte, luna fría;\n"
        "ronca mar, callada ría;\nduerme lenta la ballena,"
    )
    paragraphs = [*[ENGLISH] * 3, verse, *[ENGLISH] * 3, SPANISH]
    assert run_filter(tmp_path, ["\n\n".join(paragraphs)])[0] == [f"{verse}\n\n{SPANISH}"]


def test_foreign_documents_are_dropped(tmp_path):
    texts = [f"PREFACE\n\n{ENGLISH}\n\n1901", ENGLISH[:150], PORTUGUESE, SPANISH]
    kept, stats = run_filter(tmp_path, texts)
    assert kept == [SPANISH]
    assert stats.total.dropped["other_language"].documents == 3
    assert set(stats.notes["foreign_bytes"]) == {"en", "pt"}


@pytest.mark.parametrize(
    ("languages", "expected"),
    [
        (("zh-hant",), [CHINESE]),
        (("hi", "th"), [HINDI, THAI]),
        (("es", "en"), [SPANISH, ENGLISH]),
        ((), [SPANISH, ENGLISH, CHINESE, HINDI, THAI]),
    ],
)
def test_only_target_languages_are_kept(tmp_path, languages, expected):
    texts = [SPANISH, ENGLISH, CHINESE, HINDI, THAI]
    assert run_filter(tmp_path, texts, languages=languages)[0] == expected


@pytest.mark.parametrize(
    ("code", "suggestion"),
    [
        ("es, ca", "[es, ca]"),
        ("es ca", "[es, ca]"),
        ("spanish", "'es' (Spanish)"),
        ("Español", "'es' (Spanish)"),
        ("portugese", "'pt' (Portuguese)"),
        ("jp", "'ja' (Japanese)"),
        ("any", "[]"),
        ("", "[]"),
    ],
)
def test_invalid_language_code_is_rejected_with_suggestion(code, suggestion):
    with pytest.raises(SettingError) as error:
        FilterSettings(languages=("en", code))
    assert str(error.value).startswith(f"languages: {code!r} is not")
    assert suggestion in str(error.value)


@pytest.mark.parametrize(("option", "kept_count"), [("es, en", 2), ("any", 3)])
@pytest.mark.slow
def test_language_option_accepts_list_or_any(tmp_path, option, kept_count):
    texts = [SPANISH, ENGLISH, PORTUGUESE]
    write_documents(tmp_path / "in", texts)
    run_tokenmill("filter", "in", "-o", "out", "--language", option, cwd=tmp_path)
    assert [document.text for document in load_documents(tmp_path / "out")] == texts[:kept_count]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Hola.", "too_short"),
        (" \n" * 100, "too_short"),
        ("1901 | 23,5 | 17,2 | mar\n" * 30, "not_text"),
        ("😀🎉 " * 50, "not_text"),
        (base64.encodebytes(random.Random(0).randbytes(3000)).decode(), "not_text"),
        (random.Random(0).randbytes(3000).decode("latin-1"), "not_text"),
        (SPANISH.replace("a", "\ufffd"), "not_text"),
    ],
    ids=["short", "blank", "figures", "emoji", "base64", "binary", "undecodable"],
)
def test_short_and_non_text_documents_are_dropped_with_reason(tmp_path, text, reason):
    assert run_filter(tmp_path, [text])[0] == []
    assert [(drop.reason, drop.whole) for drop in read_drops(tmp_path / "out")] == [(reason, True)]


def test_output_is_nfc_without_control_characters(tmp_path):
    decomposed = unicodedata.normalize("NFD", SPANISH)
    text = f"\ufeff{decomposed}\0\x1a\r\n\r\n1.º\tﬁn"
    assert run_filter(tmp_path, [text])[0] == [f"{SPANISH}\n\n1.º\tﬁn"]


@given(
    st.lists(st.sampled_from([SPANISH, ENGLISH, "\n\n", "\n"]) | st.text(max_size=9), max_size=9)
)
@pytest.mark.slow
def test_arbitrary_text_is_counted_and_spanish_is_kept(tmp_path, pieces):
    kept, stats = run_filter(tmp_path, ["".join(pieces)], min_letter_share=0, max_damaged_share=1)
    assert stats.total.read.documents == 1
    assert all(unicodedata.is_normalized("NFC", text) for text in kept)
    if ENGLISH not in pieces:
        assert "".join(kept).count(SPANISH[1:-1]) == pieces.count(SPANISH)


@given(st.lists(st.text() | st.text("aZ é\u0301\n1\x7f—\u200b\u2000"), min_size=2, max_size=5))
def test_vectorized_character_counts_match_per_text_counts(texts):
    column = pa.chunked_array([pa.array(texts)[1:]])
    for text, counts in zip(
        texts[1:], count_characters(StringArray.from_arrow(column)), strict=True
    ):
        assert sum(counts[:6]) == len(text)
        assert counts.ascii_letters == sum(c.isascii() and c.isalpha() for c in text)
        assert counts.spaces == sum(
            c in "\t\n\u200b" or unicodedata.category(c) == "Zs" for c in text
        )
        assert unicodedata.is_normalized("NFC", normalize_text(text.encode(), counts).decode())


def test_character_counts_flag_every_nfc_composition():
    decomposed = (unicodedata.normalize("NFD", chr(code_point)) for code_point in range(0xD800))
    texts = [text for text in decomposed if not unicodedata.is_normalized("NFC", text)]
    assert all(
        counts.composable
        for counts in count_characters(StringArray.from_arrow(pa.chunked_array([texts])))
    )


def test_output_is_independent_of_worker_count_and_input_order(tmp_path):
    directories = [write_documents(tmp_path / name, [SPANISH, ENGLISH], name) for name in "abc"]
    filter_documents(directories, tmp_path / "1", FilterSettings(), worker_count=1)
    filter_documents(directories[::-1], tmp_path / "2", FilterSettings(), worker_count=2)
    assert read_file_tree(tmp_path / "1") == read_file_tree(tmp_path / "2")


def test_real_books_lose_only_foreign_preface(real_data, tmp_path):
    books = [real_data / f"gutenberg/es/gitenberg_{book_id}-8.txt" for book_id in (2000, 9980)]
    extract_gutenberg(books, tmp_path / "in", GutenbergSettings())
    filter_documents([tmp_path / "in"], tmp_path / "out", FilterSettings())
    (quijote, kept), (platero, spanish) = zip(
        load_documents(tmp_path / "in"), load_documents(tmp_path / "out"), strict=True
    )
    assert len(kept.text) >= 0.999 * len(quijote.text)
    preface = platero.text.partition("PREFACE")[2].strip().split("\n\n")[:3]
    assert all(len(paragraph) > 100 and paragraph not in spanish.text for paragraph in preface)
    assert spanish.text.count("Platero") > 100


def test_udhr_translation_is_kept_only_for_its_language(real_data, tmp_path):
    for path in sorted((real_data / "text/udhr").glob("udhr_*.txt")):
        text, language = unicodedata.normalize("NFC", path.read_text()), path.stem[5:7]
        assert run_filter(tmp_path, [text], languages=(language,))[0] == [text], language
        assert run_filter(tmp_path, [text])[0] == [text] * (language == "es"), language
