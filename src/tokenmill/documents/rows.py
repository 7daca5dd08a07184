"""Finding documents by id and reading them. The search reads only the id column."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.documents.ids import ID_SUFFIX_PATTERN
from tokenmill.documents.reader import read_tables
from tokenmill.documents.schema import Document
from tokenmill.utils.parallel import map_threads


class RowLocation(NamedTuple):
    """A file and a zero-based row index in it."""

    file: Path
    row_index: int


def find_rows(
    ids: Collection[str], parts: Iterable[Path], worker_count: int | None = None
) -> Iterator[tuple[str, RowLocation]]:
    """Yield the id and location of the documents with `ids` and of their pieces, in order."""

    def search_part(part: Path) -> list[tuple[str, RowLocation]]:
        return list(find_rows_in_tables(ids, part, read_tables(part, ["id"])))

    for matches in map_threads(search_part, parts if ids else [], worker_count):
        yield from matches


def find_rows_in_tables(
    ids: Collection[str], file: Path, tables: Iterable[pa.Table]
) -> Iterator[tuple[str, RowLocation]]:
    """Search like `find_rows`, in the `tables` of any `file` with an id column."""
    row_offset = 0
    for table in tables:
        for index in pc.indices_nonzero(match_ids(table["id"], ids)).to_pylist():
            yield table["id"][index].as_py(), RowLocation(file, row_offset + index)
        row_offset += len(table)


def read_rows(rows: Sequence[RowLocation]) -> Iterator[Document]:
    """Yield the documents at `rows`, which must be sorted within each file."""
    for part in dict.fromkeys(row.file for row in rows):
        indices, row_offset = [row.row_index for row in rows if row.file == part], 0
        for table in read_tables(part):
            while indices and indices[0] < row_offset + len(table):
                document = Document(**table.slice(indices.pop(0) - row_offset, 1).to_pylist()[0])
                yield document._replace(title=document.title or "", text=document.text or "")
            if not indices:
                break
            row_offset += len(table)


def match_ids(column: pa.ChunkedArray, ids: Collection[str]) -> pa.ChunkedArray:
    """Return a mask of the values that are one of `ids`, with or without a suffix."""
    prefix_mask = reduce(pc.or_, (pc.starts_with(column, prefix) for prefix in ids))
    if not pc.any(prefix_mask).as_py():  # the regular expression is 15 times slower
        return prefix_mask
    return pc.match_substring_regex(
        column, f"^({'|'.join(map(re.escape, ids))}){ID_SUFFIX_PATTERN}"
    )
