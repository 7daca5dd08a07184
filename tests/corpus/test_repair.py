import random
import time
from base64 import b64encode, encodebytes
from collections import Counter

import pyarrow as pa
import pytest

from tokenmill.corpus.filter.repair.repairer import repair_column

PROSE = "El molino abre los sábados por la mañana."
PAYLOAD = random.Random(0).randbytes(400)
BASE64 = b64encode(PAYLOAD).decode()
SENTENCES = {
    "cp1252": "Álvaro llegó a Logroño —según él— con 5 € y un “regalo”.",
    "latin-1": "Álvaro llegó; Привет, мир; 你好，世界; مرحبا بالعالم",
    "cp1251": "Сегодня утром шёл дождь.",
    "cp1250": "Příliš mnoho času uběhlo.",
    "cp1253": "Καλημέρα σας, φίλοι μου.",
    "mac-roman": "La canción del pequeño país.",
    "cp437": "La canción del pequeño país.",
}
for_both_kinds = pytest.mark.parametrize("is_web", [False, True], ids=["text", "web"])


def repair_text(text, is_web):
    counts = Counter()
    return repair_column(pa.array([text]), [is_web], counts).get(0, text), dict(counts)


def decode_wrongly(text, encoding):
    """Unassigned bytes become C1 characters, as in browsers."""
    return "".join(bytes([b]).decode(encoding, "ignore") or chr(b) for b in text.encode())


@pytest.mark.parametrize("encoding", SENTENCES)
def test_repairs_mojibake_line_among_intact_lines(encoding):
    damaged = decode_wrongly(SENTENCES[encoding], encoding)
    expected = f"{PROSE}\n{SENTENCES[encoding]}"
    assert repair_text(f"{PROSE}\n{damaged}", False) == (expected, {"mojibake": 1})


@for_both_kinds
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ã\x81lvaro llegÃ³", "Álvaro llegó"),
        ("canciÃƒÂ³n", "canción"),
        ("Según él, la canciÃ³n", "Según él, la canción"),
        ("dijo \x93hola\x94", "dijo “hola”"),
        ("canci&Atilde;&sup3;n", "canción"),
        ("M&aacute;laga &#8212; Ja&#xE9;n &amp; C&amp;oacute;rdoba", "Málaga — Jaén & Córdoba"),
        ("Hola.\n\n<script>\nvar a = 1 < 2;\nf(a);\n</script>\n\nAdiós.", "Hola.\n\nAdiós."),
        ('Hola. <script src="a.js"></script> Adiós.', "Hola. Adiós."),
        ("<style>p {color: red}</style>Hola.<!-- menú -->", "Hola."),
        ("<p>Uno <b>dos</b>.</p><p>Tres<br/>cuatro</p>", "Uno dos.\n\nTres\ncuatro"),
        ('Mira <a href="/a.html" rel=nofollow>esto</a>.\n', "Mira esto.\n"),
        ("\tM&aacute;s tarde", "\tMás tarde"),
        ('<p align="center">\n    <img src="a.png">\n</p>\nHola', "Hola"),
        ("Hola.<script>" + "f(a={});" * 200 + "</script>", "Hola."),
        ("Fin del texto.</div>", "Fin del texto."),
        ("&lt;p&gt;Hola&lt;/p&gt;", "Hola"),
        ("<b>Son 10<sup>23</sup></b>", "Son 10<sup>23</sup>"),
        (f"Uno.\n\n![foto](data:image/png;base64,{BASE64})\n\nDos.", "Uno.\n\nDos."),
        (f'Uno <img alt="a" src="data:image/png;base64,{BASE64}"> dos.', "Uno dos."),
        (f"Uno.\n\n[foto]: <data:image/png;base64,{BASE64}>", "Uno."),
        (f"Adjunto: {BASE64} y nada más.", "Adjunto: y nada más."),
        (f"Uno.\n\n{encodebytes(PAYLOAD).decode()}\nDos.", "Uno.\n\nDos."),
        (f"Uno.\n{encodebytes(PAYLOAD[:348]).decode()}Dos", "Uno.\nDos"),
        ("Uno.\n" + "Compra ya.\n" * 200 + "Dos.", "Uno.\nCompra ya.\nDos."),
        (
            "Uno.\n\n" + "Oferta del día.\nCompra ya.\n\n" * 30,
            "Uno.\n\nOferta del día.\nCompra ya.\n",
        ),
        ("今すぐ購入してください\n" * 50, "今すぐ購入してください\n"),
    ],
    ids=lambda value: value[:30],
)
def test_removes_residue(text, expected, is_web):
    assert repair_text(text, is_web)[0] == expected
    assert repair_text(expected, is_web) == (expected, {})


