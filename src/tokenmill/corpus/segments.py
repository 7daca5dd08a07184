"""Segments: the paragraphs of texts, with the oversized ones subdivided, and their letters."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.letters import extract_letters
from tokenmill.corpus.paragraphs import find_paragraphs
from tokenmill.documents.pieces import mark_changes
from tokenmill.utils.string_array import Array, Int64Array, StringArray

#: Text that runs on for longer than this has lost its paragraph breaks.
MAX_PARAGRAPH_BYTES = 1 << 16
#: A subdivided paragraph yields segments of at least this fraction of the size limit.
MIN_SEGMENT_FRACTION = 1 / 16
#: The distance within which a line end is preferred to a sentence end, and that to a space.
SEARCH_BYTES = 1024
#: A match runs on for a few letters by chance, so a segment needs this many to be part of it.
MIN_OVERLAP_LETTERS = 12

_CUT_PATTERNS = [
    re.compile(pattern.encode())
    for pattern in (
        r"\n(?=[ \t]*+\S)",
        r"(?:[.!?][\"')]?|।|؟) ++(?=\S)|(?:。|！|？)(?:」|”)?+(?=\S)",
        r" (?=\S)",
    )
]
_CHARACTER_START = re.compile(rb"[^\x80-\xbf\s]")


class Segments(NamedTuple):
    """Spans of the data of a `StringArray`. They cover each text that is not blank."""

    rows: Int64Array
    starts: Int64Array
    ends: Int64Array
    #: One string for each segment.
    letters: StringArray
    #: The same letters, as one string for each text.
    text_letters: StringArray

    def find_overlaps(self, starts: Int64Array, ends: Int64Array) -> tuple[Int64Array, Int64Array]:
        """Return the first index and the stop index of the segments of each span of letters."""
        offsets, sizes = self.letters.offsets, np.diff(self.letters.offsets)
        firsts = np.searchsorted(offsets, starts, "right") - 1
        stops = np.searchsorted(offsets, ends)
        min_overlaps = np.minimum((ends - starts) // 2, MIN_OVERLAP_LETTERS)
        firsts += offsets[firsts + 1] - starts < np.minimum(min_overlaps, sizes[firsts])
        stops -= ends - offsets[stops - 1] < np.minimum(min_overlaps, sizes[stops - 1])
        return firsts, stops


def mark_ranges(firsts: Array, stops: Array, count: int) -> NDArray[np.bool]:
    """Return a mask of the indices below `count` that lie in any range `firsts[i]:stops[i]`."""
    steps = np.bincount(firsts, minlength=count + 1) - np.bincount(stops, minlength=count + 1)
    return np.cumsum(steps[:count]) > 0


def find_segments(
    texts: StringArray, max_bytes: Int64Array | int = MAX_PARAGRAPH_BYTES
) -> Segments:
    """Return the segments of `texts`. `max_bytes` limits a paragraph, and may be given by text."""
    paragraphs = find_paragraphs(texts)
    rows = paragraphs.rows
    starts = np.where(mark_changes(rows), texts.offsets[rows], paragraphs.starts)
    limits = np.broadcast_to(max_bytes, len(texts))[rows]
    cuts = [
        (index + 1, offset)
        for index in np.flatnonzero(paragraphs.ends - paragraphs.starts > limits).tolist()
        for offset in _iterate_cuts(
            texts.data.data,
            int(paragraphs.starts[index]),
            int(paragraphs.ends[index]),
            int(limits[index] * MIN_SEGMENT_FRACTION),
        )
    ]
    if cuts:
        indices, offsets = np.array(cuts).T
        rows = np.insert(rows, indices, rows[indices - 1])
        starts = np.insert(starts, indices, offsets)
    ends = texts.offsets[rows + 1]
    ends[:-1] = np.minimum(ends[:-1], starts[1:])
    letters = extract_letters(texts.data, starts, ends)
    text_offsets = letters.offsets[np.searchsorted(rows, np.arange(len(texts) + 1))]
    return Segments(rows, starts, ends, letters, StringArray(letters.data, text_offsets))


def _iterate_cuts(data: memoryview, start: int, end: int, min_bytes: int) -> Iterator[int]:
    """Yield offsets at least `min_bytes` apart: after a line, a sentence, a word or a character."""
    while end - start > 2 * min_bytes:
        low = start + min_bytes
        high = min(low + SEARCH_BYTES, end)
        matches = (pattern.search(data, low, high) for pattern in _CUT_PATTERNS)
        if (match := next(filter(None, matches), None)) and (high < end or match[0] != b" "):
            start = match.end()
        elif high < end and (match := _CHARACTER_START.search(data, low, end)):
            start = match.start()
        else:
            return
        yield start
