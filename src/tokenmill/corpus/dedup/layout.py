"""The bytes of a batch that its cuts remove, the pieces that remain, and locations in those."""

import numpy as np

from tokenmill.corpus.dedup.chunks import MIN_CHUNK_LETTERS
from tokenmill.corpus.dedup.cuts import Cuts
from tokenmill.corpus.dedup.letters import locate_letters
from tokenmill.corpus.dedup.outline import Outline
from tokenmill.utils.jit import compile_kernel
from tokenmill.utils.string_array import ByteArray, Int64Array, compute_offsets


class Layout:
    """A span is kept text between cuts. A piece is a document of the output: its joined spans."""

    def __init__(self, outline: Outline, cuts: Cuts) -> None:
        self._outline, text_offsets = outline, outline.text_offsets
        rows = self.cut_rows = outline.find_rows(cuts.starts)
        is_first = cuts.starts == outline.paragraph_offsets[rows]
        is_last = cuts.stops == outline.paragraph_offsets[rows + 1]
        self.is_whole = is_first & is_last
        # A cut includes the separator before it, and the one after it unless text follows directly.
        keeps_separator = cuts.is_joined | np.isin(cuts.stops, cuts.starts)
        inner_ends = np.where(
            keeps_separator,
            outline.ends[cuts.stops - 1],
            outline.starts.take(cuts.stops, mode="clip"),
        )
        self.cut_starts = np.where(is_first, text_offsets[rows], outline.ends[cuts.starts - 1])
        self.cut_ends = np.where(is_last, text_offsets[rows + 1], inner_ends)

        # Each document has one span more than it has cuts.
        span_rows = np.insert(np.arange(len(text_offsets) - 1), rows + 1, rows)
        starts = np.insert(text_offsets[:-1], rows + 1, self.cut_ends)
        ends = np.insert(text_offsets[1:], rows, self.cut_starts)
        starts_piece = np.insert(np.ones(len(text_offsets) - 1, bool), rows + 1, ~cuts.is_joined)
        is_span = (starts < ends) | (np.diff(text_offsets) == 0)[span_rows]
        self.span_rows, self.span_starts = span_rows[is_span], starts[is_span]
        self.span_ends, self.starts_piece = ends[is_span], starts_piece[is_span]

    def locate_survivors(
        self, data: ByteArray, rows: Int64Array, positions: Int64Array, distances: Int64Array
    ) -> tuple[Int64Array, Int64Array]:
        """Return the piece number and the character offset in it of each location.

        The number is 0 for a document that is not divided.
        """
        numbers, offsets = np.zeros((2, len(rows)), np.int64)
        first_spans, stop_spans = np.searchsorted(self.span_rows, [rows, rows + 1])
        is_kept = first_spans < stop_spans
        first_spans, last_spans = first_spans[is_kept], stop_spans[is_kept] - 1
        document_starts = self._outline.document_letter_offsets[rows[is_kept]]
        letters = document_starts + positions[is_kept]
        anchors = self._find_bytes(data, letters)
        targets = self._find_bytes(data, np.maximum(letters - distances[is_kept], document_starts))
        is_start = letters - distances[is_kept] <= document_starts
        targets[is_start] = self.span_starts[first_spans[is_start]]

        span_pieces = np.cumsum(self.starts_piece) - 1
        anchor_spans = np.searchsorted(self.span_ends, anchors, side="right")
        pieces = span_pieces[anchor_spans.clip(first_spans, last_spans)]
        is_divided = span_pieces[first_spans] < span_pieces[last_spans]
        numbers[is_kept] = (pieces - span_pieces[first_spans] + 1) * is_divided

        piece_spans, stop_spans = np.searchsorted(span_pieces, [pieces, pieces + 1])
        spans = np.searchsorted(self.span_ends, targets, "right").clip(piece_spans, stop_spans - 1)
        targets = targets.clip(self.span_starts[spans], self.span_ends[spans])
        starts, ends, targets = _convert_to_characters(
            data, self.span_starts, self.span_ends, targets
        )
        kept_offsets = compute_offsets(ends - starts)
        offsets[is_kept] = kept_offsets[spans] - kept_offsets[piece_spans] + targets - starts[spans]
        return numbers, offsets

    def _find_bytes(self, data: ByteArray, letters: Int64Array) -> Int64Array:
        """Return the offset of each letter, or of the start of a paragraph if one is near."""
        outline = self._outline
        if not len(outline.starts):
            return letters
        paragraphs = outline.find_paragraphs(letters).clip(max=len(outline.starts) - 1)
        counts = letters - outline.letter_offsets[paragraphs]
        is_near_next = outline.letter_offsets[paragraphs + 1] - letters < counts.clip(
            max=MIN_CHUNK_LETTERS // 2
        )
        is_near_next &= paragraphs + 1 < len(outline.starts)
        counts[is_near_next | (counts < MIN_CHUNK_LETTERS // 2)] = 0
        return locate_letters(data, outline.starts[paragraphs + is_near_next], counts)


def _convert_to_characters(data: ByteArray, *byte_offsets: Int64Array) -> list[Int64Array]:
    """Return the number of characters before each offset of each array."""
    offsets, indices = np.unique(np.concatenate(byte_offsets), return_inverse=True)
    counts = np.empty_like(offsets)
    _count_characters(data, offsets, counts)
    return np.split(counts[indices], np.cumsum(list(map(len, byte_offsets[:-1]))))


@compile_kernel
def _count_characters(data: ByteArray, offsets: Int64Array, counts: Int64Array) -> None:
    start, count = np.uint64(0), np.uint32(0)
    for index in range(len(offsets)):
        end = np.uint64(offsets[index])
        for offset in range(start, end):
            count = np.uint32(count + (data[offset] & 0xC0 != 0x80))
        counts[index], start = count, end
