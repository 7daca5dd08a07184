"""Alignment of a document with its sources, which tells a rewording from new text.

The shift of an anchor is its position in its source minus that in its document. Where a text was
only reworded, the shift stays about the same from one anchor to the next.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from tokenmill.corpus.dedup.outline import Outline
from tokenmill.corpus.dedup.settings import SHORT_DOCUMENT_BYTES
from tokenmill.documents.pieces import mark_changes
from tokenmill.utils.string_array import Int64Array

#: Two anchors are aligned if the gap between them has at most this many letters, and their shifts
#: differ by at most a few words plus a fraction of the gap.
MAX_GAP_LETTERS = 1000
MAX_SHIFT_LETTERS, MAX_SHIFT_FRACTION = 20, 0.1
#: Other documents own some chunks of a copy, so this many anchors on each side of a gap are tried.
NEIGHBOR_COUNT = 4


class Anchors(NamedTuple):
    """Spans that a better-ranked text has too, in order. `starts` are letters of the batch."""

    rows: Int64Array
    starts: Int64Array
    #: Indices of chunks or of paragraphs.
    indices: Int64Array
    flags: Int64Array
    sources: Int64Array
    source_positions: Int64Array
    source_letter_counts: Int64Array


def find_reworded_gaps(outline: Outline, anchors: Anchors) -> tuple[Int64Array, Int64Array]:
    """Return the ranges of unmatched chunks that lie within a long chain of aligned `anchors`.

    A shorter chain is treated like a short document, in which every word counts: it may be a form
    that is filled in with other names.
    """
    rows, sources, shifts, first_chunks, stop_chunks = _add_edge_anchors(outline, anchors)
    starts, ends = outline.chunk_offsets[first_chunks], outline.chunk_offsets[stop_chunks]
    sizes = starts[1:] - ends[:-1]
    is_candidate = (sizes <= MAX_GAP_LETTERS) & (rows[1:] == rows[:-1])
    is_aligned = is_candidate & (sources[1:] == sources[:-1]) & (shifts[1:] == shifts[:-1])
    gaps = np.flatnonzero(is_candidate & ~is_aligned)
    max_shifts = MAX_SHIFT_LETTERS + MAX_SHIFT_FRACTION * sizes[gaps]
    for left_distance, right_distance in product(range(NEIGHBOR_COUNT), repeat=2):
        left = (gaps - left_distance).clip(0)
        right = (gaps + 1 + right_distance).clip(max=len(rows) - 1)
        is_same_pair = (rows[left] == rows[right]) & (sources[left] == sources[right])
        is_aligned[gaps] |= is_same_pair & (abs(shifts[right] - shifts[left]) <= max_shifts)

    gaps = np.flatnonzero(is_aligned & (sizes > 0))
    chain_starts = np.concatenate([[0], np.flatnonzero(~is_aligned) + 1, [len(rows)]])
    chains = np.searchsorted(chain_starts, gaps, side="right") - 1
    chain_letters = ends[chain_starts[chains + 1] - 1] - starts[chain_starts[chains]]
    document_bytes = np.diff(outline.text_offsets)[rows[gaps]]
    document_letters = np.diff(outline.document_letter_offsets)[rows[gaps]]
    gaps = gaps[chain_letters * document_bytes >= SHORT_DOCUMENT_BYTES * document_letters]
    return stop_chunks[gaps], first_chunks[gaps + 1]


def _add_edge_anchors(outline: Outline, anchors: Anchors) -> Int64Array:
    """Return the row, source, shift and range of chunks of each anchor, as five arrays.

    Each end of a document is an empty anchor to the same end of the nearest anchor's source.
    """
    offsets = outline.document_letter_offsets
    shifts = anchors.source_positions - (anchors.starts - offsets[anchors.rows])
    table = np.stack([anchors.rows, anchors.sources, shifts, anchors.indices, anchors.indices + 1])
    rows = anchors.rows[mark_changes(anchors.rows)]
    first, stop = np.searchsorted(anchors.rows, [rows, rows + 1])
    start_chunks, end_chunks = np.searchsorted(
        outline.chunk_offsets, offsets[np.stack([rows, rows + 1])]
    )
    end_shifts = anchors.source_letter_counts[stop - 1] - np.diff(offsets)[rows]
    start_edges = [rows, anchors.sources[first], 0 * rows, start_chunks, start_chunks]
    end_edges = [rows, anchors.sources[stop - 1], end_shifts, end_chunks, end_chunks]
    # At an equal index, the end of one document precedes the start of the next.
    edges = np.concatenate([end_edges, start_edges], axis=1)
    return np.insert(table, np.concatenate([stop, first]), edges, axis=1)
