"""Pieces: the documents that remain when a stage cuts text out of the middle of one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tokenmill.documents.schema import EXCERPT_CHARACTERS, Document, Drop, attach_texts
from tokenmill.utils.string_array import (
    Array,
    Int64Array,
    StringArray,
    compute_offsets,
    gather_spans,
    replace_values,
)


def cut_pieces(table: pa.Table, rows: Int64Array, starts: Int64Array, ends: Int64Array) -> pa.Table:
    """Return one document for each span `starts[i]:ends[i]` of the data of `table["text"]`.

    Span `i` lies in the text of `rows[i]`, which is sorted. The pieces of a row that has several
    get the ids `id#1`, `id#2` and so on.
    """
    pieces = table.drop_columns("text").take(rows)
    indices = np.flatnonzero(np.bincount(rows)[rows] > 1)
    numbers = indices - np.searchsorted(rows, rows[indices]) + 1
    labels = zip(indices.tolist(), pieces["id"].take(indices).to_pylist(), numbers, strict=True)
    ids = {index: f"{parent_id}#{number}" for index, parent_id, number in labels}
    data = gather_spans(StringArray.from_arrow(table["text"]).data, starts, ends)
    texts = StringArray(data, compute_offsets(ends - starts))
    return attach_texts(replace_values(pieces, "id", ids), texts)


class Pieces(NamedTuple):
    """Spans of the data of a `StringArray`, in order, that cover its texts."""

    rows: Int64Array
    starts: Int64Array
    #: Where another piece of the same text follows, the whitespace between them is excluded.
    ends: Int64Array
    labels: Int64Array


def divide_texts(texts: StringArray, spans: Pieces) -> Pieces:
    """Divide `texts` into `spans` and the text around them, which gets the label 0.

    The spans must be disjoint and not empty. Adjacent ones with the same label are joined.
    """
    text_starts, text_ends = texts.offsets[:-1], texts.offsets[1:]
    is_inner = spans.ends < text_ends[spans.rows]
    rows = np.concatenate([np.arange(len(texts)), spans.rows[is_inner], spans.rows])
    starts = np.concatenate([text_starts, spans.ends[is_inner], spans.starts])
    labels = np.pad(spans.labels.astype(np.int64), (len(starts) - len(spans.starts), 0))
    # At each offset a span takes precedence, and a piece starts only where the label changes.
    order = np.lexsort((-labels, starts, rows))
    order = order[mark_changes(rows[order], starts[order])]
    order = order[mark_changes(rows[order], labels[order])]
    rows, starts, ends = rows[order], starts[order], text_ends[rows[order]]
    for index in np.flatnonzero(rows[1:] == rows[:-1]).tolist():
        piece = texts.data[starts[index] : starts[index + 1]].tobytes()
        ends[index] = starts[index] + len(piece.rstrip())
    return Pieces(rows, starts, ends, labels[order])


def list_drops(
    table: pa.Table, pieces: Pieces, reasons: Mapping[int, str]
) -> Iterator[tuple[int, Drop]]:
    """Yield the index and the drop record of each piece of `table` whose label has a reason."""
    rows, starts, ends, labels = pieces
    data = StringArray.from_arrow(table["text"]).data.data
    is_dropped, is_first = np.isin(labels, list(reasons)), mark_changes(rows)
    is_last = np.roll(is_first, -1)
    # A drop includes the whitespace on both sides, so that kept and dropped bytes add up.
    outer_starts = np.where(is_first | np.roll(is_dropped, 1), starts, np.roll(ends, 1))
    sizes = np.where(is_last, ends, np.roll(starts, -1)) - outer_starts
    documents = table.select(Document._fields[:4]).take(rows[is_dropped]).to_pylist()
    for index, document in zip(np.flatnonzero(is_dropped).tolist(), documents, strict=True):
        excerpt = data[starts[index] : ends[index]][: 4 * EXCERPT_CHARACTERS]
        drop = Drop(
            **document,
            reason=reasons[labels[index]],
            whole=bool(is_first[index] and is_last[index]),
            bytes=int(sizes[index]),
            text=str(excerpt, "utf-8", "ignore")[:EXCERPT_CHARACTERS],
            duplicate_of=None,
        )
        yield index, drop


def mark_changes(*columns: Array) -> NDArray[np.bool]:
    """Return a mask of the first row, and of each row that differs from the preceding one."""
    is_change: NDArray[np.bool] = np.arange(len(columns[0])) == 0
    for column in columns:
        is_change[1:] |= column[1:] != column[:-1]
    return is_change
