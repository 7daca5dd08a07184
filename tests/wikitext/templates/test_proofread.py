"""Wikisource's <pages> tag."""

import random

import pyarrow.parquet as pq
import pytest
from wiki_support import Wiki, build_dump_xml, build_page_xml

from tokenmill.sources.wikipedia.extract import extract_slice, extract_wikipedia, store_pages
from tokenmill.sources.wikipedia.settings import WikipediaSettings
from tokenmill.wikitext.site import Site

NAMESPACES = {10: "Plantilla", 100: "Portal", 102: "Página", 104: "Índice"}
NUMBERED_PAGES = {number: f"p{number}" for number in range(1, 31)}


def wrap_body(body):
    header = '<pagequality level="3" user="A" />EL RÍO'
    return f"<noinclude>{header}</noinclude>{body}<noinclude>— 7 —<references/></noinclude>"


def create_wiki(bodies, language="es", other_pages=None):
    pages = {f"Página:Río.djvu/{number}": wrap_body(body) for number, body in bodies.items()}
    site = Site(language, NAMESPACES, database=f"{language}wikisource")
    return Wiki(pages | (other_pages or {}), site=site)


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("from=2 to=4", "p2 p3 p4"),
        ("""FROM = "2" to='3' header=1""", "p2 p3"),
        ("to=2", "p1 p2"),
        ("from=28", "p28 p29 p30"),
        ('include="9, 3-4,1"', "p1 p3 p4 p9"),
        ("from=1 to=5 exclude=2-3 include=8", "p1 p4 p5 p8"),
        ("from=2 to=9 step=3", "p2 p5 p8"),
        ("from=25 step=2", "p25 p27 p29"),
        ("header=1", ""),
    ],
)
def test_attributes_select_pages(attributes, expected):
    wiki = create_wiki(NUMBERED_PAGES)
    assert wiki(f'<pages index="río.djvu" {attributes}/>') == expected
    assert not wiki.renderer.failed_templates
    assert not wiki.renderer.missing_templates


def test_random_selections_match_a_filter_over_all_pages():
    wiki, generator = create_wiki(NUMBERED_PAGES), random.Random(7)
    for _ in range(100):
        first, last = sorted(generator.choices(range(1, 31), k=2))
        included, excluded, step = (generator.randint(1, limit) for limit in (30, 30, 4))
        numbers = [
            n for n in range(1, 31) if (first <= n <= last or n == included) and n != excluded
        ]
        expected = " ".join(f"p{n}" for n in numbers if n % step == numbers[0] % step)
        attributes = f"from={first} to={last} include={included} exclude={excluded} step={step}"
        assert wiki(f"<pages index=Río.djvu {attributes} />") == expected


@pytest.mark.parametrize(
    "attributes",
    ["from=5 to=2", "from=1 to=2000", "from=1 to=999999999", "include=a", "from=1 to=2 step=x"],
)
def test_invalid_attributes_are_counted_as_a_failure(attributes):
    wiki = create_wiki(NUMBERED_PAGES)
    assert wiki(f"Antes.\n\n<pages index=Río.djvu {attributes} />") == "Antes."
    assert wiki.renderer.failed_templates == {"pages": 1}


@pytest.mark.parametrize(
    ("first_body", "second_body", "expected"),
    [
        ("El agua", "corre.", "El agua corre."),
        ("Una cas-", "cada.", "Una cascada."),
        ("Una ''cas-''", "''cada''.", "Una cascada."),
        ("Una cas-<section end=a />", "cada.", "Una cascada."),
        ("Dijo --", "nada.", "Dijo -- nada."),
        ("Fin.", "\n\nOtro.", "Fin.\n\nOtro."),
        ("Fin.\n<div></div>", "Otro.", "Fin.\n\nOtro."),
        ("Fin.", "== Dos ==\nOtro.", "Fin.\n\nDos\n\nOtro."),
        ("Fin.\n== Dos ==", "Otro.", "Fin.\n\nDos\n\nOtro."),
        ("Fin.\n{|\n|a\n|-", "|b\n|}\nOtro.", "Fin.\n\nOtro."),
    ],
)
def test_page_boundaries(first_body, second_body, expected):
    wiki = create_wiki({1: first_body, 2: second_body})
    assert wiki('<pages index="Río.djvu" from=1 to=2 />') == expected


def test_chinese_pages_are_joined_without_a_space():
    wiki = create_wiki({1: "河水", 2: "很清。"}, "zh")
    assert wiki('<pages index="Río.djvu" from=1 to=2 />') == "河水很清。"


