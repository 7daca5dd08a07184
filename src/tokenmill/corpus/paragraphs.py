"""Paragraphs: the units of text that dedup, decontamination and the split remove or keep whole.

Blank lines separate paragraphs. In a text without any, as most web text is, each line is one.
A fenced block, a run of program statements and a table are never divided.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.intrinsics import VECTOR_BYTES, scan_vector
from tokenmill.utils.jit import compile_inline, compile_kernel, compile_subroutine
from tokenmill.utils.string_array import ByteArray, Int64Array, StringArray

#: Longer lines are prose, and are not examined.
MAX_STATEMENT_BYTES = 160
MAX_TABLE_ROW_BYTES = 1000

#: The first attempt allocates for paragraphs of this mean size.
_EXPECTED_MIN_BYTES = 32

#: Line flags. A paragraph has the union of its lines' flags.
_CODE, _TABLE, _INDENTED = 1, 2, 4
#: Markdown's indentation of a code block.
_CODE_INDENTATION = 4
#: The first UTF-8 byte of `À`. Continuation bytes and the first byte of `»` are smaller.
_FIRST_LETTER_LEAD_BYTE = 0xC3
_NEWLINE, _CARRIAGE_RETURN, _TAB = b"\n\r\t"
_BACKTICK, _TILDE, _BAR, _SLASH, _EQUALS, _COLON, _SEMICOLON = b"`~|/=:;"
_OPEN_PARENTHESIS, _OPEN_BRACE, _CLOSE_BRACE = b"({}"
_SPACE, _COMMA, _ASTERISK, _AT_SIGN, _LESS_THAN, _GREATER_THAN = b" ,*@<>"
_STOP_AT_NEWLINE = int.from_bytes(b"\n" * 7, "little")
_STOP_AT_CELL_SEPARATOR = int.from_bytes(b"|" + b"\t" * 6, "little")
_STOP_AT_CODE_SYMBOL = int.from_bytes(b"/" + b"=" * 6, "little")
_CLASS_KEYWORD = np.frombuffer(b"class ", np.uint8)
_IS_BLANK_BYTE = np.array([byte in b" \t\r" for byte in range(256)])
_IS_SENTENCE_END_BYTE = np.array([byte in b".!?" for byte in range(256)])
_IS_NAME_BYTE = np.array([(chr(b).isalnum() and b < 128) or b in b"_.[]$" for b in range(256)])


class Paragraphs(NamedTuple):
    """The paragraphs of several texts, in order. Starts and ends are offsets in their `data`."""

    #: A paragraph includes the indentation of its first line.
    starts: Int64Array
    #: It excludes the line break of its last line.
    ends: Int64Array
    #: Text `i` has the paragraphs `offsets[i] : offsets[i + 1]`; a blank text has none.
    offsets: Int64Array
    #: Whether the paragraph contains code or a table.
    is_block: NDArray[np.bool]

    @property
    def rows(self) -> Int64Array:
        """The index of each paragraph's text."""
        return np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))


def find_paragraphs(texts: StringArray) -> Paragraphs:
    """Return the paragraphs of `texts`."""
    capacity = texts.nbytes // _EXPECTED_MIN_BYTES + len(texts)
    offsets = np.zeros(len(texts) + 1, np.int64)
    while True:
        (starts, ends), is_block = np.empty((2, capacity), np.int64), np.empty(capacity, bool)
        if _find_all_paragraphs(texts.data, texts.offsets, starts, ends, offsets, is_block):
            break
        capacity *= 8
    count = offsets[-1]
    return Paragraphs(starts[:count], ends[:count], offsets, is_block[:count])


