"""Repeating, sampling and shuffling the documents of a spool.

A partition's documents are numbered across passes: in pass `p`, a document has the position
`p * KEY_COUNT + key`. A weight selects the positions below a limit, and each output block takes an
equal range of every partition's selection. So every block has the sources' overall shares.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from tokenmill.dataset.encoding import ENCODED_SCHEMA, KEY_COUNT, DocumentEncoder
from tokenmill.dataset.settings import MixSettings
from tokenmill.dataset.spool import Partition, Spool
from tokenmill.dataset.truncation import truncate_document
from tokenmill.utils.parallel import map_threads
from tokenmill.utils.progress import report_progress

#: Each block reads from every run, so a large corpus gets larger blocks instead of more of them.
MIN_BLOCK_BYTES, MAX_BLOCK_BYTES, PREFERRED_BLOCK_COUNT = 16 << 20, 128 << 20, 256
#: Whole documents may miss this fraction of a source's target; beyond it, one is truncated.
MAX_SHORTFALL = 0.015
#: One thread packs the blocks, so further readers would only hold more of them in memory.
MAX_THREADS = 2

#: Rows, and the index of their pass.
PassRows = tuple[int, pa.RecordBatch]


@dataclass(frozen=True)
class _Selection:
    """The documents of `partition` at positions below `limit`, and the rows of `tail`."""

    partition: Partition
    limit: int
    tail: list[PassRows]


def mix_sources(
    spool: Spool, settings: MixSettings, encoder: DocumentEncoder, worker_count: int
) -> Iterator[pa.RecordBatch]:
    """Yield blocks of `ENCODED_SCHEMA`, which do not depend on the order of the spooled rows."""
    selections = [
        _select_documents(spool, partition, settings, encoder) for partition in spool.partitions
    ]
    size = sum(item.partition.estimated_bytes * item.limit for item in selections) // KEY_COUNT
    block_count = _count_blocks(size)

    def read_block(block_index: int) -> pa.RecordBatch:
        parts: list[PassRows] = []
        for selection in selections:
            start, stop = (selection.limit * (block_index + i) // block_count for i in (0, 1))
            parts += _read_positions(spool, selection.partition, start, stop)
            parts += selection.tail if block_index == block_count - 1 else []
        return _shuffle_rows(parts)

    blocks = map_threads(read_block, range(block_count), min(worker_count, MAX_THREADS))
    return report_progress("shard: mix", blocks, [size // block_count] * block_count)


def _count_blocks(size: int) -> int:
    return size // min(max(size // PREFERRED_BLOCK_COUNT, MIN_BLOCK_BYTES), MAX_BLOCK_BYTES) + 1


def _select_documents(
    spool: Spool, partition: Partition, settings: MixSettings, encoder: DocumentEncoder
) -> _Selection:
    """Select up to `weight` times the tokens, or up to `max_mb` of text if that is less."""
    if (source := partition.source) is None:
        return _Selection(partition, KEY_COUNT, [])
    passes = settings.compute_passes(source, partition.text_bytes)
    column = "text_bytes" if passes < settings.weights.get(source, 1) else "token_count"
    total = getattr(partition, column)
    pass_count, remainder = divmod(target := round(passes * total), total)
    if not remainder:
        return _Selection(partition, pass_count * KEY_COUNT, [])
    key, shortfall = _find_quantile(spool, partition, column, remainder)
    rows = pa.concat_batches(spool.read_range(partition, key, key + 1))  # identical documents
    row_count, shortfall = divmod(shortfall, rows[column][0].as_py())
    tail = [rows[:row_count]]
    if shortfall > MAX_SHORTFALL * target:
        tail.append(truncate_document(rows[:1], column, shortfall, encoder))
    return _Selection(partition, pass_count * KEY_COUNT + key, [(pass_count, row) for row in tail])


def _find_quantile(spool: Spool, partition: Partition, column: str, limit: int) -> tuple[int, int]:
    """Return the key at which the running sum of `column` exceeds `limit`.

    Also return what remains of `limit` after the documents with smaller keys.
    """
    range_count = _count_blocks(partition.estimated_bytes)
    for start, stop in pairwise(KEY_COUNT * i // range_count for i in range(range_count + 1)):
        rows = pa.Table.from_batches(spool.read_range(partition, start, stop), ENCODED_SCHEMA)
        keys, sizes = rows["key"].to_numpy(), rows[column].to_numpy()
        if sizes.sum() > limit:
            order = keys.argsort()
            key = keys[order[sizes[order].cumsum().searchsorted(limit, "right")]]
            return int(key), limit - int(sizes[keys < key].sum())
        limit -= int(sizes.sum())
    raise ValueError(f"limit must be less than the sum of {column}")


def _read_positions(
    spool: Spool, partition: Partition, start: int, stop: int
) -> Iterator[PassRows]:
    """Yield the rows with `start <= position < stop`."""
    for pass_index in range(start // KEY_COUNT, -(-stop // KEY_COUNT)):
        offset = pass_index * KEY_COUNT
        key_range = max(start - offset, 0), min(stop - offset, KEY_COUNT)
        yield from ((pass_index, rows) for rows in spool.read_range(partition, *key_range))


def _shuffle_rows(parts: list[PassRows]) -> pa.RecordBatch:
    """Order rows by a hash of their key and pass, which gives each copy other neighbours."""
    if not parts:
        return pa.RecordBatch.from_pylist([], ENCODED_SCHEMA)
    pass_indices, batches = zip(*parts, strict=True)
    rows = pa.concat_batches(batches)
    salts = np.repeat(np.array(pass_indices, np.uint64), list(map(len, batches)))
    hashes = rows["key"].to_numpy().view(np.uint64) + salts * 0x9E3779B97F4A7C15
    hashes = (hashes ^ (hashes >> 32)) * 0xD6E8FEB86659FD93
    return rows.take(hashes.argsort(kind="stable"))
