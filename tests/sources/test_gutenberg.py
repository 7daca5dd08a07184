import json
import re
import subprocess
import sys
import textwrap
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import load_documents, read_file_tree, run_tokenmill

from tokenmill.documents.reader import read_drops
from tokenmill.errors import TokenmillError
from tokenmill.sources.gutenberg import extract, reader, unwrap, unwrap_kernels
from tokenmill.sources.gutenberg.book import clean_book
from tokenmill.sources.gutenberg.extract import extract_gutenberg
from tokenmill.sources.gutenberg.reader import RawBook
from tokenmill.sources.gutenberg.settings import GutenbergSettings

PROSE = (
    "Aquella tarde el niño subió al faro con su abuelo, y desde lo alto vieron cómo las barcas "
    "volvían despacio al puerto, cargadas de sardinas. Nadie en el pueblo recordaba un otoño tan "
    "manso, ni un mar que se dejase mirar durante tantas horas sin cambiar de color ni de humor."
)
TEXT = f"EL FARO\n\n{PROSE}\n\nFIN"
BODY = TEXT.replace(PROSE, textwrap.fill(PROSE, 70))
FIELDS = """Title: El faro
       y otros cuentos

Author: Inés Albar

Release Date: May 2, 2004 [EBook #4321]

Language: Spanish

Character set encoding: {encoding}
"""
LICENCE = "Updated editions will replace this one.\n\nRules of Project Gutenberg, at length.\n"
SMALL_PRINT = """***START**THE SMALL PRINT!**FOR PUBLIC DOMAIN ETEXTS**START***
Rules, at length.

*END*THE SMALL PRINT! FOR PUBLIC DOMAIN ETEXTS*Ver.04.29.93*END*
"""
OLD_HEADER = (
    "**The Project Gutenberg Etext of El faro, by Inés Albar**\n\nMay, 1997 [Etext #4321]\n"
)


def add_boilerplate(body, encoding="UTF-8"):
    return (
        f"The Project Gutenberg EBook of El faro\n\n{FIELDS.format(encoding=encoding)}\n"
        f"*** START OF THIS PROJECT GUTENBERG EBOOK EL FARO ***\n\n\n{body}\n\n\n\n"
        "End of the Project Gutenberg EBook of El faro, by\nInés Albar\n\n"
        f"*** END OF THIS PROJECT GUTENBERG EBOOK EL FARO ***\n\n{LICENCE}"
    )


def clean_text(raw, name="faro.txt", **settings):
    return clean_book(RawBook(name, raw.encode()), GutenbergSettings(**settings))


def extract_bytes(tmp_path, data, name="faro.txt"):
    (tmp_path / name).write_bytes(data)
    extract_gutenberg([tmp_path / name], tmp_path / "out", GutenbergSettings())
    return load_documents(tmp_path / "out")


INLINE_END_MARKER = re.sub(r"\s+End of the[^*]*", "", add_boilerplate(BODY))
HEADER_FORMATS = {
    "2004": add_boilerplate(BODY),
    "wrapped markers": add_boilerplate(BODY).replace("EBOOK EL FARO ***", "EBOOK EL\nFARO***"),
    "tight markers": add_boilerplate(BODY).replace("*** ", "***").replace(" ***\n\n\n", "***\n"),
    "marker on the last line": INLINE_END_MARKER,
    "no end marker": re.sub(r"\*\*\* END.*", "", add_boilerplate(BODY)),
    "no footer": add_boilerplate(BODY).partition("End of the")[0],
    "number only": "*** START OF THE PROJECT GUTENBERG EBOOK 4321 ***\n"
    f"{BODY}\n*** END OF THE PROJECT GUTENBERG EBOOK 4321 ***\n",
    "small print first": f"{OLD_HEADER}\n{SMALL_PRINT}\n{BODY}\n\nEnd of Project Gutenberg Etext\n",
    "small print with a rider": f"{OLD_HEADER}\n{SMALL_PRINT}[A rider\nof two lines.]\n\n{BODY}",
    "small print last": f"Project Gutenberg\n\n{FIELDS}\n{BODY}\n\n{SMALL_PRINT}",
    "World Library": f'{OLD_HEADER}\nRules.\n["Small Print" V.12.08.93]\n\n{BODY}',
}


