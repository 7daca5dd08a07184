"""HTML pages: decoding, and extraction of the main text."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from types import ModuleType
from typing import Any

from tokenmill.documents.text_input.chunks import Chunk, Record
from tokenmill.documents.text_input.decoding import detect_encoding
from tokenmill.errors import TokenmillError
from tokenmill.sources.web.notation import convert_scripts

#: A larger page is dropped as `too_large`. Common Crawl truncates pages at 5 MiB.
MAX_PAGE_BYTES = 16 << 20
#: resiliparse's time is quadratic in the nesting depth: 8 s for 20,000 levels.
MAX_NESTING_DEPTH = 2000

_CONTAINER_TAG = re.compile(
    r"<(/?)(?:article|blockquote|div|ol|section|span|table|ul)[\s>]", re.IGNORECASE
)
_CHARSET = re.compile(
    rb"<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,50}?encoding)\s*=\s*[\"']?([\w-]+)",
    re.IGNORECASE,
)
_CHARSET_SEARCH_BYTES = 1 << 14
_BODY_TAG = re.compile(r"<(?:html|body)[\s>]", re.IGNORECASE)


@dataclass(frozen=True)
class HtmlFileChunk(Chunk):
    """An HTML file. `encoding` is the user's setting, which overrides the page's declaration."""

    data: bytes
    encoding: str | None

    @property
    def size(self) -> int:
        return len(self.data)

    def parse_records(self) -> Iterator[Record]:
        yield decode_page(self.data, {}, is_html=True, encoding=self.encoding)


def decode_page(
    data: bytes,
    fields: dict[str, Any],
    *,
    is_html: bool,
    encoding: str | None,
    http_charset: str | None = None,
) -> Record:
    """Decode with `encoding`, else as UTF-8 if valid, else as declared, else as detected.

    Invalid bytes become U+FFFD, as in a browser: one page must not stop the reading of a crawl.
    """
    if len(data) > MAX_PAGE_BYTES:
        return Record("", fields, drop_reason="too_large")
    try:
        encoding = encoding or detect_encoding(data, "", _get_declared_encoding(data, http_charset))
    except TokenmillError:
        return Record("", fields, drop_reason="not_text")
    text = data.decode(encoding, errors="replace").removeprefix("\ufeff")
    return Record(text.replace("\r\n", "\n"), fields, is_html)


def _get_declared_encoding(data: bytes, http_charset: str | None) -> str | None:
    """Return the first declared legacy encoding. UTF-8 is recognised by validation instead."""
    from resiliparse.parse.encoding import map_encoding_to_html5

    match = _CHARSET.search(data, 0, _CHARSET_SEARCH_BYTES)
    for label in filter(None, (http_charset, match and match[1].decode())):
        encoding = map_encoding_to_html5(label.strip("\"' "), fallback_utf8=False)
        if encoding and not encoding.lower().startswith("utf"):
            return encoding
    return None


def extract_main_text(record: Record, extractor: str) -> Record:
    """Replace the HTML of `record` with its main text, and add the page's title, language and URL.

    The record's own fields take precedence. Comments by readers are omitted.
    """
    html = record.text
    if len(html) > MAX_PAGE_BYTES or _exceeds_nesting_limit(html):
        return Record("", record.fields, drop_reason="too_large")
    extract = _run_trafilatura if extractor == "trafilatura" else _run_resiliparse
    text, title, language, url = extract(convert_scripts(html))
    page_fields = {
        "title": " ".join(title.split()),
        "language": language.strip(),
        "url": url if url.startswith(("http://", "https://")) else "",
    }
    fields = record.fields | {
        name: value for name, value in page_fields.items() if value and not record.fields.get(name)
    }
    return Record(text, fields, drop_reason=None if text.strip() else "no_main_text")


def _exceeds_nesting_limit(html: str) -> bool:
    if html.count("<") <= MAX_NESTING_DEPTH:
        return False
    depths = accumulate(-1 if slash else 1 for slash in _CONTAINER_TAG.findall(html))
    return max(depths, default=0) > MAX_NESTING_DEPTH


@cache
def _import_trafilatura() -> ModuleType:
    with warnings.catch_warnings():
        # Its downloader, which is not used here, probes for an optional proxy library.
        warnings.filterwarnings("ignore", "SOCKS support")
        import trafilatura.xml
    return trafilatura


def _run_trafilatura(html: str) -> tuple[str, str, str, str]:
    """Return the main text, title, language and canonical URL."""
    trafilatura = _import_trafilatura()

    # trafilatura rejects a fragment that has a single element.
    tree = trafilatura.load_html(html if _BODY_TAG.search(html) else f"<html>{html}</html>")
    if tree is None:
        return "", "", "", ""
    title = tree.xpath("string(//title[not(ancestor::svg)])")
    language = tree.xpath("string(/html/@lang)")
    url = tree.xpath("string(//link[@rel='canonical']/@href)")
    page = trafilatura.bare_extraction(tree, include_comments=False)
    # Its own text output has one newline between paragraphs, the same as for a line break.
    blocks = [] if page is None else [page.body] if page.body.text else page.body
    paragraphs = (
        trafilatura.xml.xmltotxt(block, False).strip("\n" if block.tag == "code" else None)
        for block in blocks
    )
    return "\n\n".join(filter(str.strip, paragraphs)), str(title), str(language), str(url)


def _run_resiliparse(html: str) -> tuple[str, str, str, str]:
    """Return the main text, title, language and canonical URL."""
    from resiliparse.extract.html2text import extract_plain_text
    from resiliparse.parse.html import HTMLTree

    tree = HTMLTree.parse(html)

    def get_attribute(selector: str, name: str) -> str:
        element = tree.document and tree.document.query_selector(selector)
        return (element.getattr(name) or "") if element else ""

    language, url = get_attribute("html", "lang"), get_attribute("link[rel=canonical]", "href")
    text = extract_plain_text(
        tree,
        main_content=True,
        list_bullets=False,
        alt_texts=False,
        comments=False,
        post_meta=False,
    )
    return text, tree.title or "", language, url
