"""The rank of a text, which decides the copy that is kept. The smallest rank is the best.

Accented texts come before unaccented ones, then longer before shorter, and a hash breaks ties.
Equal texts have equal ranks, so the ranking needs no sort of the corpus.
"""

import numpy as np

from tokenmill.utils.jit import compile_inline, compile_kernel
from tokenmill.utils.string_array import ByteArray, HashArray, Int64Array, StringArray

#: Spanish has one accent per 50 bytes; an ASCII edition has almost none.
MAX_BYTES_PER_ACCENT = 500
_MAX_LETTER_COUNT, _HASH_BITS = 2**31 - 1, 32


def compute_ranks(texts: StringArray, letter_counts: Int64Array, hashes: HashArray) -> HashArray:
    accent_counts = np.empty(len(texts), np.int64)
    _count_accents(texts.data, texts.offsets, accent_counts)
    is_unaccented = accent_counts * MAX_BYTES_PER_ACCENT < np.diff(texts.offsets)
    order = is_unaccented * (_MAX_LETTER_COUNT + 1) + _MAX_LETTER_COUNT - letter_counts
    return order.astype(np.uint64) << np.uint64(_HASH_BITS) | hashes >> np.uint64(_HASH_BITS)


@compile_inline
def get_letter_count(rank: np.uint64) -> int:
    return _MAX_LETTER_COUNT - (int(rank >> np.uint64(_HASH_BITS)) & _MAX_LETTER_COUNT)


@compile_kernel
def _count_accents(data: ByteArray, offsets: Int64Array, counts: Int64Array) -> None:
    """Count the characters from `à` on, except punctuation. Mojibake has few of them."""
    for index in range(len(counts)):
        count = np.uint32(0)
        for offset in range(
            np.uint64(offsets[index]) + np.uint64(1), np.uint64(offsets[index + 1])
        ):
            lead, byte = data[offset - np.uint64(1)], data[offset]
            is_accent = (lead == 0xC3) & (byte >= 0xA0) | (lead > 0xC3) & (lead != 0xE2)
            count = np.uint32(count + is_accent)
        counts[index] = count