@pytest.mark.parametrize("header_format", HEADER_FORMATS)
def test_every_header_format_gives_text_and_book_number(header_format):
    book = clean_text(HEADER_FORMATS[header_format])
    assert (book.text, book.metadata.book) == (TEXT, 4321)


def test_metadata(tmp_path):
    [book] = extract_bytes(tmp_path, add_boilerplate(BODY).encode())
    assert (book.title, book.author, book.language) == (
        "El faro y otros cuentos",
        "Inés Albar",
        "es",
    )
    assert book.url == "https://www.gutenberg.org/ebooks/4321"
    assert book.license == "Public domain in the USA"
    assert clean_text(HEADER_FORMATS["small print first"]).metadata[:2] == ("El faro", "Inés Albar")
    assert clean_text(HEADER_FORMATS["number only"]).metadata.title == "EL FARO"
    copyrighted = clean_text(
        "** This is a COPYRIGHTED Project Gutenberg eBook **\n" + add_boilerplate(BODY)
    )
    assert copyrighted.metadata.license.startswith("Copyrighted")


@pytest.mark.parametrize(
    ("name", "number"),
    [("pg77.txt", 77), ("77-8.txt", 77), ("77.txt", None), ("vol_1-8.txt", None)],
)
def test_book_number_is_parsed_only_from_gutenberg_file_names(name, number):
    assert clean_text(BODY, name).metadata.book == number


@pytest.mark.parametrize("first", [add_boilerplate(BODY), HEADER_FORMATS["no footer"]])
def test_concatenated_books_are_both_kept(first):
    assert clean_text(first + add_boilerplate("OTRO LIBRO")).text == f"{TEXT}\n\nOTRO LIBRO"


@pytest.mark.parametrize(
    "note",
    [
        "Produced by Ana Roca and\nLuis Pardo",
        "E-text prepared by Ana Roca\n\n\nNote: Project Gutenberg also has an HTML version of\n"
        "      this book, with pictures.\n      See 4321-h.htm",
        "Ana Roca and the Online Distributed Proofreading Team",
        "Transcribed from the 1901 edition by Ana Roca\n\nhttp://example.org/faro",
        "[Nota del transcriptor: dejamos [casi] todo igual.\n\nY nada más.]",
        "NOTA DE TRANSCRIPCIÓN\n\n  * Van en cursiva los títulos.\n\n  * Falta una hoja entera al "
        "principio del tomo.\n\n  * Dos erratas quedan corregidas.",
        "Transcriber’s Notes:\n\nOld spelling stays.\n\n   *   *   *",
        "+----------------------+\n| Transcriber's note:  |\n| Two typos were fixed |\n+---------+",
        "Se ha respetado la ortografía de 1901.\n\n(nota del transcriptor)",
        "Edición digital preparada por Ana Roca para el Proyecto Gutenberg",
        "Nota del transcriptor: la portada es nueva y de hoy.\n\nSe han corregido dos erratas.",
        "Au lecteur\n\nCette version numérisée suit celle de 1901.",
    ],
)
def test_leading_production_note_is_removed(note):
    book = clean_text(add_boilerplate(f"{note}\n\n{BODY}"))
    assert book.text == TEXT
    assert "production_note" in {passage.reason for passage in book.removed}


