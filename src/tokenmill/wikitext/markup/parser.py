"""Resolve links, emphasis, headings, HTML and tables in wikitext with expanded templates.

The output is lines of plain text with markers, which blocks.py joins into paragraphs.
"""

import numpy as np

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.wikitext.markup.elements import (
    CONTEXT,
    ELEMENT_CODE,
    MAX_OPEN_ELEMENTS,
    POEM,
    ROLES,
    START,
    TABLE,
    close_element,
    open_element,
    write_reference,
    write_tag,
)
from tokenmill.wikitext.markup.inline import convert_formats
from tokenmill.wikitext.markup.links import LABEL_END, URL_BYTES, open_link, starts_url
from tokenmill.wikitext.markup.scanning import (
    AMPERSAND,
    APOSTROPHE,
    ASIDE,
    BAR,
    BLANK,
    BLOCK,
    BOLD,
    BREAK,
    COLON,
    DASH,
    DOT,
    EQUAL,
    GAP,
    HEADING,
    LEFT_BRACE,
    LEFT_BRACKET,
    LESS_THAN,
    LINE_END,
    MAX_WORD_BYTES,
    NEWLINE,
    RIGHT_BRACE,
    RIGHT_BRACKET,
    SPACE,
    SWITCH,
    UNDERSCORE,
    VALUE,
    ZERO_WIDTH,
    ByteArray,
    Int64Array,
    copy_until,
    count_run,
    find_stop_byte,
    get_byte,
    lookup_word,
    make_byte_set,
    pack_stop_bytes,
    skip_bytes,
)

# Emphasis state: two counts, then the output index of the first bold marker of each kind.
_ITALICS, _BOLDS, _AFTER_LETTER, _AFTER_WORD, _AFTER_SPACE = range(5)
_LINE, _LABEL = 0, 1

_SPECIAL = pack_stop_bytes(b"&'<=[]_", below=BLOCK + 1)
_INDENTATION = make_byte_set(b": \t")
_GAP_MARKERS = make_byte_set([GAP, ASIDE, VALUE])
_UNKNOWN_SWITCH_BYTES = make_byte_set(
    [*range(ord("A"), ord("Z") + 1), UNDERSCORE, *range(128, 256)]
)


def flatten_markup(text: bytes, word_table: Int64Array) -> bytes:
    text = b"\n%b\n" % text
    output = np.empty(2 * len(text), np.uint8)
    stack, emphasis = np.zeros((MAX_OPEN_ELEMENTS, 4), np.int64), np.zeros((2, 5), np.int64)
    return convert_formats(
        output[: _flatten_markup(text, word_table, stack, emphasis, output)].tobytes()
    )


