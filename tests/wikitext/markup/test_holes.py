"""A sentence that lacks a call's words is removed and reported; all others are kept."""

import random

import pytest
from wiki_support import Wiki, build_dump_xml

from tokenmill.sources.wikipedia.extract import extract_wikipedia
from tokenmill.sources.wikipedia.settings import WikipediaSettings

MODULE = """
local function get_value() return mw.wikibase.getLabel() or "" end
return {
  value = get_value,
  span = function() return "<span>" .. get_value() .. "</span>[[Categoría:Sin datos]]" end,
  phrase = function() return "unos " .. get_value() .. " vecinos" end,
  fallback = function() return mw.wikibase.getLabel() or "muchos" end,
  echo = function(frame) return "<b>" .. frame.args[1] .. "</b>" end,
  fail = function() error("no") end,
}
"""
PAGES = {
    "Módulo:M": MODULE,
    "Plantilla:Eco": "{{{1}}}",
    "Plantilla:Dato": "{{#invoke:M|value}}",
    "Plantilla:Junto": '<span class="nowrap">{{{1}}}</span>',
    "Plantilla:Censo": "'''{{formatnum:{{#property:P1082}}}}''' censados",
    "Plantilla:Sfn": "{{#invoke:M|fail}}",
    "Plantilla:Tabla": "<table><tr><td>{{{1|}}}</td></tr></table>{{#invoke:M|value}}",
}
HOLES = [
    "{{#property:P1082}}",
    "{{#statements:P1082}}",
    "{{formatnum:{{#property:P1082}}}}",
    "{{#time:Y|{{#property:P571}}}}",
    "{{#expr:{{#property:P1082}} / 2}}",
    "'''{{#property:P1082}}'''",
    "[[{{#property:P17}}]]",
    "[[Censo|{{#property:P1082}}]]",
    "{{Eco|{{#property:P1082}}}}",
    "{{Junto|{{#property:P1082}}}}",
    "{{#invoke:M|echo|{{#property:P1082}}}}",
    "{{Censo}}",
    "{{Dato}}",
    "{{formatnum:{{Dato}}}}",
    "{{#invoke:M|span}}",
    "{{#invoke:M|phrase}}",
    "{{#invoke:M|fail}}",
    "{{#invoke:Nada|f}}",
    "{{Falta|12}}",
    "{{Junto|{{Falta}}}}",
    "«{{Falta}}»",
    '"{{Falta}}"',
    "10<sup>{{#property:P1}}</sup>",
]


@pytest.fixture(scope="module")
def wiki():
    return Wiki(PAGES)


@pytest.mark.parametrize("hole", HOLES)
def test_sentence_with_hole_is_removed(wiki, hole):
    assert wiki(f"Es una villa. Tiene {hole} en total. Da al mar.") == "Es una villa. Da al mar."
    assert len(wiki.renderer.incomplete_sentences) == 1


@pytest.mark.parametrize(
    "sentence",
    [
        "Mide 3.5 km y tiene @ casas de 2,5 m.",
        "Según el Dr. Ruiz y J. R. Soto, tiene @ casas.",
        "Tiene aprox. @ casas, según la Sra. Gil (p. 4. Tomo II).",
        "En el 300 a. C. tenía @ casas en EE. UU. y otras.",
        "Tenía @ casas en el 300 a. C.",
        "Am 3. Mai hatte es @ Häuser, z. B. am 12. Juni.",
        "Dijo «Vino. Vio @ casas. Venció.» y calló.",
        "¿Tiene @ casas?",
        "@ casas tiene.",
        "@ Häuser hat es.",
        "Su alcalde, @, es joven.",
        "Dista del puerto aprox. @.",
        "Acme Corp. President Gil hired @ people.",
        "Su alcalde es @.<ref>Acta.</ref>{{cita requerida}}",
        "В нём @ домов, по словам А. С. Ильина.",
    ],
)
def test_whole_sentence_is_removed(wiki, sentence):
    sentence = sentence.replace("@", "{{#property:P1}}")
    assert wiki(f"Mide 40 m. {sentence} Queda cerca.") == "Mide 40 m. Queda cerca."


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("它是村庄。人口为{{#property:P1}}人。它在河边。", "它是村庄。它在河边。"),
        ("村です。{{#property:P1}}人が住む。川がある。", "村です。川がある。"),
        ("它是村庄。{{来源请求}}村长是{{Falta}}。它在河边。", "它是村庄。它在河边。"),
        ("यह गाँव है। यहाँ {{Falta}} लोग हैं। नदी पास है।", "यह गाँव है। नदी पास है।"),
        ("เป็นหมู่บ้าน มีประชากร {{Falta}} คน อยู่ริมน้ำ", "เป็นหมู่บ้าน อยู่ริมน้ำ"),
        ("* Río: Miño\n* Alcalde: {{Falta}}\n* Gentilicio: x", "Río: Miño\nGentilicio: x"),
        ("* Uno\n* Con {{Falta}} casas\n\nFin.", "Uno\n\nFin."),
        ("Uno.\n== Censo de {{Falta}} ==\nDos.", "Uno.\n\nDos."),
        ("Uno.\n== A ==\n=== B ===\nSon {{Falta}}.\n== C ==\nDos.", "Uno.\n\nC\n\nDos."),
        ("Uno.\n== A ==\nSon {{Falta}}.", "Uno."),
        ("Uno. {{Falta}}, capital, es otra. Dos.", "Uno. Dos."),
        ("Uno. Tiene\n{{#property:P1}}\ncasas. Dos.", "Uno. Dos."),
        ("Uno. Es blanco{{guion}}negro. Dos.", "Uno. Dos."),
        ("Gil (n. {{Falta}}) pinta. Roca (m. {{#property:P570}}) no.", "Gil pinta. Roca no."),
        ("Uno (Lugo, {{#property:P1}}, 1900) es.", "Uno (Lugo, 1900) es."),
        ("有山、{{#property:P1}}、河等。", "有山、河等。"),
        ("Un. Il vient d'{{Falta}} en train. È dell’{{Falta}} ora. Fin.", "Un. Fin."),
        ("Le mot 'nord'{{Falta}} est court.", "Le mot 'nord' est court."),
        ("One. The ''Sun''{{'s}} editor left. Two.", "One. Two."),
        ("Uno. La vocal {{AFI|a}} es abierta. Dos.", "Uno. Dos."),
        ("Un. Il parle de {{citation|la mer}} et part. Deux.", "Un. Deux."),
        ("Uno. Nació en {{bandera2|Perú}} en 1900. Dos.", "Uno. Dos."),
        ("Vigo (AFI: {{AFI|x}}) es un puerto.", "Vigo es un puerto."),
        ("'''Vigo''' {{AFI|x}} y Lugo {{IPA-es|y}} son dos.", "Vigo y Lugo son dos."),
        ("Lugo (a {{Falta}} del mar) es así.", "Lugo es así."),
        ("Kant (en alemán: {{Falta}}; 1724-1804) pensó.", "Kant (1724-1804) pensó."),
    ],
)
def test_holes_in_other_scripts_and_blocks(wiki, wikitext, expected):
    assert wiki(wikitext) == expected


