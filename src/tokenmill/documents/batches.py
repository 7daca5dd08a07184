"""Batches of row groups: the units of work of the stages that run in threads."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from xxhash import xxh3_128

from tokenmill.documents.reader import find_parts, open_part, read_tables
from tokenmill.documents.schema import Document
from tokenmill.errors import TokenmillError
from tokenmill.utils.parallel import map_threads
from tokenmill.utils.progress import report_progress

BATCH_BYTES = 8 << 20
#: Arrow's strings have 32-bit offsets.
MAX_ROW_GROUP_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Batch:
    """Consecutive row groups of one part."""

    part: Path
    row_groups: range
    #: Uncompressed bytes of all columns.
    size: int
    row_count: int

    def read_table(self, columns: Sequence[str] = Document._fields) -> pa.Table:
        (table,) = read_tables(self.part, columns, self.row_groups)
        return table


def find_batches(directories: Iterable[Path]) -> list[Batch]:
    """Return the batches of `directories`, in an order independent of their names and order."""
    batches = []
    for part in _sort_parts(find_parts(directories)):
        with open_part(part) as file:
            groups = [file.metadata.row_group(i) for i in range(file.num_row_groups)]
        start = size = row_count = 0
        for end, group in enumerate(groups, 1):
            if group.total_byte_size > MAX_ROW_GROUP_BYTES:
                raise TokenmillError(f"{part}: a row group is over 2 GB; write smaller ones")
            size, row_count = size + group.total_byte_size, row_count + group.num_rows
            if row_count and (size >= BATCH_BYTES or end == len(groups)):
                batches.append(Batch(part, range(start, end), size, row_count))
                start, size, row_count = end, 0, 0
    return batches


def map_batches[Result](
    label: str,
    function: Callable[[int], Result],
    batches: Sequence[Batch],
    worker_count: int | None,
) -> Iterator[Result]:
    """Call `function` with each batch's index, in threads, and report the progress."""
    results = map_threads(function, range(len(batches)), worker_count)
    return report_progress(label, results, [batch.size for batch in batches])


def _sort_parts(parts: list[Path]) -> list[Path]:
    """Sort by the source of the first row, then by file name, then by content hash."""
    sort_keys = {part: _get_sort_key(part) for part in parts}
    key_counts = Counter(sort_keys.values())
    digests = {part: _compute_digest(part) for part in parts if key_counts[sort_keys[part]] > 1}
    return sorted(parts, key=lambda part: (sort_keys[part], digests.get(part, b"")))


def _get_sort_key(part: Path) -> tuple[tuple[str, ...], str]:
    with open_part(part) as file:
        first_row = next(file.iter_batches(1, columns=["source"], use_threads=False), None)
    sources = tuple(map(str, first_row["source"].to_pylist())) if first_row else ()
    return sources, part.name


def _compute_digest(part: Path) -> bytes:
    with pa.memory_map(str(part)) as file:
        return xxh3_128(file.read_buffer()).digest()
