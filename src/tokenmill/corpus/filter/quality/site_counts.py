"""Counts on how many pages of its site each line occurs: an external sort, in bounded memory.

Each batch of documents is written as a sorted run. The runs are merged one range of keys at a
time into a table, which the workers map into memory. The counts are exact, so they do not depend
on the batches or their order.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from tokenmill.corpus.filter.quality.urls import parse_url
from tokenmill.utils.string_array import HashArray, Int64Array

#: The table omits lines on fewer pages. Pages with equal texts count as one.
MIN_PAGE_COUNT = 3
#: The size of the records that are merged at once.
MERGE_BYTES = 16 << 20

_KEYS_FILE, _COUNTS_FILE = "keys", "counts"


def hash_site(url: str | None) -> int | None:
    """Return the hash of the host without `www.`, which is also the key of the site's pages."""
    parsed = parse_url(url)
    return xxh3_64_intdigest(parsed.host.removeprefix("www.").encode()) if parsed else None


def hash_lines(site: int, lines: Sequence[bytes]) -> HashArray:
    """Return the key of each of the stripped `lines` on `site`."""
    return np.fromiter(map(xxh3_64_intdigest, lines, repeat(site)), np.uint64, len(lines))


def write_run(path: Path, urls: Iterable[str | None], texts: Iterable[bytes]) -> None:
    """Write a record for each page and for each of its lines, sorted by key."""
    sites, pages, line_keys = [], [], []
    for url, text in zip(urls, texts, strict=True):
        if (site := hash_site(url)) is not None:
            sites.append(site)
            pages.append(xxh3_64_intdigest(text))
            line_keys.append(hash_lines(site, [*filter(None, map(bytes.strip, text.split(b"\n")))]))
    keys = np.concatenate([np.array(sites, np.uint64), *line_keys])
    page_hashes = np.array(pages, np.uint64)
    page_hashes = np.append(page_hashes, page_hashes.repeat([*map(len, line_keys)]))
    order = keys.argsort()
    with path.open("wb") as file:
        keys[order].tofile(file)
        page_hashes[order].tofile(file)


def merge_runs(runs: Sequence[Path], directory: Path) -> SiteCounts:
    """Write the table of `runs` to `directory`."""
    runs = [run for run in runs if run.stat().st_size]
    range_count = sum(run.stat().st_size for run in runs) // MERGE_BYTES + 1
    limits = np.arange(1, range_count, dtype=np.uint64) * np.uint64((2**64 - 1) // range_count)
    bounds = [_split_run(run, limits) for run in runs]
    with (
        (directory / _KEYS_FILE).open("wb") as keys_file,
        (directory / _COUNTS_FILE).open("wb") as counts_file,
    ):
        for index in range(range_count if runs else 0):
            pieces = [_read_range(run, b, index) for run, b in zip(runs, bounds, strict=True)]
            keys, counts = _count_pages(*np.concatenate(pieces, axis=1))
            keys[counts >= MIN_PAGE_COUNT].tofile(keys_file)
            counts[counts >= MIN_PAGE_COUNT].tofile(counts_file)
    return SiteCounts(directory)


def _split_run(run: Path, limits: HashArray) -> Int64Array:
    """Return the index of the first record of each range of keys, and the number of records."""
    keys = np.fromfile(run, np.uint64, run.stat().st_size // 16)
    return np.concatenate([[0], keys.searchsorted(limits), [len(keys)]])


def _read_range(run: Path, bounds: Int64Array, index: int) -> HashArray:
    """Return the keys and the pages of range `index`, as two rows."""
    start, end = bounds[index : index + 2].tolist()
    offsets = 8 * start, 8 * (start + int(bounds[-1]))
    return np.array([np.fromfile(run, np.uint64, end - start, offset=x) for x in offsets])


def _count_pages(keys: HashArray, pages: HashArray) -> tuple[HashArray, Int64Array]:
    """Return the distinct `keys` in order, and the number of distinct `pages` of each."""
    _, first_indices = np.unique(keys ^ pages * np.uint64(3), return_index=True)
    return np.unique(keys[first_indices], return_counts=True)


@dataclass(frozen=True)
class SiteCounts:
    """The table in `directory`. Pass it to worker processes before its first use."""

    directory: Path

    def get_page_counts(self, keys: HashArray) -> Int64Array:
        """Return the number of pages for each of `keys`, or 0 if it is under `MIN_PAGE_COUNT`."""
        table_keys, table_counts = self._table
        indices = table_keys.searchsorted(keys).clip(max=len(table_keys) - 1)
        return np.where(table_keys[indices] == keys, table_counts[indices], 0)

    @cached_property
    def _table(self) -> tuple[HashArray, Int64Array]:
        if not (self.directory / _KEYS_FILE).stat().st_size:  # an empty file cannot be mapped
            return np.zeros(1, np.uint64), np.zeros(1, np.int64)
        return (
            np.asarray(np.memmap(self.directory / _KEYS_FILE, np.uint64, "r")),
            np.asarray(np.memmap(self.directory / _COUNTS_FILE, np.int64, "r")),
        )
