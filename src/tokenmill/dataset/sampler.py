"""The order of an epoch's windows, and its partition into ranks and batches."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import index

import numpy as np
import torch
from numpy.typing import NDArray

from tokenmill.dataset.shuffle import permute_positions
from tokenmill.dataset.windows import TokenWindows
from tokenmill.errors import TokenmillError
from tokenmill.settings import Range

#: Positions shuffled per call, which amortizes the call's overhead over many batches.
SHUFFLE_BLOCK = 8192


@dataclass(frozen=True)
class Sampler:
    """The partition of an epoch's order: position `i` belongs to rank `i % world_size`."""

    windows: TokenWindows
    batch_size: int
    shuffle: bool
    drop_last: bool
    seed: int
    rank: int
    world_size: int

    def __post_init__(self) -> None:
        Range(1).check_value("batch_size", self.batch_size)
        Range(1).check_value("world_size", self.world_size)
        Range(0, self.world_size - 1).check_value("rank", self.rank)
        if not self.count_batches(0):
            required_windows = self.world_size * (self.batch_size if self.drop_last else 1)
            raise TokenmillError(
                f"the data has {len(self.windows)} windows, "
                f"but one step requires {required_windows}"
            )

    def count_batches(self, start: int) -> int:
        """Return the number of batches per rank from position `start` on."""
        full_batches, remainder = divmod(
            (len(self.windows) - start) // self.world_size, self.batch_size
        )
        return full_batches + (remainder > 0 and not self.drop_last)

    def iterate_offsets(self, epoch: int, start: int) -> Iterator[NDArray[np.int64]]:
        """Yield the windows' token offsets for each batch of this rank, from position `start`."""
        window_count = len(self.windows)
        sample_count = min(
            (window_count - start) // self.world_size, self.count_batches(start) * self.batch_size
        )
        block_size = self.batch_size * max(1, SHUFFLE_BLOCK // self.batch_size)
        for block_start in range(0, sample_count, block_size):
            sample_indices = np.arange(block_start, min(block_start + block_size, sample_count))
            indices = start + sample_indices * self.world_size + self.rank
            if self.shuffle:
                indices = permute_positions(indices, window_count, self.seed, epoch)
            offsets = indices * self.windows.stride
            for batch_start in range(0, len(offsets), self.batch_size):
                yield offsets[batch_start : batch_start + self.batch_size]


def resolve_rank(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """Return `rank` and `world_size`, taking those that are None from torch.distributed."""
    is_distributed = torch.distributed.is_available() and torch.distributed.is_initialized()
    if world_size is None:
        world_size = torch.distributed.get_world_size() if is_distributed else 1
    if rank is None:
        if world_size > 1 and not is_distributed:
            raise TypeError("make_loader() requires `rank` with `world_size`")
        rank = torch.distributed.get_rank() if world_size > 1 else 0
    return index(rank), index(world_size)
