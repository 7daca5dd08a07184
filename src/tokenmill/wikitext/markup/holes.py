"""Remove sentences with a hole: a gap whose call would have supplied words of the sentence.

A hole inside brackets removes only its clause within the brackets, because the sentence is complete
without that clause.
"""

import numpy as np

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.wikitext.markup.blocks import remove_empty_headings
from tokenmill.wikitext.markup.braces import IndexArray
from tokenmill.wikitext.markup.characters import (
    CLAUSE_END,
    CLOSING,
    DASH_OR_SLASH,
    DIGIT,
    GAP_MARKER,
    INFIX,
    LINE_BOUNDARY,
    LOWERCASE,
    OPENING,
    SEPARATOR,
    TERMINATOR,
    TRAILING,
    UNSPACED,
    UPPERCASE,
    WORD,
    WORD_SPACE,
    read_next,
    read_previous,
    skip_backward,
    skip_forward,
)
from tokenmill.wikitext.markup.scanning import (
    ASIDE,
    COLON,
    COMMA,
    GAP,
    HEADING_LEVEL,
    NEWLINE,
    SPACE,
    VALUE,
    ByteArray,
    Int64Array,
    copy_until,
    count_run,
    find_stop_byte,
    get_byte,
    pack_stop_bytes,
)
from tokenmill.wikitext.markup.sentences import (
    find_enclosure,
    find_sentence_end,
    find_sentence_start,
)

_GAP_START, _GAP_OR_LINE_END = pack_stop_bytes(bytes([GAP])), pack_stop_bytes(bytes([GAP, NEWLINE]))
_MARKERS = bytes(range(SPACE))


def remove_incomplete_sentences(text: bytes, word_table: Int64Array) -> tuple[bytes, list[bytes]]:
    """Return the output of `join_blocks` without incomplete sentences, and those sentences.

    All gap and heading markers are removed, except the GAPs that `close_gaps` must repair.
    """
    output, spans = np.empty(len(text) + 2, np.uint8), np.empty((len(text) + 1, 2), np.int32)
    length, span_count = _remove_holes(text, word_table, spans, np.zeros(6, np.int64), output)
    removed = [
        text[start:end].translate(None, _MARKERS).strip()
        for start, end in spans[:span_count].tolist()
    ]
    return output[:length].tobytes(), removed


@compile_kernel
def _remove_holes(
    text: bytes,
    word_table: Int64Array,
    spans: IndexArray,
    heading_starts: Int64Array,
    output: ByteArray,
) -> tuple[int, int]:
    """Write to `output`, uint8[len(text) + 2], and return the length and the span count.

    `spans`, int32[len(text) + 1, 2], receives the removed spans. `heading_starts` is as in
    blocks.py.
    """
    span_count = _find_spans(text, word_table, spans)
    spans[span_count, 0] = len(text) + 1
    index = write_index = span_index = newline_count = 0
    while index < len(text):
        if text[index] == NEWLINE:
            newline_count = max(newline_count, min(count_run(text, index), 2))
            index += count_run(text, index)
            continue
        level = count_run(text, index) if text[index] == HEADING_LEVEL else 0
        if level:
            write_index = remove_empty_headings(heading_starts, level - 1, write_index)
        line_start, first_span = write_index, span_index
        for _ in range(newline_count if write_index else 0):
            output[write_index] = NEWLINE
            write_index += 1
        content_start = write_index
        index, write_index, span_index = _copy_line(
            text, index + level, spans, span_index, output, write_index
        )
        while (
            span_index > first_span
            and write_index > content_start
            and output[write_index - 1] in (SPACE, GAP)
        ):
            write_index -= 1
        if write_index == content_start:
            write_index = line_start
            continue
        newline_count = 0
        if level:
            heading_starts[level - 1] = line_start + 1
        else:
            for heading_level in range(6):
                heading_starts[heading_level] = 0
    return remove_empty_headings(heading_starts, 0, write_index), span_count


@compile_subroutine
def _copy_line(
    text: bytes, index: int, spans: IndexArray, span_index: int, output: ByteArray, write_index: int
) -> tuple[int, int, int]:
    """Copy a line, skipping `spans`. Return the new read, write and span indices."""
    while True:
        start = index
        index, write_index = copy_until(text, index, _GAP_OR_LINE_END, output, write_index)
        if start <= spans[span_index, 0] <= index:
            write_index, index = write_index - (index - spans[span_index, 0]), spans[span_index, 1]
            span_index += 1
            needs_repair = bool(read_next(text, index)[0] & (CLOSING | CLAUSE_END))
        elif get_byte(text, index) == GAP:
            is_attached = read_previous(text, index)[0] & (WORD | TERMINATOR)
            index += 1 + (get_byte(text, index + 1) in (ASIDE, VALUE))
            next_classes = read_next(text, index)[0]
            needs_repair = not is_attached or not (
                next_classes & (TERMINATOR | LINE_BOUNDARY)
                or (next_classes & WORD_SPACE and read_next(text, index + 1)[0] & WORD)
            )
        else:
            return index, write_index, span_index
        if needs_repair:
            output[write_index] = GAP
            write_index += 1


