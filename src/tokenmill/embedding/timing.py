"""Time and peak-memory measurement for each device type."""

import os
import re
import statistics
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import torch

from tokenmill.utils.hardware import get_cpu_name


@dataclass(frozen=True)
class Measurement:
    """The median and quartiles of one step's duration, in seconds, and the peak memory."""

    median: float
    lower_quartile: float
    upper_quartile: float
    peak_bytes: int | None


class DeviceTimer:
    def __init__(self, device: torch.device) -> None:
        self.device = device

    @property
    def name(self) -> str:
        return (
            torch.cuda.get_device_name(self.device)
            if self.device.type == "cuda"
            else get_cpu_name()
        )

    def get_free_bytes(self) -> int:
        if self.device.type == "cuda":
            return torch.cuda.mem_get_info(self.device)[0]
        if self.device.type == "mps":
            return torch.mps.recommended_max_memory()
        total_bytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
        return _read_proc_bytes("/proc/meminfo", "MemAvailable") or total_bytes

    def measure_step(self, step: Callable[[], object], iterations: int) -> Measurement:
        """Time consecutive calls of `step`, so that the result includes a host-side bottleneck."""
        for _ in range(1 + iterations // 10):
            step()
        self._reset_peak_memory()
        seconds = (self._time_with_events if self.device.type == "cuda" else self._time_with_clock)(
            step, iterations
        )
        if len(seconds) == 1:
            seconds *= 2
        lower_quartile, median, upper_quartile = statistics.quantiles(seconds, method="inclusive")
        return Measurement(median, lower_quartile, upper_quartile, self._get_peak_memory())

    def _time_with_events(self, step: Callable[[], object], iterations: int) -> list[float]:
        events: list[Any] = [torch.cuda.Event(enable_timing=True) for _ in range(iterations + 1)]
        stream = torch.cuda.current_stream(self.device)
        events[0].record(stream)
        for event in events[1:]:
            step()
            event.record(stream)
        events[-1].synchronize()
        return [start.elapsed_time(stop) / 1e3 for start, stop in pairwise(events)]

    def _time_with_clock(self, step: Callable[[], object], iterations: int) -> list[float]:
        synchronize = torch.mps.synchronize if self.device.type == "mps" else lambda: None
        synchronize()
        timestamps = [time.perf_counter()]
        for _ in range(iterations):
            step()
            synchronize()
            timestamps.append(time.perf_counter())
        return [stop - start for start, stop in pairwise(timestamps)]

    def _reset_peak_memory(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.reset_peak_memory_stats(self.device)
        else:
            with suppress(OSError):
                Path("/proc/self/clear_refs").write_text("5")

    def _get_peak_memory(self) -> int | None:
        """Return the peak bytes of tensors (CUDA), the driver's pool (MPS) or the process (CPU)."""
        if self.device.type == "cuda":
            return torch.cuda.max_memory_allocated(self.device)
        if self.device.type == "mps":
            return torch.mps.driver_allocated_memory()
        return _read_proc_bytes("/proc/self/status", "VmHWM")


def _read_proc_bytes(path: str, name: str) -> int | None:
    with suppress(OSError):
        if match := re.search(rf"^{name}:\s*(\d+) kB", Path(path).read_text(), re.M):
            return int(match[1]) * 1024
    return None
