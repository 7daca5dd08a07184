"""A sample of the n-grams of texts that no shared passage can escape: closed syncmers.

An n-gram is sampled if, among the hashes of its first `WINDOW` four-letter strings, the smallest
is the first or the last. That depends on the n-gram alone, so every copy of it is sampled too. One
n-gram in 16 is, and at least one of any `WINDOW - 1` in a row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.letters import hash_letters
from tokenmill.utils.jit import compile_inline, compile_kernel
from tokenmill.utils.string_array import ByteArray, HashArray, Int64Array, StringArray

#: About 13 words.
NGRAM_LETTERS = 56
WINDOW = 32
#: Two texts that share this many letters, about 19 words, share a sample.
PASSAGE_LETTERS = NGRAM_LETTERS + WINDOW - 2
#: Positions that are processed at once, in buffers that fit in the L1 cache.
CHUNK_LETTERS = 2048

_UInt16Array = NDArray[np.uint16]


class Samples(NamedTuple):
    #: The offset of each n-gram in the letters' data, ascending.
    positions: Int64Array
    hashes: HashArray


def sample_ngrams(letters: StringArray) -> Samples:
    """Return the samples of the strings in `letters`, which `extract_letters` has padded."""
    short_hashes, minima, scratch = np.empty((3, CHUNK_LETTERS + WINDOW), np.uint16)
    capacity, count = -1, letters.nbytes // 12
    while count > capacity:
        capacity = count
        samples = Samples(np.empty(capacity, np.int64), np.empty(capacity, np.uint64))
        count = _sample_ngrams(
            letters.data, letters.offsets, short_hashes, minima, scratch, *samples
        )
    return Samples(samples.positions[:count], samples.hashes[:count])


@compile_inline
def _take_minima(values: _UInt16Array, distance: int, minima: _UInt16Array) -> None:
    """Double the width of a sliding minimum, in a loop that LLVM vectorizes."""
    for index in range(np.uint64(len(values) - distance)):
        minima[index] = min(values[index], values[index + np.uint64(distance)])


@compile_kernel
def _sample_ngrams(
    letters: ByteArray,
    offsets: Int64Array,
    short_hashes: _UInt16Array,
    minima: _UInt16Array,
    scratch: _UInt16Array,
    positions: Int64Array,
    hashes: HashArray,
) -> int:
    """Fill `positions` and `hashes` as far as they have room, and return the sample count."""
    count = row = 0
    for chunk_start in range(offsets[0], offsets[-1], CHUNK_LETTERS):
        size = min(CHUNK_LETTERS, offsets[-1] - chunk_start)
        chunk = letters[chunk_start:]
        for index in range(size + WINDOW):
            low_half = chunk[index] * 0x9E37 + chunk[index + 1] * 0x6A09
            short_hashes[index] = low_half + chunk[index + 2] * 0xBB67 + chunk[index + 3] * 0x3C6F
        _take_minima(short_hashes, 1, minima)
        for distance in (2, 8):
            _take_minima(minima, distance, scratch)
            _take_minima(scratch, 2 * distance, minima)
        for index in range(size):
            is_sampled = minima[index] == min(short_hashes[index], short_hashes[index + WINDOW - 1])
            minima[index] = is_sampled
        chunk_count = 0
        for index in range(size):
            scratch[np.uint64(chunk_count)] = index
            chunk_count += minima[index]
        for index in range(chunk_count):
            position = chunk_start + scratch[index]
            while offsets[row + 1] <= position:
                row += 1
            if position + NGRAM_LETTERS <= offsets[row + 1]:
                if count < len(positions):
                    positions[count] = position
                    hashes[count] = hash_letters(letters, position, NGRAM_LETTERS)
                count += 1
    return count
