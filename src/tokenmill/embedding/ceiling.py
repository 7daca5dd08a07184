"""The device's memory bandwidth, and the limit that it sets on the input layer's speed."""

from dataclasses import dataclass
from typing import Self

import torch

from tokenmill.embedding.timing import DeviceTimer
from tokenmill.embedding.workload import Workload

#: A buffer must be larger than any cache to measure memory bandwidth.
MIN_BUFFER_BYTES = 256 << 20


@dataclass(frozen=True)
class Traffic:
    """The least memory traffic of a step. Ids, positions and table rows are taken to be cached."""

    read_bytes: int
    written_bytes: int

    @property
    def total_bytes(self) -> int:
        return self.read_bytes + self.written_bytes

    @classmethod
    def from_workload(cls, workload: Workload, dtype: torch.dtype, *, backward: bool) -> Self:
        """Forward writes the output. Backward reads its gradient, and writes the table's."""
        row_bytes = workload.dimensions * dtype.itemsize
        output_bytes, table_bytes = workload.tokens * row_bytes, workload.vocab_size * row_bytes
        return cls(output_bytes, output_bytes + table_bytes) if backward else cls(0, output_bytes)


@dataclass(frozen=True)
class Bandwidth:
    """GB/s of a fill, a sum and a copy. A copy counts the bytes read plus those written."""

    write_gb_per_second: float
    read_gb_per_second: float
    copy_gb_per_second: float

    @classmethod
    def measure_device(cls, timer: DeviceTimer, workload: Workload) -> Self:
        element_count = max(MIN_BUFFER_BYTES // 4, workload.tokens * workload.dimensions)
        halves = torch.empty(2, element_count // 2, device=timer.device)
        steps = (lambda: halves.fill_(1.5), halves.sum, lambda: halves[0].copy_(halves[1]))
        seconds = (timer.measure_step(step, workload.iterations).median for step in steps)
        return cls(*(round(halves.nbytes / median / 1e9, 2) for median in seconds))

    def compute_min_seconds(self, traffic: Traffic) -> float:
        read_seconds = traffic.read_bytes / 1e9 / self.read_gb_per_second
        return read_seconds + traffic.written_bytes / 1e9 / self.write_gb_per_second
