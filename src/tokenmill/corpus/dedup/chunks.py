"""Content-defined chunks of letters, and the hashes of chunks and of other spans.

The letters at a boundary decide that it is one, so an edit changes only the chunks around it. The
chunks cover all letters, unlike a MinHash sample, so every difference lies in an unmatched chunk.
"""

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.intrinsics import load_word
from tokenmill.utils.jit import compile_inline, compile_kernel, compile_subroutine
from tokenmill.utils.string_array import ByteArray, HashArray, Int64Array, StringArray

#: About seven words. A shorter chunk recurs by chance, so it is no evidence of a copy.
MIN_CHUNK_LETTERS, MAX_CHUNK_LETTERS = 32, 256
#: After the minimum, one position in this many is a boundary.
BOUNDARY_INTERVAL = 40
#: Such a paragraph has chunks of its own, which are the same in any document. Consecutive shorter
#: ones, as lines of verse are, share theirs.
LONG_PARAGRAPH_LETTERS = 80

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_BOUNDARY_THRESHOLD = np.uint64(2**64 // BOUNDARY_INTERVAL)
_HIGH_BITS = np.uint64(0x8080808080808080)
_SPACE = ord(" ")


def find_chunk_offsets(letters: StringArray, paragraph_offsets: Int64Array) -> Int64Array:
    """Return the start of each chunk in the `letters` of all paragraphs, and then their end.

    Text `i` has the paragraphs `paragraph_offsets[i] : paragraph_offsets[i + 1]`.
    """
    offsets = np.zeros(letters.nbytes // MIN_CHUNK_LETTERS + 2 * len(letters) + 1, np.int64)
    return offsets[: _find_boundaries(letters.data, letters.offsets, paragraph_offsets, offsets)]


def hash_spans(
    data: ByteArray, starts: Int64Array, ends: Int64Array
) -> tuple[HashArray, NDArray[np.bool]]:
    """Return the hash of each span, and whether it has a byte above 127."""
    hashes, has_high_bit = np.empty(len(starts), np.uint64), np.empty(len(starts), bool)
    _hash_spans(data, starts, ends, hashes, has_high_bit)
    return hashes, has_high_bit


def hash_words(data: ByteArray, starts: Int64Array, ends: Int64Array) -> HashArray:
    """Return a hash of each span in which all runs of ASCII whitespace are equal."""
    collapsed = np.empty(int((ends - starts).sum()) + 1, np.uint8)
    offsets = np.zeros(len(starts) + 1, np.int64)
    _collapse_whitespace(data, starts, ends, collapsed, offsets)
    return hash_spans(StringArray(collapsed, offsets).data, offsets[:-1], offsets[1:])[0]


@compile_kernel
def _find_boundaries(
    letters: ByteArray,
    letter_offsets: Int64Array,
    paragraph_offsets: Int64Array,
    boundaries: Int64Array,
) -> int:
    """Fill `boundaries`, which starts with 0, and return their number."""
    count = 1
    for row in range(len(paragraph_offsets) - 1):
        for paragraph in range(paragraph_offsets[row], paragraph_offsets[row + 1]):
            start, end = letter_offsets[paragraph], letter_offsets[paragraph + 1]
            if end - start >= LONG_PARAGRAPH_LETTERS:
                # The first and the last chunk have a fixed size, so one edit leaves one of them.
                count = _append_chunks(letters, start, boundaries, count)
                boundaries[count] = start + MIN_CHUNK_LETTERS
                count = _append_chunks(letters, end - MIN_CHUNK_LETTERS, boundaries, count + 1)
                boundaries[count] = end
                count += 1
        text_end = letter_offsets[paragraph_offsets[row + 1]]
        count = _append_chunks(letters, text_end, boundaries, count)
    return count


@compile_subroutine
def _append_chunks(letters: ByteArray, end: int, boundaries: Int64Array, count: int) -> int:
    """Divide the letters from the last of `count` boundaries to `end`; return the new count."""
    start = boundaries[count - 1]
    while start < end:
        limit = min(start + MAX_CHUNK_LETTERS, end - MIN_CHUNK_LETTERS)
        offset = start + MIN_CHUNK_LETTERS
        while offset < limit and load_word(letters, offset - 8) * _MULTIPLIER > _BOUNDARY_THRESHOLD:
            offset += 1
        start = offset if offset < end - MIN_CHUNK_LETTERS else end
        boundaries[count] = start
        count += 1
    return count


@compile_kernel
def _hash_spans(
    data: ByteArray,
    starts: Int64Array,
    ends: Int64Array,
    hashes: HashArray,
    has_high_bit: NDArray[np.bool],
) -> None:
    for index in range(len(starts)):
        start, end = starts[index], ends[index]
        state, last_word = _mix_word(_MULTIPLIER, np.uint64(end - start)), np.uint64(0)
        if end - start >= 8:
            last_word = load_word(data, end - 8)
        else:
            for offset in range(start, end):
                last_word = last_word << np.uint64(8) | np.uint64(data[offset])
        all_bits = last_word
        for offset in range(start, end - 8, 8):
            word = load_word(data, offset)
            state, all_bits = _mix_word(state, word), all_bits | word
        hashes[index] = _mix_word(_mix_word(state, last_word), np.uint64(0))
        has_high_bit[index] = all_bits & _HIGH_BITS != 0


@compile_inline
def _mix_word(state: np.uint64, word: np.uint64) -> np.uint64:
    """One multiplication would let a change in the high byte cancel with one in the next word."""
    word *= _MULTIPLIER
    state = (state ^ word ^ word >> np.uint64(29)) * _MULTIPLIER
    return state ^ state >> np.uint64(32)


@compile_kernel
def _collapse_whitespace(
    data: ByteArray, starts: Int64Array, ends: Int64Array, output: ByteArray, offsets: Int64Array
) -> None:
    """Write each span with single spaces between its words, and its end to `offsets[index + 1]`."""
    count = np.uint64(0)
    for index in range(len(starts)):
        follows_word = False
        for offset in range(np.uint64(starts[index]), np.uint64(ends[index])):
            is_word = data[offset] > _SPACE
            output[count] = max(data[offset], np.uint8(_SPACE))
            count += np.uint64(is_word | follows_word)
            follows_word = is_word
        count -= np.uint64(not follows_word and np.int64(count) > offsets[index])
        offsets[index + 1] = count
