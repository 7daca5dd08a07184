"""Inline elements keep their meaning as plain text, and navigation is removed."""

import random
import unicodedata

import pytest
from wiki_support import Wiki

PAGES = {
    "Plantilla:Exp": "<sup>{{{1}}}</sup>",
    "Módulo:M": "return { f = function() return tostring(mw.html.create('sub'):wikitext(2)) end }",
}
BLOCK_SPAN = '<span style="display:block;{}">{}</span>'.format
STACK = '<span style="display:inline-block; vertical-align:-0.4em">{}<br />{}</span>'.format
VINCULUM = '<span style="border-top:1px solid">{}</span>'.format
HIDDEN = '<span class="sr-only">{}</span>'.format


@pytest.fixture(scope="module")
def wiki():
    return Wiki(PAGES)


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("6,02×10<sup>23</sup>", "6,02×10²³"),
        ("10<sup>-6</sup> 10<SUP>&minus;6</SUP>", "10⁻⁶ 10⁻⁶"),
        ("km{{Exp|2}} H{{#invoke:M|f}}O m{{#tag:sup|3}}", "km² H₂O m³"),
        ("km<sup><small>'''[[dos|2]]'''</small></sup>", "km²"),
        ("x<sup>n+k</sup> x<sup>''n'' + 1</sup> x<sup>k</sup>", "x^(n+k) xⁿ⁺¹ x^k"),
        ("x<sup>k</sup>y 10<sup>1,5</sup> f<sup>(k)</sup>", "x^(k)y 10^(1,5) f^(k)"),
        ("2<sup>2<sup>n</sup></sup> e<sup>x<sub>1</sub></sup>", "2^(2ⁿ) e^(x₁)"),
        ("C<sub>n</sub>H<sub>2n+2</sub> N<sub>A</sub> v<sub>luz</sub>", "CₙH₂ₙ₊₂ N_A v_(luz)"),
        ("<sup>14</sup>C SO<sub>4</sub><sup>2−</sup> NH<sub>3(g)</sub>", "¹⁴C SO₄²⁻ NH₃(g)"),
        ("CO<sub>2, </sub>agua", "CO₂, agua"),
        ("10<sup>23<sup> átomos", "10²³ átomos"),
        ("1<sup>er</sup> XIX<sup>e</sup> M<sup>me</sup> 4<sup>th</sup>", "1er XIXe Mme 4th"),
        ("n.<sup>o</sup> 2.<sup>a</sup> N<sup>o</sup> 3.<sup>er</sup>", "n.º 2.ª Nº 3.er"),
        ("2<sup>n</sup> Marca<sup>®</sup> A<sup>*</sup>", "2ⁿ Marca® A*"),
        ("Así<sup>[1]</sup> es<sup>[[#nota|2]]</sup>, sí <sup>[nota 3]</sup>.", "Así es, sí."),
        ("10<sup>‑6</sup> 10<sup>—3</sup> 10<sup>－２</sup> m<sup>³</sup>", "10⁻⁶ 10⁻³ 10⁻² m³"),
        ("25<sup>o</sup>C, 8 <sup>o</sup>F, 20<sup>о</sup>С", "25°C, 8 °F, 20°С"),
        ("1<sup>o</sup> Curso, 2<sup>a</sup>·3<sup>b</sup>", "1º Curso, 2^a·3^b"),
        ("1<sup>ero</sup> 2<sup>ten</sup> 5<sup>bis</sup> 1<sup>ST</sup>", "1ero 2ten 5bis 1ST"),
        ("''n''<sup>th</sup> D<sup>ña</sup> Acme<sup>TM</sup>", "nth Dña Acme™"),
        ("Así<sup>nota 2</sup> es<sup>cita requerida</sup>.", "Así es."),
        ("4 m<sup>3</sup>/<sub>s</sub>", "4 m³/ₛ"),
        ("Texto <sup>letra pequeña</sup>", "Texto letra pequeña"),
        ('m<span style="vertical-align: super">2</span>', "m²"),
        ('O<span style="font-size:80%;vertical-align:sub">3</span>', "O₃"),
        ("SO" + STACK("2−", "4"), "SO₄²⁻"),
        ("H" + STACK("<sup></sup>", "<sub>2</sub>") + "O", "H₂O"),
        ("3<sup>1</sup>&frasl;<sub>2</sub> <sup>a+b</sup>/<sub>c</sub>", "3 1⁄2 (a+b)⁄c"),
        (f'2{HIDDEN("+")}<span class="num">3</span>⁄<span class="den">4</span>', "2 3⁄4"),
        (f'<span class="num">3</span>{HIDDEN("/")}<span class="den">4</span>', "3⁄4"),
        ("5" + BLOCK_SPAN("", 1) + BLOCK_SPAN("border-top:1px solid", 8), "5 1⁄8"),
        ("a" + BLOCK_SPAN("", "b") + "c", "a b c"),
        ('0,<span style="text-decoration:overline">3</span>', "0,3\u0305"),
        ('siglo <span style="font-variant:small-caps">xix</span>', "siglo XIX"),
        ('<span style="font-variant:small-caps">xv</span><sup>e</sup> siècle', "XVe siècle"),
        (f"√{VINCULUM('x+1')} √{VINCULUM(2)} √{VINCULUM('a<sup>2</sup>−b')}", "√(x+1) √2 √(a²−b)"),
        ('CO<span class="template-chem2-su"><span>2−</span><span>3</span></span>', "CO₃²⁻"),
        ("Vale <s>10</s> <ins>12</ins> (<del>11</del>) <strike>9</strike>.", "Vale 12."),
        ("Dijo <q>oí <q>no</q> ayer</q>.", "Dijo “oí ‘no’ ayer”."),
        ("<ruby>港<rp>(</rp><rt>みなと</rt><rp>)</rp></ruby>と<ruby>海<rt>うみ</ruby>", "港と海"),
        ('super<wbr>nova <bdo dir="rtl">abc</bdo> a<br>b', "supernova abc a\nb"),
        ("<ul><li>a<li>b</ul><dl><dt>c<dd>d</dl>e<td>f</td>g", "a\nb\nc\nd\n\ne\n\nf\n\ng"),
        ("== Sobre el CO<sub>2</sub> ==\nTexto.", "Sobre el CO₂\n\nTexto."),
    ],
)
def test_inline_element_keeps_its_meaning(wiki, wikitext, expected):
    assert wiki(wikitext) == expected


