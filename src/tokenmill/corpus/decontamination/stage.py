"""The decontamination stage: copy documents, without the paragraphs that test sets share."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from tokenmill.corpus.decontamination.items import HeldOutFile
from tokenmill.corpus.decontamination.matcher import HeldOutMatcher
from tokenmill.corpus.decontamination.settings import (
    CONTAMINATED,
    HITS_TOPIC,
    ITEMS_TOPIC,
    DecontaminateSettings,
)
from tokenmill.corpus.execution import Execution
from tokenmill.corpus.phases import PhaseJob, run_phases
from tokenmill.corpus.segments import find_segments
from tokenmill.documents.batches import Batch, find_batches
from tokenmill.documents.pieces import Pieces, cut_pieces, divide_texts, list_drops, mark_changes
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PART_PATTERNS, PartWriter, create_documents_directory
from tokenmill.utils.string_array import StringArray


def decontaminate_documents(
    inputs: Sequence[Path],
    test_sets: Sequence[HeldOutFile],
    output_directory: Path,
    settings: DecontaminateSettings,
    execution: Execution,
) -> StageStats | None:
    """Write the documents of `inputs` without the paragraphs that match any of `test_sets`.

    Return None if `execution` selects a phase before the merge.
    """
    batches = find_batches(inputs)
    paths = [test_set.file.path for test_set in test_sets]
    sizes = [batch.size for batch in batches] + [path.stat().st_size for path in paths]
    return run_phases(
        {"remove": partial(_remove_test_sets, batches, test_sets, settings)},
        _merge_partitions,
        partial(create_documents_directory, output_directory, [*inputs, *paths]),
        execution,
        key=[asdict(settings), sizes],
    )


def _remove_test_sets(
    batches: list[Batch],
    test_sets: Sequence[HeldOutFile],
    settings: DecontaminateSettings,
    job: PhaseJob,
) -> None:
    def write_batch(batch_index: int) -> StageStats:
        with PartWriter(job.directory, batch_index) as writer:
            writer.write_table(_remove_matches(batches[batch_index].read_table(), matcher, writer))
        return writer.stats

    matcher = HeldOutMatcher(test_sets, settings, job.memory_bytes)
    stats = StageStats.merge_all(job.map_batches("decontaminate", write_batch, batches))
    if job.execution.partition_index == 0:
        stats.notes[ITEMS_TOPIC].update(matcher.item_counts)
        stats.notes[HITS_TOPIC].update(dict.fromkeys(matcher.item_counts, 0))
    stats.save(job.directory)


def _remove_matches(table: pa.Table, matcher: HeldOutMatcher, writer: PartWriter) -> pa.Table:
    """Return the pieces of `table` between its contaminated paragraphs, and record those."""
    texts = StringArray.from_arrow(table["text"])
    segments = find_segments(texts)
    items_by_segment, hit_counts = matcher.find_hits(segments)
    if not items_by_segment:
        return table
    writer.stats.notes[HITS_TOPIC].update(hit_counts)
    indices = np.array(sorted(items_by_segment))
    spans = segments.rows[indices], segments.starts[indices], segments.ends[indices]
    pieces = divide_texts(texts, Pieces(*spans, labels=np.ones_like(indices)))
    first_segments = np.searchsorted(segments.starts, pieces.starts).tolist()
    for index, drop in list_drops(table, pieces, {1: CONTAMINATED}):
        item_name = matcher.format_item_name(items_by_segment[first_segments[index]])
        writer.record_drop(drop._replace(duplicate_of=item_name))
    rows, starts, ends, _ = (column[pieces.labels == 0] for column in pieces)
    added_sources = table["source"].take(rows[~mark_changes(rows)]).to_pylist()
    for source, count in Counter(added_sources).items():
        writer.count_added_pieces(source, count)
    return cut_pieces(table, rows, starts, ends)


def _merge_partitions(job: PhaseJob) -> StageStats:
    for pattern in PART_PATTERNS:
        job.link_files("remove", pattern)
    stats = StageStats.merge_all(map(StageStats.load, job.list_directories("remove")))
    stats.save(job.directory)
    return stats
