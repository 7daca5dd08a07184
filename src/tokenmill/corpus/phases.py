"""Stages that consist of file-to-file phases, so that a cluster can run them in partitions.

Each partition of a phase writes one directory, and may read those of all earlier phases. A single
job runs the same phases in order, with one partition.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from tokenmill import __version__
from tokenmill.corpus.execution import (
    MERGE_PHASE,
    PHASE_FILE,
    PROCESS_MB,
    THREAD_MB,
    Execution,
    format_partition_name,
    get_max_threads,
)
from tokenmill.documents.batches import Batch
from tokenmill.errors import TokenmillError
from tokenmill.utils.atomic import create_atomic_directory, write_json
from tokenmill.utils.parallel import map_threads, resolve_worker_count
from tokenmill.utils.progress import report_progress


@dataclass(frozen=True)
class PhaseJob:
    """One partition of one phase, which writes to `directory`."""

    directory: Path
    work_directory: Path
    execution: Execution

    @property
    def worker_count(self) -> int:
        requested_count = resolve_worker_count(self.execution.worker_count)
        return min(requested_count, get_max_threads(self.execution.memory_mb))

    @property
    def memory_bytes(self) -> int:
        """The memory for buffers, besides the interpreter and the batches in the threads."""
        return (self.execution.memory_mb - PROCESS_MB - THREAD_MB * self.worker_count) * 10**6

    def select_indices(self, count: int) -> range:
        """Return this partition's contiguous share of `range(count)`."""
        index, partition_count = self.execution.partition_index, self.execution.partition_count
        return range(count * index // partition_count, count * (index + 1) // partition_count)

    def list_directories(self, phase: str) -> list[Path]:
        """Return the directories of all partitions of an earlier `phase`."""
        count = self.execution.partition_count
        return [self.work_directory / format_partition_name(phase, n, count) for n in range(count)]

    def find_directory(self, phase: str, index: int, count: int) -> Path:
        """Return the directory of the partition of `phase` whose share of `count` has `index`."""
        partition_count = self.execution.partition_count
        partition_index = ((index + 1) * partition_count - 1) // count
        return self.work_directory / format_partition_name(phase, partition_index, partition_count)

    def map_indices[Result](
        self, label: str, function: Callable[[int], Result], sizes: Sequence[int]
    ) -> Iterator[Result]:
        """Call `function` in threads with this partition's indices into the byte counts `sizes`."""
        indices = self.select_indices(len(sizes))
        results = map_threads(function, indices, self.worker_count)
        return report_progress(label, results, sizes[indices.start : indices.stop])

    def map_batches[Result](
        self, label: str, function: Callable[[int], Result], batches: Sequence[Batch]
    ) -> Iterator[Result]:
        return self.map_indices(label, function, [batch.size for batch in batches])

    def link_files(self, phase: str, pattern: str) -> None:
        """Add the files of `phase` that match `pattern` to `directory`, as hard links or copies."""
        for source_directory in self.list_directories(phase):
            for source in source_directory.glob(pattern):
                target = self.directory / source.relative_to(source_directory)
                target.parent.mkdir(parents=True, exist_ok=True)
                try:
                    target.hardlink_to(source)
                except OSError:  # another file system, or one without hard links
                    shutil.copyfile(source, target)


def run_phases[Result](
    phases: Mapping[str, Callable[[PhaseJob], None]],
    merge: Callable[[PhaseJob], Result],
    create_output: Callable[[], AbstractContextManager[Path]],
    execution: Execution,
    *,
    key: object,
) -> Result | None:
    """Run the part of a stage that `execution` selects. Return the result of `merge`, if it runs.

    `key` is a JSON value that identifies the stage's inputs and settings. All jobs that share a
    work directory must have the same one.
    """
    if execution.phase is None or execution.work_directory is None:
        with create_output() as directory:
            return _run_all_phases(phases, merge, directory, execution)
    marker = {"key": hashlib.sha256(json.dumps([__version__, key]).encode()).hexdigest()}
    work_directory, names = execution.work_directory, [*phases, MERGE_PHASE]
    earlier_phases = names[: names.index(execution.phase)]
    # The jobs of the previous phase have checked the phases before it.
    for phase in earlier_phases[-1:]:
        for directory in PhaseJob(Path(), work_directory, execution).list_directories(phase):
            _validate_directory(directory, marker)
    if execution.phase == MERGE_PHASE:
        with create_output() as directory:
            return merge(PhaseJob(directory, work_directory, execution))
    name = format_partition_name(
        execution.phase, execution.partition_index, execution.partition_count
    )
    with create_atomic_directory(
        work_directory / name, marker=PHASE_FILE, owned_patterns=["*", "*/*"]
    ) as directory:
        phases[execution.phase](PhaseJob(directory, work_directory, execution))
        write_json(directory / PHASE_FILE, marker)
    return None


def _run_all_phases[Result](
    phases: Mapping[str, Callable[[PhaseJob], None]],
    merge: Callable[[PhaseJob], Result],
    output_directory: Path,
    execution: Execution,
) -> Result:
    # The system's temporary directory is often small or in memory, so use the output's.
    work_directory = output_directory / ".work"
    for phase, run_phase in phases.items():
        directory = work_directory / format_partition_name(phase, 0, 1)
        directory.mkdir(parents=True)
        run_phase(PhaseJob(directory, work_directory, execution))
    result = merge(PhaseJob(output_directory, work_directory, execution))
    files = [path for path in work_directory.rglob("*") if path.is_file()]
    list(map_threads(Path.unlink, files, execution.worker_count))  # freeing pages takes CPU time
    shutil.rmtree(work_directory)
    return result


def _validate_directory(directory: Path, marker: dict[str, str]) -> None:
    if not (directory / PHASE_FILE).exists():
        raise TokenmillError(f"{directory}: missing; run that phase and partition first")
    if json.loads((directory / PHASE_FILE).read_bytes()) != marker:
        raise TokenmillError(
            f"{directory}: was written with other inputs or settings; run its phase again"
        )
