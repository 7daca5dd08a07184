"""The second pass: render each work unit of stored pages to one part of the output."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute  # imported before the fork, so that workers inherit it
from xxhash import xxh3_64_hexdigest

from tokenmill.documents.schema import DOCUMENT_SCHEMA, Document, make_document_id
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import ROW_GROUP_BYTES, PartWriter
from tokenmill.errors import TokenmillError
from tokenmill.sources.wikipedia.index_pages import DEFAULT_TIMESTAMP, Wiki
from tokenmill.sources.wikipedia.page_store import PageStore, StoredPage, WorkUnit
from tokenmill.sources.wikipedia.settings import WikipediaSettings
from tokenmill.sources.wikipedia.watchdog import Watchdog
from tokenmill.sources.wikipedia.xml_unescape import unescape_xml
from tokenmill.utils.input_files import InputFile
from tokenmill.utils.string_array import wrap_as_arrow_string
from tokenmill.wikitext.render import Renderer
from tokenmill.wikitext.site import MAIN, TEMPLATE, Site, Title
from tokenmill.wikitext.templates.compiler import Compiler

_TEXT_COLUMN = Document._fields.index("text")
_CONTROL_CHARACTERS = re.compile("[\0-\x08\x0b-\x1f]")


class PageLibrary:
    """One wiki's pages by title. The `templates` setting overrides those in the store."""

    def __init__(
        self, store: PageStore, wiki_index: int, site: Site, overrides: Mapping[str, str]
    ) -> None:
        self._store, self._wiki = store, wiki_index
        self._overrides = {
            site.parse_title(name, TEMPLATE): _CONTROL_CHARACTERS.sub("", text).encode(
                errors="ignore"
            )
            for name, text in sorted(overrides.items())
        }

    def __contains__(self, title: Title) -> bool:
        return title in self._overrides or self._store.find_latest(self._wiki, title) is not None

    def get(self, title: Title) -> bytes | None:
        if title in self._overrides:
            return self._overrides[title]
        page = self._store.find_latest(self._wiki, title)
        if page is None or page.size is None:
            return None
        return unescape_xml(self._store.read_escaped_text(page)).rstrip()


class _DocumentBatch:
    """Passes texts to Arrow as bytes. Converting them to `str` would take 10% more time."""

    def __init__(self, writer: PartWriter) -> None:
        self._writer = writer
        self._rows: list[tuple[object, ...]] = []
        self._size_bytes = 0

    def add_document(self, document: Document, text: bytes) -> None:
        self._rows.append((*document[:_TEXT_COLUMN], text, *document[_TEXT_COLUMN + 1 :]))
        self._size_bytes += len(text) + 200
        if self._size_bytes > ROW_GROUP_BYTES * 3 // 4:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            columns = [list(column) for column in zip(*self._rows, strict=True)]
            columns[_TEXT_COLUMN] = pa.array(columns[_TEXT_COLUMN], pa.binary()).view(pa.string())
            self._writer.write_table(pa.table(columns, schema=DOCUMENT_SCHEMA))
            self._rows, self._size_bytes = [], 0


def load_kernels() -> None:
    """Load the Numba kernels. Call this before forking, or each worker compiles them."""
    wikitext = unescape_xml(b"&lt;{{a}}")
    Renderer(Compiler(Site("en"), {}), DEFAULT_TIMESTAMP).render_page(Title(MAIN, "A"), wikitext)


class PartRenderer:
    """Renders work units to parts. Created once and inherited by the workers."""

    def __init__(
        self,
        files: Sequence[InputFile],
        wikis: Sequence[Wiki],
        store_directory: Path,
        output_directory: Path,
        settings: WikipediaSettings,
        source: str,
    ) -> None:
        self._files, self._wikis, self._settings, self._source = files, wikis, settings, source
        self._store_directory, self._output_directory = store_directory, output_directory
        self._compilers: dict[int, Compiler] = {}
        self._watchdog = Watchdog()

    def write_part(self, indexed_unit: tuple[int, WorkUnit]) -> StageStats:
        return self._watchdog.run_task(lambda: self._render_unit(*indexed_unit))

    def close(self) -> None:
        if "_store" in vars(self):
            self._store.close()

    @cached_property
    def _store(self) -> PageStore:
        return PageStore(self._store_directory)

    def _render_unit(self, index: int, unit: WorkUnit) -> StageStats:
        wiki = self._wikis[unit.wiki]
        renderer = Renderer(self._get_compiler(unit.wiki), wiki.now, self._settings.variant)
        with closing(renderer), PartWriter(self._output_directory, index) as writer:
            batch = _DocumentBatch(writer)
            for page, is_superseded in self._store.iter_pages(unit.rows):
                title, file = Title(page.namespace, page.name), self._files[page.file]
                name = wiki.site.get_full_name(title)
                self._watchdog.page_label = f"{file.path}: the page {name!r}"
                reason = self._get_drop_reason(page) or "superseded" * is_superseded
                text, reason = (
                    (b"", reason) if reason else self._render_prose(page, title, renderer)
                )
                locator = f"{wiki.header.database or wiki.language or 'wiki'}/{page.id or 0}/{name}"
                document_id = make_document_id(self._source, locator, xxh3_64_hexdigest(text))
                document = Document(document_id, self._source, file.origin, name, "")
                for sentence in renderer.incomplete_sentences:
                    writer.drop_document(
                        document, "incomplete_sentence", passage=sentence.decode(errors="replace")
                    )
                renderer.incomplete_sentences.clear()
                if reason:
                    writer.drop_document(document, reason)
                else:
                    page_license = wiki.get_license(page.timestamp)
                    metadata = (
                        wiki.language,
                        wiki.build_url(name),
                        page.revision,
                        None,
                        page_license,
                    )
                    batch.add_document(Document(*document[:6], *metadata, kind="wikipedia"), text)
            batch.flush()
        writer.stats.notes["missing_templates"] = renderer.missing_templates
        writer.stats.notes["failed_templates"] = renderer.failed_templates
        return writer.stats

    def _get_drop_reason(self, page: StoredPage) -> str:
        if page.namespace not in self._settings.namespaces:
            return "namespace"
        if page.is_redirect:
            return "redirect"
        if page.size is None:
            return "no_text"
        return "" if page.model in ("", "wikitext") else "not_wikitext"

    def _render_prose(
        self, page: StoredPage, title: Title, renderer: Renderer
    ) -> tuple[bytes, str]:
        """Return the text of `page` and "", or b"" and the drop reason."""
        wikitext = unescape_xml(self._store.read_escaped_text(page))
        if self._wikis[page.wiki].site.find_redirect_target(wikitext):
            return b"", "redirect"
        try:
            text = renderer.render_page(title, wikitext, page.revision)
            wrap_as_arrow_string(text)
        except (UnicodeDecodeError, pa.ArrowInvalid) as error:
            raise TokenmillError(f"{self._watchdog.page_label} is not valid UTF-8") from error
        return text, "" if text else "no_prose"

    def _get_compiler(self, wiki_index: int) -> Compiler:
        """Return the wiki's compiler. Units arrive in order, so only the last one is cached."""
        if wiki_index not in self._compilers:
            site = self._wikis[wiki_index].site
            library = PageLibrary(self._store, wiki_index, site, self._settings.templates)
            self._compilers = {wiki_index: Compiler(site, library)}
        return self._compilers[wiki_index]