@for_both_kinds
@pytest.mark.parametrize(
    "text",
    [
        "IRMÃ E MÃE; «CAFÉ»; Вітаю, Гірник; NÃO É; „Fuß“; déjà… voilà »",
        "Si ves `canciÃ³n`, la codificación es otra.",
        "```\nassert reparar('canciÃ³n')\n```",
        "# <p>Lee el <b>total</b>.\n" + "def f(a_b=1):\n    g(a_b)\n" * 40,
        "AT&T; a.org/?a=1&copy=2; I+D&i; &inventada;",
        "En HTML, &aacute; representa la á y <b>esto</b> sale en negrita.",
        "La etiqueta <script> carga un programa, y </script> lo termina.",
        "Un párrafo empieza con <p> y acaba con </p>.",
        "Para obtener el signo se escribe &amp; en la página.",
        'Un ejemplo de HTML:\n\n<div class="a">\n<p>Hola</p>\n</div>\n<script>f();</script>',
        "Usa `<br>` o `&nbsp;`.\n\n```\n<p>a &amp; b</p>\n<script>f();</script>\n```",
        'Así:\n\n    <a href="/">Inicio</a>\n\nsalida = "<b>" + nombre + "</b>"',
        "Si a<b y c>d, usa List<a> o <nombre>; [b] es una opción.",
        "| a<br>b | 1 |\n|---|---|\n" + "| sin datos | 0 |\n" * 200,
        "<table><tr><td><b>1</b></td></tr></table>",
        "sin datos\t0\n" * 200 + "0\n" * 200,
        "```\n" + "avanza diez pasos\n" * 200 + BASE64 + "\n```",
        "".join(f"Estrofa {n}\n" + "Que llueva, que llueva\n" * 4 + "\n" for n in range(8)),
        "".join(f"DON LOPE:\nVerso {n} de la comedia.\n" for n in range(300)),
        "ACGT" * 100 + "\n" + PAYLOAD.hex() + "\n" + "3141592653" * 30,
        f"https://a.org/?firma={BASE64}",
        "Está en " + "/Archivo/Facturas2024/Proveedores" * 5,
        'Falla este código que copié:\n\n<div id="a">\n<b>Hola</b>\n</div>\n<script>f();</script>',
    ],
    ids=lambda value: value[:30],
)
def test_keeps_code_tables_verse_and_prose_about_markup(text, is_web):
    assert repair_text(text, is_web) == (text, {})


def test_text_that_mentions_a_tag_keeps_references_outside_words():
    text = "La etiqueta <br> corta la línea.\n\nPara el signo menor, pon &lt; en la p&aacute;gina."
    assert repair_text(text, False) == (text.replace("&aacute;", "á"), {"entities": 1})


def test_web_limits_are_lower_than_those_of_text():
    paragraph = " ".join([PROSE] * 6)
    text = "\n\n".join(f"Sección {n}\n\n{paragraph}" for n in range(3)) + "\n\n[b]Fin[/b]"
    expected = f"Sección 0\n\n{paragraph}\n\nSección 1\n\nSección 2\n\nFin"
    assert repair_text(text, False) == (text, {})
    assert repair_text(text, True) == (expected, {"markup": 2, "repeated_lines": 2})


@for_both_kinds
def test_removes_line_that_is_scattered_through_the_text(is_web):
    text = "".join(f"Noticia {n}\n{PROSE}\n" for n in range(200))
    expected = f"Noticia 0\n{PROSE}\n" + "".join(f"Noticia {n}\n" for n in range(1, 200))
    assert repair_text(text, is_web) == (expected, {"repeated_lines": 199})


def test_result_does_not_depend_on_other_rows():
    texts = ["canciÃ³n", PROSE, "", "<p>M&aacute;s</p>", "Compra ya.\n" * 60]
    expected = {0: "canción", 3: "Más", 4: "Compra ya.\n"}
    assert repair_column(pa.array(texts), [True] * 5, Counter()) == expected


@pytest.mark.parametrize(
    "unit",
    [
        "<script>",
        "<!--",
        "<a b=",
        '<a b="',
        "<pre>",
        "`",
        "```\n",
        "![",
        "[b=",
        "&amp;",
        "a(",
        " ",
        "Ã³",
        "A" * 59 + " ",
    ],
)
@pytest.mark.slow
def test_time_is_linear_in_the_length_of_repetitive_input(unit):
    def measure_seconds(count):
        start = time.process_time()
        repair_text(f"<b>&aacute;</b> {BASE64}\n" + "Compra ya.\n" * 60 + unit * count, True)
        return time.process_time() - start

    assert measure_seconds(16000) < 20 * measure_seconds(2000) + 0.05
