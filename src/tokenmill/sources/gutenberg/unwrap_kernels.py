"""Numba kernels that measure and join lines. unwrap.py selects the separators between them."""

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.string_array import ByteArray

Lines = NDArray[np.int32]

# The rows of `measure_lines`. Widths are in columns, of which a CJK character takes two.
START = 0  # offset of the first byte after the indent
END = 1  # offset after the last byte that is not a space
INDENT = 2
WIDTH = 3  # with the indent
FIRST_WORD = 4  # width of the first word
FIRST = 5  # code point of the first character
INITIAL = 6  # code point of the first letter or digit of the first word
LAST = 7  # code point of the last character before any emphasis mark
GAPS = 8  # runs of three or more spaces, as between the columns of a table
CAPITALS = 9  # number of A-Z in the first _NAME_BYTES bytes, before any a-z
BLANK_LINES_BEFORE = 10

# The separators that `join_lines` writes before a line.
NOTHING, SPACE, NEWLINE, BLANK_LINE = range(4)

_TAB, _NEWLINE, _SPACE, _UNDERSCORE, _BRACE = b"\t\n _{"
_IS_MARK = np.isin(np.arange(256), list(b"_=#~"))
_MAX_EMPHASIS_BYTES = 4000
_NAME_BYTES = 10


@compile_subroutine
def _get_space_size(data: ByteArray, offset: int) -> int:
    """Return the byte length of a space, control character or U+3000 at `offset`, or 0."""
    byte = data[offset]
    if byte <= _SPACE:
        return 1
    if (
        byte == 0xE3
        and offset + 2 < len(data)
        and data[offset + 1] == 0x80
        and data[offset + 2] == 0x80
    ):
        return 3
    return 0


@compile_subroutine
def _decode_code_point(data: ByteArray, offset: int) -> int:
    """Return the code point at `offset`, or U+FFFF if it is larger or truncated."""
    byte = int(data[offset])
    if byte < 0x80:
        return byte
    if byte < 0xE0 and offset + 1 < len(data):
        return (byte & 0x1F) << 6 | int(data[offset + 1]) & 0x3F
    if byte < 0xF0 and offset + 2 < len(data):
        return (
            (byte & 0x0F) << 12 | (int(data[offset + 1]) & 0x3F) << 6 | int(data[offset + 2]) & 0x3F
        )
    return 0xFFFF


@compile_subroutine
def _get_column_width(byte: int) -> int:
    """Return the width of the character that starts with `byte`: 2 from 0xE3 (CJK) upwards."""
    return (byte & 0xC0 != 0x80) + (byte >= 0xE3)


@compile_kernel
def measure_lines(data: ByteArray, bounds: NDArray[np.int64], lines: Lines) -> int:
    """Fill a column of `lines` (11 x len(bounds)) for each line that is not blank, and count those.

    `bounds` holds -1, the offset of each newline in `data`, and then the length of `data`.
    """
    line_count = blank_line_count = 0
    for line_index in range(len(bounds) - 1):
        start, end = bounds[line_index] + 1, bounds[line_index + 1]
        indent = 0
        while start < end and _get_space_size(data, start):
            indent += 4 if data[start] == _TAB else _get_column_width(data[start])
            start += _get_space_size(data, start)
        if start >= end:
            blank_line_count += 1
            continue
        last_offset = end - 1
        while last_offset > start and (
            data[last_offset] & 0xC0 == 0x80 or _get_space_size(data, last_offset)
        ):
            last_offset -= 1
            if _get_space_size(data, last_offset + 1):
                end = last_offset + 1
        line = data[start:end]
        width = gap_count = first_word_width = capital_count = 0
        for offset in range(len(line)):
            width += _get_column_width(line[offset])
        for offset in range(len(line) - 2):
            gap_count += (
                (line[offset] == _SPACE)
                & (line[offset + 1] == _SPACE)
                & (line[offset + 2] == _SPACE)
            )
        for offset in range(len(line)):
            if line[offset] == _SPACE:
                break
            first_word_width += _get_column_width(line[offset])
            if line[offset] >= 0xE3:
                break
        for offset in range(min(len(line), _NAME_BYTES)):
            if 0x61 <= line[offset] <= 0x7A:
                break
            capital_count += 0x41 <= line[offset] <= 0x5A
        lines[START, line_count], lines[END, line_count] = start, end
        lines[INDENT, line_count], lines[WIDTH, line_count] = indent, indent + width
        lines[FIRST_WORD, line_count], lines[CAPITALS, line_count] = first_word_width, capital_count
        lines[FIRST, line_count] = _decode_code_point(data, start)
        while start < last_offset and data[start] != _SPACE and not _is_letter(data, start):
            start += 1
        lines[INITIAL, line_count] = _decode_code_point(data, start)
        if (
            data[last_offset] == _UNDERSCORE
            and last_offset > start
            and data[last_offset - 1] < 0x80
        ):
            last_offset -= 1
        lines[LAST, line_count] = _decode_code_point(data, last_offset)
        lines[GAPS, line_count], lines[BLANK_LINES_BEFORE, line_count] = gap_count, blank_line_count
        line_count, blank_line_count = line_count + 1, 0
    return line_count