@pytest.mark.parametrize(
    "wikitext",
    [
        "Es una villa{{Desconocida}} del sur. Da al mar.",
        "Es una villa del sur{{Desconocida|2020}}. Da al mar.",
        "Es una villa del sur.{{Desconocida}} Da al mar.",
        "Es una villa del sur. {{Desconocida}} Da al mar. {{Dato}}",
        "Es una villa {{cita requerida}} del sur {{Harvnp|Gil|2001}}. Da al mar.",
        "Es una villa {{sfn|Gil}} del sur. Da al mar.",
        "Es una villa <ref>a</ref>{{,}}<ref>b</ref> del sur {{уточнить}}. Da al mar.",
        "Es una villa {{いつ}} del {{quand}} sur {{Toter Link|url=x}}. Da al mar.",
        "Es una villa {{Junto|{{cn}}}} del {{bandera|ESP}} sur. Da al mar.",
        "Es una villa{{AFI|x}} ({{Desconocida}}; {{Dato}}) del sur. Da al mar.",
        "Es una villa {{pequeño|(y puerto)}} del sur. Da al mar.",
        "Es una villa del sur<ref>Son {{#property:P1}} casas.</ref>. Da al mar.",
        "{{Desconocida}}Es una villa del sur. Da al mar.\n{{Desconocida}}",
        "{{Tabla|{{#property:P1}}}} Es una villa del sur. Da al mar.",
        "Es una villa {{#if:{{Dato}}|norteña|del sur}}. Da al mar.",
        "Es una villa {{#ifeq:{{#property:P1}}||del sur}}. Da al mar.",
    ],
)
def test_notes_boxes_and_asides_are_not_holes(wiki, wikitext):
    assert wiki(wikitext) == "Es una villa del sur. Da al mar."
    assert wiki.renderer.incomplete_sentences == []


def test_module_fallback_is_kept(wiki):
    assert wiki("Tiene {{#invoke:M|fallback}} vecinos.") == "Tiene muchos vecinos."


def test_exactly_the_sentences_with_holes_are_removed(wiki):
    generator = random.Random(0)
    words = ["casa", "ñu", "3.5", "Sr. Gil", "[[río]]", "(y otra)", "''mar''", "sol{{Nota1}}"]
    for _ in range(300):
        sentences, complete = [], []
        for _ in range(generator.randint(1, 8)):
            has_hole = generator.random() < 0.4
            middle = generator.choices(words, k=3) + [generator.choice(HOLES)] * has_hole
            generator.shuffle(middle)
            sentences.append(f"Hay {' '.join(middle)} aquí{generator.choice('.!?')}")
            complete += sentences[-1:] * (not has_hole)
        expected = wiki(" ".join(complete))
        assert wiki(" ".join(sentences)) == expected
        assert len(wiki.renderer.incomplete_sentences) == len(sentences) - len(complete)


def test_removed_sentences_are_counted_in_stats(tmp_path):
    pages = {"Lugo": "Es una villa. Son {{#property:P1}} casas.", "Otra": "#REDIRECT [[Lugo]]"}
    (tmp_path / "dump.xml").write_text(build_dump_xml(pages), encoding="utf-8")
    stats = extract_wikipedia(
        [tmp_path / "dump.xml"], tmp_path / "out", WikipediaSettings(), worker_count=1
    )
    counts = stats.total.dropped["incomplete_sentence"]
    assert (counts.documents, counts.passages, counts.bytes) == (0, 1, len("Son  casas."))
    assert stats.total.kept.bytes == len("Es una villa.")
