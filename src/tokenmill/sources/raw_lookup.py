"""Lookup of a document's raw text in its input file."""

import html
import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from tokenmill.documents.ids import get_original_id
from tokenmill.documents.schema import Document
from tokenmill.errors import TokenmillError
from tokenmill.settings import Settings
from tokenmill.sources.gutenberg.reader import decode_book, read_books
from tokenmill.sources.registry import get_source_kind
from tokenmill.sources.wikipedia.dump import DumpHeader, read_dump
from tokenmill.sources.wikipedia.index_pages import Wiki
from tokenmill.utils.input_files import InputFile, find_inputs
from tokenmill.utils.parallel import resolve_worker_count

#: Raw texts by document id, per page, book or table read. Most batches are empty: they let the
#: caller check its deadline.
RawTextBatches = Iterator[dict[str, str]]


def read_raw_texts(
    inputs: Sequence[Path | InputFile],
    settings: Settings,
    documents: Sequence[Document],
    *,
    timeout_seconds: float = math.inf,
) -> dict[str, str]:
    """Return by id each page's wikitext, book's text with boilerplate, or record's original text.

    `inputs` and `settings` are those of the extraction; `documents` may come from any later stage.
    A file is read only up to its last requested document. Documents that are missing, or not
    reached within `timeout_seconds`, are omitted.
    """
    kind = get_source_kind(settings)
    read_raw = resolve_name(kind.read_raw)
    deadline, raw_texts = time.monotonic() + timeout_seconds, dict[str, str]()
    for file in find_inputs(inputs, kind.files):
        if requested := [document for document in documents if document.origin == file.origin]:
            with suppress(TokenmillError, OSError):  # the file changed after the extraction
                for batch in read_raw(file, requested, settings):
                    raw_texts |= batch
                    if (
                        batch and all(d.id in raw_texts for d in requested)
                    ) or time.monotonic() > deadline:
                        break
    return raw_texts


def _get_locator(document: Document) -> str:
    return get_original_id(document.id).removeprefix(f"{document.source}:").rpartition(":")[0]


def read_raw_pages(file: InputFile, requested: list[Document], _: Settings) -> RawTextBatches:
    titles = {document.title for document in requested}
    for page in read_dump(file.path, resolve_worker_count(None)):
        if isinstance(page, DumpHeader):
            wiki = Wiki(page)
        elif (title := wiki.site.get_full_name(wiki.parse_title(page))) in titles:
            # Loading the `unescape_xml` kernel takes longer than `html.unescape` takes to run.
            text = html.unescape((page.revision.escaped or b"").decode(errors="replace"))
            matching = (d for d in requested if d.title == title)
            yield {d.id: text for d in matching if d.revision in (None, page.revision.id)}
        else:
            yield {}


def read_raw_books(file: InputFile, requested: list[Document], _: Settings) -> RawTextBatches:
    for book in read_books(file):
        matching = (d for d in requested if _get_locator(d) == book.id_path)
        yield {
            document.id: decode_book(book).data.decode(errors="replace") for document in matching
        }
