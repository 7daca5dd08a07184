"""Where a text may be cut, judged by the characters at the ends of its paragraphs."""

from functools import cache

import numpy as np

from tokenmill.corpus.dedup.evidence import Mask
from tokenmill.corpus.dedup.outline import Outline
from tokenmill.utils.string_array import ByteArray, Int64Array

#: A cut gives up at most this much duplicate text to reach a boundary that reads well.
MAX_CONTEXT_BYTES = 1000
#: A longer paragraph without final punctuation is not a heading.
MAX_HEADING_BYTES = 200

_DIALOGUE, _LOWER_CASE, _HEADING_MARK, _SENTENCE_END, _QUESTION, _LEAD_IN = (
    1 << bit for bit in range(6)
)
_CHARACTER_FLAGS = {
    _DIALOGUE: '-–—―«»"“„‘‹「『',
    _HEADING_MARK: "#",
    _SENTENCE_END: ".!…。！।॥۔።։»«\"”“’')]）」』`",
    _QUESTION: "?？؟",
    _LEAD_IN: ":,;：，、；،",
}
#: The alphabets with case are below this code point.
_CASED_LIMIT = 0x590


class Boundaries:
    """Masks by paragraph. Boundary `i` precedes paragraph `i`."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        first, last = (
            _build_flag_table().take(characters, mode="clip")
            for characters in (outline.first_characters, outline.last_characters)
        )
        is_short = outline.ends - outline.starts < MAX_HEADING_BYTES
        is_unpunctuated = last & (_SENTENCE_END | _QUESTION | _LEAD_IN) == 0
        self.is_dialogue: Mask = first & _DIALOGUE != 0
        self.is_heading: Mask = (first & _HEADING_MARK != 0) | (is_short & is_unpunctuated)
        self.is_marked_heading: Mask = first & _HEADING_MARK != 0
        self.is_lead_in: Mask = last & _LEAD_IN != 0
        self.is_edge = outline.mark_edges()
        is_open = self.get_previous(last & (_QUESTION | _LEAD_IN) != 0)
        self._is_reply = is_open | self.get_next(self.is_dialogue)
        self._is_dependent = is_open | self.get_next(first & _LOWER_CASE != 0)

    def get_previous(self, mask: Mask) -> Mask:
        """Return, by boundary, the value of `mask` before it; False at the edge of a document."""
        return np.append(False, mask) & ~self.is_edge

    def get_next(self, mask: Mask) -> Mask:
        return np.append(mask, False) & ~self.is_edge

    def shrink_runs(self, starts: Int64Array, stops: Int64Array) -> tuple[Int64Array, Int64Array]:
        """Return runs of paragraphs, less those that the text on either side needs.

        That is the rest of a sentence and the answer to a question at the start, and a heading and
        the opening of a dialogue at the end. A run may become empty.
        """
        offsets = np.append(self._outline.starts, self._outline.text_offsets[-1])
        candidates = np.flatnonzero(~self._is_dependent)
        later = candidates[np.searchsorted(candidates, starts)]
        starts = np.where(offsets[later] - offsets[starts] <= MAX_CONTEXT_BYTES, later, starts)

        is_bound = self._is_dependent | self.get_previous(self.is_heading & ~self._outline.is_block)
        # A dialogue that began too far back is entered at an earlier speech.
        previous_stops = stops - self._is_reply[stops]
        new_stops = previous_stops
        for is_excluded, limits in ((is_bound, previous_stops), (is_bound | self._is_reply, stops)):
            candidates = np.flatnonzero(~is_excluded)
            earlier = candidates[np.searchsorted(candidates, limits, side="right") - 1]
            is_near = offsets[limits] - offsets[earlier] <= MAX_CONTEXT_BYTES
            new_stops = np.where(is_near, earlier, new_stops)
        return starts, np.maximum(starts, new_stops)


@cache
def _build_flag_table() -> ByteArray:
    """Return the flags of each code point; the last element stands for all higher ones."""
    table = np.zeros(0x10000, np.uint8)
    table[:_CASED_LIMIT] = [_LOWER_CASE * chr(code).islower() for code in range(_CASED_LIMIT)]
    for flag, characters in _CHARACTER_FLAGS.items():
        table[list(map(ord, characters))] |= flag
    return table
