"""Small wikis for tests, in memory or as dumps."""

import json
from datetime import UTC, datetime
from xml.sax.saxutils import escape

from tokenmill.wikitext.render import Renderer
from tokenmill.wikitext.site import Site
from tokenmill.wikitext.templates.compiler import Compiler

NOW = datetime(2020, 3, 14, 15, 9, 26, tzinfo=UTC)
NAMESPACES = {
    "es": {
        4: "Wikipedia",
        6: "Archivo",
        10: "Plantilla",
        14: "Categoría",
        104: "Anexo",
        828: "Módulo",
    },
    "bg": {4: "Уикипедия", 6: "Файл", 10: "Шаблон", 14: "Категория", 828: "Модул"},
}
ENGLISH_NAMESPACES = {4: "Wikipedia", 6: "File", 10: "Template", 14: "Category", 828: "Module"}


class Wiki:
    """Renders wikitext as an article of a wiki that holds `pages`, by full title."""

    def __init__(self, pages=None, language="es", variant=None, *, site=None):
        namespace_names = NAMESPACES.get(language, ENGLISH_NAMESPACES)
        self.site = site or Site(language, namespace_names, database=f"{language}wiki")
        library = {
            self.site.parse_title(title): text.encode() for title, text in (pages or {}).items()
        }
        self.renderer = Renderer(Compiler(self.site, library), NOW, variant)

    def __call__(self, wikitext, title="Prueba"):
        return self.renderer.render_page(self.site.parse_title(title), wikitext.encode()).decode()


def build_page_xml(title, text, *, page_id=1, namespace=0, revisions=None, extra=""):
    """Return a <page>. `revisions`, as (id, timestamp, text), replace the one with `text`."""
    revisions = revisions or [(1000 + page_id, f"{NOW:%FT%TZ}", text)]
    body = "".join(
        f"<revision><id>{revision}</id><timestamp>{timestamp}</timestamp>"
        f"<contributor><username>A</username><id>7</id></contributor>{extra}"
        f'<text xml:space="preserve">{escape(content)}</text></revision>'
        for revision, timestamp, content in revisions
    )
    return (
        f"<page><title>{escape(title)}</title><ns>{namespace}</ns><id>{page_id}</id>{body}</page>\n"
    )


def build_dump_xml(pages, language="es"):
    """Return a dump of `pages`, which is <page> XML or a dict of texts by full title."""
    namespace_names = NAMESPACES.get(language, ENGLISH_NAMESPACES)
    if isinstance(pages, dict):
        site = Site(language, namespace_names)
        titles = map(site.parse_title, pages)
        pages = "".join(
            build_page_xml(
                site.get_full_name(title), text, page_id=page_id, namespace=title.namespace
            )
            for page_id, (title, text) in enumerate(zip(titles, pages.values(), strict=True), 1)
        )
    namespaces_xml = "".join(
        f'<namespace key="{key}">{name}</namespace>' for key, name in namespace_names.items()
    )
    return (
        '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" version="0.11" '
        f'xml:lang="{language}">\n<siteinfo><sitename>Wikipedia</sitename>'
        f"<dbname>{language}wiki</dbname><base>https://{language}.wikipedia.org/wiki/Portada</base>"
        f'<case>first-letter</case><namespaces><namespace key="0" />{namespaces_xml}</namespaces>'
        f"</siteinfo>\n{pages}</mediawiki>\n"
    )


def load_real_pages(data_directory, file_names):
    """Return the templates and modules in the files `file_names` under wiki/lua."""
    lines = (
        line
        for name in file_names
        for line in (data_directory / "wiki/lua" / name).read_bytes().splitlines()
    )
    return {page["title"]: page["text"] for page in map(json.loads, lines) if page["ns"]}