@compile_subroutine
def _find_spans(text: bytes, word_table: Int64Array, spans: IndexArray) -> int:
    """Write the disjoint spans to remove to `spans`, in order, and return their count."""
    index = span_count = sentence_end = 0
    while True:
        gap_index = find_stop_byte(text, index, _GAP_START)
        if gap_index == len(text):
            return span_count
        index, has_words, is_value = _read_gaps(text, gap_index)
        if not (has_words and _is_hole(text, gap_index, index, is_value)):
            continue
        start, end = find_enclosure(text, gap_index, OPENING, CLOSING)
        if end:
            start, index = _find_clause(text, gap_index, start, end)
        else:
            start = find_sentence_start(text, gap_index, sentence_end, word_table)
            index = sentence_end = find_sentence_end(text, index, word_table)
        while span_count and spans[span_count - 1, 1] > start:
            span_count -= 1
            start = min(start, spans[span_count, 0])
        spans[span_count, 0], spans[span_count, 1] = start, index
        span_count += 1


@compile_subroutine
def _read_gaps(text: bytes, index: int) -> tuple[int, bool, bool]:
    """Read the gap at `index` and, unless it is an ASIDE, the gaps joined by dashes or spaces.

    Return their end index, whether they may replace words, and whether one is a VALUE gap.
    """
    if get_byte(text, index + 1) == ASIDE:
        return index + 2, False, False
    is_attached = read_previous(text, index)[0] & (WORD | TERMINATOR | TRAILING)
    is_value, end, joiners = False, index, DASH_OR_SLASH | (0 if is_attached else WORD_SPACE)
    while get_byte(text, index) == GAP:
        is_value |= get_byte(text, index + 1) == VALUE
        end = index + 1 + (get_byte(text, index + 1) in (ASIDE, VALUE))
        index = skip_forward(text, end, joiners)[1]
    return end, True, is_value


@compile_subroutine
def _is_hole(text: bytes, start: int, end: int, is_value: bool) -> bool:
    """Return whether the gaps in text[start:end] replace words of a sentence."""
    adjacent_classes = skip_backward(text, start, GAP_MARKER)[0]
    is_attached = not adjacent_classes & (WORD_SPACE | LINE_BOUNDARY)
    left_classes, left_end = skip_backward(text, start, GAP_MARKER | WORD_SPACE)
    right_classes = skip_forward(text, end, WORD_SPACE)[0]
    precedes_word = read_next(text, end)[0] & WORD
    if skip_backward(text, left_end, TRAILING)[0] & (TERMINATOR | LINE_BOUNDARY):
        # A gap between sentences is a note or a box, unless the next sentence lacks its start.
        if is_attached and get_byte(text, end) == SPACE:
            return False
        if not is_attached and left_classes & TERMINATOR and right_classes & (CLOSING | TERMINATOR):
            return True  # the period before the gap ends an abbreviation: "(b. {{x}})"
        return bool(
            right_classes & (LOWERCASE | SEPARATOR | INFIX) or (is_value and right_classes & WORD)
        )
    if left_classes & (OPENING | SEPARATOR) and right_classes & (CLOSING | SEPARATOR):
        # A whole aside, or one member of an enumeration. A value between commas may be an
        # apposition, and would leave a comma between a subject and its verb.
        is_apposition = is_value and text[left_end - 1] == COMMA and get_byte(text, end) == COMMA
        return is_apposition and find_enclosure(text, start, OPENING, CLOSING)[1] == 0
    if is_value:
        return True
    if right_classes & LINE_BOUNDARY:
        # After a title or a date, the gap is an annotation of the list item.
        word_start = skip_backward(text, left_end, WORD)[1]
        if left_classes & TRAILING or read_next(text, word_start)[0] & (UPPERCASE | DIGIT):
            return False
    if not is_attached or left_classes & UNSPACED or text[left_end - 1] == COLON:
        return True
    # A note is attached to the word or the punctuation before it.
    if left_classes & TRAILING:  # may be an opening straight quote
        return bool(precedes_word) or get_byte(text, left_end - 2) == SPACE
    return bool(precedes_word if left_classes & WORD else not left_classes & (SEPARATOR | INFIX))


@compile_subroutine
def _find_clause(text: bytes, gap_index: int, start: int, end: int) -> tuple[int, int]:
    """Narrow text[start:end], the content of brackets, to the semicolons around `gap_index`."""
    index, depth = start, 0
    while index < end:
        classes, next_index = read_next(text, index)
        depth += bool(classes & OPENING) - bool(classes & CLOSING)
        if depth == 0 and classes & CLAUSE_END:
            if index > gap_index:
                return start, index
            start = next_index
        index = next_index
    return start, end
