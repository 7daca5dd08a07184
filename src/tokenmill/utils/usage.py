"""The time and memory of a workflow job. They are stored under logs/, outside every artifact.

`ru_maxrss` counts mapped files and covers one process, so memory is sampled instead. The sampler
is a process, `python -m tokenmill.utils.usage PID`: a thread would stop the job from forking its
workers.
"""

import json
import os
import select
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import psutil

from tokenmill.utils.atomic import write_json

MIN_SAMPLE_INTERVAL, MAX_SAMPLE_INTERVAL = 0.05, 1.0
#: The interval is this many times the last sample's CPU time, which grows with the memory in use.
INTERVAL_FACTOR = 100


@dataclass(frozen=True)
class Usage:
    """CPU time and memory cover the job's whole process tree. Mapped files are not counted."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """Return None if there is no readable record, as after `dvc pull`."""
        try:
            record = json.loads(path.read_bytes())
            times = float(record["seconds"]), float(record["cpu_seconds"])
            return cls(*times, int(record["peak_bytes"]))
        except (OSError, ValueError, KeyError, TypeError):
            return None

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))


def measure_usage(function: Callable[[], object]) -> Usage:
    command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
    pipe, start = subprocess.PIPE, os.times()
    # In its own process group, the sampler does not get the terminal's SIGINT.
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0) as sampler:
        function()
        end, final_bytes = os.times(), measure_memory([psutil.Process()])
        peak_bytes = max(final_bytes, int(sampler.communicate(b"\n")[0] or 0))
    cpu_seconds = sum(end[:4]) - sum(start[:4])
    return Usage(round(end.elapsed - start.elapsed, 3), round(cpu_seconds, 3), peak_bytes)


def measure_memory(processes: list[psutil.Process]) -> int:
    """Return the resident memory of `processes`, without mapped files.

    RSS counts the pages that forks share once per process, and PSS counts mapped files. Both
    totals are upper bounds, so the smaller one is used.
    """
    rss_total = pss_total = 0
    for process in processes:
        with suppress(psutil.Error):  # the process has exited
            info = process.memory_full_info() if len(processes) > 1 else process.memory_info()
            rss_total += info.rss - getattr(info, "shared", 0)
            pss_total += getattr(info, "pss", info.rss)
    return min(rss_total, pss_total)


def _sample_peak_memory(pid: int) -> int:
    """Sample the process tree of `pid` until standard input is readable or closed."""
    peak_bytes, interval = 0, 0.0
    with suppress(psutil.Error):
        root = psutil.Process(pid)
        while not select.select([sys.stdin], [], [], interval)[0]:
            start = time.process_time()
            children = [
                child for child in root.children(recursive=True) if child.pid != os.getpid()
            ]
            peak_bytes = max(peak_bytes, measure_memory([root, *children]))
            interval = INTERVAL_FACTOR * (time.process_time() - start)
            interval = min(max(interval, MIN_SAMPLE_INTERVAL), MAX_SAMPLE_INTERVAL)
    return peak_bytes


if __name__ == "__main__":
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), b"%d" % _sample_peak_memory(int(sys.argv[1])))