@pytest.mark.parametrize(
    "note",
    [
        "* * *\n\nNotas del Transcriptor:\n\nPágina 4: «varcas» por «barcas».\n\nY una coma.",
        "Errores corregidos:\n\nvarcas=> barcas\n\nsin flecha\n\notono=> otoño",
        "Faltas corregidas por el transcriptor:\n\nPág. 4 varcas, barcas",
        "Anmerkungen zur Transkription\n\nDie Schreibweise blieb.",
        "[Transcriber's Note: from a magazine of 1901.]",
    ],
)
def test_trailing_production_note_is_removed(note):
    long_body = "\n\n".join([BODY] * 3)
    assert clean_text(add_boilerplate(f"{long_body}\n\n\n{note}")).text == "\n\n".join([TEXT] * 3)


@pytest.mark.parametrize(
    "author_text",
    [
        "Produced by the Royal Company in the spring of 1901.",
        "She had read it on Project Gutenberg, and never forgot it.",
        "Lo sabemos por una nota del transcriptor del códice.",
        "End of the first part.",
        "Nota sobre la transcripción de los nombres árabes\n\nSigo la ortografía de mis maestros.",
        "La ortografía del original ha sido respetada por los copistas.",
        "[Entra la imagen de la Virgen.] Y todos [los] callan.",
    ],
)
def test_author_text_resembling_a_note_is_kept(author_text):
    assert (
        clean_text(add_boilerplate(f"{BODY}\n\n{author_text}\n\n{BODY}")).text
        == f"{TEXT}\n\n{author_text}\n\n{TEXT}"
    )


@pytest.mark.parametrize("chapters_before", [0, 40])
def test_prose_after_a_note_is_kept(chapters_before):
    note = "Nota del transcriptor:\n\nHay dos erratas en el original."
    paragraphs = [PROSE] * chapters_before + [note] + [PROSE] * 3
    kept = clean_text(add_boilerplate("\n\n".join(paragraphs))).text
    assert kept == "\n\n".join([PROSE] * (chapters_before + 3))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"{PROSE}\n\n\n\n\n{TEXT}"),
        ("", f"Mi padre tenía una imprenta junto al faro.\n\n{TEXT}"),
        (f"{TEXT}\n\n{TEXT}\n\n", "Y nunca más volvió."),
        (f"{TEXT}\n\n" * 3, f"{PROSE}\n\nDicen que fue un error."),
    ],
    ids=["foreword", "first line", "last line", "ending"],
)
def test_prose_after_a_single_sentence_note_is_kept(before, after):
    note = "Nota del transcriptor: aquí falta una línea en el original."
    kept = clean_text(add_boilerplate(f"{before}{note}\n\n{after}")).text
    assert kept.split() == (before + after).split()


def test_credit_removal_keeps_adjacent_text():
    assert clean_text(add_boilerplate(f"Produced by Ana Roca\n{BODY}")).text == TEXT
    opening = f"Producido por la lluvia, el torrente bajaba al puerto.\n\n{PROSE}"
    assert clean_text(add_boilerplate(opening)).text == opening


def test_copyright_blocks_between_acts_are_removed():
    block = "<<THIS ELECTRONIC VERSION OF THE COMPLETE WORKS OF A POET\nMAY NOT BE SOLD.>>"
    acts = [f"ACT {n}\n\nKING. Who goes there?\nGUARD. Nobody, sire." for n in range(1, 6)]
    assert clean_text(
        add_boilerplate(f"\n\n{block}\n\n".join(["A PLAY", *acts, ""]))
    ).text == "\n\n".join(["A PLAY", *acts])


