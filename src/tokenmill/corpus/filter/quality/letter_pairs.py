"""Tells language from random letters, by how unevenly pairs of adjacent letters are spread."""

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from tokenmill.corpus.filter.quality.characters import get_character_table
from tokenmill.utils.code_points import decode_character
from tokenmill.utils.jit import compile_kernel
from tokenmill.utils.string_array import ByteArray, Int64Array, StringArray

SAMPLE_BYTES = 1500
#: Letters are folded to this many, which keeps those of one alphabet apart.
_LETTER_COUNT = 64
_MIN_ALPHABET_SIZE = 18
#: Pulls the result for a short text towards that of a language.
_PRIOR_COINCIDENCES, _PRIOR_RATIO = 20, 2


def compute_pair_randomness(texts: StringArray) -> NDArray[np.float64]:
    """Return a ratio for each text: 1 for uniformly random letters, and about 0.5 in a language.

    It is the number of equal pairs that the frequencies of single letters predict, over the
    number found. Only Latin, Cyrillic and Greek letters in the first `SAMPLE_BYTES` count.
    """
    sums = np.zeros((len(texts), 4), np.int64)
    histogram = np.empty((_LETTER_COUNT + 2, _LETTER_COUNT), np.int32)
    _count_coincidences(texts.data, texts.offsets, get_character_table(), histogram, sums)
    pair_counts, equal_firsts, equal_seconds, equal_pairs = sums.T
    comparisons = np.maximum(pair_counts * (pair_counts - 1) / 2, 1)
    expected = equal_firsts * equal_seconds / comparisons + _PRIOR_COINCIDENCES
    found = equal_pairs + _PRIOR_COINCIDENCES * _PRIOR_RATIO
    # Where a few letters dominate, as in Malay, their pairs hide the dependence of the others.
    alphabet_size = comparisons / np.maximum(equal_firsts, 1)
    return np.asarray(expected / found * np.minimum(alphabet_size / _MIN_ALPHABET_SIZE, 1))


@compile_kernel
def _count_coincidences(
    data: ByteArray,
    offsets: Int64Array,
    table: NDArray[np.void],
    histogram: NDArray[np.int32],
    sums: Int64Array,
) -> None:
    """Add to `sums` the pairs, and their coincidences in the first letter, the second, and both."""
    for row in range(len(offsets) - 1):
        for first in range(_LETTER_COUNT + 2):
            for second in range(_LETTER_COUNT):
                histogram[first, second] = 0
        offset, previous = offsets[row], -1
        end = min(offsets[row + 1], offset + SAMPLE_BYTES)
        while offset < end:
            code_point, offset = decode_character(data, offset)
            letter = code_point % _LETTER_COUNT if table[uint64(code_point)].is_cased else -1
            if letter >= 0 and previous >= 0:
                sums[row, 0] += 1
                sums[row, 1] += histogram[_LETTER_COUNT, previous]
                sums[row, 2] += histogram[_LETTER_COUNT + 1, letter]
                sums[row, 3] += histogram[previous, letter]
                histogram[_LETTER_COUNT, previous] += 1
                histogram[_LETTER_COUNT + 1, letter] += 1
                histogram[previous, letter] += 1
            previous = letter
