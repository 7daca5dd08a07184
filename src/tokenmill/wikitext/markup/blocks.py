"""Join lines with markers into paragraphs, lists and headings, by MediaWiki's rules."""

import numpy as np

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.wikitext.markup.scanning import (
    ALPHANUMERIC,
    ASIDE,
    BAR,
    BLANK,
    BLOCK,
    BREAK,
    CITATION,
    END_VERBATIM,
    EXCLAMATION,
    GAP,
    HEADING,
    HEADING_LEVEL,
    IN_DIVISION,
    IN_ITEM,
    IN_PARAGRAPH,
    INDENT,
    NAVIGATION,
    NEWLINE,
    SPACE,
    TAB,
    VALUE,
    VERBATIM,
    ZERO_WIDTH,
    ByteArray,
    Int64Array,
    copy_until,
    find_stop_byte,
    get_byte,
    make_byte_set,
    pack_stop_bytes,
    skip_bytes,
)

MIN_DIVISION_TEXT_BYTES = 300

_DROPPED, _PARAGRAPH, _ITEM, _PREFORMATTED, _HEADING_LINE = range(5)

_BOUNDARIES = make_byte_set([NEWLINE, *range(BLOCK, HEADING + 6)])
_CONTROL = pack_stop_bytes(b"\n", below=SPACE)
_BULLETS = make_byte_set(b"*#:;")
_GAPS = make_byte_set([GAP, ASIDE, VALUE, SPACE, TAB])
_INVISIBLE = make_byte_set([GAP, ASIDE, VALUE, SPACE, TAB, ZERO_WIDTH])
_CELL_OR_END = pack_stop_bytes(b"|!\n")
# Letters and digits, by their first byte. 0xC2 and 0xE2 start punctuation and symbols.
_NON_WORD = ~(ALPHANUMERIC | make_byte_set({*range(0xC3, 0xF5)} - {0xE2}) | _BOUNDARIES)
_NOT_PLAIN = pack_stop_bytes(b"\x7f\xc2\xe2\xef", below=SPACE, double_space=True)


def join_blocks(lines: bytes) -> bytes:
    """Join `lines`, with a blank line between blocks and a newline between list items.

    The markers of gaps, verbatim text and heading levels are kept.
    """
    lines = lines if lines.endswith(b"\n") else lines + b"\n"
    output = np.empty(3 * len(lines) + 2, np.uint8)
    return output[: _join_blocks(lines, np.zeros(6, np.int64), output)].tobytes()


@compile_kernel
def _join_blocks(text: bytes, heading_starts: Int64Array, output: ByteArray) -> int:
    """Write to `output`, uint8[3 * len(text) + 2], and return the length.

    `text` ends with a newline. `heading_starts`, int64[6] of zeros, holds for each level 1 + the
    output index of a heading that has no content yet. Such a heading is removed when its section
    ends.
    """
    index = write_index = 0
    context, previous_kind, is_continuation = BLOCK, _DROPPED, False
    while index < len(text):
        end = _find_boundary(text, index)
        has_boundary = get_byte(text, end) > NEWLINE
        kind, start = _classify_line(text, index, has_boundary, context)
        if (
            is_continuation
            and previous_kind == _PARAGRAPH
            and _is_gap_in_sentence(text, index, start)
        ):
            kind, start = _PARAGRAPH, index
        is_item, is_dropped = kind == _ITEM, kind == _DROPPED
        if is_dropped or (has_boundary and context != IN_PARAGRAPH):
            is_continuation = False
        level = -1
        while True:
            if level >= 0:
                write_index, kind = (
                    remove_empty_headings(heading_starts, level, write_index),
                    _HEADING_LINE,
                )
            elif context == IN_ITEM or is_item:
                kind = _ITEM
            elif kind == _HEADING_LINE or has_boundary:
                kind = _PARAGRAPH
            # Short text directly inside a <div> is a caption, a legend or a notice.
            is_caption = has_boundary and context == IN_DIVISION and kind == _PARAGRAPH
            is_caption = is_caption and end - start < MIN_DIVISION_TEXT_BYTES
            should_join = is_continuation and kind == previous_kind
            is_visible = not is_dropped and (not is_caption or get_byte(text, start) == VERBATIM)
            is_visible = (
                is_visible and get_byte(text, skip_bytes(text, start, _INVISIBLE)) != NAVIGATION
            )
            if is_visible and (
                (should_join and not is_item) or skip_bytes(text, start, _NON_WORD) < end
            ):
                if kind == _HEADING_LINE:
                    heading_starts[level] = write_index + 1
                else:
                    for heading_level in range(6):
                        heading_starts[heading_level] = 0
                if write_index and should_join and not is_item and kind != _PREFORMATTED:
                    write_index = _write_space(output, write_index)
                elif write_index:
                    write_index = _end_line(
                        output, write_index, not (should_join or kind == previous_kind == _ITEM)
                    )
                for _ in range(level + 1):
                    output[write_index] = HEADING_LEVEL
                    write_index += 1
                write_index = _write_text(text, start, kind == _HEADING_LINE, output, write_index)
                previous_kind, is_continuation = kind, True
            if get_byte(text, end) <= NEWLINE:
                break
            level = text[end] - HEADING
            if level < 0:
                context = text[end]
            start, end, is_continuation = end + 1, _find_boundary(text, end + 1), False
        if is_item or (has_boundary and context < IN_PARAGRAPH):
            is_continuation = False
        index = end + 1
    write_index = remove_empty_headings(heading_starts, 0, write_index)
    while write_index and output[write_index - 1] in (SPACE, NEWLINE, INDENT):
        write_index -= 1
    return write_index


