"""Phase 4: write each batch without its cuts, and tell other batches where their text survives."""

from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa

from tokenmill.corpus.dedup.array_files import load_arrays
from tokenmill.corpus.dedup.channels import COPIES, LOCATION_FIELDS, REPLIES, REQUESTS
from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.dedup.cuts import Cuts
from tokenmill.corpus.dedup.drops import PendingDrops
from tokenmill.corpus.dedup.identity import apply_suffixes
from tokenmill.corpus.dedup.layout import Layout
from tokenmill.corpus.dedup.outline import Outline
from tokenmill.corpus.dedup.rules import EXACT_COPY
from tokenmill.corpus.phases import PhaseJob
from tokenmill.corpus.shuffle import ShuffleWriter
from tokenmill.documents.pieces import cut_pieces
from tokenmill.documents.schema import Document, attach_texts
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter
from tokenmill.utils.string_array import (
    Array,
    Int64Array,
    StringArray,
    compute_offsets,
    gather_spans,
    replace_values,
)


def rewrite_batches(corpus: Corpus, job: PhaseJob) -> None:
    def rewrite_batch(batch_index: int) -> StageStats:
        copy_rows = corpus.get_rows(batch_index, copy_reader.read_bucket(batch_index)["document"])
        kept_ids = copy_reader.read_strings(batch_index).to_pylist()
        batch = _BatchRewriter(corpus, job, batch_index, copy_rows, kept_ids)
        requests = np.concatenate([request_reader.read_bucket(batch_index), batch.save_drops()])
        batch.send_replies(requests, reply_writer)
        return batch.write_part(job.directory)

    request_reader, copy_reader = REQUESTS.open_reader(job, corpus), COPIES.open_reader(job, corpus)
    with REPLIES.open_writer(job, corpus) as reply_writer:
        stats = job.map_batches("dedup: rewrite", rewrite_batch, corpus.batches)
        StageStats.merge_all(stats).save(job.directory)


class _BatchRewriter:
    """`copy_rows` are exact copies of the documents `kept_ids`."""

    def __init__(
        self,
        corpus: Corpus,
        job: PhaseJob,
        batch_index: int,
        copy_rows: Int64Array,
        kept_ids: list[str],
    ) -> None:
        self._corpus, self._job, self._batch_index = corpus, job, batch_index
        self._outline = Outline(*load_arrays(job, corpus, "sketch", batch_index))
        renamed_rows, numbers, *cut_arrays = load_arrays(job, corpus, "select", batch_index)
        self._cuts = Cuts(*cut_arrays)
        self._layout = Layout(self._outline, self._cuts)
        table = corpus.batches[batch_index].read_table()
        self._table = apply_suffixes(table, renamed_rows, numbers)
        self._texts = StringArray.from_arrow(self._table["text"])
        self._kept_ids = dict(zip(copy_rows.tolist(), kept_ids, strict=True))
        self._is_copy = np.zeros(len(self._table), bool)
        self._is_copy[copy_rows] = True

    def save_drops(self) -> Array:
        """Save the pending drop records, and return the requests of the exact copies."""
        first_document = int(self._corpus.document_offsets[self._batch_index])
        drops = PendingDrops.from_cuts(self._outline, self._cuts, self._layout)
        drops = drops.add_exact_copies(self._outline, self._is_copy, first_document)
        labels = self._table.select(Document._fields[:4]).take(drops.rows)
        drops.save(self._job, self._batch_index, labels, self._texts)
        sources = drops.sources[drops.reasons == EXACT_COPY]
        return REQUESTS.create_records(len(sources), source=sources, requester=self._batch_index)

    def send_replies(self, requests: Array, writer: ShuffleWriter) -> None:
        if not len(requests):
            return
        rows = self._corpus.get_rows(self._batch_index, requests["source"])
        positions, distances = (requests[name].astype(np.int64) for name in LOCATION_FIELDS[1:])
        numbers, offsets = self._layout.locate_survivors(
            self._texts.data, rows, positions, distances
        )
        parent_ids = replace_values(self._table.select(["id"]), "id", self._kept_ids)["id"]
        ids = [
            f"{parent_id}#{number}" if number else parent_id
            for parent_id, number in zip(
                parent_ids.take(rows).to_pylist(), numbers.tolist(), strict=True
            )
        ]
        location = {name: requests[name] for name in LOCATION_FIELDS}
        replies = REPLIES.create_records(len(requests), offset=offsets, **location)
        writer.add_records(replies, requests["requester"], pa.array(ids, pa.string()))

    def write_part(self, directory: Path) -> StageStats:
        layout, table = self._layout, self._table
        is_kept = ~self._is_copy[layout.span_rows]
        starts, ends = layout.span_starts[is_kept], layout.span_ends[is_kept]
        rows, first_spans = layout.span_rows[is_kept], np.flatnonzero(layout.starts_piece[is_kept])
        with PartWriter(directory, self._batch_index) as writer:
            if len(layout.cut_rows) or self._kept_ids:
                offsets = compute_offsets(ends - starts)
                row_offsets = offsets[np.searchsorted(rows, np.arange(len(table) + 1))]
                texts = StringArray(gather_spans(self._texts.data, starts, ends), row_offsets)
                piece_offsets, rows = offsets[np.append(first_spans, len(rows))], rows[first_spans]
                added_rows = rows[1:][rows[1:] == rows[:-1]]
                for source, count in Counter(table["source"].take(added_rows).to_pylist()).items():
                    writer.count_added_pieces(source, count)
                table = attach_texts(table.drop_columns("text"), texts)
                table = cut_pieces(table, rows, piece_offsets[:-1], piece_offsets[1:])
            writer.write_table(table)
        return writer.stats
