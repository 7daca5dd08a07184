"""Ranges of indices, given as an array of starts and an array of stops."""

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.string_array import Array, Int64Array, compute_offsets

Mask = NDArray[np.bool]


def find_runs(mask: Mask, is_edge: Mask) -> tuple[Int64Array, Int64Array]:
    """Return the runs of True in `mask`. A run ends before each index at which `is_edge` is set."""
    before, after = np.append(False, mask), np.append(mask, False)
    return np.flatnonzero(after & (is_edge | ~before)), np.flatnonzero(before & (is_edge | ~after))


def sum_ranges(values: Array, starts: Int64Array, stops: Int64Array) -> Int64Array:
    totals = compute_offsets(values)
    return totals[stops] - totals[starts]


def expand_ranges(starts: Int64Array, stops: Int64Array) -> Int64Array:
    """Return the concatenation of `range(start, stop)` for each pair."""
    offsets = compute_offsets(stops - starts)
    return np.repeat(starts - offsets[:-1], stops - starts) + np.arange(offsets[-1])