@compile_kernel
def _flatten_markup(
    text: bytes, word_table: Int64Array, stack: Int64Array, emphasis: Int64Array, output: ByteArray
) -> int:
    """Write to `output`, uint8[2 * len(text)], and return the length.

    `text` starts and ends with a newline. `stack`, int64[MAX_OPEN, 4], and `emphasis`,
    int64[2, 5], are zeroed work buffers.
    """
    stack[0, CONTEXT] = BLOCK
    index = write_index = depth = label_end = heading_end = next_bracket = section_start = 0
    in_external_link = False
    while True:
        index, write_index = copy_until(text, index, _SPECIAL, output, write_index)
        if index == len(text):
            return _drop_unclosed_table(stack, depth, output, write_index)
        byte, next_byte = text[index], get_byte(text, index + 1)
        if byte == LEFT_BRACKET and next_byte == LEFT_BRACKET:
            index, write_index, label_end = open_link(
                text, index, word_table, stack, depth, output, write_index
            )
        elif byte == RIGHT_BRACKET and index == label_end:
            _resolve_emphasis(emphasis[_LABEL], output, write_index)
            index += 2
        elif byte == APOSTROPHE and next_byte == APOSTROPHE:
            index, write_index = _write_emphasis(
                text, index, emphasis[_LABEL if index < label_end else _LINE], output, write_index
            )
        elif byte == NEWLINE:
            _resolve_emphasis(emphasis[_LINE], output, write_index)
            in_external_link = False
            in_stanza = stack[depth, ELEMENT_CODE] % ROLES == POEM and next_byte != NEWLINE
            output[write_index] = (
                BREAK if in_stanza and get_byte(text, index - 1) != NEWLINE else NEWLINE
            )
            index, write_index = index + 1, write_index + 1
            if next_byte == EQUAL:
                index, write_index, heading_end = _open_heading(text, index, output, write_index)
            elif next_byte == COLON and _is_hatnote(
                text, index, output, section_start, write_index
            ):
                index = find_stop_byte(text, index, LINE_END)
            else:
                index, depth, write_index = _start_line(
                    text, index, stack, depth, output, write_index
                )
        elif byte == LESS_THAN:
            index, depth, write_index = write_tag(
                text, index, word_table, stack, depth, output, write_index
            )
        elif byte == AMPERSAND:
            index, write_index = write_reference(text, index, word_table, output, write_index)
        else:
            end = index + 1
            if byte == EQUAL and index == heading_end:
                byte, end, section_start = (
                    stack[depth, CONTEXT],
                    find_stop_byte(text, index, LINE_END),
                    write_index,
                )
            elif byte == BLOCK:
                byte = stack[depth, CONTEXT]
            elif byte == RIGHT_BRACKET and in_external_link:
                byte, in_external_link = ZERO_WIDTH, False
            elif byte == LEFT_BRACKET and starts_url(text, end, word_table):
                if next_bracket < index:
                    next_bracket = find_stop_byte(text, index, LABEL_END)
                if text[next_bracket] == RIGHT_BRACKET:
                    byte, in_external_link = ZERO_WIDTH, True
                    end = skip_bytes(text, skip_bytes(text, end, URL_BYTES), BLANK)
            elif byte == UNDERSCORE and next_byte == UNDERSCORE:
                switch_end = _find_switch_end(text, index, word_table)
                if switch_end:
                    index = switch_end
                    continue
            output[write_index] = byte
            index, write_index = end, write_index + 1


@compile_subroutine
def _start_line(
    text: bytes, index: int, stack: Int64Array, depth: int, output: ByteArray, write_index: int
) -> tuple[int, int, int]:
    """Open or close a table, or skip a horizontal rule or the indentation of a poem line."""
    first_index = skip_bytes(text, index, _INDENTATION)
    byte, next_byte = get_byte(text, first_index), get_byte(text, first_index + 1)
    if byte == LEFT_BRACE and next_byte == BAR:
        depth, write_index = open_element(TABLE, 0, stack, depth, output, write_index)
        return find_stop_byte(text, first_index, LINE_END), depth, write_index
    if byte == BAR and next_byte == RIGHT_BRACE:
        depth, write_index = close_element(TABLE, stack, depth, output, write_index)
        return first_index + 2, depth, write_index
    if get_byte(text, index) == DASH and count_run(text, index) >= 4:
        output[write_index] = stack[depth, CONTEXT]
        return index + count_run(text, index), depth, write_index + 1
    return first_index if stack[depth, ELEMENT_CODE] % ROLES == POEM else index, depth, write_index


@compile_subroutine
def _is_hatnote(
    text: bytes, index: int, output: ByteArray, section_start: int, write_index: int
) -> bool:
    """Detect a hatnote without a class: a section's first line, indented, italic and linked."""
    if write_index - section_start > 32:
        return False
    for output_index in range(section_start, write_index):
        if output[output_index] > SPACE:
            return False
    start, end = skip_bytes(text, index + 1, BLANK), find_stop_byte(text, index, LINE_END)
    while text[end - 1] in (SPACE, DOT):
        end -= 1
    is_italic = text[start] == APOSTROPHE == text[end - 1] and count_run(text, start) == 2
    return is_italic and text[find_stop_byte(text, start, LABEL_END)] == RIGHT_BRACKET