@compile_kernel
def _find_all_paragraphs(
    data: ByteArray,
    text_offsets: Int64Array,
    starts: Int64Array,
    ends: Int64Array,
    offsets: Int64Array,
    is_block: NDArray[np.bool],
) -> bool:
    """Fill the last four arrays, as in `Paragraphs`; return False if they are too short.

    Each line counts as a paragraph until a blank line turns up, and then the text is read again.
    """
    for row in range(len(text_offsets) - 1):
        offset, text_end, count = text_offsets[row], text_offsets[row + 1], offsets[row]
        has_blank_lines = follows_blank_line = False
        paragraph_flags = 0
        while offset < text_end:
            start, end = offset, _find_line_end(data, offset, text_end)
            offset = end + 1
            first = _skip_indentation(data, start, end)
            if first == end:
                follows_blank_line = count > offsets[row]
                continue
            if follows_blank_line and not has_blank_lines:
                offset, count = text_offsets[row], offsets[row]
                has_blank_lines, follows_blank_line = True, False
                continue
            if _is_opening_fence(data, first, end):
                end = _find_closing_fence(data, first, end, text_end)
                offset, flags, is_continuation = end + 1, _CODE, False
            else:
                flags = _classify_line(data, start, first, end, has_blank_lines)
                is_continuation = _continues_block(paragraph_flags, flags, follows_blank_line)
            is_continuation |= has_blank_lines and not follows_blank_line
            if count == offsets[row] or not is_continuation:
                if count == len(starts):
                    return False
                starts[count], paragraph_flags = start, 0
                count += 1
            paragraph_flags |= flags
            while data[end - 1] == _NEWLINE or data[end - 1] == _CARRIAGE_RETURN:
                end -= 1
            # One line with separators, such as a footer of links, is no table.
            block_flags = _CODE | _TABLE * (starts[count - 1] < start or data[first] == _BAR)
            ends[count - 1], is_block[count - 1] = end, paragraph_flags & block_flags != 0
            follows_blank_line = False
        offsets[row + 1] = count
    return True


@compile_inline
def _continues_block(paragraph_flags: int, line_flags: int, follows_blank_line: bool) -> bool:
    """Return whether a line belongs to the code or the table of the preceding paragraph."""
    if paragraph_flags & line_flags & _TABLE and not follows_blank_line:
        return True
    if follows_blank_line and not paragraph_flags & (_CODE | _INDENTED):
        return False
    is_indented_code = line_flags & _INDENTED != 0 and (paragraph_flags | line_flags) & _CODE != 0
    return is_indented_code or paragraph_flags & line_flags & _CODE != 0


@compile_inline
def _find_line_end(data: ByteArray, offset: int, text_end: int) -> int:
    return _find_stop_byte(data, offset, text_end, _STOP_AT_NEWLINE)


@compile_inline
def _find_stop_byte(data: ByteArray, offset: int, end: int, stop_bytes: int) -> int:
    """Return the offset of the first of up to two packed `stop_bytes`, or else `end`."""
    while offset < end and offset + VECTOR_BYTES <= len(data):
        length = scan_vector(data, offset, stop_bytes, None, 0)
        offset += length
        if length < VECTOR_BYTES:
            return min(offset, end)
    while offset < end and data[offset] not in (stop_bytes & 0xFF, stop_bytes >> 8 & 0xFF):
        offset += 1
    return min(offset, end)


@compile_inline
def _skip_indentation(data: ByteArray, offset: int, end: int) -> int:
    while offset < end and _IS_BLANK_BYTE[data[offset]]:
        offset += 1
    return offset


@compile_subroutine
def _count_repeats(data: ByteArray, offset: int, end: int) -> int:
    """Return the length of the run of the byte at `offset`."""
    count = 0
    while offset + count < end and data[offset + count] == data[offset]:
        count += 1
    return count


@compile_inline
def _is_opening_fence(data: ByteArray, first: int, end: int) -> bool:
    """Follow CommonMark, except that a line of five or more tildes is a rule, as in books."""
    length = _count_repeats(data, first, end)
    if length < 3 or (data[first] != _BACKTICK and data[first] != _TILDE):
        return False
    for offset in range(first + length, end):
        if data[offset] == data[first]:
            return False
    return data[first] == _BACKTICK or length < 5


