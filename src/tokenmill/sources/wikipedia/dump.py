"""A streaming parser for MediaWiki XML dumps of any schema version.

mwxml parses only <siteinfo>. It is not used for pages: its 87 MB/s is less than one core
decompresses, and it raises on unknown elements. This parser detaches the content of each <text>
with two byte searches, still escaped, and an XML parser validates and reads the remaining 500 bytes
per page (the skeleton). The tests use mwxml as the oracle.
"""

import io
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, tostring
from xml.parsers.expat import ErrorString, errors
from xml.sax.saxutils import escape

from tokenmill.documents.text_input.archives import read_members
from tokenmill.documents.text_input.decompression import Readable
from tokenmill.errors import TokenmillError
from tokenmill.sources.wikipedia.settings import DUMP_FILES
from tokenmill.utils.progress import ProgressCallback, skip_progress

CHUNK_BYTES = 1 << 20
MAX_TEXT_BYTES = 32 << 20  # MediaWiki rejects pages over 2 MB

_LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
_ROOT_END_TAG = b"</mediawiki>"
_OTHER_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["'](?!utf-?8)""", re.IGNORECASE)
_BARE_PAGES = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>)?\s*(?=<page>)")
_TRUNCATION_ERROR_CODES = {
    errors.codes[message]
    for message in (
        errors.XML_ERROR_NO_ELEMENTS,
        errors.XML_ERROR_UNCLOSED_TOKEN,
        errors.XML_ERROR_PARTIAL_CHAR,
        errors.XML_ERROR_UNCLOSED_CDATA_SECTION,
    )
}


class DumpHeader(NamedTuple):
    """The <siteinfo> of a dump. Bare <page> elements have only the defaults."""

    language: str | None = None
    name: str = ""
    database: str = ""
    base: str = ""
    namespaces: tuple[tuple[int, str], ...] = ()
    case_sensitive: frozenset[int] = frozenset()

    @property
    def host(self) -> str:
        try:
            return urlsplit(self.base).netloc
        except ValueError:
            return ""


class Revision(NamedTuple):
    """`escaped` is the XML-escaped text, or None if the dump omits it."""

    timestamp: str = ""
    id: int | None = None
    model: str = ""
    escaped: bytes | None = None


class Page(NamedTuple):
    """A page at its latest revision. `namespace` is None in schemas before 0.6."""

    title: str
    namespace: int | None
    id: int | None
    is_redirect: bool
    revision: Revision


def read_dump(
    path: Path,
    thread_count: int = 1,
    advance: ProgressCallback = skip_progress,
    skipped: Counter[str] | None = None,
) -> Iterator[DumpHeader | Page]:
    """Yield the header and then the pages of each dump in `path`.

    `advance` receives the number of bytes read from `path`. `skipped` counts the archive members
    that are not dumps.
    """
    # indexed_bzip2 reads one block ahead per thread. An extra one keeps them busy during parsing.
    bzip2_threads = thread_count + (thread_count > 1)
    for member in read_members(
        path, DUMP_FILES, skipped=skipped, advance=advance, bzip2_threads=bzip2_threads
    ):
        parser = _DumpParser(member.stream.label)
        try:
            for items in parser.parse_chunks(member.stream):
                yield from items
        except ParseError as error:
            if error.code in _TRUNCATION_ERROR_CODES:
                raise parser.make_error("the file is truncated; download it again") from error
            raise parser.make_error(f"not well-formed XML: {ErrorString(error.code)}") from error
        except (ValueError, LookupError) as error:
            raise parser.make_error(f"the file is damaged: {error}") from error