@compile_subroutine
def _drop_unclosed_table(stack: Int64Array, depth: int, output: ByteArray, write_index: int) -> int:
    """Remove each unclosed table (often due to a missing template) up to the next heading."""
    end = 0
    for level in range(1, depth + 1):
        if stack[level, ELEMENT_CODE] == TABLE:
            end = max(end, stack[level, START])
            while end < write_index - 1 and not HEADING <= output[end + 1] < HEADING + 6:
                output[end] = BLOCK
                end += 1
    return write_index


@compile_subroutine
def _open_heading(
    text: bytes, index: int, output: ByteArray, write_index: int
) -> tuple[int, int, int]:
    """Return the new read and write indices, and the index of the closing "=" run."""
    end = find_stop_byte(text, index, LINE_END)
    while BLANK[text[end - 1]] or _GAP_MARKERS[text[end - 1]]:
        end -= 1
    level = 0
    while (
        level < 6
        and end - index > 2 * level + 2
        and text[index + level] == text[end - 1 - level] == EQUAL
    ):
        level += 1
    if level == 0:
        return index, write_index, 0
    output[write_index] = HEADING + level - 1
    return index + level, write_index + 1, end - level


@compile_subroutine
def _find_switch_end(text: bytes, index: int, word_table: Int64Array) -> int:
    """Return the end index of a behavior switch such as __NOTOC__, or 0.

    An unknown word is a switch only in upper case and alone on its line: __FILE__ occurs in prose.
    """
    is_upper_case = text[index + 2] != UNDERSCORE
    for end in range(index + 3, min(index + MAX_WORD_BYTES, len(text) - 2)):
        is_upper_case &= _UNKNOWN_SWITCH_BYTES[text[end - 1]]
        if text[end] == UNDERSCORE and text[end + 1] == UNDERSCORE:
            if text[end + 2] == UNDERSCORE and lookup_word(
                word_table, text, index, end + 3, SWITCH
            ):
                return end + 3  # Spanish has __NOCC___
            is_alone = (
                text[index - 1] == NEWLINE
                and get_byte(text, skip_bytes(text, end + 2, BLANK)) == NEWLINE
            )
            is_switch = (is_upper_case and is_alone) or lookup_word(
                word_table, text, index, end + 2, SWITCH
            ) > 0
            return end + 2 if is_switch else 0
    return 0


@compile_subroutine
def _write_emphasis(
    text: bytes, index: int, state: Int64Array, output: ByteArray, write_index: int
) -> tuple[int, int]:
    length = count_run(text, index)
    quote_count = 3 if length == 4 else min(length, 5)
    for _ in range(length - quote_count):
        output[write_index] = APOSTROPHE
        write_index += 1
    state[_ITALICS] += quote_count != 3
    state[_BOLDS] += quote_count != 2
    output[write_index] = BOLD if quote_count == 3 else ZERO_WIDTH
    if quote_count == 3:
        start = index + length - quote_count
        field = _AFTER_LETTER if get_byte(text, start - 2) == SPACE else _AFTER_WORD
        if text[start - 1] == SPACE:
            field = _AFTER_SPACE
        if state[field] == 0:
            state[field] = write_index
    return index + length, write_index + 1


@compile_subroutine
def _resolve_emphasis(state: Int64Array, output: ByteArray, write_index: int) -> None:
    """If bold and italics are both open, make one bold marker an apostrophe: l'''amour''."""
    if state[_ITALICS] & state[_BOLDS] & 1:
        for field in range(_AFTER_LETTER, _AFTER_SPACE + 1):
            if 0 < state[field] < write_index and output[state[field]] == BOLD:
                output[state[field]] = APOSTROPHE
                break
    for field in range(5):
        state[field] = 0
