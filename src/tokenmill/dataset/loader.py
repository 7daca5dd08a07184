"""Training batches: shuffled, partitioned among ranks, and resumable."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import tee
from operator import index
from typing import Any

import numpy as np
import torch

from tokenmill.dataset.boundaries import (
    compute_cu_seqlens,
    compute_document_indices,
    compute_position_ids,
    find_document_starts,
)
from tokenmill.dataset.device_transfer import move_to_device
from tokenmill.dataset.sampler import Sampler, resolve_rank
from tokenmill.dataset.shards import PathLike
from tokenmill.dataset.stream import Ids
from tokenmill.dataset.windows import TokenWindows
from tokenmill.errors import TokenmillError
from tokenmill.settings import Range
from tokenmill.utils.devices import select_device
from tokenmill.utils.workers import map_spawned

Batch = tuple[torch.Tensor, ...]


@dataclass(frozen=True)
class _Options:
    """The arguments of `make_loader` that `Sampler` does not hold."""

    rank: int | None
    world_size: int | None
    num_workers: int
    boundaries: bool
    position_ids: bool
    cu_seqlens: bool


class Loader:
    """The iterable that `make_loader` returns. Each iteration over it is the next epoch."""

    def __init__(self, sampler: Sampler, options: _Options, device: torch.device) -> None:
        self.windows, self.device = sampler.windows, device
        # Lightning reads these attributes of a DataLoader, and calls `sampler.set_epoch`.
        self.sampler, self.batch_sampler = _EpochSelector(self), None
        self._initial_sampler, self._options = sampler, options
        self._position = (0, 0)  # the epoch, and the windows that all ranks have consumed in it
        # Whether the next iteration continues at `_position` or starts the next epoch.
        self._resume_epoch = True
        self._is_restored = False

    def __len__(self) -> int:
        """Return the number of batches in a full epoch, which is the same on every rank."""
        return self._get_sampler().count_batches(0)

    def __iter__(self) -> Iterator[Batch]:
        # As a generator, this reads the position at the first `next`. Lightning relies on that: it
        # calls `iter` before `set_epoch`.
        epoch, start = self._position if self._resume_epoch else (self._position[0] + 1, 0)
        self._position, self._resume_epoch, self._is_restored = (epoch, start), False, False
        sampler = self._get_sampler()
        last_step = sampler.count_batches(start)
        for step, batch in enumerate(self._make_batches(self._read_rows(sampler, epoch, start)), 1):
            consumed = start + step * sampler.batch_size * sampler.world_size
            self._position = (epoch, consumed if step < last_step else len(self.windows))
            yield batch

    def set_epoch(self, epoch: int) -> None:
        """Select the next iteration's epoch. A restored position in it is kept, even at its end."""
        if not (self._is_restored and epoch == self._position[0]):
            self._position, self._is_restored = (index(epoch), 0), False
        self._resume_epoch = True

    def state_dict(self) -> dict[str, Any]:
        """Return the position after the last yielded batch, which is the same on every rank."""
        epoch, consumed = self._position
        return {"epoch": epoch, "taken": consumed, **self._get_order_parameters()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resume the next iteration from `state`. Workers, ranks and batch size may differ."""
        for name, value in self._get_order_parameters().items():
            if state[name] != value:
                raise TokenmillError(
                    f"the state was saved with {name} {state[name]!r}; this loader has {value!r}"
                )
        self._position, self._is_restored = (index(state["epoch"]), index(state["taken"])), True
        self._resume_epoch = self._has_batches_left()

    def _has_batches_left(self) -> bool:
        return self._get_sampler().count_batches(self._position[1]) > 0

    def _get_sampler(self) -> Sampler:
        """Resolve the rank on each use: a trainer may create the process group after the loader."""
        rank, world_size = resolve_rank(self._options.rank, self._options.world_size)
        return replace(self._initial_sampler, rank=rank, world_size=world_size)

    def _get_order_parameters(self) -> dict[str, Any]:
        """Return the parameters that determine the order of the windows."""
        return {
            "data": self.windows.stream.fingerprint,
            "context": self.windows.context,
            "stride": self.windows.stride,
            "shuffle": self._initial_sampler.shuffle,
            "seed": self._initial_sampler.seed,
        }

    def _read_rows(self, sampler: Sampler, epoch: int, start: int) -> Iterator[Ids]:
        # Workers receive the stream and not the windows, whose module imports torch.
        gather = partial(self.windows.stream.gather_windows, width=self.windows.context + 1)
        offsets = sampler.iterate_offsets(epoch, start)
        if self._options.num_workers:
            return map_spawned(gather, offsets, self._options.num_workers)
        return map(gather, offsets)

    def _make_batches(self, rows: Iterator[Ids]) -> Iterator[Batch]:
        if self._options.cu_seqlens:
            rows, host_rows = tee(rows)
        batches: Iterator[Batch] = move_to_device(rows, self.device)
        if self._options.boundaries or self._options.position_ids:
            batches = map(self._append_position_tensors, batches)
        if self._options.cu_seqlens:
            batches = map(self._append_cu_seqlens, batches, host_rows)
        return batches

    def _append_position_tensors(self, batch: Batch) -> Batch:
        is_start = find_document_starts(batch[0], self.windows.stream)
        if self._options.boundaries:
            batch += (compute_document_indices(is_start),)
        if self._options.position_ids:
            batch += (compute_position_ids(is_start),)
        return batch

    def _append_cu_seqlens(self, batch: Batch, host_rows: Ids) -> Batch:
        """The length depends on the data, so computing it on a GPU would block the host."""
        inputs = torch.from_numpy(host_rows[:, :-1].astype(np.int32))
        offsets = compute_cu_seqlens(find_document_starts(inputs, self.windows.stream))
        if self.device.type == "cuda":
            return (*batch, offsets.pin_memory().to(self.device, non_blocking=True))
        return (*batch, offsets.to(self.device))


class _EpochSelector:
    """Maps a trainer's epoch numbers to the loader's.

    Lightning counts an epoch that `max_steps` ended as complete, and resumes it under the next
    number; if it had no batch left, Lightning ends that next epoch after one batch. In both cases
    the loader finishes its own epoch, and the difference in numbers is kept for the later ones.
    """

    def __init__(self, loader: Loader) -> None:
        self._loader, self._epoch_offset = loader, 0
        self._was_restored_at_end = False

    def set_epoch(self, epoch: int) -> None:
        loader = self._loader
        is_unfinished = loader._has_batches_left()
        continues_epoch = is_unfinished and (loader._is_restored or self._was_restored_at_end)
        self._was_restored_at_end = loader._is_restored and not is_unfinished
        if continues_epoch:
            self._epoch_offset, loader._resume_epoch = loader._position[0] - epoch, True
        else:
            loader.set_epoch(epoch + self._epoch_offset)


def make_loader(
    source: PathLike | TokenWindows,
    context: int | None = None,
    stride: int | None = None,
    *,
    batch_size: int = 1,
    shuffle: bool = True,
    drop_last: bool = False,
    num_workers: int = 0,
    seed: int = 0,
    device: str | torch.device = "cpu",
    boundaries: bool = False,
    position_ids: bool = False,
    cu_seqlens: bool = False,
    rank: int | None = None,
    world_size: int | None = None,
    tokenizer: PathLike | None = None,
    verify: bool = False,
) -> Loader:
    """Return a loader of (inputs, targets) batches from a shard directory or `TokenWindows`.

    `rank` and `world_size` come from torch.distributed once it is initialized. An epoch omits its
    last `len(windows) % world_size` windows, so that all ranks run the same number of steps.

    Three options each append a tensor, in this order: `boundaries` (each position's document index
    in its row), `position_ids` (its index in that document) and `cu_seqlens` (the documents'
    offsets in the flattened batch).
    """
    if isinstance(source, TokenWindows):
        if (context, stride, tokenizer, verify) != (None, None, None, False):
            raise TypeError("context, stride, tokenizer and verify must be passed to TokenWindows")
        windows = source
    elif context is None:
        raise TypeError("make_loader() requires `context` when `source` is a path")
    else:
        windows = TokenWindows(source, context, stride, tokenizer=tokenizer, verify=verify)
    options = _Options(rank, world_size, num_workers, boundaries, position_ids, cu_seqlens)
    for name in ("boundaries", "position_ids", "cu_seqlens"):
        if getattr(options, name) and windows.stream.end_of_text is None:
            raise TokenmillError(f"{name}: the tokenizer has no end-of-text token")
    Range(0).check_value("num_workers", num_workers)
    # NumPy scalars become plain values, so that `state_dict` is JSON.
    batch_size, shuffle, seed = index(batch_size), bool(shuffle), index(seed)
    rank, world_size = resolve_rank(rank, world_size)
    sampler = Sampler(windows, batch_size, shuffle, drop_last, seed, rank, world_size)
    return Loader(sampler, options, select_device(device))
