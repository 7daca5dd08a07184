"""A seeded permutation with random access and constant memory."""

import hashlib

import numpy as np
from numpy.typing import NDArray

# Four rounds suffice in theory; halves of only a few bits need more to mix evenly.
FEISTEL_ROUNDS = 8


def permute_positions(
    positions: NDArray[np.int64], size: int, seed: int, epoch: int
) -> NDArray[np.int64]:
    """Return the image of each of `positions` under a permutation of `range(size)`.

    A Feistel network permutes the range up to the next power of two. A value of `size` or more is
    permuted again until it is in range (cycle walking), which preserves the bijection.
    """
    keys = np.frombuffer(
        hashlib.shake_128(f"{seed} {epoch}".encode()).digest(8 * FEISTEL_ROUNDS), "<u8"
    )
    bits = max(6, (size - 1).bit_length())
    values = _apply_feistel(positions.astype(np.uint64), keys, bits)
    out_of_range = np.flatnonzero(values >= size)
    while len(out_of_range):
        values[out_of_range] = permuted = _apply_feistel(values[out_of_range], keys, bits)
        out_of_range = out_of_range[permuted >= size]
    return values.astype(np.int64)


def _apply_feistel(
    values: NDArray[np.uint64], keys: NDArray[np.uint64], bits: int
) -> NDArray[np.uint64]:
    left_bits, right_bits = bits // 2, bits - bits // 2
    left, right = values >> right_bits, values & ((1 << right_bits) - 1)
    for key in keys:
        mixed = (right ^ key) * 0x9E3779B97F4A7C15
        mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93
        left, right = right, left ^ (mixed >> (64 - left_bits))
        left_bits, right_bits = right_bits, left_bits
    return np.asarray((left << right_bits) | right, np.uint64)
