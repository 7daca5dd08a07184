"""Cuts: the removed paragraphs of a batch, in ranges that each have one drop record."""

from typing import NamedTuple

import numpy as np

from tokenmill.corpus.dedup.chunks import LONG_PARAGRAPH_LETTERS
from tokenmill.corpus.dedup.evidence import Evidence, Mask
from tokenmill.corpus.dedup.rules import NEAR_COPY, REPEATED_PASSAGE, Selection, find_runs
from tokenmill.documents.pieces import mark_changes
from tokenmill.utils.string_array import Int64Array, compute_offsets


class Cuts(NamedTuple):
    """Cut `i` has the paragraphs `starts[i]:stops[i]`. Cuts are sorted, and may be adjacent."""

    starts: Int64Array
    stops: Int64Array
    #: Whether the text on its two sides stays in one document.
    is_joined: Mask
    reasons: Int64Array
    #: The location of the surviving text, as in `channels.LOCATION_FIELDS`.
    sources: Int64Array
    positions: Int64Array
    distances: Int64Array


def create_cuts(evidence: Evidence, selection: Selection, min_run_bytes: int) -> Cuts:
    """Divide the removed paragraphs where their source changes. A whole document is one cut."""
    outline = evidence.outline
    is_edge = outline.mark_edges()
    run_starts, run_stops = find_runs(selection.is_in_run | selection.is_boilerplate, is_edge)
    paragraphs, letters, sources, positions = _select_anchors(evidence, selection)
    runs = np.searchsorted(run_starts, paragraphs, side="right") - 1

    # A short paragraph is often owned by an unrelated text, so it starts no cut of its own.
    is_first = mark_changes(runs)
    is_long = np.diff(outline.letter_offsets)[paragraphs] >= LONG_PARAGRAPH_LETTERS
    anchors = np.flatnonzero(is_first | is_long)
    anchors = anchors[is_first[anchors] | mark_changes(sources[anchors])]
    runs = runs[anchors]
    starts = np.where(is_first[anchors], run_starts[runs], paragraphs[anchors])
    stops = np.minimum(np.append(starts[1:], len(is_edge))[: len(starts)], run_stops[runs])

    is_whole = is_edge[run_starts] & is_edge[run_stops]
    sizes = outline.ends[stops - 1] - outline.starts[starts]
    is_retained = ~is_whole[runs] | _mark_main_cuts(runs, sources[anchors], sizes)
    anchors, runs, starts, stops = (array[is_retained] for array in (anchors, runs, starts, stops))
    starts = np.where(is_whole[runs], run_starts[runs], starts)
    stops = np.where(is_whole[runs], run_stops[runs], stops)

    in_run_counts = compute_offsets(selection.is_in_run)
    is_joined = in_run_counts[run_stops] == in_run_counts[run_starts]
    is_joined &= outline.ends[run_stops - 1] - outline.starts[run_starts] < min_run_bytes
    is_joined &= ~(is_edge[run_starts] | is_edge[run_stops])
    reasons = selection.reasons[outline.find_rows(starts)]
    reasons[is_whole[runs] & (reasons == REPEATED_PASSAGE)] = NEAR_COPY
    distances = letters[anchors] - outline.letter_offsets[starts]
    return Cuts(
        starts, stops, is_joined[runs], reasons, sources[anchors], positions[anchors], distances
    )


def _select_anchors(evidence: Evidence, selection: Selection) -> Int64Array:
    """Return the paragraph, first letter, source and source position of each paragraph's anchor.

    That is its longest matched chunk, or for boilerplate the whole paragraph. Both are pinned in
    their source.
    """
    chunks, identical = evidence.chunks, evidence.paragraphs
    paragraphs = evidence.outline.find_paragraphs(chunks.starts)
    indices = np.flatnonzero(selection.is_in_run[paragraphs])
    sizes = evidence.chunk_sizes[chunks.indices[indices]]
    indices = indices[_find_first_maxima(paragraphs[indices], sizes)]
    of_chunks = np.stack([paragraphs, chunks.starts, chunks.sources, chunks.source_positions])
    of_paragraphs = np.stack(
        [identical.indices, identical.starts, identical.sources, identical.source_positions]
    )
    is_boilerplate = selection.is_boilerplate[identical.indices]
    anchors = np.concatenate([of_chunks[:, indices], of_paragraphs[:, is_boilerplate]], axis=1)
    return anchors[:, np.argsort(anchors[0])]


def _mark_main_cuts(runs: Int64Array, sources: Int64Array, sizes: Int64Array) -> Mask:
    """Mark, in each run, the first cut that has the same source as the largest."""
    largest = _find_first_maxima(runs, sizes)
    has_main_source = sources == sources[largest][np.searchsorted(runs[largest], runs)]
    is_main = np.zeros(len(runs), bool)
    is_main[_find_first_maxima(runs, has_main_source.astype(np.int64))] = True
    return is_main


def _find_first_maxima(groups: Int64Array, values: Int64Array) -> Int64Array:
    """Return the index of the first largest value of each group. `groups` is sorted."""
    is_first = mark_changes(groups)
    maxima = np.maximum.reduceat(values, np.flatnonzero(is_first))
    indices = np.flatnonzero(values == maxima[np.cumsum(is_first) - 1])
    return indices[mark_changes(groups[indices])]
