"""Host-to-device transfer of batches of ids."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch

from tokenmill.dataset.stream import Ids
from tokenmill.dataset.windows import make_input_target_pair

TensorPair = tuple[torch.Tensor, torch.Tensor]


def move_to_device(batches: Iterable[Ids], device: torch.device) -> Iterator[TensorPair]:
    """Turn rows of `context + 1` ids into inputs and targets on `device`."""
    if device.type == "cpu":
        return map(make_input_target_pair, batches)
    if device.type == "cuda":
        return _copy_async(batches, device)
    return (
        _make_int64_pair(torch.from_numpy(rows.astype(np.int32)).to(device)) for rows in batches
    )


def _copy_async(batches: Iterable[Ids], device: torch.device) -> Iterator[TensorPair]:
    """Copy from pinned memory on a separate stream, overlapping the previous batch's compute.

    The host does not block, so it runs ahead of the device. One int32 transfer serves both tensors,
    at a quarter of their size.
    """
    copy_stream = torch.cuda.Stream(device)
    for rows in batches:
        with torch.cuda.device(device), torch.cuda.stream(copy_stream):
            # torch reuses a pinned buffer only after the copy that reads it has finished.
            pinned_rows = torch.empty(rows.shape, dtype=torch.int32, pin_memory=True)
            pinned_rows.numpy()[:] = rows
            device_rows = pinned_rows.to(device, non_blocking=True)
        compute_stream = torch.cuda.current_stream(device)
        compute_stream.wait_stream(copy_stream)
        device_rows.record_stream(compute_stream)
        yield _make_int64_pair(device_rows)


def _make_int64_pair(rows: torch.Tensor) -> TensorPair:
    return rows[:, :-1].long(), rows[:, 1:].long()
