"""Find template calls, by MediaWiki's brace matching rules.

Only the outermost calls get markers, so that Python can split them with `bytes.split`. A nested
call is found by scanning the part that contains it, when that part is first used.
"""

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.wikitext.markup.scanning import (
    BAR,
    BLANK,
    BLOCK,
    CALL,
    COLON,
    DASH,
    EQUAL,
    LEFT_BRACE,
    LEFT_BRACKET,
    NAME_SEPARATOR,
    NEWLINE,
    PART_SEPARATOR,
    RIGHT_BRACE,
    RIGHT_BRACKET,
    ByteArray,
    copy_until,
    count_run,
    find_stop_byte,
    get_byte,
    make_byte_set,
    pack_stop_bytes,
    skip_bytes,
)

# The first byte of a marked call: PARAMETER for {{{name}}}, else the call's position in its line.
PARAMETER, INLINE, LINE_START, ITEM_START = b"pilb"

IndexArray = NDArray[np.int32]

_BRACKETS = pack_stop_bytes(b"{}[]")
_BRACE = pack_stop_bytes(b"{")
_OUTSIDE = pack_stop_bytes(b"{\n")
_INSIDE = make_byte_set(b"{[|=")
_INDENTATION = make_byte_set(b": \t")
_BULLETS = make_byte_set(b"*#:; ")
_CALL = bytes([CALL])
_VARIANT = 0  # replaces the brace count on the stack for -{ ... }-


def split_calls(text: bytes) -> list[bytes]:
    """Split `text` into alternating text and calls. Calls in tables are omitted.

    A call is one position byte, then its parts joined by PART_SEPARATOR, with NAME_SEPARATOR after
    the name of a named argument.
    """
    output = np.empty(len(text), np.uint8)
    length = _mark_calls(text, np.empty((3, len(text)), np.int32), output)
    return output[:length].tobytes().split(_CALL)


@compile_kernel
def _mark_calls(text: bytes, work_buffers: IndexArray, output: ByteArray) -> int:
    """Write to `output`, uint8[len(text)], and return the length.

    `work_buffers` is int32[3, len(text)].
    """
    ends = work_buffers[0]
    _match_brackets(text, ends, work_buffers[1], work_buffers[2])
    index = write_index = line_start = table_depth = table_start = 0
    content_start = skip_bytes(text, 0, _BULLETS)
    in_row = False
    while True:
        index, write_index = copy_until(text, index, _OUTSIDE, output, write_index)
        if index == len(text):
            return write_index
        if text[index] == NEWLINE:
            output[write_index] = NEWLINE
            index, write_index = index + 1, write_index + 1
            line_start, content_start, first_index = (
                index,
                skip_bytes(text, index, _BULLETS),
                skip_bytes(text, index, BLANK),
            )
            closes_table = (
                get_byte(text, first_index) == BAR
                and get_byte(text, first_index + 1) == RIGHT_BRACE
            )
            in_row = get_byte(text, first_index) == BAR and not closes_table
            if closes_table and table_depth:
                table_depth -= 1
                if table_depth == 0:
                    output[table_start] = BLOCK
                    index, write_index = first_index + 2, table_start + 1
            elif get_byte(text, index) == EQUAL:
                table_depth = 0  # a template may have closed the table; parser.py decides
        elif ends[index] and get_byte(text, index + 1) == LEFT_BRACE:
            call_position = LINE_START if index == line_start and index else INLINE
            if (
                index == content_start
                and index > line_start
                and _BULLETS[text[line_start]]
                and not BLANK[text[line_start]]
            ):
                call_position = ITEM_START
            if not in_row:
                write_index = _mark_call(text, index, ends, call_position, output, write_index)
            index = abs(ends[index])
        else:
            if (
                get_byte(text, index + 1) == BAR
                and index <= content_start
                and index == skip_bytes(text, line_start, _INDENTATION)
            ):
                if table_depth == 0:
                    table_start = (
                        write_index - (index - line_start)
                        if text[line_start] == COLON
                        else write_index
                    )
                table_depth += 1
            output[write_index] = LEFT_BRACE
            index, write_index = index + 1, write_index + 1


@compile_subroutine
def _match_brackets(text: bytes, ends: IndexArray, starts: IndexArray, counts: IndexArray) -> None:
    """Set `ends` at each opening bracket to its end index: negated for a parameter, 0 if open.

    `starts` and `counts` are the stack of unclosed bracket runs.
    """
    index = depth = 0
    while True:
        index = (
            find_stop_byte(text, index, _BRACKETS) if depth else find_stop_byte(text, index, _BRACE)
        )
        if index == len(text):
            return
        byte = text[index]
        if byte in (LEFT_BRACE, LEFT_BRACKET):
            count = count_run(text, index)
            for bracket_index in range(index, index + count):
                ends[bracket_index] = 0
            is_variant = byte == LEFT_BRACE and depth > 0 and get_byte(text, index - 1) == DASH
            if count > 1 or is_variant:
                starts[depth], counts[depth] = index, count if count > 1 else _VARIANT
                depth += 1
            index += count
            continue
        top = depth - 1
        if depth == 0 or text[starts[top]] != (
            LEFT_BRACKET if byte == RIGHT_BRACKET else LEFT_BRACE
        ):
            index += 1
        elif counts[top] == _VARIANT:
            if get_byte(text, index + 1) == DASH:
                ends[starts[top]] = index + 1
                index += 1
            depth -= 1
            index += get_byte(text, index + 1) != RIGHT_BRACE and text[index] == RIGHT_BRACE
        elif get_byte(text, index + 1) != byte:
            index += 1
        else:
            is_parameter = (
                byte == RIGHT_BRACE and counts[top] > 2 and get_byte(text, index + 2) == byte
            )
            index += 2 + is_parameter
            counts[top] -= 2 + is_parameter
            ends[starts[top] + counts[top]] = -index if is_parameter else index
            if counts[top] < 2:
                depth -= 1


@compile_subroutine
def _mark_call(
    text: bytes,
    start: int,
    ends: IndexArray,
    call_position: int,
    output: ByteArray,
    write_index: int,
) -> int:
    is_parameter = ends[start] < 0
    index, end = start + 2 + is_parameter, abs(ends[start]) - 2 - is_parameter
    output[write_index], output[write_index + 1] = (
        CALL,
        PARAMETER if is_parameter else call_position,
    )
    write_index += 2
    expects_name = False
    nested_end = heading_end = 0
    for index in range(index, end):  # noqa: B020
        byte = text[np.uint64(index)]
        if _INSIDE[byte] and index >= nested_end:
            if byte in (LEFT_BRACE, LEFT_BRACKET):
                nested_end = abs(ends[index])
            elif index < heading_end:
                pass
            elif byte == BAR:
                byte, expects_name = PART_SEPARATOR, not is_parameter
            elif text[index - 1] == NEWLINE and text[index + 1] == EQUAL:
                heading_end = index
                while heading_end < end and text[heading_end] != NEWLINE:
                    heading_end += 1
            elif expects_name:
                byte, expects_name = NAME_SEPARATOR, False
        output[np.uint64(write_index)] = byte
        write_index += 1
    output[write_index] = CALL
    return write_index + 1