@pytest.mark.parametrize(
    ("marked", "plain"),
    [
        ("Uno.\n\n[Illustration: El faro [sic]\n\nde noche.]\n\nDos.", "Uno.\n\nDos."),
        ("Uno.\n\n  [Ilustración]\n\n[imagen: sin cerrar\n\nDos.", "Uno.\n\nDos."),
        ("[Illustration: E]rase una vez", "Erase una vez"),
        ("El fa[Pg 12]ro {pg 13} viejo,\n[Pg xiv]\nsolo.", "El faro viejo,\nsolo."),
        ("Faro[1].\n\n[Footnote 1: Del [griego].]", "Faro[1].\n\n[1] Del [griego]."),
        ("[Sidenote: 1901.]\n\nUn <i>faro</i>.", "1901.\n\nUn faro."),
        ("Uno.\n\n/*\nDos,\ntres.\n*/\n\n1/2", "Uno.\n\nDos,\ntres.\n\n1/2"),
        ("[Footnote 2: Suyo. Transcriber's note: nuestro.]", "[2] Suyo."),
        ("_Uno_, «_dos\ntres_», ama_ré_ y =cuatro=.", "Uno, «dos\ntres», amaré y cuatro."),
        ("~Sale _ella_ sola.~\n\n_Sin cierre", "Sale ella sola.\n\nSin cierre"),
        ("a = b = c, H_{2}O, D. M___, un_solo_nombre", None),
    ],
)
def test_tags_and_emphasis(marked, plain):
    assert clean_text(marked).text == (plain or marked)


def test_captions_are_kept_if_enabled_or_long():
    assert clean_text("[Illustration: El faro.]", captions=True).text == "El faro."
    assert clean_text(f"[Illustration: {PROSE * 3}]").text == PROSE * 3


def test_line_numbers_are_removed_and_page_numbers_are_kept():
    verse = [f"Verso de ocho sílabas,{f'      {n}' * (n % 5 == 0)}" for n in range(1, 71)]
    assert clean_text("\n".join(verse)).text == "\n".join(["Verso de ocho sílabas,"] * 70)
    assert clean_text("Uno   10\nDos   15\nTres   20\n").text == "Uno 10\nDos 15\nTres 20"


@pytest.mark.parametrize("width", range(52, 81, 4))
@pytest.mark.parametrize("indent", ["", "    "])
def test_prose_is_rejoined_at_any_margin(width, indent):
    wrapped = textwrap.fill(PROSE, width, initial_indent=indent, subsequent_indent=indent)
    assert clean_text(f"{wrapped}\n\n{wrapped}").text == f"{PROSE}\n\n{PROSE}"


@pytest.mark.parametrize(
    "lines",
    [
        "Sube el niño hasta el faro\ncon la tarde en los hombros,\ny se queda mirando.",
        "  La luz del faro gira sobre el agua dormida y sola,\n"
        "  Y el viejo cuenta barcas que nunca han de volver\n"
        "  Mientras la noche borra, paciente, cada ola\n"
        "  Que quiso ser espuma antes de amanecer.",
        "ABUELO.--¿Ves las barcas?\nNIÑO.--Las veo.\nABUELO.--Pues cuéntalas.",
        "Capítulo primero, en que se sube al faro                           7\n"
        "capítulo segundo, en que se baja                                  31",
    ],
)
def test_verse_drama_and_tables_keep_their_lines(lines):
    expected = "\n".join(" ".join(line.split()) for line in lines.split("\n"))
    assert clean_text(f"{BODY}\n\n{lines}\n\n{BODY}").text == f"{TEXT}\n\n{expected}\n\n{TEXT}"


def test_wrapped_speeches_are_rejoined_separately():
    speeches = [f"{name}.--{PROSE}" for name in ("ABUELO", "INÉS", "LUIS")]
    assert clean_text("\n".join(textwrap.fill(s, 72) for s in speeches)).text == "\n".join(speeches)


def test_indented_and_double_spaced_paragraphs_are_rejoined():
    indented = "\n".join([textwrap.fill(PROSE, 70, initial_indent="  ")] * 4)
    double_spaced = "\n\n".join([textwrap.fill(PROSE, 70)] * 4).replace("\n", "\n\n")
    assert clean_text(indented).text == clean_text(double_spaced).text == "\n\n".join([PROSE] * 4)
    assert clean_text(BODY, unwrap=False).text == BODY


CHINESE = (
    "傍晚的時候，老人帶著孩子登上燈塔，看見漁船慢慢地回到港口，村裡沒有人記得這樣平靜的秋天。" * 3
)
POEM = "燈塔照海水，\n漁船歸故鄉。"


