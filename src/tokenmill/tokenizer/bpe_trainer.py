"""BPE merge learning: the most frequent pair first, with ties broken by the lowest ids.

All words are stored in one array of cells, separated by a gap id. A token is written in its first
and last cell, so a merge is two stores, and a pair is present at boundary `q` while cells `q - 1`
and `q` hold it. Each pair has a list of its boundaries.

All occurrences of a pair are created by the merge that creates its newer token; later merges only
remove occurrences. So counts are never decremented, and no pair table is needed: a count in the
heap is an upper bound, and is recomputed from the pair's list when it is popped.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numba import uint64

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.string_table import ensure_capacity
from tokenmill.utils.intrinsics import prefetch_element
from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.progress import Progress
from tokenmill.utils.string_array import Array

#: Blocks of `1 << BLOCK_BITS` cells share one weight, which keeps the weights in the CPU cache.
BLOCK_BITS = 6
MAX_CELLS = 1 << 31
UNLIMITED = 1 << 62
_MERGES_PER_CALL = 500
_PREFETCH_DISTANCE = 24  # in boundaries

# Columns of `token_info`: cells spanned, length, word count, and whether each end is in a word.
_SPAN, _LENGTH, _WORDS, _STARTS_IN_WORD, _ENDS_IN_WORD = range(5)
# Columns of the heap: the count, the two ids packed into one integer, and the pair list's range.
_COUNT, _PAIR, _START, _STOP = range(4)
# Indices into `state`, which persists between kernel calls.
_TOKEN_COUNT, _HEAP_SIZE, _LISTS_END, _INDEXED_TOKENS = range(4)


#: The ids of the left and the right token, and the pair's frequency.
Merge = list[int]


@dataclass(frozen=True)
class WordCells:
    """`cells` begins and ends with a gap, whose id is `size`, the target vocabulary size."""

    cells: Array
    weights: Array
    size: int
    #: The minimum count and maximum cell count of the `size` most frequent words; 0 if fewer.
    frequency_floor: int = 0
    max_span: int = 0


def select_cell_dtype(size: int) -> type[np.unsignedinteger]:
    return np.uint16 if size < 1 << 16 else np.uint32


def validate_cell_count(cell_count: int) -> None:
    if cell_count > MAX_CELLS:
        raise TokenmillError(
            f"the sample has {cell_count:,} symbols to merge, and the limit is {MAX_CELLS:,}; "
            "reduce sample_mb"
        )


def pack_words(ids: Array, offsets: Array, counts: Array, size: int) -> WordCells:
    """Pack distinct words: word `i` is `ids[offsets[i]:offsets[i + 1]]`, with `counts[i]`."""
    order = np.argsort(counts)
    distinct_counts = 1 + np.count_nonzero(np.diff(counts[order]))
    cell_count = int(offsets[-1] - offsets[0] + len(counts) + (distinct_counts + 1 << BLOCK_BITS))
    validate_cell_count(cell_count)
    cells = np.full(cell_count, size, select_cell_dtype(size))
    weights = np.zeros((cell_count >> BLOCK_BITS) + 1, np.int64)
    _pack_words(ids, offsets, counts, order, cells, weights)
    if len(order) < size:
        return WordCells(cells, weights, size)
    top_words = order[-size:]
    max_span = (offsets[top_words + 1] - offsets[top_words]).max()
    return WordCells(cells, weights, size, int(counts[top_words[0]]), int(max_span))


def learn_merges(
    words: WordCells,
    tokens: Sequence[bytes | str],
    *,
    min_frequency: int,
    max_length: int = UNLIMITED,
    max_words: int = UNLIMITED,
    banned: Collection[tuple[int, int]] = (),
) -> list[Merge]:
    """Merge `words` in place until the vocabulary, initially `tokens`, has `words.size` entries."""
    cells, size = words.cells, words.size
    token_info = np.zeros((size, 5), np.int64)
    token_info[: len(tokens)] = [
        (1, len(token), len(token.split()), not token[:1].isspace(), not token[-1:].isspace())
        for token in tokens
    ]
    # A merge reuses its list for the pairs on its right, and adds at most one boundary on its left
    # for each cell that it eliminates. So twice the cell count is enough.
    pair_lists = np.empty(2 * len(cells), np.uint32)
    starts = np.zeros(size + 3, np.int64)
    _sort_by_left_cell(cells, size, starts, pair_lists)
    buffers = np.empty(
        (3, int(np.diff(starts[: size + 1]).max(initial=0)) + _PREFETCH_DISTANCE), np.uint32
    )
    neighbour_stats = np.zeros((size + 1, 2), np.int64)
    seen_neighbours = np.empty(size + 2, np.int64)
    heap, merges = np.empty((0, 4), np.int64), np.empty((size, 3), np.int64)
    state = np.array([len(tokens), 0, starts[size], 0])
    if words.max_span <= max_length and max_words == UNLIMITED and not banned:
        # Until the vocabulary is full, one of the `size` most frequent words is still not a token,
        # and has a pair at least this frequent. Most pairs are rarer, and need no list.
        min_frequency = max(min_frequency, words.frequency_floor)
    limits = max(min_frequency, 1), max_length, max_words
    banned_pairs = np.array([left << 32 | right for left, right in banned], np.int64)
    kernel_arrays = cells, words.weights, pair_lists, buffers, neighbour_stats, seen_neighbours
    token_starts, is_done = starts[: len(tokens) + 1], False
    with Progress("learn", size - len(tokens), unit="merges") as progress:
        while not is_done:
            heap = ensure_capacity(heap, state[_HEAP_SIZE], 2 * size + len(cells) // 16)
            previous_count = int(state[_TOKEN_COUNT])
            is_done = _run_merges(
                *kernel_arrays, heap, token_starts, token_info, limits, banned_pairs, state, merges
            )
            progress.add_completed(int(state[_TOKEN_COUNT]) - previous_count)
    return list(merges[len(tokens) : state[_TOKEN_COUNT]].tolist())


@compile_kernel
def _pack_words(
    ids: Array, offsets: Array, counts: Array, order: Array, cells: Array, weights: Array
) -> None:
    """Copy the words into `cells` in `order`, starting a new block wherever the count changes."""
    offset, count = 0, -1
    for rank in range(len(order)):
        word = order[rank]
        start, stop = offsets[word], offsets[word + 1]
        if counts[word] != count:
            count = counts[word]
            offset = (offset >> BLOCK_BITS) + 1 << BLOCK_BITS
        for index in range(stop - start):
            cells[uint64(offset + index)] = ids[uint64(start + index)]
        for block in range(offset >> BLOCK_BITS, (offset + stop - start >> BLOCK_BITS) + 1):
            weights[block] = count
        offset += stop - start + 1


@compile_kernel
def _sort_by_left_cell(cells: Array, gap_id: int, starts: Array, pair_lists: Array) -> None:
    """List the boundaries after token `i` in `pair_lists[starts[i] : starts[i + 1]]`."""
    for offset in range(len(cells) - 1):
        starts[cells[offset] + 2] += cells[offset] != gap_id
    for token in range(gap_id):
        starts[token + 2] += starts[token + 1]
    for offset in range(len(cells) - 1):
        next_free = uint64(cells[offset] + 1)
        # The boundaries after gaps all overwrite one spare slot.
        pair_lists[uint64(starts[next_free])] = offset + 1
        starts[next_free] += cells[offset] != gap_id


@compile_kernel
def _run_merges(
    cells: Array,
    weights: Array,
    pair_lists: Array,
    buffers: Array,
    neighbour_stats: Array,
    seen_neighbours: Array,
    heap: Array,
    starts: Array,
    token_info: Array,
    limits: tuple[int, int, int],
    banned: Array,
    state: Array,
    merges: Array,
) -> bool:
    """Write each new token's row of `merges`. Return False if the caller must call again.

    The kernel returns after `_MERGES_PER_CALL` merges, or when `heap` needs more capacity.
    """
    min_frequency, max_length, max_words = limits
    size = len(token_info)
    left_boundaries, right_boundaries = buffers[0], buffers[1]
    index_context = (
        cells,
        weights,
        pair_lists,
        buffers[2],
        neighbour_stats,
        seen_neighbours,
        heap,
        state,
        min_frequency,
    )
    token_limit = state[_TOKEN_COUNT] + _MERGES_PER_CALL
    while state[_HEAP_SIZE] + 2 * size <= len(heap) and state[_TOKEN_COUNT] < token_limit:
        if state[_INDEXED_TOKENS] < len(starts) - 1:
            token = state[_INDEXED_TOKENS]
            state[_INDEXED_TOKENS] += 1
            start, stop = starts[token], starts[token + 1]
            for index in range(start, stop):
                right_boundaries[index - start] = pair_lists[index]
            _index_pairs(index_context, token, right_boundaries, stop - start, 0, start)
            continue
        token = state[_TOKEN_COUNT]
        if token == size or not state[_HEAP_SIZE]:
            return True
        upper_bound, pair, start, stop = _pop_heap(heap, state)
        prefetch_element(pair_lists, heap[0, _START])
        left, right = pair >> 32, pair & 0xFFFFFFFF
        length = token_info[left, _LENGTH] + token_info[right, _LENGTH]
        word_count = token_info[left, _WORDS] + token_info[right, _WORDS]
        word_count -= token_info[left, _ENDS_IN_WORD] & token_info[right, _STARTS_IN_WORD]
        is_allowed = length <= max_length and word_count <= max_words
        for banned_pair in banned:
            is_allowed &= banned_pair != pair
        if not is_allowed:
            continue
        count, stop = _recount_pair(cells, weights, pair_lists, start, stop, left, right)
        if count < upper_bound:
            if count >= min_frequency:
                _push_heap(heap, state, count, pair, start, stop)
            continue

        state[_TOKEN_COUNT] += 1
        merges[token, 0], merges[token, 1], merges[token, 2] = left, right, count
        left_span, right_span = token_info[left, _SPAN], token_info[right, _SPAN]
        token_info[token, _SPAN], token_info[token, _LENGTH] = left_span + right_span, length
        token_info[token, _WORDS] = word_count
        token_info[token, _STARTS_IN_WORD] = token_info[left, _STARTS_IN_WORD]
        token_info[token, _ENDS_IN_WORD] = token_info[right, _ENDS_IN_WORD]
        left_count = right_count = 0
        for index in range(start, stop):
            prefetch_element(cells, pair_lists[uint64(min(index + _PREFETCH_DISTANCE, stop - 1))])
            boundary = np.int64(pair_lists[uint64(index)])
            if cells[uint64(boundary - 1)] == left:  # false for the second pair of "aaa"
                cells[uint64(boundary - left_span)] = token
                cells[uint64(boundary + right_span - 1)] = token
                left_boundaries[uint64(left_count)] = boundary - left_span
                right_boundaries[uint64(right_count)] = boundary + right_span
                # A boundary between two new tokens is in `right_boundaries` already.
                left_count += cells[uint64(boundary - left_span - 1)] != token
                right_count += 1
        _index_pairs(index_context, token, right_boundaries, right_count, 0, start)
        state[_LISTS_END] = _index_pairs(
            index_context, token, left_boundaries, left_count, -1, state[_LISTS_END]
        )
    return False


@compile_subroutine
def _recount_pair(
    cells: Array, weights: Array, pair_lists: Array, start: int, stop: int, left: int, right: int
) -> tuple[int, int]:
    """Remove stale boundaries from a pair's list. Return its count and the list's new end."""
    count, end = 0, start
    for index in range(start, min(start + _PREFETCH_DISTANCE, stop)):
        prefetch_element(cells, pair_lists[uint64(index)])
        prefetch_element(weights, pair_lists[uint64(index)] >> BLOCK_BITS)
    for index in range(start, stop):
        prefetch_element(cells, pair_lists[uint64(min(index + _PREFETCH_DISTANCE, stop - 1))])
        boundary = pair_lists[uint64(index)]
        is_present = (cells[uint64(boundary - 1)] == left) & (cells[boundary] == right)
        pair_lists[uint64(end)] = boundary
        end += is_present
        count += is_present * weights[uint64(boundary >> BLOCK_BITS)]
    return count, end


@compile_subroutine
def _index_pairs(
    index_context: tuple[Array, Array, Array, Array, Array, Array, Array, Array, int],
    token: int,
    boundaries: Array,
    boundary_count: int,
    neighbour_shift: int,
    write_offset: int,
) -> int:
    """Group `boundaries` of `token` by the cell at `boundary + neighbour_shift`, stably.

    Each pair that reaches `min_frequency` gets a list, from `pair_lists[write_offset]` on, and is
    pushed on the heap. Return the end of those lists. `neighbour_stats` is all zeros before and
    after.
    """
    (
        cells,
        weights,
        pair_lists,
        neighbours,
        neighbour_stats,
        seen_neighbours,
        heap,
        state,
        min_frequency,
    ) = index_context
    gap_id, seen_count = len(neighbour_stats) - 1, 0
    for index in range(boundary_count):
        prefetch_element(
            cells, boundaries[uint64(min(index + _PREFETCH_DISTANCE, boundary_count - 1))]
        )
        boundary = boundaries[index]
        neighbour = cells[uint64(boundary + neighbour_shift)]
        neighbours[index] = seen_neighbours[uint64(seen_count)] = neighbour
        seen_count += neighbour_stats[neighbour, 1] == 0
        neighbour_stats[neighbour, 0] += weights[uint64(boundary >> BLOCK_BITS)]
        neighbour_stats[neighbour, 1] += 1
    for index in range(seen_count):
        neighbour_id = seen_neighbours[index]
        count, length = neighbour_stats[neighbour_id, 0], neighbour_stats[neighbour_id, 1]
        if neighbour_id != gap_id and count >= min_frequency:
            pair = neighbour_id << 32 | token if neighbour_shift else token << 32 | neighbour_id
            _push_heap(heap, state, count, pair, write_offset, write_offset + length)
            # The row now holds the write offset and its increment.
            neighbour_stats[neighbour_id, 0], neighbour_stats[neighbour_id, 1] = write_offset, 1
            write_offset += length
        else:
            neighbour_stats[neighbour_id, 0] = len(pair_lists) - 1
            neighbour_stats[neighbour_id, 1] = 0
    for index in range(boundary_count):
        pair_lists[uint64(neighbour_stats[neighbours[index], 0])] = boundaries[index]
        neighbour_stats[neighbours[index], 0] += neighbour_stats[neighbours[index], 1]
    for index in range(seen_count):
        neighbour_stats[seen_neighbours[index], 0] = neighbour_stats[seen_neighbours[index], 1] = 0
    return write_offset


@compile_subroutine
def _push_heap(heap: Array, state: Array, count: int, pair: int, start: int, stop: int) -> None:
    state[_HEAP_SIZE] += 1
    _sift_up(heap, state[_HEAP_SIZE] - 1, count, pair, start, stop)


@compile_subroutine
def _pop_heap(heap: Array, state: Array) -> tuple[int, int, int, int]:
    """Remove and return the top row: move the hole to a leaf, and sift the last row up from it."""
    top_row = heap[0, _COUNT], heap[0, _PAIR], heap[0, _START], heap[0, _STOP]
    last_row = state[_HEAP_SIZE] = state[_HEAP_SIZE] - 1
    hole = 0
    while 2 * hole + 1 < last_row:
        child = 2 * hole + 1
        child += _has_priority(heap[child + 1, _COUNT], heap[child + 1, _PAIR], heap, child)
        for column in range(4):
            heap[hole, column] = heap[child, column]
        hole = child
    _sift_up(
        heap,
        hole,
        heap[last_row, _COUNT],
        heap[last_row, _PAIR],
        heap[last_row, _START],
        heap[last_row, _STOP],
    )
    return top_row


@compile_subroutine
def _sift_up(heap: Array, hole: int, count: int, pair: int, start: int, stop: int) -> None:
    while hole:
        parent = (hole - 1) >> 1
        if not _has_priority(count, pair, heap, parent):
            break
        for column in range(4):
            heap[hole, column] = heap[parent, column]
        hole = parent
    heap[hole, _COUNT], heap[hole, _PAIR] = count, pair
    heap[hole, _START], heap[hole, _STOP] = start, stop


@compile_subroutine
def _has_priority(count: int, pair: int, heap: Array, row: int) -> bool:
    other_count = heap[row, _COUNT]
    return bool((count > other_count) | (count == other_count) & (pair < heap[row, _PAIR]))