@compile_subroutine
def _find_boundary(text: bytes, index: int) -> int:
    while True:
        index = find_stop_byte(text, index, _CONTROL)
        if index == len(text) or _BOUNDARIES[text[index]]:
            return index
        index += 1


@compile_subroutine
def _classify_line(text: bytes, index: int, has_boundary: bool, context: int) -> tuple[int, int]:
    """Return the kind of the line at `index` (_DROPPED if invisible) and its text's start."""
    first_index = skip_bytes(text, index, _GAPS)
    byte = get_byte(text, first_index)
    # Table rows occur outside a table if the template that opens the table is missing.
    if byte in (NEWLINE, BAR):
        return _DROPPED, first_index
    if (
        byte == EXCLAMATION
        and get_byte(text, find_stop_byte(text, first_index + 1, _CELL_OR_END)) != NEWLINE
    ):
        return _DROPPED, first_index
    if _BULLETS[text[index]]:
        start = skip_bytes(text, index, _BULLETS)
        is_citation = get_byte(text, skip_bytes(text, start, _INVISIBLE)) == CITATION
        return _DROPPED if is_citation else _ITEM, start
    if text[index] == SPACE and not has_boundary and context < IN_PARAGRAPH:
        return _PREFORMATTED, index
    return _PARAGRAPH, skip_bytes(text, index, BLANK)


@compile_subroutine
def _is_gap_in_sentence(text: bytes, index: int, end: int) -> bool:
    """Return whether text[index:end] is a line of gaps and the next line starts with a-z."""
    return (
        text[index] == GAP
        and get_byte(text, end) == NEWLINE
        and 97 <= get_byte(text, end + 1) <= 122
    )


@compile_subroutine
def remove_empty_headings(heading_starts: Int64Array, level: int, write_index: int) -> int:
    for heading_level in range(5, level - 1, -1):
        if heading_starts[heading_level]:
            write_index, heading_starts[heading_level] = heading_starts[heading_level] - 1, 0
    return write_index


@compile_subroutine
def _write_space(output: ByteArray, write_index: int) -> int:
    if write_index == 0 or output[write_index - 1] in (SPACE, NEWLINE, HEADING_LEVEL):
        return write_index
    output[write_index] = SPACE
    return write_index + 1


@compile_subroutine
def _end_line(output: ByteArray, write_index: int, add_blank_line: bool) -> int:
    while write_index and output[write_index - 1] in (SPACE, NEWLINE, INDENT):
        write_index -= 1
    if write_index == 0:
        return 0
    output[write_index] = output[write_index + 1] = NEWLINE
    return write_index + 1 + add_blank_line


@compile_subroutine
def _write_text(
    text: bytes, index: int, is_single_line: bool, output: ByteArray, write_index: int
) -> int:
    """Copy up to the next block boundary, collapsing spaces and dropping invisible characters."""
    while True:
        if text[index] != SPACE:
            index, write_index = copy_until(text, index, _NOT_PLAIN, output, write_index)
        byte = text[index]
        index += 1
        if _BOUNDARIES[byte]:
            return write_index
        if byte == BREAK and not is_single_line:
            write_index = _end_line(output, write_index, False)
        elif byte in (SPACE, TAB, BREAK):
            write_index = _write_space(output, write_index)
        elif byte in (GAP, VERBATIM, END_VERBATIM, INDENT) or (
            byte in (ASIDE, VALUE) and write_index > 0 and output[write_index - 1] == GAP
        ):
            output[write_index] = byte
            write_index += 1
        elif byte > 0x7F:
            length, is_space = _match_invisible_character(text, index - 1)
            if length == 0:
                output[write_index] = byte
                write_index += 1
            else:
                index += length - 1
                write_index = _write_space(output, write_index) if is_space else write_index


@compile_subroutine
def _match_invisible_character(text: bytes, index: int) -> tuple[int, bool]:
    """Return the length of the space or invisible character at `index` (or 0), and is_space."""
    second, third = get_byte(text, index + 1), get_byte(text, index + 2)
    if second < 0x80:
        return 0, False
    if text[index] == 0xC2:
        return 2 * (second in (0xA0, 0xAD)), second == 0xA0
    code_point = (text[index] & 15) << 12 | (second & 63) << 6 | third & 63 if third >= 0x80 else 0
    if 0x2000 <= code_point <= 0x200A or code_point in (0x2028, 0x2029, 0x202F):
        return 3, True
    # Thai, Khmer and related scripts separate words with the zero-width space.
    is_redundant = code_point == 0x200B and get_byte(text, index - 3) not in (0xE0, 0xE1)
    return 3 * (is_redundant or code_point in (0x200E, 0x200F, 0x2060, 0xFEFF)), False
