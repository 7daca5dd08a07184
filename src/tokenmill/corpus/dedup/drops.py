"""Drop records. Phase 4 saves them without their survivors, and phase 5 completes them."""

import json
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from tokenmill.corpus.dedup.channels import LOCATION_FIELDS, REPLIES
from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.dedup.cuts import Cuts
from tokenmill.corpus.dedup.layout import Layout
from tokenmill.corpus.dedup.outline import Outline
from tokenmill.corpus.dedup.ranges import Mask
from tokenmill.corpus.dedup.rules import EXACT_COPY, REASONS
from tokenmill.corpus.phases import PhaseJob
from tokenmill.documents.schema import EXCERPT_CHARACTERS, Drop
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter
from tokenmill.utils.string_array import Int64Array, StringArray


class PendingDrops(NamedTuple):
    """The drop records of a batch, as columns."""

    rows: Int64Array
    reasons: Int64Array
    is_whole: Mask
    #: The removed bytes. The excerpt starts after the separator that they may begin with.
    starts: Int64Array
    ends: Int64Array
    excerpt_starts: Int64Array
    #: The location of the surviving text, as in `LOCATION_FIELDS`.
    sources: Int64Array
    positions: Int64Array
    distances: Int64Array

    @classmethod
    def from_cuts(cls, outline: Outline, cuts: Cuts, layout: Layout) -> Self:
        return cls(
            layout.cut_rows,
            cuts.reasons,
            layout.is_whole,
            layout.cut_starts,
            layout.cut_ends,
            np.where(layout.is_whole, layout.cut_starts, outline.starts[cuts.starts]),
            cuts.sources,
            cuts.positions,
            cuts.distances,
        )

    def add_exact_copies(self, outline: Outline, is_copy: Mask, first_document: int) -> Self:
        """Replace the records of the rows `is_copy`, unless their text is dropped whole.

        The location of such a copy is its own start, where it stands for the kept document.
        """
        rows = np.setdiff1d(np.flatnonzero(is_copy), self.rows[self.is_whole])
        starts, ends = outline.text_offsets[rows], outline.text_offsets[rows + 1]
        zeros = np.zeros_like(rows)
        copies = PendingDrops(
            *(rows, zeros + EXACT_COPY, zeros == 0),
            *(starts, ends, starts),
            *(first_document + rows, zeros, zeros),
        )
        is_retained = self.is_whole | ~is_copy[self.rows]
        order = np.argsort(np.append(self.rows[is_retained], rows), kind="stable")
        pairs = zip(self, copies, strict=True)
        return type(self)(*(np.append(old[is_retained], new)[order] for old, new in pairs))

    def save(self, job: PhaseJob, batch_index: int, labels: pa.Table, texts: StringArray) -> None:
        """`labels` has the id, source, origin and title of each record."""
        if not len(self.rows):
            return
        view = texts.data.data
        ends = np.minimum(self.ends, self.excerpt_starts + 4 * EXCERPT_CHARACTERS)
        excerpts = [
            str(view[start:end], "utf-8", "ignore")[:EXCERPT_CHARACTERS]
            for start, end in zip(self.excerpt_starts.tolist(), ends.tolist(), strict=True)
        ]
        columns = [
            *(column.to_pylist() for column in labels.columns),
            [REASONS[reason] for reason in self.reasons.tolist()],
            *(array.tolist() for array in (self.is_whole, self.ends - self.starts)),
            excerpts,
            *(array.tolist() for array in (self.sources, self.positions, self.distances)),
        ]
        _get_path(job.directory, batch_index).write_text(json.dumps(columns))


def record_drops(corpus: Corpus, job: PhaseJob) -> None:
    """Write the drop records, each with the id and the offset of its surviving text."""

    def record_batch(batch_index: int) -> StageStats:
        directory = job.find_directory("rewrite", batch_index, len(corpus.batches))
        if not (path := _get_path(directory, batch_index)).exists():
            return StageStats()
        replies, ids = reader.read_bucket(batch_index), reader.read_strings(batch_index)
        locations = zip(*(replies[name].tolist() for name in LOCATION_FIELDS), strict=True)
        survivors = zip(ids.to_pylist(), replies["offset"].tolist(), strict=True)
        survivors_by_location = dict(zip(locations, survivors, strict=True))
        drops = [
            Drop(*fields[:location_start] + survivors_by_location[fields[location_start:]])
            for fields in zip(*json.loads(path.read_bytes()), strict=True)
        ]
        with PartWriter(job.directory, batch_index) as writer:
            writer.record_drops(drops)
        return writer.stats

    reader, location_start = REPLIES.open_reader(job, corpus), -len(LOCATION_FIELDS)
    stats = job.map_batches_forked("dedup: record", record_batch, corpus.batches)
    StageStats.merge_all(stats).save(job.directory)


def _get_path(directory: Path, batch_index: int) -> Path:
    return directory / f"drops-{batch_index:05}.json"