def test_page_numbers_accept_localized_digits():
    wiki = create_wiki({"১": "ক", 2: "খ"}, "bn")
    assert wiki('<pages index="Río.djvu" from=১ to=2 />') == "ক খ"


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("from=1 to=3 fromsection=b tosection=a", "b1 a2 b2 a3"),
        ("from=1 to=3 onlysection=b fromsection=a", "b1 b2 b3"),
        ("from=2 to=2 fromsection=b tosection=b", "b2"),
    ],
)
def test_section_attributes_restrict_pages(attributes, expected):
    body = '<section begin="a"/>a{0}<section end="a"/> <section begin=b />b{0}<section end=b />'
    wiki = create_wiki({number: body.format(number) for number in (1, 2, 3)})
    assert wiki(f'<pages index="Río.djvu" {attributes} />') == expected


def test_tag_in_templates_and_protected_text():
    template = "{{#tag:pages||index=Río.djvu|from={{{1}}}|to={{{1}}}}}"
    other_pages = {"Plantilla:Hoja": template, "Uno": "<pages index=Río.djvu include=1></pages>"}
    wiki = create_wiki(NUMBERED_PAGES, other_pages=other_pages)
    assert wiki("{{Hoja|4}}{{:Uno}}") == "p4\n\np1"
    tag = "<pages index=Río.djvu include=1/>"
    assert wiki(f"<nowiki>{tag}</nowiki><!-- {tag} -->") == tag


def test_index_of_separate_images():
    pages = {f"Página:{name}.jpg": wrap_body(name) for name in ("Uno", "Dos", "Tres")}
    pages["Índice:Carta"] = "[[Carta]] " + " ".join(f"[[{title}|1]]" for title in pages)
    wiki = create_wiki({}, other_pages=pages)
    assert wiki('<pages index=Carta from="Dos.jpg" to="Tres.jpg" />') == "Dos Tres"
    assert wiki('<pages index=Carta to="Dos.jpg" />') == "Uno Dos"
    assert wiki("<pages index=Tres.jpg from=1 to=1 />") == "Tres"


def test_missing_page_is_counted():
    wiki = create_wiki({1: "Primera frase.\n\n", 3: "\n\nTercera frase."})
    assert wiki("<pages index=Río.djvu from=1 to=3 />") == "Primera frase.\n\nTercera frase."
    assert wiki.renderer.missing_templates == {"<pages>": 1}


def test_page_that_transcludes_itself_terminates():
    wiki = create_wiki({1: "Texto.<pages index=Río.djvu include=1 />"})
    assert wiki("<pages index=Río.djvu include=1 />") == "Texto."


def test_large_intervals_are_charged_to_the_page():
    wiki = create_wiki(NUMBERED_PAGES)
    tags = (f"<pages index=Río.djvu include={n} exclude=1-99999 />" for n in range(1, 101))
    assert wiki("Antes.\n\n" + "".join(tags)) == "Antes."
    assert 0 < wiki.renderer.failed_templates.total() < 100


@pytest.mark.slow
def test_long_book_with_templates_fits_the_budget():
    bodies = dict.fromkeys(range(1, 601), "{{Eco|palabra}} " * 200)
    wiki = create_wiki(bodies, other_pages={"Plantilla:Eco": "{{{1}}}"})
    assert wiki("<pages index=Río.djvu from=1 to=600 />").split() == ["palabra"] * 120_000


@pytest.mark.slow
def test_dump_with_default_namespaces_whole_and_sliced(tmp_path):
    model = "<model>proofread-page</model>"
    pages = build_page_xml("El río", '<pages index="Río.djvu" from=1 to=2 />')
    pages += build_page_xml("Final", "{{Page:Río.djvu/2}}", page_id=2)
    pages += build_page_xml("Usuario:A", "", page_id=3, namespace=2) * 6000  # forces a second unit
    for number, body in (1, "Una cas-"), (2, "cada."):
        title = f"Página:Río.djvu/{number}"
        pages += build_page_xml(
            title, wrap_body(body), page_id=10 + number, namespace=102, extra=model
        )
    dump, settings = tmp_path / "dump.xml", WikipediaSettings()
    dump.write_text(build_dump_xml(pages), encoding="utf-8")
    extract_wikipedia([dump], tmp_path / "whole", settings, worker_count=1)
    (tmp_path / "store").mkdir()
    store_pages([dump], tmp_path / "store", settings.namespaces, worker_count=1)
    extract_slice(
        tmp_path / "store",
        tmp_path / "slice",
        settings,
        slice_index=0,
        slice_count=2,
        worker_count=1,
    )
    for name in "whole", "slice":
        parts = sorted((tmp_path / name).glob("*.parquet"))
        texts = [text for part in parts for text in pq.read_table(part)["text"].to_pylist()]
        assert texts == ["Una cascada.", "cada."]
