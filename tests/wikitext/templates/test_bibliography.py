"""Bibliography probing gives the same text as formatting every entry."""

import bz2
import html
import random
import re

import pytest
from wiki_support import Wiki, load_real_pages

from tokenmill.wikitext.templates import bibliography

#: `Falta` is a missing template, so its count equals the number of runs on real entries.
CITATION = """return { f = function(frame)
  local args, modes = frame:getParent().args, mw.loadData("Módulo:Cita/modos")
  frame:expandTemplate({ title = "Falta" })
  if tonumber(args.prosa) == 1 then return "Prosa." end
  if modes[(args.modo or ""):lower()] or args.frase or args[1] or not args.obra and args.autor then
    return "Prosa."
  end
  return '<cite class="citation">' .. (args.obra or "") .. "</cite>"
end }"""
PAGES = {
    "Módulo:Cita": CITATION + "\n--" + "-" * bibliography.MIN_SOURCE_BYTES,
    "Módulo:Cita/modos": "return { relato = true, ['en línea'] = true }",
    "Plantilla:Cita": "{{#invoke:Cita|f}}",
    "Plantilla:Relato": "relato",
}


@pytest.fixture
def wiki():
    wiki = Wiki(PAGES)
    for number in range(20):
        entry = f"{{{{Cita|obra=Obra {number}|modo=m{number}}}}}"
        assert wiki(f"Texto.\n== Libros ==\n* {entry}, nota.") == "Texto."
    return wiki


def test_only_inline_citations_are_formatted(wiki):
    assert not wiki.renderer.missing_templates
    assert wiki("Lo dice {{Cita|obra=Obra 1}}.") == "Lo dice Obra 1."


@pytest.mark.parametrize(
    "fields",
    [
        "obra=A|modo=Relato",
        "obra=A|modo=en línea",
        "obra=A|modo={{Relato}}",
        "obra=A|frase=x",
        "obra=A|prosa=1",
        "obra=A|x",
        "autor=B",
        "obra=A\n\nProsa.",
    ],
)
def test_entry_with_prose_field_is_formatted(wiki, fields):
    assert wiki(f"* {{{{Cita|{fields}}}}}") == "Prosa."


def test_small_module_formats_every_entry():
    wiki = Wiki(PAGES | {"Módulo:Cita": CITATION.replace("args.frase", "#args.obra == 4")})
    assert wiki("* {{Cita|obra=Lugo}}\n* {{Cita|obra=Soria}}") == "Prosa."


def test_probing_matches_full_formatting_on_real_entries(real_data, monkeypatch):
    pages = load_real_pages(real_data, ["CitationTool__templates-modules.jsonl"])
    dump = html.unescape(
        bz2.decompress((real_data / "wiki/truth/en/dump.xml.bz2").read_bytes()).decode()
    )
    generator = random.Random(0)
    calls = generator.sample(re.findall(r"(\{\{[Cc]ite (?:book|journal)\s*\|[^{}]*)\}\}", dump), 60)
    unusual_values = [
        "",
        "none",
        "cs2",
        "1",
        "[[a",
        "''",
        "a\n\nb",
        "<p>b",
        "{{!}}",
        "[[File:A.png|thumb]]",
    ]
    names = ["title", "quote", "mode", "ref", "postscript", "date", "url", "unknown", "1"]
    calls += [
        f"{call}|{generator.choice(names)}={generator.choice(unusual_values)}" for call in calls
    ]
    texts = [f"Before.\n* {call}}}}} A comment.\nAfter." for call in calls]

    probing_wiki = Wiki(pages, "en")
    outputs = list(map(probing_wiki, texts))
    assert probing_wiki.renderer._context._engine  # some had to be formatted
    assert 60 < outputs.count("Before.\n\nAfter.") < len(texts)
    monkeypatch.setattr(bibliography, "MIN_SOURCE_BYTES", 1 << 30)
    assert list(map(Wiki(pages, "en"), reversed(texts))) == outputs[::-1]
