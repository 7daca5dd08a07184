"""Namespace aliases and magic words, against the siteinfo of Wikipedias on MediaWiki 1.46."""

import ast
import json

import pytest
from wiki_support import Wiki

from tokenmill.sources.wikipedia import index_pages
from tokenmill.sources.wikipedia.dump import DumpHeader
from tokenmill.wikitext.language import list_language_codes
from tokenmill.wikitext.site import Site, Title

LISTED_NAMESPACES = (4, 6, 8, 10, 12, 14, 828)
#: These need Wikidata or a user database, and are counted as missing.
UNAVAILABLE_FUNCTIONS = {"property", "statements", "mentor"}


@pytest.fixture(params=["ca", "de", "es", "fr", "ru", "zh"])
def siteinfo(request, real_data):
    response = json.loads((real_data / f"wiki/siteinfo/{request.param}.json").read_bytes())
    return response.get("query", response)


def create_site(siteinfo):
    names = {entry["id"]: entry["name"] for entry in siteinfo["namespaces"].values()}
    return Site(siteinfo["general"]["lang"], names, database=siteinfo["general"]["wikiid"])


def list_spellings(siteinfo, group):
    words = (word for word in siteinfo["magicwords"] if word["name"] in siteinfo[group])
    return [(word["name"], alias) for word in words for alias in word["aliases"]]


def test_siteinfo_aliases_resolve(siteinfo):
    site = create_site(siteinfo)
    for entry in siteinfo["namespacealiases"]:
        if entry["id"] in LISTED_NAMESPACES:
            assert site.parse_title(f"{entry['alias']}:X") == Title(entry["id"], "X")


def test_siteinfo_switches_produce_no_text(siteinfo):
    wiki = Wiki(site=create_site(siteinfo))
    for _, switch in list_spellings(siteinfo, "doubleunderscores"):
        assert wiki(f"Uno {switch} dos.") == "Uno dos."


def is_recognized(wiki, alias, arguments):
    """Return whether `alias`, with or without "#", is a known function or variable."""
    name = alias.lstrip("#").rstrip(":：")
    for prefix in "", "#":
        wiki.renderer.missing_templates.clear()
        wiki(f"{{{{{prefix}{name}{arguments}}}}}")
        missing = {
            label.lower().removesuffix(arguments) for label in wiki.renderer.missing_templates
        }
        if (prefix + name).lower() not in missing:
            return True
    return False


def test_siteinfo_functions_and_variables_are_known(siteinfo):
    wiki = Wiki(site=create_site(siteinfo))
    assert not is_recognized(wiki, "nosuchword", ":1")
    unknown = {
        word
        for group, arguments in (("functionhooks", ":1"), ("variables", ""))
        for word, alias in list_spellings(siteinfo, group)
        if not is_recognized(wiki, alias, arguments)
    }
    assert unknown == UNAVAILABLE_FUNCTIONS


def test_aliases_of_other_wikipedias_resolve(real_data):
    for line in (
        (real_data / "wiki/siteinfo/missing-namespace-aliases.txt").read_text().splitlines()
    ):
        database, _, aliases = line.partition(" ")
        site = Site("en", database=database)
        for alias, namespace in ast.literal_eval(aliases):
            assert site.parse_title(f"{alias}:X") == Title(namespace, "X"), database


def test_every_wikipedia_has_a_language(real_data):
    lines = (real_data / "wiki/siteinfo/wikipedia.dblist").read_text().splitlines()[1:]
    codes = {line.removesuffix("wiki").replace("_", "-") for line in lines}
    assert codes - list_language_codes() == {"ten", "test", "test2"}


def test_aliases_are_wiki_specific():
    assert Wiki()("Un río.[[CAT:Ríos]][[cat:Agua|A]]") == "Un río."
    assert Wiki({"Template:Имя": "Волга"}, "ru")("{{Ш:Имя}} — река.[[к:Реки]]") == "Волга — река."
    assert Wiki(language="de")("Ein [[CAT:Scan]].") == "Ein CAT:Scan."