def test_unicode_scripts_normalize_to_their_source(wiki):
    generator = random.Random(0)
    for _ in range(200):
        tag = generator.choice(["sup", "sub"])
        script = "".join(generator.choices("0123456789+−=n", k=generator.randint(1, 6)))
        text = wiki(f"x<{tag}>{script}</{tag}>")
        assert unicodedata.normalize("NFKC", text) == f"x{script}"
        kinds = {unicodedata.decomposition(character).split()[0] for character in text[1:]}
        assert kinds == {"<super>" if tag == "sup" else "<sub>"}


@pytest.mark.parametrize(
    "navigation",
    [
        '<span class="interProject">[[wikt:faro|Wikcionario]]</span>',
        '\n<div class="mw-mf-linked-projects hlist">\n* Datos: [[d:Q1|Q1]]\n</div>',
        '\n<div role="navigation">\n* [[Faros]]\n</div>',
        "\n* [[Archivo:Commons-logo.svg|15px]] Hay fotos de [//example.org faros].",
        "\n* [[Archivo:Libro.svg|15px]] [[Wikcionario]] define '''[[:wikt:faro|faro]]'''.",
        "\n<ul><li>[[Archivo:Libro.svg|15px]] Citas en [[q:Faro|Wikiquote]].</li></ul>",
        "\n* [[Archivo:Ola.svg|20px]] [[Portal:Mar]]. Más sobre el mar.",
        "<sup>[[Wikipedia:VER|cita requerida]]</sup>",
        "<sup>[''cita requerida'']</sup>",
        ' <span class="plainlinks">([[Ayuda:Enlaces|enlace roto]]; hay una copia)</span>',
    ],
)
def test_navigation_and_maintenance_text_is_removed(wiki, navigation):
    assert wiki(f"Es un faro.{navigation}") == "Es un faro."


def test_icons_and_sister_links_in_prose_are_kept(wiki):
    wikitext = "* [[Archivo:Bandera.svg|20px]] [[Chile]]\n* Un [[wikt:faro|faro]] alto"
    assert wiki(wikitext) == "Chile\nUn faro alto"