@compile_subroutine
def _find_closing_fence(data: ByteArray, fence_start: int, end: int, text_end: int) -> int:
    """Return the end of the line that closes the fence, or of the text if none does."""
    length = _count_repeats(data, fence_start, end)
    while end < text_end:
        start, end = end + 1, _find_line_end(data, end + 1, text_end)
        first = _skip_indentation(data, start, end)
        count = _count_repeats(data, first, end)
        is_fence = count >= length and data[first] == data[fence_start]
        if is_fence and _skip_indentation(data, first + count, end) == end:
            break
    return end


@compile_inline
def _classify_line(data: ByteArray, start: int, first: int, end: int, has_blank_lines: bool) -> int:
    """Return the flags of a line, whose first byte after the indentation is at `first`."""
    flags = _INDENTED if first - start >= 2 or data[start] == _TAB else 0
    while _IS_BLANK_BYTE[data[end - 1]]:
        end -= 1
    if data[first] == _BAR or (end - first <= MAX_TABLE_ROW_BYTES and _has_cells(data, first, end)):
        flags |= _TABLE
    if end - first > MAX_STATEMENT_BYTES:
        return flags
    is_code_indentation = first - start >= _CODE_INDENTATION or data[start] == _TAB
    if _is_statement(data, first, end):
        flags |= _CODE
    if not _IS_SENTENCE_END_BYTE[data[end - 1]]:
        if is_code_indentation and _find_stop_byte(data, first, end, _STOP_AT_CODE_SYMBOL) < end:
            flags |= _CODE
        # Where blank lines exist they delimit a listing, and indented verse must not count as one.
        if not has_blank_lines and _is_listing_row(data, first, end, is_code_indentation):
            flags |= _TABLE
    return flags


@compile_subroutine
def _is_listing_row(data: ByteArray, first: int, end: int, is_code_indentation: bool) -> bool:
    """Return whether a line is indented, is markup, or has three CSV or space-aligned cells."""
    # Chinese and Thai prose has no space after a comma, and ends in a three-byte character.
    if data[end - 1] >= 0x80 and data[end - 2] < _FIRST_LETTER_LEAD_BYTE:
        return False
    if is_code_indentation or (data[first] == _LESS_THAN and data[end - 1] == _GREATER_THAN):
        return True
    separator_count = 0
    for offset in range(first + 1, end - 1):
        is_delimiter = data[offset] == _COMMA or data[offset] == _SEMICOLON
        is_padding = data[offset] == _SPACE and data[offset - 1] == _SPACE
        separator_count += (is_delimiter or is_padding) and data[offset + 1] != _SPACE
    return separator_count >= 2


@compile_inline
def _has_cells(data: ByteArray, first: int, end: int) -> bool:
    return _find_stop_byte(data, first, end, _STOP_AT_CELL_SEPARATOR) < end


@compile_subroutine
def _is_statement(data: ByteArray, first: int, end: int) -> bool:
    """Return whether a line is a brace, comment, decorator, assignment, call or definition."""
    last_byte, name_end = data[end - 1], first
    if last_byte == _OPEN_BRACE or data[first] == _CLOSE_BRACE:
        return True
    if data[first] == _SLASH:
        return first + 1 < end and data[first + 1] in (_SLASH, _ASTERISK)
    name_end += data[first] == _AT_SIGN
    while name_end < end and _IS_NAME_BYTE[data[name_end]]:
        name_end += 1
    if data[first] == _AT_SIGN and name_end == end:
        return True
    if first < name_end < end - 1 and data[name_end] == _OPEN_PARENTHESIS:
        return True
    if first < name_end < end - 3 and data[name_end + 1] == _EQUALS:
        return True
    if last_byte not in (_COLON, _SEMICOLON):
        return False
    is_class = True
    for offset in range(first, end - 1):
        is_class &= offset - first >= 6 or data[offset] == _CLASS_KEYWORD[offset - first]
        is_call = data[offset + 1] == _OPEN_PARENTHESIS and _IS_NAME_BYTE[data[offset]]
        if is_call or data[offset] == _EQUALS:
            return True
    return is_class and end - first > 6