def wrap_chinese():
    return "\n".join(textwrap.wrap("\u3000\u3000" + CHINESE, 33, drop_whitespace=False))


def test_chinese_is_rejoined_without_spaces():
    raw = f"Produced by Ana Roca\n{wrap_chinese()}\n{wrap_chinese()}\n\n{POEM}"
    assert clean_text(add_boilerplate(raw)).text == f"{CHINESE}\n\n{CHINESE}\n\n{POEM}"


@pytest.mark.parametrize("line_end", ["\r\n", "\r\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "declared"),
    [
        ("utf-8-sig", "ISO-8859-1"),
        ("latin-1", "ISO Latin-1"),
        ("latin-1", "ASCII"),
        ("cp850", "CP-850"),
        ("utf-16", "UTF-8"),
    ],
)
def test_encodings_and_line_ends(tmp_path, encoding, declared, line_end):
    raw = add_boilerplate(BODY, declared).replace("\n", line_end).encode(encoding)
    assert extract_bytes(tmp_path, raw)[0].text == TEXT


@pytest.mark.parametrize("declared", ["BIG-5", "ASCII"])
def test_big5_is_detected_after_english_header(tmp_path, declared):
    raw = (
        (LICENCE * 20 + add_boilerplate(wrap_chinese(), declared)).replace("é", "e").encode("big5")
    )
    assert extract_bytes(tmp_path, raw)[0].text == CHINESE


def test_invalid_byte_becomes_one_replacement_character(tmp_path):
    [book] = extract_bytes(
        tmp_path, add_boilerplate(BODY).encode().replace(b"barcas", b"b\xffrcas")
    )
    assert book.text == TEXT.replace("barcas", "b\ufffdrcas")


def test_zip_members_and_editions_get_distinct_ids(tmp_path, monkeypatch):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/1.txt").write_text(add_boilerplate(BODY.replace("ñ", "n")))
    with zipfile.ZipFile(tmp_path / "raw/1-8.ZIP", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("1/1-8.txt", add_boilerplate(BODY, "ISO-8859-1").encode("latin-1"))
        archive.writestr("1/2.txt", add_boilerplate(BODY))
        archive.writestr("__MACOSX/._1-8.txt", b"\0\5")
    monkeypatch.setattr(extract, "PART_BYTES", 1)
    for worker_count in (1, 2):
        extract_gutenberg(
            [tmp_path / "raw"],
            tmp_path / str(worker_count),
            GutenbergSettings(),
            worker_count=worker_count,
        )
    books = load_documents(tmp_path / "1")
    assert [(book.origin, book.book, book.text == TEXT) for book in books] == [
        *[("1-8.ZIP", 4321, True)] * 2,
        ("1.txt", 4321, False),
    ]
    assert len({book.id for book in books}) == 3
    assert read_file_tree(tmp_path / "1") == read_file_tree(tmp_path / "2")


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.zip", b"PK\3\4 cut short", "cannot be read as a zip file"),
        ("a.txt", b"\x89PNG\r\n\x1a\n" + bytes(40), "is not text"),
        ("a.txt", b"a" * 1001, "is over"),
    ],
    ids=["zip", "binary", "huge"],
)
def test_invalid_file_error_names_the_file(tmp_path, monkeypatch, name, data, message):
    monkeypatch.setattr(reader, "MAX_BOOK_BYTES", 1000)
    with pytest.raises(TokenmillError, match=f"{name}: {message}"):
        extract_bytes(tmp_path, data, name)


def test_cli_reports_empty_book(tmp_path):
    (tmp_path / "faro.txt").write_text(add_boilerplate(BODY))
    (tmp_path / "hueco.txt").write_text(add_boilerplate("Produced by Ana Roca\n\n[Illustration]"))
    completed = run_tokenmill("extract", "gutenberg", ".", "-o", "out", cwd=tmp_path)
    assert "read 2 documents, kept 1" in completed.stdout
    assert "hueco.txt: contains no book text" in completed.stdout
    assert [(drop.origin, drop.reason) for drop in read_drops(tmp_path / "out") if drop.whole] == [
        ("hueco.txt", "empty")
    ]


