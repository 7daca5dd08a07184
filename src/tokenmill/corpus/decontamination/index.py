"""An exact index of test items: every n-gram of a long item, and each short item whole.

The hash table stores positions in the items' letters, and a match is confirmed by comparing them.
A Bloom filter avoids most lookups. Together they take about nine bytes for each letter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.letters import hash_letters
from tokenmill.utils.jit import compile_inline, compile_kernel, compile_subroutine
from tokenmill.utils.string_array import ByteArray, HashArray, Int64Array, StringArray

#: A shorter string ("Yes.") is no item. Short items are looked up by this many first letters.
MIN_ITEM_LETTERS = 8
#: The text is probed at every eighth letter, with an anchor that eight n-grams contain.
STRIDE = 8
_EMPTY_SLOT = -1


class _Tables(NamedTuple):
    letters: ByteArray
    item_offsets: Int64Array
    #: The index of each item's test set, ascending.
    item_sets: Int64Array
    ngram_letters: int
    #: An open-addressing table with the first position of each n-gram or short item in each set.
    slots: NDArray[np.int32]
    #: Bloom filters of the n-grams' anchors, and of the short items' first `MIN_ITEM_LETTERS`.
    anchor_filter: HashArray
    prefix_filter: HashArray
    #: By the hash of such a prefix, a bit for the length of each short item.
    length_masks: HashArray


class Matches(NamedTuple):
    """The letters `starts[i]:ends[i]` of the texts occur in the item `item_indices[i]`."""

    starts: Int64Array
    ends: Int64Array
    item_indices: Int64Array


class ItemIndex:
    """`items` are letters. An item that is shorter than `ngram_letters` must match whole."""

    def __init__(self, items: StringArray, item_sets: Int64Array, ngram_letters: int) -> None:
        short_count = np.count_nonzero(np.diff(items.offsets) < ngram_letters)
        self._has_short_items, self._set_count = bool(short_count), item_sets.max(initial=0) + 1
        self._tables = _Tables(
            items.data,
            items.offsets,
            item_sets,
            ngram_letters,
            slots=np.full(items.nbytes * 3 // 2 + 1, _EMPTY_SLOT, np.int32),
            anchor_filter=np.zeros(items.nbytes // 4 + 1, np.uint64),
            prefix_filter=np.zeros(short_count + 1024, np.uint64),
            length_masks=np.zeros(4 * short_count + 1, np.uint64),
        )
        _insert_items(self._tables)

    def find_matches(self, texts: StringArray) -> Matches:
        """Return spans that cover the letters of `texts` that each test set matches."""
        matches, count = np.empty((0, 3), np.int64), 1 << 16
        while count > len(matches):
            matches = np.empty((count, 3), np.int64)
            covered_ends = np.zeros(self._set_count, np.int64)
            count = _match_ngrams(self._tables, texts.data, texts.offsets, covered_ends, matches)
            if self._has_short_items:
                count = _match_short_items(self._tables, texts.data, texts.offsets, matches, count)
        return Matches(*matches[:count].T)


@compile_inline
def _scale_hash(value: np.uint64, size: int) -> int:
    return int(np.int64((value >> np.uint64(32)) * np.uint64(size) >> np.uint64(32)))


@compile_inline
def _select_bits(value: np.uint64) -> np.uint64:
    """Return the four bits that `value` sets in its word of a Bloom filter."""
    bits = np.uint64(0)
    for shift in range(0, 24, 6):
        bits |= np.uint64(1) << (value >> np.uint64(shift) & np.uint64(63))
    return bits


@compile_inline
def _may_contain(bloom_filter: HashArray, value: np.uint64) -> bool:
    bits = _select_bits(value)
    return bool(bloom_filter[np.uint64(_scale_hash(value, len(bloom_filter)))] & bits == bits)


@compile_subroutine
def _find_entry(
    tables: _Tables, slot: int, letters: ByteArray, start: int, length: int
) -> tuple[int, int]:
    """Return the first slot from `slot` on that is empty or equals these letters, and its item."""
    while tables.slots[slot] != _EMPTY_SLOT:
        position, count = tables.slots[slot], 0
        while count < length and tables.letters[position + count] == letters[start + count]:
            count += 1
        if count == length:
            item, last_item = 0, len(tables.item_sets) - 1
            while item < last_item:
                middle = (item + last_item + 1) // 2
                if tables.item_offsets[middle] <= position:
                    item = middle
                else:
                    last_item = middle - 1
            item_length = tables.item_offsets[item + 1] - tables.item_offsets[item]
            if min(item_length, tables.ngram_letters) == length:
                return slot, item
        slot = slot + 1 if slot + 1 < len(tables.slots) else 0
    return slot, _EMPTY_SLOT


@compile_inline
def _find_first_entry(
    tables: _Tables, letters: ByteArray, start: int, length: int
) -> tuple[int, int]:
    slot = _scale_hash(hash_letters(letters, start, length), len(tables.slots))
    return _find_entry(tables, slot, letters, start, length)


@compile_inline
def _add_match(matches: Int64Array, count: int, start: int, end: int, item: int) -> int:
    """Store a match if `matches` has room, and count it in any case."""
    if count < len(matches):
        matches[count, 0], matches[count, 1], matches[count, 2] = start, end, item
    return count + 1


@compile_kernel
def _insert_items(tables: _Tables) -> None:
    letters, anchor_letters = tables.letters, tables.ngram_letters - STRIDE + 1
    for item in range(len(tables.item_sets)):
        start, end = tables.item_offsets[item], tables.item_offsets[item + 1]
        length = min(end - start, tables.ngram_letters)
        if length < tables.ngram_letters:
            value = hash_letters(letters, start, MIN_ITEM_LETTERS)
            word = _scale_hash(value, len(tables.prefix_filter))
            tables.prefix_filter[word] |= _select_bits(value)
            length_bit = np.uint64(1) << np.uint64(length - MIN_ITEM_LETTERS)
            tables.length_masks[_scale_hash(value, len(tables.length_masks))] |= length_bit
        else:
            for position in range(start, end - anchor_letters + 1):
                value = hash_letters(letters, position, anchor_letters)
                word = _scale_hash(value, len(tables.anchor_filter))
                tables.anchor_filter[word] |= _select_bits(value)
        for position in range(start, end - length + 1):
            slot, other = _find_first_entry(tables, letters, position, length)
            while other != _EMPTY_SLOT and tables.item_sets[other] != tables.item_sets[item]:
                next_slot = (slot + 1) % len(tables.slots)
                slot, other = _find_entry(tables, next_slot, letters, position, length)
            if other == _EMPTY_SLOT:
                tables.slots[slot] = position


@compile_kernel
def _match_ngrams(
    tables: _Tables,
    letters: ByteArray,
    offsets: Int64Array,
    covered_ends: Int64Array,
    matches: Int64Array,
) -> int:
    """Add each n-gram match, extended to the right, and return their number.

    `covered_ends` has the end of each test set's last match, within which others are redundant.
    """
    length, count = tables.ngram_letters, 0
    anchor_letters = length - STRIDE + 1
    for row in range(len(offsets) - 1):
        text_end = offsets[row + 1]
        for anchor in range(offsets[row] + STRIDE - 1, text_end - anchor_letters + 1, STRIDE):
            if not _may_contain(
                tables.anchor_filter, hash_letters(letters, anchor, anchor_letters)
            ):
                continue
            for start in range(anchor - STRIDE + 1, min(anchor, text_end - length) + 1):
                slot, item = _find_first_entry(tables, letters, start, length)
                while item != _EMPTY_SLOT:
                    end = start + length
                    if end > covered_ends[tables.item_sets[item]]:
                        shift = tables.slots[slot] - start
                        max_end = min(text_end, tables.item_offsets[item + 1] - shift)
                        while end < max_end and letters[end] == tables.letters[end + shift]:
                            end += 1
                        covered_ends[tables.item_sets[item]] = end
                        count = _add_match(matches, count, start, end, item)
                    next_slot = (slot + 1) % len(tables.slots)
                    slot, item = _find_entry(tables, next_slot, letters, start, length)
    return count


@compile_kernel
def _match_short_items(
    tables: _Tables, letters: ByteArray, offsets: Int64Array, matches: Int64Array, count: int
) -> int:
    """Add each occurrence of a short item after the first `count` matches, and return the total."""
    for row in range(len(offsets) - 1):
        text_end = offsets[row + 1]
        for start in range(offsets[row], text_end - MIN_ITEM_LETTERS + 1):
            value = hash_letters(letters, start, MIN_ITEM_LETTERS)
            if not _may_contain(tables.prefix_filter, value):
                continue
            mask = tables.length_masks[_scale_hash(value, len(tables.length_masks))]
            for length in range(MIN_ITEM_LETTERS, min(tables.ngram_letters, text_end - start + 1)):
                if not mask >> np.uint64(length - MIN_ITEM_LETTERS) & np.uint64(1):
                    continue
                slot, item = _find_first_entry(tables, letters, start, length)
                while item != _EMPTY_SLOT:
                    count = _add_match(matches, count, start, start + length, item)
                    next_slot = (slot + 1) % len(tables.slots)
                    slot, item = _find_entry(tables, next_slot, letters, start, length)
    return count
