"""Application of a run of BPE merges to token ids, with a cuckoo table of pair ranks."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numba import int64, uint64

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.string_array import Array

Pair = tuple[int, int]

# Bits per id: a pair and its rank fit in one int64.
_ID_BITS = 21
#: The separator between the pieces of `patterns.SUPERWORD_PATTERN`.
GAP = (1 << _ID_BITS) - 1
# Columns of the cells: an id, the rank of the pair that it starts, and its neighbours.
_ID, _RANK, _PREVIOUS, _NEXT = range(4)


class MergeTable:
    """A run of merges with ranks from 1, which create the ids from `first_id` on."""

    def __init__(self, pairs: Sequence[Pair], first_id: int) -> None:
        self._first_id, self._merge_count = first_id, len(pairs)
        rows, rng = np.array(pairs, np.int64).reshape(-1, 2), Random(0)
        while True:
            self._table = np.zeros(1 << (5 * len(pairs) // 2 + 8).bit_length(), np.int64)
            self._seed = np.uint64(rng.getrandbits(64) | 1)
            if _fill_table(self._table, rows, self._seed):
                break

    def apply_merges(self, ids: Array, offsets: Array) -> tuple[Array, Array]:
        """Merge each run of `ids` and drop the gaps, in place. `offsets` starts at 0."""
        cell_count = len(ids) + len(offsets)
        tails = np.arange(self._merge_count + 1, dtype=np.uint32)
        queue = np.empty((len(tails) + 3 * cell_count, 2), np.uint32)
        queue[: len(tails)] = 0
        cells = np.empty((cell_count, 4), np.uint32)
        _apply_merges(self._table, self._seed, self._first_id, ids, offsets, cells, queue, tails)
        return ids[: offsets[-1]], offsets


@compile_kernel
def _fill_table(table: Array, pairs: Array, seed: np.uint64) -> bool:
    """Insert each pair and its rank into the cuckoo table. Return False on an eviction cycle."""
    for index in range(len(pairs)):
        entry = (pairs[index, 0] << _ID_BITS | pairs[index, 1]) << _ID_BITS | index + 1
        slot = uint64(0)
        for _ in range(200):
            first_slot, second_slot = _compute_slots(table, entry >> _ID_BITS, seed)
            slot = second_slot if slot == first_slot else first_slot
            entry, table[slot] = table[slot], entry
            if not entry:
                break
        if entry:
            return False
    return True


@compile_subroutine
def _compute_slots(table: Array, pair: int, seed: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Return the two cuckoo slots of `pair`. With only two, a lookup needs no branch."""
    mixed, mask = uint64(pair) * seed, uint64(len(table) - 1)
    mixed = (mixed ^ mixed >> uint64(32)) * seed
    return mixed >> uint64(16) & mask, mixed >> uint64(40) & mask


@compile_subroutine
def _lookup_rank(table: Array, seed: np.uint64, left: int, right: int) -> np.uint64:
    """Return the rank of a pair, or 0 if it has no merge."""
    pair = int64(left) << _ID_BITS | int64(right)
    first_slot, second_slot = _compute_slots(table, pair, seed)
    first, second = table[first_slot], table[second_slot]
    entry = first * (first >> _ID_BITS == pair) | second * (second >> _ID_BITS == pair)
    return np.uint64(entry & GAP)


@compile_subroutine
def _enqueue_cell(queue: Array, tails: Array, rank: np.uint64, cell: int, row: int) -> None:
    """Append `cell` to the queue of `rank`, using `row`. The queue of rank 0 is never read."""
    queue[uint64(row), 0], queue[uint64(row), 1] = cell, 0
    queue[tails[rank], 1] = row
    tails[rank] = row


@compile_kernel
def _apply_merges(
    table: Array,
    seed: np.uint64,
    first_id: int,
    ids: Array,
    offsets: Array,
    cells: Array,
    queue: Array,
    tails: Array,
) -> None:
    """Merge all the runs of `ids` at once, rank by rank, and rewrite `ids` and `offsets`.

    A merge only creates pairs of higher rank, so one queue per rank replaces a heap. A row of
    `queue` holds a cell and the next row; row `r` is the head of the queue of rank `r`.
    """
    cell_count = 0
    for index in range(len(offsets) - 1):
        for cell in range(offsets[index] - 1, offsets[index + 1]):
            token_id = ids[uint64(cell)] if cell >= offsets[index] else GAP
            cells[uint64(cell_count), _ID] = token_id
            cells[uint64(cell_count), _PREVIOUS] = cell_count - 1
            cells[uint64(cell_count), _NEXT] = cell_count + 1
            cell_count += 1
    cells[cell_count, _ID] = GAP
    for cell in range(cell_count):
        cells[cell, _RANK] = _lookup_rank(table, seed, cells[cell, _ID], cells[cell + 1, _ID])
    for cell in range(cell_count):
        _enqueue_cell(queue, tails, uint64(cells[cell, _RANK]), cell, len(tails) + cell)
    free_row = len(tails) + cell_count

    for rank in range(1, len(tails)):
        row = queue[rank, 1]
        while row:
            cell, row = queue[row, 0], queue[row, 1]
            if cells[cell, _RANK] == rank:
                merged_id = first_id + rank - 1
                previous_cell = cells[cell, _PREVIOUS]
                removed_cell = cells[cell, _NEXT]
                cells[cell, _ID] = merged_id
                cells[removed_cell, _ID] = GAP
                cells[removed_cell, _RANK] = 0
                next_cell = cells[cell, _NEXT] = cells[removed_cell, _NEXT]
                cells[next_cell, _PREVIOUS] = cell
                left_rank = cells[previous_cell, _RANK] = _lookup_rank(
                    table, seed, cells[previous_cell, _ID], merged_id
                )
                right_rank = cells[cell, _RANK] = _lookup_rank(
                    table, seed, merged_id, cells[next_cell, _ID]
                )
                _enqueue_cell(queue, tails, left_rank, previous_cell, free_row)
                _enqueue_cell(queue, tails, right_rank, cell, free_row + 1)
                free_row += 2

    write_offset = start = 0
    for index in range(1, len(offsets)):
        stop = offsets[index] + index
        for cell in range(start + 1, stop):
            token_id = ids[uint64(write_offset)] = cells[uint64(cell), _ID]
            write_offset += token_id != GAP
        offsets[index], start = write_offset, stop
