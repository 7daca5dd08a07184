"""The dedup stage: copy documents, without their duplicate text."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.dedup.drops import record_drops
from tokenmill.corpus.dedup.match_phase import match_buckets
from tokenmill.corpus.dedup.rewrite_phase import rewrite_batches
from tokenmill.corpus.dedup.select_phase import select_cuts
from tokenmill.corpus.dedup.settings import PHASE_NAMES, DedupSettings
from tokenmill.corpus.dedup.sketch_phase import sketch_batches
from tokenmill.corpus.execution import Execution
from tokenmill.corpus.phases import PhaseJob, run_phases
from tokenmill.documents.batches import find_batches
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import create_documents_directory


def deduplicate_documents(
    inputs: Sequence[Path],
    output_directory: Path,
    settings: DedupSettings,
    *,
    worker_count: int | None = None,
) -> StageStats:
    """Write the documents of `inputs` with unique ids and one copy of every long passage."""
    stats = run_dedup(inputs, output_directory, settings, Execution(worker_count=worker_count))
    assert stats is not None
    return stats


def run_dedup(
    inputs: Sequence[Path], output_directory: Path, settings: DedupSettings, execution: Execution
) -> StageStats | None:
    """Run the job that `execution` selects. Return None unless it writes `output_directory`."""
    corpus = Corpus(find_batches(inputs), settings)
    functions = sketch_batches, match_buckets, select_cuts, rewrite_batches, record_drops
    return run_phases(
        {name: partial(run, corpus) for name, run in zip(PHASE_NAMES, functions, strict=True)},
        _merge_partitions,
        partial(create_documents_directory, output_directory, inputs),
        execution,
        key=[asdict(settings), [(batch.size, batch.row_count) for batch in corpus.batches]],
    )


def _merge_partitions(job: PhaseJob) -> StageStats:
    job.link_files("rewrite", "part-*.parquet")
    job.link_files("record", "_dropped-*.jsonl.zst")
    directories = [*job.list_directories("rewrite"), *job.list_directories("record")]
    stats = StageStats.merge_all(map(StageStats.load, directories))
    stats.save(job.directory)
    return stats