@pytest.mark.parametrize(
    ("header", "expected_namespace"),
    [
        (DumpHeader("es", database="eswikibooks"), 14),
        (DumpHeader("es", base="http://es.wikipedia.org/wiki/Portada"), 14),
        (DumpHeader("es", base="http://es.wikiquote.org/wiki/Portada"), 0),
        (DumpHeader("es", base="http://es.example.org/wiki/Portada"), 0),
    ],
)
def test_header_selects_the_aliases(header, expected_namespace):
    assert index_pages.Wiki(header).site.parse_title("CAT:Ríos").namespace == expected_namespace


def test_articles_have_subpages_on_wikisource_only():
    wikisource = Wiki(site=Site("es", database="eswikisource"))
    assert wikisource("{{SUBPAGENAME}}", "Libro/Uno") == "Uno"
    assert Wiki()("{{SUBPAGENAME}}", "AC/DC") == "AC/DC"


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("es", "Uno __DISAMBIGUACION__ dos.", "Uno dos."),
        ("es", "Uno.\n\n__NUEVA_OPCIÓN__ \n\nDos.", "Uno.\n\nDos."),
        ("es", "__FILE__ es una macro, como __LINE__", "__FILE__ es una macro, como __LINE__"),
        ("es", "__init__", "__init__"),
        ("es", "<pre>\n__END__\n</pre>", "__END__"),
        ("en", "{{#timef:2001-02-03 04:05}}", "04:05, 3 February 2001"),
        ("en", "{{#timefl:2001-02-03|date|de}}", "3. Februar 2001"),
        ("es", "{{#timef:2001-02-03|pretty}}", "3 febrero"),
        ("es", "{{#iferror:{{#timef:2001|otro}}|error}}", "error"),
        ("es", "{{#isbn:978-0-306-40615-7}}", "ISBN 978-0-306-40615-7"),
        ("es", "{{#iferror:{{#isbn:12}}|error}}", "error"),
        ("es", "{{#formatdate:2001-02-03|dmy}}", "3 febrero 2001"),
        ("es", "{{#formatodefecha:2001-02-03}}", "2001-02-03"),
        ("en", "{{#dateformat:3 feb 2001|mdy}}", "February 3, 2001"),
        ("en", "{{#formatdate:March 15, 44 BC|ISO 8601}}", "-0043-03-15"),
        ("en", "{{#formatdate:-0043-03-15|ymd}}", "44 BC March 15"),
        ("en", "{{#formatdate:Mar 15|dmy}}, {{#formatdate:soon|dmy}}", "15 March, soon"),
        ("es", "{{#dir}} {{#dir:he}} {{#bcp47}} {{#bcp47:zh-yue}}", "ltr rtl es yue"),
        ("es", "{{#bcp47:SR-latn-me}} {{#language}} {{USERLANGUAGE}}", "sr-Latn-ME español es"),
        ("de", "{{#FORMAL:du|Sie}}", "du"),
        ("de-formal", "{{#FORMAL:du|Sie}}", "Sie"),
        ("es", "{{#contentmodel:canonical|Módulo:A}} {{#contentmodel}}", "Scribunto wikitext"),
        ("es", "Un {{#interwikilink:wikt|río|río}}{{#interlanguagelink:en|River}}.", "Un río."),
        ("es", "{{#commaSeparatedList:a||b}}{{#chart:Ríos.chart}}", "a, b"),
    ],
)
def test_magic_word_output(language, wikitext, expected):
    assert Wiki(language=language)(wikitext) == expected


@pytest.mark.parametrize(
    ("language", "tag", "begin", "end", "exclusion"),
    [
        ("de", "Abschnitt", "Anfang", "Ende", "Abschnitt-x"),
        ("pt", "trecho", "começo", "fim", "trecho-x"),
        ("he", "קטע", "התחלה", "סוף", "בלי קטע"),
    ],
)
def test_translated_sections(language, tag, begin, end, exclusion):
    source = f'A <{tag} {begin}="x" />B<{tag} {end}=x/> C'
    wiki = Wiki({"P": source}, language)
    assert wiki(source) == "A B C"
    assert wiki(f"{{{{#{tag}:P|x}}}} {{{{#lst:P|x}}}} {{{{#{exclusion}:P|x}}}}") == "B B A C"


def test_full_width_switches_are_removed():
    wiki = Wiki(language="ja")
    assert wiki("＿＿目次強制＿＿\n港町である。＿＿空欄＿＿") == "港町である。＿＿空欄＿＿"
