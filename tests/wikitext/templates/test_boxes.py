"""Hidden content is not expanded. `Falta` is missing, so its count is the expansion count."""

import pytest
from wiki_support import Wiki, load_real_pages

BOX = """return { f = function(frame)
  local args = frame:getParent().args
  if #args[1] == 4 then return "Prosa de " .. args[1] .. "." end
  return tostring(mw.html.create("table"):addClass("infobox"):tag("td"):wikitext(args[1]):allDone())
end }"""
PAGES = {
    "Módulo:Ficha": BOX,
    "Plantilla:Ficha": "{{#invoke:Ficha|f}}{{{lema|}}}",
    "Plantilla:Tabla": "{|\n{{Falta}}\n|}",
    "Plantilla:Aviso": '<div class="ambox"><div>{{Falta}}</div>{{{1}}}</div>',
    "Plantilla:Duda": '<sup class="noprint"><span>{{Falta}}</span></sup>',
    "Plantilla:Nota": "{{#tag:ref|{{{1}}}}}",
    "Plantilla:Cuadro": "<table>{{Falta}}</table>",
    "Plantilla:Elige": "{{#if:{{{1|}}}|{{{2}}}}}",
}


@pytest.mark.parametrize(
    "hidden_markup",
    [
        "<ref>{{Falta}}</ref>",
        "<!-- {{Falta}} -->",
        "\n{|\n| {{Falta}}\n{{Falta}}\n|}",
        "\n{{Tabla}}",
        "{{Aviso|{{Falta}}}}",
        "{{Nota|{{Falta}}}}",
        "{{Cuadro}}",
        "{{Duda}}",
        "{{#tag:maplink|{{Falta}}}}",
        "{{DEFAULTSORT:{{Falta}}}}",
        "{{Elige||{{Falta}}}}",
    ],
)
def test_hidden_content_is_not_expanded(hidden_markup):
    wiki = Wiki(PAGES)
    assert wiki(f"Texto.{hidden_markup}") == "Texto."
    assert not wiki.renderer.missing_templates


def test_function_can_return_prose_after_many_boxes():
    wiki = Wiki(PAGES)
    for number in range(100):
        assert wiki(f"{{{{Ficha|{number}|lema=Lema.}}}}\n\nTexto.") == "Lema.\n\nTexto."
    assert wiki("{{Ficha|Lugo}}") == "Prosa de Lugo."


def test_prose_after_unbalanced_infobox_tags_is_kept(real_data):
    wiki = Wiki(load_real_pages(real_data, ["CitationTool__templates-modules.jsonl"]), "en")
    for number in range(10):
        assert wiki(f"{{{{Infobox|label1=Born|data1={number}}}}}") == ""
    assert wiki("{{Infobox|label1=Born|data1=1</td></tr></table>Prose.}}") == "Prose."


def test_result_cache_is_keyed_by_arguments():
    module_source = "return { f = function(frame) local p = frame:getParent() return %s end }"
    pages = {"Módulo:Une": module_source % "p:getTitle() .. p.args[1] .. (p.args.y or '')"}
    pages |= dict.fromkeys(["Plantilla:A", "Plantilla:B"], "{{#invoke:Une|f}}")
    wiki = Wiki(pages | {"Plantilla:T": "{{A|{{{1}}}}} {{B|{{{1}}}}} {{A|{{{1}}}|y={{{2}}}}}"})
    for first, second in "12", "13", "32", "12":
        text = wiki(f"{{{{T|{first}|{second}}}}}").replace("Plantilla:", "")
        assert text == f"A{first} B{first} A{first}{second}"