@compile_subroutine
def _is_letter(data: ByteArray, offset: int) -> bool:
    """Return whether a letter or digit is at `offset`. Excludes CJK and punctuation blocks."""
    if not 0 <= offset < len(data):
        return False
    while offset > 0 and data[offset] & 0xC0 == 0x80:
        offset -= 1
    byte = data[offset]
    return bool(0x30 <= byte <= 0x39 or 0x61 <= byte | 0x20 <= 0x7A or 0xC3 <= byte <= 0xE1)


@compile_subroutine
def _is_space(data: ByteArray, offset: int) -> bool:
    return not 0 <= offset < len(data) or bool(data[offset] <= _SPACE)


@compile_subroutine
def _find_closing_mark(data: ByteArray, offset: int) -> int:
    """Return the offset of the mark that closes the emphasis at `offset`.

    Return `offset` for an unpaired mark, and -1 if the byte is not an emphasis mark.
    """
    mark = data[offset]
    if (offset and data[offset - 1] == mark) or (
        offset + 1 < len(data) and data[offset + 1] == mark
    ):
        return -1
    # Only italics can start or end inside a word, or lack a closing mark.
    is_italic, inside_word = mark == _UNDERSCORE, _is_letter(data, offset - 1)
    if offset + 1 < len(data) and data[offset + 1] == _BRACE:  # a subscript: H_{2}O
        return -1
    unpaired_result = offset if is_italic and inside_word != _is_letter(data, offset + 1) else -1
    if is_italic and _is_space(data, offset - 1) != _is_space(data, offset + 1):
        unpaired_result = offset
    if _is_space(data, offset + 1) or (inside_word and not is_italic):
        return unpaired_result
    for end in range(offset + 1, min(offset + _MAX_EMPHASIS_BYTES, len(data))):
        if data[end] == mark:
            ends_word = not _is_letter(data, end + 1)
            if is_italic:  # keep the underscores of snake_case_names
                return end if ends_word or not inside_word else -1
            return end if ends_word and not _is_space(data, end - 1) else -1
        if data[end] == _NEWLINE and data[end - 1] == _NEWLINE:
            break
    return unpaired_result


@compile_kernel
def join_lines(
    data: ByteArray, lines: Lines, separators: ByteArray, output_buffer: ByteArray
) -> int:
    """Write the lines to `output_buffer`, each after its separator, and return the size.

    Collapse runs of spaces, and remove the marks of _italics_, =bold=, #bold# and ~small print~.
    `output_buffer` must have at least `len(data)` bytes plus one per line.
    """
    size = 0
    italics_end = other_end = -1
    for line_index in range(len(separators)):
        separator = separators[line_index]
        if size and separator != NOTHING:
            # Trim whitespace left by a mark that was alone on the previous line or at its end.
            while size and output_buffer[size - 1] <= _SPACE:
                size -= 1
                separator = max(
                    separator, np.uint8(NEWLINE if output_buffer[size] == _NEWLINE else SPACE)
                )
            for _ in range(1 + (separator == BLANK_LINE)):
                output_buffer[size] = _SPACE if separator == SPACE else _NEWLINE
                size += 1
        after_space = True
        for offset in range(lines[START, line_index], lines[END, line_index]):
            byte = data[offset]
            if _IS_MARK[byte]:
                if byte == _UNDERSCORE and italics_end < offset:
                    italics_end = _find_closing_mark(data, offset)
                    if italics_end >= offset:
                        continue
                elif byte != _UNDERSCORE and other_end < offset:
                    other_end = _find_closing_mark(data, offset)
                    if other_end >= offset:
                        continue
                elif offset in (italics_end, other_end):
                    continue
            is_space = byte <= _SPACE
            output_buffer[size] = _SPACE if is_space else byte
            size += not (is_space & after_space)
            after_space = is_space
    return size
