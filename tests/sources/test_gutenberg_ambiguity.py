"""Text that is markup or a production note in one book and the author's text in another."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.sources.gutenberg.book import clean_book
from tokenmill.sources.gutenberg.reader import RawBook
from tokenmill.sources.gutenberg.settings import GutenbergSettings

TEXT = "EL FARO\n\nAquella tarde el niño subió al faro con su abuelo."
START = "*** START OF THE PROJECT GUTENBERG EBOOK 77 ***\n"
END = "\n*** END OF THE PROJECT GUTENBERG EBOOK 77 ***\n"


def clean_text(text):
    return clean_book(RawBook("faro.txt", text.encode()), GutenbergSettings())


@pytest.mark.parametrize(
    "paragraph",
    [
        "Los errores de mi padre han sido corregidos por el tiempo.",
        "Y así los errores fueron corregidos.",
        "Los errores más evidentes han sido corregidos por el autor.",
        "The printer's errors were all corrected by my sister.",
        "He paid with an 8 bit coin.",
        "Sigue la flecha --> y llegarás al puerto.",
        "Los cambios del agua:\n\nhielo --> río\n\nrío --> nube",
        "amo => amas",
        "A bold sailor, marked by the sea.",
        "La negrita marcaba el compás.",
        "His character set him apart.",
    ],
)
def test_author_text_is_kept_at_both_ends(paragraph):
    text = f"{paragraph}\n\n{TEXT}\n\n{paragraph}"
    assert clean_text(START + text + END).text == text


@pytest.mark.parametrize(
    "note",
    [
        "Los errores obvios de imprenta y de puntuación han sido corregidos.",
        "Las erratas se han corregido.",
        "Los errores de imprenta han sido corregidos por el transcriptor.",
        "Obvious printer's errors have been corrected.",
        "Errores corregidos:\n\navuelo => abuelo",
        "Errores corregidos:\navuelo => abuelo",
        "avuelo --> abuelo\nsuvió --> subió\n\ná --> a",
    ],
)
def test_trailing_note_is_removed_without_preceding_paragraph(note):
    text = f"{TEXT}\n\nEl letrero decía: salida --> por el muelle."
    assert clean_text(f"{START}{text}\n\n{note}{END}").text == text


def test_labelled_corrections_are_removed_mid_book():
    half = "\n\n".join([TEXT] * 700)
    note = "Errores corregidos por el transcriptor:\n\nvarco => barco\n\nfarro => faro"
    assert clean_text(f"{half}\n\n{note}\n\n{half}").text == f"{half}\n\n{half}"


@pytest.mark.parametrize(
    "text",
    [
        r"Vale \frac{1}{2}, según Roca [p. 23], [pág. 4] y [page 9].",
        r"\sqrt{1} \sqrt{2} \sqrt[3]{4} \frac{5}{6} x^{7} \sqrt{8}",
        "{1}/{a}, {2}/{b}, {3}/{c}, {4}/{d}",
        "Los conjuntos {1} y {2}.",
        "Los conjuntos {1}, {2}, {3} y {4} son unitarios.",
        "Roca lo afirma [p. 3], lo duda [p. 5], lo niega [p. 9] y calla [p. 12].",
        "Véase [p. 80], [p. 12], [p. 13], [p. 200], [p. 7].",
    ],
)
def test_formulas_and_citations_are_kept(text):
    assert clean_text(f"{text}[Pg 3]").text == text


@pytest.mark.parametrize("form", ["{%d}", "[p. %d]", "[Pág. %d]", "[Page %d]"])
def test_ascending_page_tags_are_removed(form):
    paragraphs = [f"Ola {form % page} tras ola." for page in (3, 4, 5, 7, 8, 9, 10)]
    kept = rf"Mide \frac{{11}}{{12}} {form % 250}."
    expected = "\n\n".join(["Ola tras ola."] * 7 + [kept])
    assert clean_text("\n\n".join([*paragraphs, kept])).text == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("港《みなと》の｜灯台守《とうだいもり》は", "港の灯台守は"),
        ("時々《ときどき》、硝子《ガラス》とpipe《パイプ》を", "時々、硝子とpipeを"),
        ("［＃３字下げ］海だ［＃「海」に傍点］。\n［＃改ページ］\n空だ。", "海だ。\n空だ。"),
        ("この※［＃「木＋世」、第3水準1-85-56］《かじ》を", "この枻を"),
        ("この※［＃「口＋它」、U+5483、12-3］と※［＃「謎の字」、12-3］", "この咃と※"),
        ("この字［＃「※［＃「謎の字」］」に傍点］は", "この字は"),
        ("彼は《さようなら》と言い、小説《雪の港》を読んだ。", None),
        ("いろ／＼と、しみ／″＼と", "いろ〳〵と、しみ〴〵と"),
        ("他讀了《詩經》和《論語》。", None),
    ],
)
def test_aozora_notation_gives_the_base_text(text, expected):
    assert clean_text(text).text == (expected or text)


@pytest.mark.parametrize("rule", ["-" * 55 + "\n", ""])
@pytest.mark.parametrize(
    "legend",
    [
        "【テキスト中に現れる記号について】\n\n《》：ルビ\n（例）港《みなと》\n\n［＃］：入力者注\n",
        "Notes on the signs in the text\n\n《...》 shows ruby.\nEg. 港《みなと》\n",
    ],
)
def test_aozora_legend_and_colophon_are_production_notes(legend, rule):
    book = clean_text(
        f"灯台\n\n{rule}{legend}{rule}\n港《port》へ行く。\n\n底本：「海の本」\n入力：某\n"
    )
    assert book.text == "灯台\n\n港へ行く。"
    assert {passage.reason for passage in book.removed} == {"production_note"}


@given(st.lists(st.sampled_from(["港《みなと》", "｜白い船《ふね》", "の", "［＃傍点］", "海"])))
def test_aozora_notation_is_removed_in_any_order(pieces):
    base_texts = {"港《みなと》": "港", "｜白い船《ふね》": "白い船", "［＃傍点］": ""}
    expected = "".join(base_texts.get(piece, piece) for piece in pieces)
    assert clean_text("あの" + "".join(pieces)).text == "あの" + expected


@pytest.mark.parametrize(
    ("header", "footer", "expected"),
    [
        (START, END, None),
        (START, f"{END}START: FULL LICENSE\nProject Gutenberg and the public domain", None),
        ("", "\n\nEnd of the Project Gutenberg EBook of El faro\n", None),
        (f"Title: El faro\n{START}", END, None),
        (f"Project Gutenberg eBook of El faro\n\nCopyright (C) 1999 Ana Roca\n{START}", END, None),
        (f"Project Gutenberg eBook of El faro\n\n© 2003 Ana Roca\n{START}", END, None),
        (f"Project Gutenberg eBook of El faro\n\nCopyright Ana Roca 2003\n{START}", END, None),
        (f"Project Gutenberg eBook of El faro\n\nLicense: CC BY-NC 4.0\n{START}", END, None),
        (f"Title: Vida de Gutenberg\n{START}", END, None),
        (f"Project Gutenberg eBook of El faro\n{START}", END, "Public domain in the USA"),
    ],
)
def test_license_requires_header(header, footer, expected):
    book = clean_text(f"{header}{TEXT}\n\nAll rights reserved{footer}")
    assert book.metadata.license == expected