class _DumpParser:
    """Builds the XML tree incrementally, and removes the complete pages after each chunk."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._texts: dict[str, bytes] = {}
        self._text_keys = count()
        self._can_detach = True
        self._tag_prefix = self._last_title = ""
        self._has_header = False

    def make_error(self, cause: str) -> TokenmillError:
        location = f" (after the page {self._last_title!r})" if self._last_title else ""
        return TokenmillError(f"{self._label}: {cause}{location}")

    def parse_chunks(self, file: Readable) -> Iterator[Iterator[DumpHeader | Page]]:
        """Yield, for each chunk of `file`, the header and pages that it completes."""
        builder = TreeBuilder()
        container = builder.start("container", {})
        parser = XMLParser(target=builder)
        for skeleton in self._iter_skeletons(file):
            try:
                parser.feed(skeleton)
            finally:
                if len(container):
                    self._check_root(container[0])
            if len(container):
                yield self._pop_pages(container[0], len(container[0]) - 1)
        parser.close()
        yield self._pop_pages(container[0], len(container[0]))

    def _check_root(self, root: Element) -> None:
        name = root.tag.rpartition("}")[2]
        if name != "mediawiki":
            raise self.make_error(f"not a MediaWiki dump: it starts with <{name}>")
        self._tag_prefix = root.tag.removesuffix(name)

    def _pop_pages(self, root: Element, complete_count: int) -> Iterator[DumpHeader | Page]:
        for element in root[:complete_count]:
            name = element.tag.removeprefix(self._tag_prefix)
            if name == "logitem":
                raise self.make_error("the file is a log dump, which contains no pages")
            if name in ("siteinfo", "page") and not self._has_header:
                self._has_header = True
                language = root.get(_LANGUAGE_ATTRIBUTE)
                yield (
                    _parse_header(element, language) if name == "siteinfo" else DumpHeader(language)
                )
            if name == "page":
                yield self._parse_page(element)
        del root[:complete_count]
        for incomplete_page in root:  # one page's history can take gigabytes
            self._prune_revisions(
                incomplete_page, incomplete_page.findall(self._tag_prefix + "revision")[:-1]
            )

    def _iter_skeletons(self, file: Readable) -> Iterator[bytes]:
        """Yield the XML of `file` in chunks, with the content of each <text> detached."""
        pending = file.read(CHUNK_BYTES)
        if not pending.lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith(b"<"):
            raise self.make_error("not a MediaWiki dump: it contains no XML")
        if b"<!ENTITY" in pending.partition(b"<mediawiki")[0]:
            raise self.make_error("not a MediaWiki dump: it declares XML entities")
        if bare_pages := _BARE_PAGES.match(pending):
            pending = pending[: bare_pages.end()] + b"<mediawiki>" + pending[bare_pages.end() :]
        self._can_detach = b"\0" not in pending[:4] and not _OTHER_ENCODING.match(pending)
        while pending:
            if len(pending) > MAX_TEXT_BYTES + CHUNK_BYTES:
                raise self.make_error(f"a page is larger than {MAX_TEXT_BYTES >> 20} MB")
            skeleton, remainder = (
                self._detach_texts(pending) if self._can_detach else (pending, b"")
            )
            next_chunk = file.read(CHUNK_BYTES)
            if self._can_detach and _ROOT_END_TAG in skeleton:
                skeleton, _, trailer = skeleton.partition(_ROOT_END_TAG)
                yield skeleton + _ROOT_END_TAG
                self._check_trailer(trailer + remainder + next_chunk, file)
                return
            yield skeleton if next_chunk else skeleton + remainder
            pending = next_chunk and remainder + next_chunk
        if bare_pages:
            yield _ROOT_END_TAG

    def _detach_texts(self, data: bytes) -> tuple[bytes, bytes]:
        """Move each complete <text>'s content to `_texts`; return the skeleton and remainder."""
        skeleton: list[bytes] = []
        copied_end = position = 0
        while (start := data.find(b"<text", position)) >= 0:
            tag_end = data.find(b">", start)
            position = data.find(b"<", tag_end) if tag_end >= 0 else -1
            if position < 0 or position + len(b"</text>") > len(data):
                return b"".join([*skeleton, data[copied_end:start]]), data[start:]
            if data.startswith(b"</text>", position) and data[start + 5] in b"> \t\r\n":
                if position > tag_end + 1:
                    text_key = next(self._text_keys)
                    self._texts[str(text_key)] = data[tag_end + 1 : position]
                    skeleton += data[copied_end:tag_end], b' detached="%d">' % text_key
                    copied_end = position
            elif data.startswith(b"<!", position):  # within CDATA, "<text" may be text
                self._can_detach = False
                break
        split_offset = max(data.rfind(b"<"), copied_end)  # the last tag may be a partial "<text"
        split_offset = len(data) if b">" in data[split_offset:] else split_offset
        return b"".join([*skeleton, data[copied_end:split_offset]]), data[split_offset:]

    def _check_trailer(self, trailer: bytes, file: Readable) -> None:
        """Read to the end, which verifies the last checksum. Ignore trailing non-page bytes."""
        while trailer:
            if b"<page>" in trailer:
                raise self.make_error("more pages follow </mediawiki>; give each dump its own file")
            trailer = file.read(CHUNK_BYTES)

    def _prune_revisions(self, page: Element, revisions: list[Element]) -> Element | None:
        def get_sort_key(revision: Element) -> tuple[str, int]:
            return self._get_field(revision, "timestamp"), self._get_integer(revision, "id") or 0

        if len(revisions) < 2:
            return revisions[0] if revisions else None
        latest = max(reversed(revisions), key=get_sort_key)
        for revision in revisions:
            if revision is not latest:
                self._pop_text(revision)
                page.remove(revision)
        return latest

    def _parse_page(self, page: Element) -> Page:
        title = self._get_field(page, "title")
        if not title:
            raise self.make_error("a page has no title")
        self._last_title = title
        latest = self._prune_revisions(page, page.findall(self._tag_prefix + "revision"))
        revision = Revision()
        if latest is not None:
            timestamp, model = (
                self._get_field(latest, "timestamp"),
                self._get_field(latest, "model"),
            )
            revision = Revision(
                timestamp, self._get_integer(latest, "id"), model, self._pop_text(latest)
            )
        is_redirect = page.find(self._tag_prefix + "redirect") is not None
        return Page(
            title,
            self._get_integer(page, "ns"),
            self._get_integer(page, "id"),
            is_redirect,
            revision,
        )

    def _pop_text(self, revision: Element) -> bytes | None:
        """Return the main text of `revision`, and release the texts of all its slots."""
        tag = self._tag_prefix + "text"
        detached = {
            text: self._texts.pop(text.get("detached", ""), b"") for text in revision.iter(tag)
        }
        text = revision.find(tag)
        if text is None or "deleted" in text.attrib:
            return None
        content = detached[text] or escape(text.text or "").encode()
        if len(content) > MAX_TEXT_BYTES:
            raise self.make_error(f"a page is larger than {MAX_TEXT_BYTES >> 20} MB")
        # A stub dump has a nonzero `bytes` attribute and no content.
        return content if content or text.get("bytes", "0") == "0" else None

    def _get_field(self, parent: Element, name: str) -> str:
        return (parent.findtext(self._tag_prefix + name) or "").strip()

    def _get_integer(self, parent: Element, name: str) -> int | None:
        text = self._get_field(parent, name)
        return int(text) if text.isdecimal() and len(text) < 19 else None


def _parse_header(siteinfo: Element, language: str | None) -> DumpHeader:
    with warnings.catch_warnings():
        # mwxml and its dependencies contain invalid escapes, which warn if no bytecode is cached.
        warnings.filterwarnings("ignore", ".*invalid escape sequence", SyntaxWarning)
        import mwxml

    document = b"<mediawiki>%b</mediawiki>" % tostring(siteinfo)
    try:
        site_info = mwxml.Dump.from_file(io.BytesIO(document)).site_info
    except (AssertionError, TypeError) as error:
        raise ValueError("<namespaces> is invalid") from error
    namespaces = site_info.namespaces or []
    name, database, base = (
        (text or "").strip() for text in (site_info.name, site_info.dbname, site_info.base)
    )
    return DumpHeader(
        language,
        name,
        database,
        base,
        tuple((namespace.id, namespace.name.strip()) for namespace in namespaces),
        frozenset(n.id for n in namespaces if (n.case or site_info.case) == "case-sensitive"),
    )
