"""Section transclusion, per the extension's documentation: Debian's MediaWiki lacks it."""

import pytest
from wiki_support import Wiki

RIVER = """El río nace.<noinclude> Solo aquí.</noinclude>
== Curso ==
<section begin=alto />Baja {{Eco|rápido}}.<section end=alto />
<!-- <section begin=alto /> -->
=== Valle ===
<section begin="llano" />Se calma.<section end="llano"/>
<section begin=alto/>Salta.<section end=alto/>
== Fin ==
Muere."""
PAGES = {"Río": RIVER, "Arroyo": "#REDIRECT [[Río]]", "Plantilla:Eco": "{{{1}}}"}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("#lst:Río|llano", "Se calma."),
        ("#section:arroyo|alto", "Baja rápido.Salta."),
        ("#lst:Río|llano|alto", "Se calma. Salta."),
        ("#lst:Río||alto", "El río nace./Curso/Baja rápido."),
        ("#lst:Río|otro", ""),
        ("#lstx:Río|alto|Nada.", "El río nace./Curso/Nada./Valle/Se calma. Nada./Fin/Muere."),
        ("#lstx:Río", "El río nace./Curso/Baja rápido./Valle/Se calma. Salta./Fin/Muere."),
        ("#lsth:Río", "El río nace."),
        ("#section-h:Río|curso", "Baja rápido./Valle/Se calma. Salta."),
        ("#lsth:Río|Curso|Valle", "Baja rápido."),
        ("#lsth:Río|Valle|Otro", "Se calma. Salta."),
        ("#lsth:Río|Otro", ""),
    ],
)
def test_section_is_transcluded(call, expected):
    assert Wiki(PAGES)("{{" + call + "}}").replace("\n\n", "/") == expected


def test_missing_page_and_recursion_are_counted():
    wiki = Wiki({"Bucle": "{{#lsth:Bucle}}"})
    assert wiki("Uno ({{#lst:Falta|a}}) y dos. {{#lsth:Bucle}}") == "Uno y dos."
    assert (wiki.renderer.missing_templates, wiki.renderer.failed_templates) == (
        {"Falta": 1},
        {"#lsth:Bucle": 1},
    )


def test_many_sections_of_a_long_page_fit_the_budget():
    sections = (f"<section begin=s{n}/>Gana {n}.<section end=s{n}/>" for n in range(200))
    wiki = Wiki({"Grupo": "Texto. " * 30_000 + "".join(sections)})
    text = wiki(" ".join(f"{{{{#lst:Grupo|s{n}}}}}" for n in range(200)))
    assert text == " ".join(f"Gana {n}." for n in range(200))
