"""A hash table that counts byte strings and indexes them in insertion order."""

import numpy as np
from numba import uint64

from tokenmill.utils.intrinsics import load_word, prefetch_element
from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.string_array import Array, StringArray

_EMPTY = np.empty(0, np.int64)
# Strings per kernel call. Capacity is reserved as if all of them were new.
_BATCH_SIZE = 1 << 17
# Strings that are prefetched together, so that their cache misses overlap.
_PREFETCH_SIZE = 128
# A string shorter than this is its own key: its bytes, zeros, and its length in the last byte.
_INLINE_BYTES = 16
_MASKS = np.array(
    [[(1 << 8 * min(n, 8)) - 1, (1 << 8 * max(n - 8, 0)) - 1] for n in range(_INLINE_BYTES)],
    np.uint64,
)
_LONG_KEY_TAG = np.uint64(0xFF << 56)
_MULTIPLIER_1, _MULTIPLIER_2 = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


class StringTable:
    """Frequent strings are inserted early, so their entries are contiguous and stay in cache."""

    def __init__(self) -> None:
        self._size = 0
        self._slots = np.zeros(0, np.uint32)  # 0 if empty, or an entry's index plus 1
        self._entries = np.empty((0, 3), np.uint64)  # two words of key, and the count
        self._offsets = np.zeros(1, np.int64)
        self._data = np.empty(0, np.uint8)

    def __len__(self) -> int:
        return self._size

    @property
    def strings(self) -> StringArray:
        return StringArray(self._data, self._offsets[: self._size + 1])

    @property
    def counts(self) -> Array:
        return self._entries[: self._size, 2].astype(np.int64)

    def add_strings(
        self, strings: StringArray, counts: Array = _EMPTY, indices: Array = _EMPTY
    ) -> None:
        """Count each string once, or `counts` times, and store its index in `indices` if given."""
        keys = np.empty((_PREFETCH_SIZE, 3), np.uint64)
        for start in range(0, len(strings), _BATCH_SIZE):
            stop = start + _BATCH_SIZE
            batch = strings.slice_rows(start, stop)
            self._reserve_capacity(len(batch), batch.nbytes)
            table = self._slots, self._entries, self._data, self._offsets, self._size
            self._size = _add_strings(
                *table, batch.data, batch.offsets, counts[start:stop], indices[start:stop], keys
            )

    def _reserve_capacity(self, string_count: int, byte_count: int) -> None:
        used_bytes = int(self._offsets[self._size])
        self._data = ensure_capacity(self._data, used_bytes, byte_count)
        self._entries = ensure_capacity(self._entries, self._size, string_count)
        self._offsets = ensure_capacity(self._offsets, self._size + 1, string_count)
        if 2 * (self._size + string_count) > len(self._slots):
            self._slots = np.zeros(4 << (self._size + string_count).bit_length(), np.uint32)
            _rebuild_slots(self._slots, self._entries, self._size)


def ensure_capacity(array: Array, used_rows: int, extra_rows: int) -> Array:
    """Return `array`, or a copy of its `used_rows` with capacity for `extra_rows` more.

    Rows that are never written use no physical memory.
    """
    if used_rows + extra_rows <= len(array):
        return array
    resized = np.empty((4 * (used_rows + extra_rows), *array.shape[1:]), array.dtype)
    resized[:used_rows] = array[:used_rows]
    return resized


