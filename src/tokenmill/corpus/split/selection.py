"""The choice of the validation blocks among the candidates, source by source.

Candidates are read in buckets of ascending keys, so they need not fit in memory.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.split.plan import SourcePlan, SplitPlan
from tokenmill.documents.pieces import mark_changes
from tokenmill.utils.string_array import Array, Int64Array

#: The range of validation sizes that count as the target, as multiples of it.
MIN_FILL, MAX_FILL = 0.8, 1.25
#: A block that is nearly all boilerplate is left in training.
MIN_KEPT_FRACTION = 1 / 8

Mask = NDArray[np.bool]


class _Units(NamedTuple):
    """Candidates of one source, by ascending key. The blocks with one key form a unit."""

    blocks: Array
    #: The unit of each block.
    unit_indices: Int64Array
    #: The bytes that each unit adds to validation, and the bytes that it takes from training.
    sizes: Array
    costs: Array
    is_eligible: Mask
    is_unique: Mask
    #: Whether it is eligible and unique, and its key is within the validation share.
    is_below_threshold: Mask

    def get_blocks(self, unit_mask: Mask) -> Array:
        return self.blocks[unit_mask[self.unit_indices]]


class _Quota:
    """The validation text of one source, which units join in order while they fit."""

    def __init__(self, plan: SourcePlan) -> None:
        self.plan, self.size, self._cost = plan, 0.0, 0.0
        #: The cost, size and blocks of the cheapest unit that did not fit.
        self._rejected: tuple[float, float, Array] | None = None

    @property
    def is_filled(self) -> bool:
        return MIN_FILL * self.plan.target_bytes <= self.size <= MAX_FILL * self.plan.target_bytes

    def take_units(self, units: _Units, is_offered: Mask) -> Array:
        """Return the blocks of the offered units that fit."""
        target, is_taken = self.plan.target_bytes, np.zeros(len(is_offered), bool)
        for unit in np.flatnonzero(is_offered & units.is_eligible):
            if self.size >= target:
                break
            size, cost = units.sizes[unit], units.costs[unit]
            # Training keeps a third of the source, even at the largest share.
            if (
                self.size + size <= MAX_FILL * target
                and self._cost + cost <= self.plan.size * 2 / 3
            ):
                is_taken[unit], self.size, self._cost = True, self.size + size, self._cost + cost
            elif self._rejected is None or cost < self._rejected[0]:
                self._rejected = cost, size, units.blocks[units.unit_indices == unit]
        return units.get_blocks(is_taken)

    def take_overshoot(self) -> Iterator[Array]:
        """Yield the cheapest unit that did not fit, if it brings the size closer in ratio."""
        if self._rejected and not self.is_filled:
            cost, size, blocks = self._rejected
            is_closer = self.size * (self.size + size) < self.plan.target_bytes**2
            if is_closer and self._cost + cost < self.plan.size:
                yield blocks


def select_validation(
    read_buckets: Callable[[], Iterable[Array]], plan: SplitPlan
) -> Iterator[Array]:
    """Yield the candidates to hold out. `read_buckets` is called up to three times."""
    source_plans = list(plan.sources.values())

    def iterate_units() -> Iterator[tuple[int, _Units]]:
        for bucket in read_buckets():
            blocks = bucket[np.lexsort((bucket["key"], bucket["source_index"]))]
            sources, starts = np.unique(blocks["source_index"], return_index=True)
            for source, span in zip(sources, pairwise([*starts, len(blocks)]), strict=True):
                yield source, _group_units(blocks[slice(*span)], source_plans[source])

    # A threshold on the key is preferred, because then new documents move no others.
    quotas = list(map(_Quota, source_plans))
    for source, units in iterate_units():
        quotas[source].size += units.sizes[units.is_below_threshold].sum()
    open_quotas = {index: _Quota(q.plan) for index, q in enumerate(quotas) if not q.is_filled}
    for source, units in iterate_units():
        if source in open_quotas:
            yield open_quotas[source].take_units(units, units.is_unique)
        else:
            yield units.get_blocks(units.is_below_threshold)

    # Units that share text with others are the last resort, since holding them out drops text.
    open_quotas = {source: quota for source, quota in open_quotas.items() if not quota.is_filled}
    for source, units in iterate_units() if open_quotas else ():
        if source in open_quotas:
            yield open_quotas[source].take_units(units, ~units.is_unique)
    for quota in open_quotas.values():
        yield from quota.take_overshoot()


def _group_units(blocks: Array, plan: SourcePlan) -> _Units:
    is_first = mark_changes(blocks["key"])
    indices = np.cumsum(is_first) - 1
    sizes = np.bincount(indices, blocks["size"])
    full_sizes = np.bincount(indices, blocks["end"] - blocks["start"])
    costs = full_sizes + np.bincount(indices, blocks["copied_bytes"])
    is_eligible = (sizes >= MIN_KEPT_FRACTION * full_sizes) & (2 * costs <= plan.size)
    is_unique = np.bincount(indices, ~blocks["is_unique"]) == 0
    has_low_key = blocks["key"][is_first] / 2**64 * plan.size < plan.target_bytes
    return _Units(
        blocks, indices, sizes, costs, is_eligible, is_unique, is_eligible & is_unique & has_low_key
    )
