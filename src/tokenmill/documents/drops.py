"""Queries over the drop records of documents directories."""

from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path

import pyarrow.compute as pc

from tokenmill.documents.reader import find_documents_directories, read_drop_tables
from tokenmill.documents.schema import Drop
from tokenmill.documents.stats import StageStats
from tokenmill.errors import TokenmillError
from tokenmill.settings import format_invalid_choice

_SEARCH_COLUMNS = ("id", "title", "origin", "text", "duplicate_of")


def describe_survivor(drop: Drop) -> str:
    """Return the id of the document that has the dropped text, and the offset unless it is 0."""
    location = f", at character {drop.duplicate_offset:,}" if drop.duplicate_offset else ""
    return f"{drop.duplicate_of}{location}"


def find_drops(
    roots: Iterable[Path], *, match: str = "", reason: str | None = None, source: str | None = None
) -> Iterator[tuple[Path, Drop]]:
    """Yield the drop records of all documents directories below `roots`, each with its directory.

    `match` is a case-insensitive substring of the id, title, origin, excerpt or `duplicate_of`.
    """
    directories = find_documents_directories(roots)
    stats = StageStats.merge_all(map(StageStats.load, directories))
    for name, value, choices in (
        ("reason", reason, stats.total.dropped),
        ("source", source, stats.sources),
    ):
        if value is not None and choices and value not in choices:
            raise TokenmillError(f"{name}: {format_invalid_choice(value, sorted(choices))}")

    for directory in directories:
        for table in read_drop_tables(directory):
            masks = (
                pc.match_substring(table[name], match, ignore_case=True) for name in _SEARCH_COLUMNS
            )
            table = table.filter(reduce(pc.or_kleene, masks))
            for name, value in (("reason", reason), ("source", source)):
                table = table if value is None else table.filter(pc.equal(table[name], value))
            for values in zip(*(column.to_pylist() for column in table.columns), strict=True):
                yield directory, Drop(*values)
