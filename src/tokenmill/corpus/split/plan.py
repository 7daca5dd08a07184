"""How each source is divided and sampled, which follows from the sizes of its documents."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.corpus.phases import PhaseJob
from tokenmill.corpus.segments import MAX_PARAGRAPH_BYTES
from tokenmill.corpus.split.settings import SplitSettings
from tokenmill.documents.batches import Batch
from tokenmill.documents.ids import PIECE_ID_PATTERN, get_parent_id
from tokenmill.utils.atomic import write_json
from tokenmill.utils.string_array import Array, Int64Array

#: With this many documents a source holds out whole ones. A few books represent a source poorly.
MANY_DOCUMENTS, MANY_BOOKS, MIN_MEAN_BOOK_BYTES = 200, 2000, 100_000
#: A small source gets smaller blocks, until its validation text has this many.
MIN_VALIDATION_BLOCKS = 4
#: The lower limit of that size, unless the source would then have fewer than `MIN_BLOCKS`.
SMALL_BLOCK_BYTES, MIN_BLOCKS = 128, 8
#: A paragraph of up to this size stays whole, even if it exceeds the validation share.
WHOLE_PARAGRAPH_BYTES = 2048
#: Candidates are this multiple of the share, and at least so many, since some will be rejected.
OVERSAMPLING, MIN_CANDIDATES = 4, 256

_SIZE_CLASSES = 40
_HISTOGRAMS_FILE = "histograms.json"


class SourcePlan(NamedTuple):
    size: int
    target_bytes: float
    #: 0 if documents are held out whole.
    block_bytes: int
    #: A longer paragraph is subdivided.
    max_paragraph_bytes: int
    #: The blocks whose hash is in this lowest fraction of the range are candidates for validation.
    candidate_fraction: float


class SplitPlan(NamedTuple):
    #: Sorted by name.
    sources: dict[str, SourcePlan]

    def find_source_indices(self, table: pa.Table) -> Int64Array:
        indices = pc.index_in(table["source"], pa.array(self.sources, pa.string()))
        return np.asarray(indices.to_numpy(), np.int64)

    def get_values(self, name: str) -> Array:
        """Return a field of `SourcePlan` by source index."""
        return np.array([getattr(plan, name) for plan in self.sources.values()])


def measure_sources(batches: Sequence[Batch], job: PhaseJob) -> None:
    """Write each source's document count and bytes, by the bit length of the documents' sizes."""
    totals = defaultdict[str, Int64Array](_create_histogram)
    results = job.map_batches("split: measure", lambda i: _measure_batch(batches[i]), batches)
    for histograms in results:
        for source, histogram in histograms.items():
            totals[source] += histogram
    write_json(job.directory / _HISTOGRAMS_FILE, {name: a.tolist() for name, a in totals.items()})


def load_plan(job: PhaseJob, settings: SplitSettings) -> SplitPlan:
    totals = defaultdict[str, Int64Array](_create_histogram)
    for directory in job.list_directories("measure"):
        for source, histogram in json.loads((directory / _HISTOGRAMS_FILE).read_bytes()).items():
            totals[source] += histogram
    return SplitPlan({name: _plan_source(totals[name], settings) for name in sorted(totals)})


def find_parent_ids(table: pa.Table) -> dict[int, str]:
    """Return, for each row that is a piece from an earlier stage, the id of its document."""
    rows = pc.indices_nonzero(pc.match_substring_regex(table["id"], PIECE_ID_PATTERN))
    parent_ids = map(get_parent_id, table["id"].take(rows).to_pylist())
    return dict(zip(rows.to_pylist(), parent_ids, strict=True))


def _create_histogram() -> Int64Array:
    return np.zeros((2, _SIZE_CLASSES), np.int64)


def _measure_batch(batch: Batch) -> dict[str, Int64Array]:
    table = batch.read_table(["id", "source", "text"])
    sizes = pc.binary_length(table["text"]).to_numpy().astype(np.int64)
    first_rows: dict[str, int] = {}
    for row, parent_id in find_parent_ids(table).items():
        if (first_row := first_rows.setdefault(parent_id, row)) != row:
            sizes[first_row], sizes[row] = sizes[first_row] + sizes[row], 0
    sources = table["source"].combine_chunks().dictionary_encode()
    histograms = np.zeros((len(sources.dictionary), 2, _SIZE_CLASSES), np.int64)
    source_indices, size_classes = sources.indices.to_numpy(), np.frexp(sizes)[1]
    for index, values in enumerate([np.sign(sizes), sizes]):
        np.add.at(histograms[:, index], (source_indices, size_classes), values)
    return dict(zip(sources.dictionary.to_pylist(), histograms, strict=True))


def _plan_source(histogram: Int64Array, settings: SplitSettings) -> SourcePlan:
    document_count, size = histogram.sum(axis=1).tolist()
    target_bytes = size * settings.validation_share
    # These documents are small enough to be held out whole.
    unit_count, unit_bytes = histogram[:, : int(target_bytes).bit_length()].sum(axis=1).tolist()
    are_books = size > MIN_MEAN_BOOK_BYTES * document_count
    has_many = document_count >= (MANY_BOOKS if are_books else MANY_DOCUMENTS)
    block_bytes = 0
    if settings.hold_out == "blocks" or (
        settings.hold_out == "auto" and not (has_many and 2 * unit_bytes >= size)
    ):
        block_bytes = _compute_block_size(size, target_bytes, settings.block_bytes)
        unit_count, unit_bytes = max(document_count, size // block_bytes), size
    candidate_fraction = max(
        OVERSAMPLING * target_bytes / max(unit_bytes, 1), MIN_CANDIDATES / max(unit_count, 1)
    )
    # Powers of two keep the blocks, and so the validation text, unchanged while a source grows.
    max_paragraph_bytes = 2 ** int(math.log2(max(target_bytes, WHOLE_PARAGRAPH_BYTES)))
    return SourcePlan(
        size,
        target_bytes,
        block_bytes,
        min(max_paragraph_bytes, MAX_PARAGRAPH_BYTES),
        candidate_fraction if target_bytes else 0,
    )


def _compute_block_size(source_bytes: int, target_bytes: float, max_bytes: int) -> int:
    min_bytes = min(SMALL_BLOCK_BYTES, source_bytes / MIN_BLOCKS)
    size = max_bytes
    while size > max(target_bytes / MIN_VALIDATION_BLOCKS, min_bytes, 1):
        size //= 2
    return size
