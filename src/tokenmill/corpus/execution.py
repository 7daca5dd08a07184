"""How a partitioned stage runs. Nothing here affects its output."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tokenmill.settings import Range, Settings, setting

#: The last step of a partitioned stage, which assembles the output directory.
MERGE_PHASE = "merge"
#: The file that marks a phase's directory as complete.
PHASE_FILE = "_phase.json"
MIN_MEMORY_MB, DEFAULT_MEMORY_MB = 500, 2000
#: The memory of the interpreter and its libraries, and of a thread that works on one batch.
PROCESS_MB, THREAD_MB = 250, 64


@dataclass(frozen=True, kw_only=True)
class ScaleSettings(Settings):
    partition_mb: Annotated[float, Range(0.001)] = setting(
        8000.0, "Megabytes of text per job; a larger corpus is divided into partitions."
    )
    memory_mb: Annotated[int, Range(MIN_MEMORY_MB)] = setting(
        DEFAULT_MEMORY_MB,
        f"Memory of each job, in megabytes. A job uses at most one core per {2 * THREAD_MB}.",
    )


@dataclass(frozen=True, kw_only=True)
class Execution:
    """One job: all phases of a stage, or if `phase` is set, one partition of that phase."""

    worker_count: int | None = None
    memory_mb: int = DEFAULT_MEMORY_MB
    work_directory: Path | None = None
    phase: str | None = None
    partition_index: int = 0
    partition_count: int = 1


def get_max_threads(memory_mb: int) -> int:
    """Return the number of threads that leaves half of `memory_mb` for the rest of the job."""
    return max(1, memory_mb // (2 * THREAD_MB))


def format_partition_name(phase: str, partition_index: int, partition_count: int) -> str:
    """Return the name of a phase job, and of its subdirectory of the work directory."""
    return f"{phase}.{partition_index + 1}-of-{partition_count}"
