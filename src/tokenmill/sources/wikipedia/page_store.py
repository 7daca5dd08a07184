"""An on-disk store of all input pages, indexed by title.

A page can use a template that comes gigabytes later or in another file, so all files are read
before any page is rendered. Texts are stored in one flat file and metadata in SQLite, so memory use
is independent of the page count and nothing is decompressed twice.
"""

import math
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from tokenmill.sources.wikipedia.dump import Page
from tokenmill.wikitext.site import Title

#: A work unit starts with empty caches and no Lua modules loaded, which can cost 0.5 s. So the unit
#: size grows with the square root of the input size, within these bounds.
MIN_UNIT_BYTES, MAX_UNIT_BYTES = 512 << 10, 64 << 20
PAGE_OVERHEAD_BYTES = 200
#: Texts after this offset are compressed, which takes a third of the time of decompressing the
#: dump.
UNCOMPRESSED_BYTES = 1 << 30

# A stub dump lists the same revisions as the dump beside it, without their texts.
_SELECT_LATEST = "ORDER BY timestamp DESC, revision DESC, size IS NULL, row DESC LIMIT 1"
_FIND_SUPERSEDED = f"""
CREATE TABLE superseded (row INTEGER PRIMARY KEY);
INSERT INTO superseded SELECT row
FROM (SELECT name, namespace, wiki FROM pages GROUP BY 1, 2, 3 HAVING count(*) > 1)
CROSS JOIN pages AS candidate USING (name, namespace, wiki)
WHERE row != (
    SELECT row FROM pages
    WHERE (name, namespace, wiki) = (candidate.name, candidate.namespace, candidate.wiki)
    AND id IS candidate.id {_SELECT_LATEST}
)"""
_ZSTD = pa.Codec("zstd", compression_level=1)


class StoredPage(NamedTuple):
    """A row of the `pages` table. `size` is None if the text is missing or not needed."""

    row: int
    wiki: int
    file: int
    namespace: int
    name: str
    id: int | None
    revision: int | None
    timestamp: str
    model: str
    is_redirect: bool
    size: int | None
    start: int
    end: int


class WorkUnit(NamedTuple):
    """Consecutive pages of one wiki, and their approximate size in bytes."""

    wiki: int
    rows: range
    size: int


class PageStoreWriter:
    """Writes a page store to a directory."""

    def __init__(self, directory: Path) -> None:
        self._batches: list[WorkUnit] = []
        self._texts = (directory / "texts").open("wb", buffering=1 << 20)
        self._index = sqlite3.connect(directory / "index")
        self._index.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            f"CREATE TABLE pages (row INTEGER PRIMARY KEY, {', '.join(StoredPage._fields[1:])})"
        )
        self._pending_pages: list[StoredPage] = []
        self._row_count = self._text_offset = self._pending_bytes = 0

    def add_page(self, wiki: int, file: int, title: Title, page: Page, *, with_text: bool) -> None:
        if self._pending_pages and self._pending_pages[-1].wiki != wiki:
            self._flush_batch()
        timestamp, revision, model, text = page.revision
        start, size = self._text_offset, None
        if with_text and text is not None:
            size = len(text)
            stored_text = (
                _ZSTD.compress(text, asbytes=True) if start >= UNCOMPRESSED_BYTES else text
            )
            self._text_offset += self._texts.write(stored_text)
        row = (
            self._row_count,
            wiki,
            file,
            *title,
            page.id,
            revision,
            timestamp,
            model,
            page.is_redirect,
        )
        self._pending_pages.append(StoredPage(*row, size, start, self._text_offset))
        self._row_count += 1
        self._pending_bytes += PAGE_OVERHEAD_BYTES + (size or 0)
        if self._pending_bytes >= MIN_UNIT_BYTES:
            self._flush_batch()

    def build_index(self) -> list[WorkUnit]:
        """Index the pages by title, and return their partition into work units."""
        self._flush_batch()
        self._index.execute(
            "CREATE INDEX titles ON pages (name, namespace, wiki, timestamp, revision)"
        )
        self._index.executescript(_FIND_SUPERSEDED)
        target_bytes = min(
            math.isqrt(MIN_UNIT_BYTES * sum(batch.size for batch in self._batches)), MAX_UNIT_BYTES
        )
        units: list[WorkUnit] = []
        for batch in self._batches:
            if units and units[-1].wiki == batch.wiki and units[-1].size < target_bytes:
                wiki, rows, size = units.pop()
                batch = WorkUnit(wiki, range(rows.start, batch.rows.stop), size + batch.size)
            units.append(batch)
        return units

    def close(self) -> None:
        self._index.close()
        self._texts.close()

    def _flush_batch(self) -> None:
        if self._pending_pages:
            placeholders = ", ".join("?" * len(StoredPage._fields))
            self._index.executemany(
                f"INSERT INTO pages VALUES ({placeholders})", self._pending_pages
            )
            first_page = self._pending_pages[0]
            self._batches.append(
                WorkUnit(
                    first_page.wiki, range(first_page.row, self._row_count), self._pending_bytes
                )
            )
            self._pending_pages, self._pending_bytes = [], 0


class PageStore:
    """Reads a page store. Each process must open a separate instance."""

    def __init__(self, directory: Path) -> None:
        self._texts = (directory / "texts").open("rb", buffering=0)
        uri = f"{(directory / 'index').absolute().as_uri()}?immutable=1"
        self._index = sqlite3.connect(uri, uri=True, check_same_thread=False)

    def close(self) -> None:
        self._index.close()
        self._texts.close()

    def iter_pages(self, rows: range) -> Iterator[tuple[StoredPage, bool]]:
        """Yield each page, and whether a later revision or later duplicate supersedes it."""
        query = "SELECT *, row IN superseded FROM pages WHERE row >= ? AND row < ? ORDER BY row"
        for *page, is_superseded in self._index.execute(query, (rows.start, rows.stop)):
            yield StoredPage(*page), is_superseded

    def find_latest(self, wiki: int, title: Title) -> StoredPage | None:
        query = (
            f"SELECT * FROM pages WHERE wiki = ? AND namespace = ? AND name = ? {_SELECT_LATEST}"
        )
        row = self._index.execute(query, (wiki, *title)).fetchone()
        return StoredPage(*row) if row else None

    def read_escaped_text(self, page: StoredPage) -> bytes:
        stored_text = os.pread(self._texts.fileno(), page.end - page.start, page.start)
        if page.start < UNCOMPRESSED_BYTES or not page.size:
            return stored_text if page.size else b""
        return bytes(_ZSTD.decompress(stored_text, page.size, asbytes=True))
