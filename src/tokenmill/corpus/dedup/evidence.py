"""What the matches of a batch say about each of its chunks and paragraphs."""

from functools import cached_property

import numpy as np

from tokenmill.corpus.dedup import channels
from tokenmill.corpus.dedup.alignment import Anchors, find_reworded_gaps
from tokenmill.corpus.dedup.outline import Outline
from tokenmill.corpus.dedup.ranges import Mask, expand_ranges
from tokenmill.utils.string_array import Array, Int64Array, compute_offsets


class Evidence:
    """The `matches` of a batch, whose documents are in `rows`, in terms of its `outline`."""

    def __init__(self, outline: Outline, matches: Array, rows: Int64Array) -> None:
        self.outline, self._matches, self._rows = outline, matches, rows
        self._kinds = matches["flags"] & (channels.KIND_MASK | channels.IS_OWNER)
        self._document_offsets = outline.document_letter_offsets
        self.chunk_sizes = np.diff(outline.chunk_offsets)
        self.chunks = self._locate_matches(channels.CHUNK, outline.chunk_offsets)
        self.paragraphs = self._locate_matches(channels.PARAGRAPH, outline.letter_offsets)
        #: The chunks that this batch owns and other texts have too. Those rely on them to stay.
        self.pinned_chunks = self._locate_matches(
            channels.CHUNK | channels.IS_OWNER, outline.chunk_offsets
        ).indices
        self.pinned_paragraphs = self._locate_matches(
            channels.PARAGRAPH | channels.IS_OWNER, outline.letter_offsets
        ).indices

    def get_document_matches(self, kind: int) -> tuple[Int64Array, Array]:
        """Return the rows and the records of the matches of a `kind` that has no position."""
        indices = np.flatnonzero(self._kinds == kind)
        return self._rows[indices], self._matches[indices]

    def mark_paragraphs(self, flag: int = 0) -> Mask:
        """Return whether each paragraph has an identical source, whose match has `flag`."""
        mask = np.zeros(len(self.outline.starts), bool)
        mask[self.paragraphs.indices[self.paragraphs.flags & flag == flag]] = True
        return mask

    @cached_property
    def matched_letters(self) -> Int64Array:
        """By paragraph, the letters in chunks that have a source."""
        return self._count_letters(self.chunks.indices)

    @cached_property
    def pinned_letters(self) -> Int64Array:
        return self._count_letters(self.pinned_chunks)

    def count_reworded_letters(self) -> Int64Array:
        """Return, by paragraph, the unmatched letters that replace similar text without figures."""
        gap_starts, gap_stops = find_reworded_gaps(self.outline, self.chunks)
        chunks = expand_ranges(gap_starts, gap_stops)
        return self._count_letters(chunks[~self.outline.has_digit[chunks]])

    def _locate_matches(self, kind: int, offsets: Int64Array) -> Anchors:
        indices = np.flatnonzero(self._kinds == kind)
        starts = self._document_offsets[self._rows[indices]] + self._matches["position"][indices]
        order = np.argsort(starts)
        matches, starts = self._matches.take(indices[order]), starts[order]
        fields = ("flags", "source", "source_position", "source_letter_count")
        return Anchors(
            self._rows[indices[order]],
            starts,
            np.searchsorted(offsets, starts, side="right") - 1,
            *(matches[name].astype(np.int64) for name in fields),
        )

    def _count_letters(self, chunks: Int64Array) -> Int64Array:
        """Return how many letters of each paragraph lie in `chunks`, which are sorted."""
        if not len(chunks):
            return np.zeros(len(self.outline.starts), np.int64)
        starts, sizes = self.outline.chunk_offsets[chunks], self.chunk_sizes[chunks]
        offsets = self.outline.letter_offsets
        last_chunks = (np.searchsorted(starts, offsets, side="right") - 1).clip(0)
        partial_sizes = (offsets - starts[last_chunks]).clip(0, sizes[last_chunks])
        totals: Int64Array = compute_offsets(sizes)[last_chunks] + partial_sizes
        return np.diff(totals)
