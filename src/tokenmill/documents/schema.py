"""The schema of a documents directory, which every corpus stage reads and writes.

    part-00000.parquet          documents
    _dropped-00000.jsonl.zst    the drop records of the same unit of work
    _ledger.json                the stage's counters

The leading underscore makes pyarrow, pandas and Spark skip a file, so they open the directory
as a dataset. Part boundaries depend on the input only, never on the worker count.
"""

import re
from typing import NamedTuple

import pyarrow as pa
from xxhash import xxh32_hexdigest

from tokenmill.utils.string_array import StringArray


class Document(NamedTuple):
    """Paragraphs in `text` are separated by a blank line, and the title is not repeated there."""

    id: str
    source: str
    origin: str
    title: str
    text: str
    author: str | None = None
    language: str | None = None
    url: str | None = None
    revision: int | None = None
    book: int | None = None
    license: str | None = None
    #: The source kind, such as "web". It selects the filter's default processing.
    kind: str | None = None
    #: The other fields of the input record, as one JSON object.
    metadata: str | None = None
    #: The score of the quality filter, if that ran.
    quality: float | None = None


class Drop(NamedTuple):
    """A document (`whole`) or a passage of one that a stage removed; `text` is its prefix."""

    id: str
    source: str
    origin: str
    title: str
    reason: str
    whole: bool
    bytes: int
    text: str
    duplicate_of: str | None
    #: The index of the character at which the surviving text starts in that document.
    duplicate_offset: int | None = None
    #: The language that the filter detected in the text, if that is why it was dropped.
    detected_language: str | None = None
    #: The score of the quality filter, if that ran.
    quality: float | None = None


_NUMERIC_TYPES = {"revision": pa.int64(), "book": pa.int64(), "quality": pa.float32()}
DOCUMENT_SCHEMA = pa.schema(
    (name, _NUMERIC_TYPES.get(name, pa.string())) for name in Document._fields
)
_DROP_TYPES = {
    "whole": pa.bool_(),
    "bytes": pa.int64(),
    "duplicate_offset": pa.int64(),
    "quality": pa.float64(),
}
DROP_SCHEMA = pa.schema((name, _DROP_TYPES.get(name, pa.string())) for name in Drop._fields)
EXCERPT_CHARACTERS = 300
_WORD_BYTES_TO_X = re.sub(rb"[\w\x80-\xff]", b"x", bytes(range(256)))


def make_document_id(source: str, locator: str, text: str) -> str:
    """Return a readable id. The hash distinguishes documents of separate runs at one `locator`."""
    return f"{source}:{locator}:{xxh32_hexdigest(text.encode())}"


def make_maskable_id(source: str, locator: str, text: str) -> str:
    """Return an id for a text that may be masked later. Its hash covers only the word lengths.

    With the masked text, a hash of the characters would reveal a number by exhaustive search.
    """
    return f"{source}:{locator}:{xxh32_hexdigest(text.encode().translate(_WORD_BYTES_TO_X))}"


def attach_texts(table: pa.Table, texts: StringArray) -> pa.Table:
    """Return a table of `DOCUMENT_SCHEMA`, given a `table` with all columns but `text`."""
    return table.append_column("text", texts.to_arrow()).select(Document._fields)
