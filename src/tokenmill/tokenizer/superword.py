"""A fast encoder for superword tokenizers, with the same ids as `tokenizers`.

`tokenizers` relies on a cache of pieces, but a superword piece is pages long. Superword merges form
two runs: those within words, then those across words. The first run cannot join two bytes that none
of its merges joins, so the text splits into words, which are cached here. Only the second run is
applied to all the text.
"""

from collections.abc import Sequence
from itertools import pairwise
from queue import Empty, SimpleQueue
from typing import Self

import numpy as np
from numba import uint64

from tokenmill.tokenizer.byte_alphabet import BYTE_IDS, BYTE_ORDER, bytes_to_token
from tokenmill.tokenizer.merge_table import GAP, MergeTable, Pair
from tokenmill.tokenizer.specs import Spec
from tokenmill.tokenizer.string_table import StringTable, ensure_capacity
from tokenmill.utils.jit import compile_kernel
from tokenmill.utils.parallel import group_by_size, map_threads
from tokenmill.utils.string_array import Array, StringArray

_CACHE_BYTES = 16 << 20
# Ids copied unconditionally for every word, which is cheaper than a mispredicted branch.
_UNROLLED_IDS = 4
_GROUP_CHARACTERS = 1 << 19
# The kinds of boundary between two bytes.
_INSIDE, _WORD_END, _PIECE_END = range(3)
_BYTE_IDS = np.array(list(BYTE_IDS), np.int32)


class SuperwordEncoder:
    """Ids below 256 are bytes, in `BYTE_ORDER`, and merge `i` makes id `256 + i`. Thread-safe."""

    def __init__(self, word_merges: Sequence[Pair], cross_word_merges: Sequence[Pair] = ()) -> None:
        self._word_merges = MergeTable(word_merges, 256)
        self._cross_word_merges = MergeTable(cross_word_merges, 256 + len(word_merges))
        self._idle_caches: SimpleQueue[_WordCache] = SimpleQueue()
        first_bytes, last_bytes = bytearray(BYTE_ORDER), bytearray(BYTE_ORDER)
        for left, right in word_merges:
            first_bytes.append(first_bytes[left])
            last_bytes.append(last_bytes[right])
        left_bytes = [last_bytes[left] for left, _ in word_merges]
        right_bytes = [first_bytes[right] for _, right in word_merges]
        self._boundary_kinds = np.full((256, 256), _WORD_END, np.uint8)
        self._boundary_kinds[left_bytes, right_bytes] = _INSIDE
        is_digit = np.isin(np.arange(256), list(b"0123456789"))
        self._boundary_kinds[is_digit[:, None] != is_digit] = _PIECE_END

    @classmethod
    def from_spec(cls, spec: Spec) -> Self:
        """Build an encoder. Any `switch_index` is correct; this one minimizes word length."""
        vocab, merges = spec["model"]["vocab"], spec["model"]["merges"]
        first_id = len(spec["added_tokens"])
        space = bytes_to_token(b" ")
        whitespace = bytes_to_token(b" \t\r\n\xa0")
        pairs = [(vocab[left] - first_id, vocab[right] - first_id) for left, right in merges]
        cross_word_indices = (
            i
            for i, (left, right) in enumerate(merges)
            if right[0] == space and left[-1] not in whitespace
        )
        switch_index = next(cross_word_indices, len(merges))
        return cls(pairs[:switch_index], pairs[switch_index:])

    def encode_texts(self, texts: Sequence[str], first_id: int, worker_count: int) -> list[Array]:
        """Return the int32 ids of each text, where the byte ids start at `first_id`."""

        def encode_group(group: list[str]) -> list[Array]:
            ids, offsets = self._cross_word_merges.apply_merges(
                *self.encode_words(StringArray.from_items(map(str.encode, group)))
            )
            ids = ids + first_id
            return [ids[start:stop] for start, stop in pairwise(offsets.tolist())]

        groups = map_threads(
            encode_group, group_by_size(texts, len, _GROUP_CHARACTERS), worker_count
        )
        return [ids for group in groups for ids in group]

    def encode_words(self, text: StringArray) -> tuple[Array, Array]:
        """Return the ids before cross-word merges, a `GAP` before each piece, and text offsets."""
        ends, starts_piece = np.empty(text.nbytes + 1, np.int64), np.empty(text.nbytes, np.bool_)
        word_count = _cut_words(text.data, text.offsets, self._boundary_kinds, ends, starts_piece)
        words = StringArray(text.data, ends[: word_count + 1])
        try:
            cache = self._idle_caches.get_nowait()
        except Empty:
            cache = _WordCache()
        word_indices = cache.lookup_words(words, self._word_merges)
        first_words = np.searchsorted(words.offsets, text.offsets)
        ids = np.empty(2 * text.nbytes + _UNROLLED_IDS, np.int32)
        offsets = np.empty_like(first_words)
        _expand_words(
            word_indices, starts_piece, first_words, cache.ids, cache.offsets, ids, offsets
        )
        if cache.words.strings.nbytes < _CACHE_BYTES:
            self._idle_caches.put(cache)
        return ids[: offsets[-1]], offsets


