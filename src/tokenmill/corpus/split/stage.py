"""The split stage: divide documents into a training and a validation directory."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from tokenmill.corpus.execution import Execution
from tokenmill.corpus.phases import PhaseJob, run_phases
from tokenmill.corpus.split.copies import assess_candidates, count_copies, sketch_batches
from tokenmill.corpus.split.plan import measure_sources
from tokenmill.corpus.split.settings import SPLIT_NAMES, SPLIT_SUMMARY_FILE, SplitSettings
from tokenmill.corpus.split.writing import measure_overlap, write_splits
from tokenmill.documents.batches import Batch, find_batches
from tokenmill.documents.schema import Document
from tokenmill.documents.stats import STATS_FILE, StageStats
from tokenmill.documents.writer import PART_PATTERNS
from tokenmill.utils.atomic import create_atomic_directory, write_json

#: Three phases read the text. A single job keeps it if it takes this little of the memory.
MAX_CACHED_FRACTION = 0.2


class _CachedBatch(Batch):
    @cached_property
    def _table(self) -> pa.Table:
        return super().read_table()

    def read_table(self, columns: Sequence[str] = Document._fields) -> pa.Table:
        return self._table.select(columns)


class SplitResult(NamedTuple):
    train: StageStats
    validation: StageStats
    #: The fraction of validation's sampled n-grams that occur in training.
    validation_in_train: float


def split_documents(
    inputs: Sequence[Path],
    output_directory: Path,
    settings: SplitSettings,
    *,
    worker_count: int | None = None,
) -> SplitResult:
    """Divide the documents of `inputs` between the subdirectories `train` and `validation`."""
    result = run_split(inputs, output_directory, settings, Execution(worker_count=worker_count))
    assert result is not None
    return result


def run_split(
    inputs: Sequence[Path], output_directory: Path, settings: SplitSettings, execution: Execution
) -> SplitResult | None:
    """Run the part of `split_documents` that `execution` selects; None is a phase's result."""
    batches = find_batches(inputs)
    size = sum(batch.size for batch in batches)
    if execution.phase is None and size <= MAX_CACHED_FRACTION * execution.memory_mb * 1e6:
        batches = [_CachedBatch(**vars(batch)) for batch in batches]
    phases = {
        "measure": partial(measure_sources, batches),
        "sketch": partial(sketch_batches, batches, settings),
        "count": partial(count_copies, batches),
        "assess": partial(assess_candidates, batches, settings),
        "write": partial(write_splits, batches, settings),
    }
    patterns = [f"{name}/{file}" for name in SPLIT_NAMES for file in (STATS_FILE, *PART_PATTERNS)]
    create_output = partial(
        create_atomic_directory,
        output_directory,
        marker=SPLIT_SUMMARY_FILE,
        owned_patterns=patterns,
        inputs=inputs,
    )
    key = [asdict(settings), [batch.size for batch in batches]]
    return run_phases(phases, _merge_partitions, create_output, execution, key=key)


def _merge_partitions(job: PhaseJob) -> SplitResult:
    stats: dict[str, StageStats] = {}
    for name in SPLIT_NAMES:
        for pattern in PART_PATTERNS:
            job.link_files("write", f"{name}/{pattern}")
        directories = (directory / name for directory in job.list_directories("write"))
        stats[name] = StageStats.merge_all(map(StageStats.load, directories))
        stats[name].save(job.directory / name)
    result = SplitResult(stats["train"], stats["validation"], measure_overlap(job))
    summary = {f"{name}_bytes": stats[name].total.kept.bytes for name in SPLIT_NAMES}
    overlap = {"validation_in_train": result.validation_in_train}
    write_json(job.directory / SPLIT_SUMMARY_FILE, summary | overlap)
    return result
