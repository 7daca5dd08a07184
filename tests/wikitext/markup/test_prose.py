"""Behaviour that MediaWiki's HTML does not determine: what counts as prose, and its layout."""

import pytest
from wiki_support import NOW, Wiki

from tokenmill.wikitext.language import get_language, list_language_codes
from tokenmill.wikitext.site import Site
from tokenmill.wikitext.templates.dates import format_date, parse_date


@pytest.fixture(scope="module")
def wiki():
    return Wiki({"Plantilla:Rota": "{{#expr:1/0}}", "Plantilla:Eco": "{{{1}}}"})


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("Uno\ndos.\n\n\n\nTres.", "Uno dos.\n\nTres."),
        ("Son tres:\n* rojo\n* verde\n* azul\nFin.", "Son tres:\n\nrojo\nverde\nazul\n\nFin."),
        (
            "<poem>\nVerso uno\n verso dos\n\nVerso tres\n</poem>",
            "Verso uno\nverso dos\n\nVerso tres",
        ),
        ("<pre>si a:\n    b</pre>", "si a:\n    b"),
        ("a&nbsp;b\u202fc  d\te\u00adf\u200bg", "a b c d efg"),
        ("ภาษา\u200bไทย", "ภาษา\u200bไทย"),
        ("== A ==\n=== B ===\nTexto.\n=== C ===\n== D ==\n<references/>", "A\n\nB\n\nTexto."),
        ("== A ==\n=== B ===\n== C ==\nTexto.", "C\n\nTexto."),
        ("Uno [[Archivo:Faro.jpg|miniatura|200px|El [[faro]] viejo]] dos.", "Uno dos."),
        ("Uno [[Imagen:Faro.jpg|miniatura|200px|El [[faro]] viejo]] dos.", "Uno dos."),
        ("[[Archivo:A.jpg|thumb|Pie [http://example.org a]]]Texto.", "Texto."),
        ("[[Archivo:A.jpg|thumb|Sin cerrar\n\nTexto con [[enlace]].", "Texto con enlace."),
        ("[[Archivo:Mapa.png|20px]] [http://example.org Pulse aquí]\n\nTexto.", "Texto."),
        ("Texto.\n\n[[commons:Category:Faros]]\n[[Categoría:]]", "Texto."),
        ("Vio [[Luz: la flor]].[[en:Light]]\n[[Fr: Lumière]]", "Vio Luz: la flor."),
        ("Las [[leyes\n|normas]] rigen.", "Las normas rigen."),
        ('* <cite class="citation libro">Autora. Título.</cite> Nota.\n* Otro', "Otro"),
        ('Lo dice <cite class="citation">el libro</cite>.', "Lo dice el libro."),
        ("Una ''cita<ref>Nota\n\n== Luego ==\nQueda.", "Una citaNota\n\nLuego\n\nQueda."),
        ("Antes\n{|\n| celda\nsuelta\n== Luego ==\nQueda.", "Antes\n\nLuego\n\nQueda."),
        ("Antes\n{{Abre tabla}}\n! a !! b\n|-\n| c || d\n|}\nDespués", "Antes\n\nDespués"),
        ('Uno <span style="display:none">sin cerrar\n\nDos.', "Uno sin cerrar\n\nDos."),
        ("Dice ({{Eco}}).", "Dice."),
        ("Es así<sup>[''[[Wikipedia:Fuentes|cita requerida]]'']</sup>.", "Es así."),
        ("Lee x<sup>[[dos|2]]</sup> y [[Wikipedia:Fuentes|esto]].", "Lee x² y esto."),
        (
            "== A ==\n:''Artículo principal: [[B]]''.\nUno.\n:''Un [[verso]]''",
            "A\n\nUno.\n\nUn verso",
        ),
        ("<div>Leyenda</div><div>" + "Prosa. " * 50 + "</div>", ("Prosa. " * 50).strip()),
    ],
)
def test_layout_and_broken_markup(wiki, wikitext, expected):
    assert wiki(wikitext) == expected


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("Múnich ({{AFI|x}}) es una ciudad.", "Múnich es una ciudad."),
        ("Llama a f() con [] y {{cita requerida}} nada más.", "Llama a f() con [] y nada más."),
        ("Kant ({{AFI|x}}; {{Rota}}, 1724-1804) fue filósofo.", "Kant (1724-1804) fue filósofo."),
        ("Kant (1724, {{AFI|x}}), filósofo.", "Kant (1724), filósofo."),
        ("Kant ({{a}} {{b}}-{{c}}), filósofo.", "Kant, filósofo."),
        ("Dijo «{{AFI}}» y calló {{cn}}.", "Dijo y calló."),
        ("Rojo, {{a}}, azul.", "Rojo, azul."),
        ("Kant (''{{a}}''<ref>n</ref>) nació.", "Kant nació."),
        ("Kant ([{{a}}]) nació.", "Kant nació."),
        ("东京（{{a}}，{{b}}）是首都。", "东京是首都。"),
        ("{{cn}}, dijo.\n{{b}}\nOtro {{c}}\n* {{d}}\n* {{cn}}: uno", "dijo.\n\nOtro\n\nuno"),
    ],
)
def test_punctuation_around_missing_templates_is_repaired(wiki, wikitext, expected):
    assert wiki(wikitext) == expected