@compile_kernel
def _add_strings(
    slots: Array,
    entries: Array,
    stored_data: Array,
    stored_offsets: Array,
    size: int,
    data: Array,
    offsets: Array,
    counts: Array,
    indices: Array,
    keys: Array,
) -> int:
    """Add strings to a table with enough capacity, and return its new size."""
    mask = uint64(len(slots) - 1)
    for index in range(len(offsets) - 1):
        row = uint64(index % _PREFETCH_SIZE)
        if not row:
            _prefetch_entries(slots, entries, data, offsets, index, keys)
        start = offsets[uint64(index)]
        length = offsets[uint64(index + 1)] - start
        low, high, slot = keys[row, 0], keys[row, 1], keys[row, 2]
        while True:
            entry = uint64(slots[slot] - 1)
            if not slots[slot]:
                entry = uint64(size)
                size += 1
                slots[slot] = size
                entries[entry, 0], entries[entry, 1], entries[entry, 2] = low, high, 0
                end = stored_offsets[entry]
                for byte_index in range(length):
                    stored_data[uint64(end + byte_index)] = data[uint64(start + byte_index)]
                stored_offsets[size] = end + length
                break
            if (entries[entry, 0] == low) & (entries[entry, 1] == high) and (
                length < _INLINE_BYTES
                or _has_equal_bytes(data, start, stored_data, stored_offsets[entry], length)
            ):
                break
            slot = (slot + uint64(1)) & mask
        entries[entry, 2] += uint64(counts[uint64(index)] if len(counts) else 1)
        if len(indices):
            indices[uint64(index)] = entry
    return size


@compile_kernel
def _rebuild_slots(slots: Array, entries: Array, size: int) -> None:
    """Point empty `slots` at the first `size` entries."""
    mask = uint64(len(slots) - 1)
    for entry in range(size):
        slot = _hash_key(entries[entry, 0], entries[entry, 1]) & mask
        while slots[slot]:
            slot = (slot + uint64(1)) & mask
        slots[slot] = entry + 1


@compile_subroutine
def _prefetch_entries(
    slots: Array, entries: Array, data: Array, offsets: Array, first_index: int, keys: Array
) -> None:
    """Fill `keys` with the key and first slot of the next strings, and prefetch their entries."""
    row_count, mask = min(_PREFETCH_SIZE, len(offsets) - 1 - first_index), uint64(len(slots) - 1)
    for row in range(row_count):
        start = offsets[uint64(first_index + row)]
        length = offsets[uint64(first_index + row + 1)] - start
        if length < _INLINE_BYTES and start + _INLINE_BYTES <= len(data):
            low = load_word(data, start) & _MASKS[uint64(length), 0]
            high = load_word(data, start + 8) & _MASKS[uint64(length), 1] | uint64(length << 56)
        else:
            low, high = _compute_key(data, start, length)
        slot = _hash_key(low, high) & mask
        keys[row, 0], keys[row, 1], keys[row, 2] = low, high, slot
        prefetch_element(slots, slot)
    for row in range(row_count):
        prefetch_element(entries, 3 * (slots[keys[row, 2]] - 1) + 1)


@compile_subroutine
def _compute_key(data: Array, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    """Return the key of any string, without reading past its end. A long string's key is a hash."""
    if length >= _INLINE_BYTES:
        digest = load_word(data, start + length - 8)
        for offset in range(start, start + length - 8, 8):
            digest = _hash_key(digest, load_word(data, offset))
        return digest, _LONG_KEY_TAG | uint64(length)
    low, high = uint64(0), uint64(length << 56)
    for index in range(length):
        if index < 8:
            low |= uint64(data[start + index]) << uint64(8 * index)
        else:
            high |= uint64(data[start + index]) << uint64(8 * index - 64)
    return low, high


@compile_subroutine
def _hash_key(low: np.uint64, high: np.uint64) -> np.uint64:
    mixed = low * _MULTIPLIER_1
    mixed = (mixed ^ mixed >> uint64(32) ^ high) * _MULTIPLIER_2
    return np.uint64(mixed >> uint64(32) | mixed << uint64(32))


@compile_subroutine
def _has_equal_bytes(
    first: Array, first_offset: int, second: Array, second_offset: int, length: int
) -> bool:
    """Return whether two ranges of `length` bytes are equal. `length` is at least 8."""
    difference = uint64(0)
    for index in range(0, length, 8):
        offset = min(index, length - 8)
        difference |= load_word(first, first_offset + offset) ^ load_word(
            second, second_offset + offset
        )
    return not difference