class _WordCache:
    """The ids of word `i` are `ids[offsets[i] : offsets[i + 1]]`."""

    def __init__(self) -> None:
        self.words = StringTable()
        self.ids, self.offsets = np.empty(0, np.int32), np.zeros(1, np.int64)

    def lookup_words(self, words: StringArray, merges: MergeTable) -> Array:
        cached_count, word_indices = len(self.words), np.empty(len(words), np.int64)
        self.words.add_strings(words, indices=word_indices)
        new_words = self.words.strings.slice_rows(cached_count, len(self.words))
        start, stop = new_words.offsets[[0, -1]]
        ids, offsets = merges.apply_merges(
            _BYTE_IDS[new_words.data[start:stop]], new_words.offsets - start
        )
        used_ids = self.offsets[cached_count]
        self.ids = ensure_capacity(self.ids, used_ids, len(ids) + _UNROLLED_IDS)
        self.offsets = ensure_capacity(self.offsets, cached_count + 1, len(new_words))
        self.ids[used_ids : used_ids + len(ids)] = ids
        self.offsets[cached_count : cached_count + len(offsets)] = used_ids + offsets
        return word_indices


@compile_kernel
def _cut_words(
    data: Array, offsets: Array, boundary_kinds: Array, ends: Array, starts_piece: Array
) -> int:
    """Fill `ends` and `starts_piece` for each word, and return the number of words."""
    word_count = 0
    for index in range(len(offsets) - 1):
        start = offsets[index]
        digit_count = 0
        for offset in range(start, offsets[index + 1]):
            byte = data[uint64(offset)]
            kind = boundary_kinds[data[uint64(offset - 1)], byte] if offset > start else _PIECE_END
            if 0x30 <= byte <= 0x39:
                kind = _PIECE_END if digit_count % 3 == 0 else kind
                digit_count += 1
            else:
                digit_count = 0
            ends[uint64(word_count)], starts_piece[uint64(word_count)] = offset, kind == _PIECE_END
            word_count += kind != _INSIDE
    ends[word_count] = offsets[-1]
    return word_count


@compile_kernel
def _expand_words(
    word_indices: Array,
    starts_piece: Array,
    first_words: Array,
    cached_ids: Array,
    cached_offsets: Array,
    ids: Array,
    offsets: Array,
) -> None:
    """Write the words' cached `ids`, and the `offsets` of the words in `first_words`."""
    write_offset = 0
    for index in range(len(first_words) - 1):
        offsets[index] = write_offset
        for word in range(first_words[index], first_words[index + 1]):
            ids[uint64(write_offset)] = GAP
            write_offset += starts_piece[uint64(word)]
            word_index = word_indices[uint64(word)]
            offset = cached_offsets[uint64(word_index)]
            stop = cached_offsets[uint64(word_index + 1)]
            for id_index in range(_UNROLLED_IDS):
                ids[uint64(write_offset + id_index)] = cached_ids[uint64(offset + id_index)]
            for id_index in range(_UNROLLED_IDS, stop - offset):
                ids[uint64(write_offset + id_index)] = cached_ids[uint64(offset + id_index)]
            write_offset += stop - offset
    offsets[-1] = write_offset