def test_missing_and_failed_templates_are_counted_by_name_on_every_page():
    wiki = Wiki({"Plantilla:Rota": "{{#expr:1/0}}", "Plantilla:Usa": "{{Falta}}{{#invoke:Nada|f}}"})
    for _ in range(2):
        wiki(
            "{{aFI|x}} {{Usa}} {{Rota}} {{#property:P1}} {{#iferror:{{Rota}}|a}}<ref>{{Cita}}</ref>"
        )
    assert wiki.renderer.missing_templates == {
        "AFI": 2,
        "Falta": 2,
        "Módulo:Nada": 2,
        "#property": 2,
    }
    assert wiki.renderer.failed_templates == {"Rota": 2}


def test_wikidata_values_are_empty_and_counted_as_missing():
    wiki = Wiki(
        {
            "Plantilla:Censo": "{{#if:{{#property:P1}}|Son {{#property:P1}}.|Sin censo.}}",
            "Plantilla:Dato": "{{#invoke:M|f}}",
            "Módulo:M": "return { f = function() return mw.wikibase.getLabel() end }",
        }
    )
    for _ in range(2):
        assert wiki("Lugo ({{Dato}}) es; {{#statements:P2}}; así. {{Censo}}") == (
            "Lugo es; así. Sin censo."
        )
    assert wiki.renderer.missing_templates == {"#property": 2, "#statements": 2, "mw.wikibase": 2}


def test_page_specific_result_is_not_reused_on_other_pages():
    module = "return { f = function() return mw.title.getCurrentTitle().text end }"
    wiki = Wiki(
        {"Plantilla:A": "{{B}}", "Plantilla:B": "{{PAGENAME}} {{#invoke:M|f}}", "Módulo:M": module}
    )
    assert [wiki("{{B}} {{A}}", title) for title in ("Mar", "Río")] == [
        "Mar Mar Mar Mar",
        "Río Río Río Río",
    ]
    assert [wiki("a {{NAMESPACE}}", title) for title in ("Mar", "Anexo:Mar")] == ["a", "a Anexo"]


@pytest.mark.parametrize(
    ("field", "expected"), [("text", ["Mar", "Río", "Sol"]), ("namespace", ["0", "0", "104"])]
)
def test_page_specific_data_module_is_reloaded(field, expected):
    wiki = Wiki(
        {
            "Módulo:Datos": f"return {{ mw.title.getCurrentTitle().{field} }}",
            "Módulo:M": "return { f = function() return mw.loadData('Módulo:Datos')[1] end }",
        }
    )
    calls = "{{#invoke:M|f|1}} {{#invoke:M|f|2}}"
    texts = [wiki(calls, title) for title in ("Mar", "Río", "Anexo:Sol")]
    assert texts == [f"{text} {text}" for text in expected]


def test_unknown_switch_in_template_is_removed():
    wiki = Wiki({"Plantilla:D": "__DESAMBIGUACIÓN__ __消歧义__ __init__ <nowiki>__LINE__</nowiki>"})
    assert wiki("Usa __FILE__ y {{D}}.") == "Usa __FILE__ y __init__ __LINE__."


def test_current_date_comes_from_now_argument(wiki):
    assert (
        wiki("{{CURRENTDAY}} de {{CURRENTMONTHNAME}}, {{#time:Y|+1 year}}") == "14 de marzo, 2021"
    )


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("en", "{{formatnum:1234567.5}} 2-{a}-ol", "1,234,567.5 2-{a}-ol"),
        ("de", "{{formatnum:1234.5}} [[Bild:A.jpg|mini|Text]]", "1.234,5"),
        ("bn", "{{formatnum:1234567}}", "১২,৩৪,৫৬৭"),
        (
            "ru",
            "{{#time:j xg|2001-09-02}} {{plural:5|год|года|лет}}[[файл:А.jpg]]",
            "2 сентября лет",
        ),
        ("es", "{{#language:de|es}} y {{#language:de}}", "alemán y Deutsch"),
        ("sr", "Реч -{word}-.", "Реч word."),
        ("zh", "他用-{zh-hans:软件;zh-hant:軟體}-工作，電腦。", "他用软件工作，電腦。"),
    ],
)
def test_magic_words_and_numbers_are_localized(language, wikitext, expected):
    assert Wiki(language=language)(wikitext) == expected


@pytest.mark.parametrize(
    ("language", "variant", "expected"),
    [
        ("zh", "zh-hans", "软件，电脑，计程车"),
        ("zh", "zh-hant", "軟體，電腦，計程車"),
        ("zh", "zh-cn", "软件，电脑，的士"),
    ],
)
def test_chinese_variants(language, variant, expected):
    wikitext = "-{H|zh-cn:的士;zh-tw:計程車}--{zh-hans:软件;zh-hant:軟體}-，電腦，計程車"
    assert Wiki(language=language, variant=variant)(wikitext) == expected


def test_chinese_variant_is_ignored_for_other_languages():
    assert Wiki(language="ja", variant="zh-hans")("「電車」") == "「電車」"


def test_every_language_in_the_table_has_numbers_and_a_calendar():
    moment = parse_date("2001-09-02", NOW)
    # Khmer uses the same character for both separators.
    for language in map(get_language, list_language_codes() - {"km"}):
        formatted = language.format_numbers("-1234567.5")
        assert float(language.parse_number(formatted)) == -1234567.5, language.code
        assert language.months[8] in format_date("l j F", moment, language)
        assert Site(language.code).find_redirect_target(b"#redirect [[a]]") == (0, "A")