FRAGMENTS = [
    *["\n", "\n\n", " ", "\u3000", "\xa0", "_", "=", "[", "]", "-", ".", "* * *", "ñ", "語", PROSE],
    *["[Illustration: ", "[Pg 1]", "Nota del transcriptor:", "Produced by ", "a=> b", SMALL_PRINT],
    *["*** START OF THE PROJECT GUTENBERG EBOOK ***", "*** END OF THE PROJECT GUTENBERG EBOOK"],
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join))
def test_every_letter_is_kept_or_recorded(raw):
    book = clean_text(raw)
    output = book.text + "".join(passage.text for passage in book.removed)
    letter_difference = Counter(filter(str.isalpha, raw))
    letter_difference.subtract(filter(str.isalpha, output))
    assert not -letter_difference
    assert set(+letter_difference) <= set("Illustration")  # from the tag of a kept caption
    assert not re.search(r"\n\n\n| \n|\n |  |\ufffd", book.text)


@given(st.lists(st.sampled_from(list(b"\n\n  _=aA.-\x80\xc3\xe3\xf0")), max_size=40).map(bytes))
def test_kernels_stay_in_bounds_on_invalid_utf8(data):
    """Run as plain Python, in which NumPy checks every index."""
    compiled = unwrap.unwrap_lines(data, unwrap=True).tobytes()
    with pytest.MonkeyPatch.context() as patch:
        for name, kernel in vars(unwrap_kernels).items():
            if hasattr(kernel, "py_func"):
                patch.setattr(unwrap_kernels, name, kernel.py_func)
                patch.setattr(unwrap, name, kernel.py_func, raising=False)
        assert unwrap.unwrap_lines(data, unwrap=True).tobytes() == compiled


@pytest.mark.parametrize("language", ["en", "zh"])
def test_real_books(real_data, shared_directory, tmp_path, language):
    raw = real_data / "gutenberg" / language
    extract_gutenberg([raw], tmp_path / "out", GutenbergSettings())
    command = [sys.executable, shared_directory / "tools/score_books.py", raw, tmp_path / "out"]
    assert json.loads(subprocess.check_output(command).splitlines()[-1])["books_clean"] >= 0.97


def test_real_spanish_books(real_data, shared_directory, tmp_path):
    (tmp_path / "raw").mkdir()
    for path in sorted((real_data / "gutenberg/es").iterdir())[::16]:
        (tmp_path / "raw" / path.name).symlink_to(path)
    extract_gutenberg([tmp_path / "raw"], tmp_path / "out", GutenbergSettings())
    command = [
        sys.executable,
        shared_directory / "tools/score_books.py",
        tmp_path / "raw",
        tmp_path / "out",
    ]
    scores = json.loads(subprocess.check_output(command).splitlines()[-1])
    assert scores["books_clean"] >= 0.99
    assert scores["paragraphs_kept"] >= 0.999


@pytest.mark.parametrize("name", ["2090_old_peach10", "4094_old_cnfnl10"])
def test_real_big5_books(real_data, tmp_path, name):
    [book] = extract_bytes(
        tmp_path, (real_data / f"gutenberg/zh/gitenberg_{name}.txt").read_bytes()
    )
    beyond_ascii = re.findall(r"[^\0-\x7f]", book.text)
    assert len(beyond_ascii) > 300
    assert sum(character >= "\u2e80" for character in beyond_ascii) > 0.99 * len(beyond_ascii)


def test_unclosed_note_does_not_extend_to_unrelated_bracket():
    body = f"[Transcriber's note: misprints were corrected.\n\n{BODY}\n\na] Primera cláusula."
    book = clean_book(RawBook("faro.txt", add_boilerplate(body).encode()), GutenbergSettings())
    assert book.text == f"{TEXT}\n\na] Primera cláusula."
