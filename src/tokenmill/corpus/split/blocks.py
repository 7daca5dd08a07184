"""Blocks: the whole documents, or runs of segments, that a hash assigns to a split."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from xxhash import xxh3_64_intdigest

from tokenmill.corpus.segments import Segments, find_segments
from tokenmill.corpus.split.plan import SplitPlan, find_parent_ids
from tokenmill.documents.pieces import mark_changes
from tokenmill.utils.string_array import HashArray, Int64Array, StringArray


class Blocks(NamedTuple):
    """The blocks of a table, in order."""

    #: Block `i` consists of the segments `segment_offsets[i] : segment_offsets[i + 1]`.
    segment_offsets: Int64Array
    source_indices: Int64Array
    #: Low keys are held out. The blocks of a source that have one key stay together.
    keys: HashArray


def segment_table(table: pa.Table, plan: SplitPlan) -> Segments:
    limits = plan.get_values("max_paragraph_bytes")[plan.find_source_indices(table)]
    return find_segments(StringArray.from_arrow(table["text"]), limits)


def find_blocks(table: pa.Table, segments: Segments, plan: SplitPlan, seed: int) -> Blocks:
    """Divide each document into the nearest whole number of blocks of its source's size."""
    texts, source_indices = StringArray.from_arrow(table["text"]), plan.find_source_indices(table)
    sizes, block_bytes = np.diff(texts.offsets), plan.get_values("block_bytes")[source_indices]
    counts = np.where(block_bytes, (sizes + block_bytes // 2) // np.maximum(block_bytes, 1), 0)
    rows = segments.rows
    numbers = (segments.starts - texts.offsets[rows]) * counts[rows] // sizes[rows]
    offsets = np.append(np.flatnonzero(mark_changes(rows, numbers)), len(rows))
    rows, starts = rows[offsets[:-1]], segments.starts[offsets[:-1]]
    spans = zip(starts.tolist(), segments.ends[offsets[1:] - 1].tolist(), strict=True)
    data = texts.data.data
    keys = np.array([xxh3_64_intdigest(data[start:end], seed) for start, end in spans], np.uint64)
    for row, parent_id in find_parent_ids(table).items():
        if not block_bytes[row]:
            keys[slice(*np.searchsorted(rows, [row, row + 1]))] = xxh3_64_intdigest(
                parent_id.encode(), seed
            )
    return Blocks(offsets, source_indices[rows], keys ^ source_indices[rows].astype(np.uint64))
