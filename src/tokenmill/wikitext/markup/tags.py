"""The first pass over wikitext: comments, and tags whose content is not wikitext.

References are removed here, before their content is parsed. The content of <nowiki>, <math> and
<pre> is kept, with punctuation escaped as character references so that no later pass parses it as
markup. Wikisource's <pages ATTRIBUTES/> becomes the call {{#pages:ATTRIBUTES}}.
"""

import re

import numpy as np

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.wikitext.markup.scanning import (
    ALPHANUMERIC,
    AMPERSAND,
    BLANK,
    BLOCK,
    BREAK,
    DASH,
    END_VERBATIM,
    EXCLAMATION,
    GREATER_THAN,
    HASH,
    INDENT,
    LESS_THAN,
    NEWLINE,
    PAGE_TAG,
    RIGHT_BRACE,
    SEMICOLON,
    SLASH,
    SPACE,
    TEMPLATE_TAG,
    VERBATIM,
    WHITESPACE,
    ZERO_WIDTH,
    ByteArray,
    Int64Array,
    copy_until,
    find_stop_byte,
    get_byte,
    hash_word,
    lookup_word,
    make_byte_set,
    pack_stop_bytes,
    skip_bytes,
)
from tokenmill.wikitext.site import decode_references

# Tag actions. A tag's code in the word table is `number * ACTIONS + action`. The number is below
# 63, because `_strip_tags` keeps one bit for each tag.
UNWRAP, STRIP_ATTRIBUTES, OMIT, DROP_INLINE, DROP_BLOCK, NOWIKI, FORMULA, PREFORMATTED, CODE = (
    range(1, 10)
)
PAGES = 10
ACTIONS = 16

_TAG_START, _TAG_END = pack_stop_bytes(b"<"), pack_stop_bytes(b">")
_MARKUP = make_byte_set(b"!#'*-:;<=>[]_{|}")
_NAME = ALPHANUMERIC | make_byte_set([DASH, *range(128, 256)])
_PAGES_CALL_START = np.frombuffer(b"{{#pages:", np.uint8)
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"?|'([^']*)'?|(\S*)))?""")
_INLINE = hash_word(b"inline", 0, 6, PAGE_TAG)
_NONE = hash_word(b"none", 0, 4, PAGE_TAG)


def strip_tags(text: bytes, word_table: Int64Array, *, included: bool = False) -> bytes:
    """Resolve comments and extension tags. `included` is true for a transcluded page."""
    if LESS_THAN not in text:
        return text
    output = np.empty(6 * len(text), np.uint8)
    return output[
        : _strip_tags(text, word_table, TEMPLATE_TAG if included else PAGE_TAG, output)
    ].tobytes()


def parse_attributes(source: str) -> dict[str, str]:
    """Parse `source`, the text between a tag's name and ">", into values by lower-case name."""
    return {
        name.lower(): decode_references("".join(value)).strip()
        for name, *value in _ATTRIBUTE.findall(source.removesuffix("/"))
    }


@compile_kernel
def _strip_tags(text: bytes, word_table: Int64Array, kind: int, output: ByteArray) -> int:
    """Write to `output`, uint8[6 * len(text)], and return the length.

    A failed search is never repeated, which keeps the time linear: `tag_end` caches the index of
    the next ">", and `unclosed_mask` has a bit for each tag that has no closing tag left.
    """
    index = write_index = tag_end = unclosed_mask = 0
    while True:
        index, write_index = copy_until(text, index, _TAG_START, output, write_index)
        if index == len(text):
            return write_index
        if _is_comment_start(text, index):
            index, write_index = _drop_comments(text, index, output, write_index)
            continue
        is_closing = get_byte(text, index + 1) == SLASH
        name_start = index + 1 + is_closing
        name_end = skip_bytes(text, name_start, _NAME)
        next_byte = get_byte(text, name_end)
        tag_code = 0
        if next_byte in (GREATER_THAN, SLASH) or WHITESPACE[next_byte]:
            tag_code = lookup_word(word_table, text, name_start, name_end, kind)
        if tag_code and tag_end < name_end:
            tag_end = find_stop_byte(text, name_end, _TAG_END)
        if tag_code == 0 or tag_end == len(text):
            output[write_index] = LESS_THAN
            index, write_index = index + 1, write_index + 1
            continue

        action, tag_bit = tag_code % ACTIONS, 1 << (tag_code // ACTIONS)
        if action == STRIP_ATTRIBUTES:  # an "=" in its attributes would name a template's argument
            for source_index in range(index, name_end + 1):
                output[write_index] = (
                    text[source_index] if source_index < name_end else GREATER_THAN
                )
                write_index += 1
        start = end = index = tag_end + 1
        if action <= STRIP_ATTRIBUTES or is_closing:
            continue
        if text[tag_end - 1] != SLASH:
            end = len(text)
            if not unclosed_mask & tag_bit:
                end, index = _find_closing_tag(text, start, word_table, kind, tag_code)
            if end == len(text):
                unclosed_mask |= tag_bit
                index = end if action == OMIT else start
                continue
        if action in (DROP_INLINE, DROP_BLOCK):
            output[write_index] = ZERO_WIDTH if action == DROP_INLINE else BLOCK
            write_index += 1
        elif action == PAGES:
            write_index = _write_pages_call(text, name_end, tag_end, output, write_index)
        elif action != OMIT:
            if action == CODE and _has_inline_attribute(text, name_end, tag_end):
                action = FORMULA
            write_index = _write_verbatim(text, start, end, action, output, write_index)


@compile_subroutine
def _is_comment_start(text: bytes, index: int) -> bool:
    return (
        get_byte(text, index + 1) == EXCLAMATION
        and text[index] == LESS_THAN
        and get_byte(text, index + 2) == DASH
        and get_byte(text, index + 3) == DASH
    )


@compile_subroutine
def _drop_comments(text: bytes, index: int, output: ByteArray, write_index: int) -> tuple[int, int]:
    """Skip a comment, and its whole line if the line is otherwise blank."""
    end = find_stop_byte(text, index + 6, _TAG_END)
    while end < len(text) and not (text[end - 1] == DASH and text[end - 2] == DASH):
        end = find_stop_byte(text, end + 1, _TAG_END)
    end = min(end + 1, len(text))
    line_end = skip_bytes(text, end, BLANK)
    if get_byte(text, line_end) == NEWLINE:
        line_start = write_index
        while line_start > 0 and BLANK[output[line_start - 1]]:
            line_start -= 1
        if line_start > 0 and output[line_start - 1] == NEWLINE:
            return line_end + 1, line_start
    return end, write_index


@compile_subroutine
def _find_closing_tag(
    text: bytes, index: int, word_table: Int64Array, kind: int, tag_code: int
) -> tuple[int, int]:
    """Return the start and end of the closing tag; both are len(text) if there is none."""
    while True:
        index = find_stop_byte(text, index, _TAG_START)
        if index == len(text):
            return index, index
        if get_byte(text, index + 1) == SLASH:
            name_end = skip_bytes(text, index + 2, _NAME)
            end = skip_bytes(text, name_end, WHITESPACE)
            if (
                get_byte(text, end) == GREATER_THAN
                and lookup_word(word_table, text, index + 2, name_end, kind) == tag_code
            ):
                return index, end + 1
        index += 1


@compile_subroutine
def _has_inline_attribute(text: bytes, index: int, end: int) -> bool:
    """Return whether the attributes contain `inline`, or the older `enclose="none"`."""
    while index < end:
        word_end = skip_bytes(text, index, ALPHANUMERIC)
        if hash_word(text, index, word_end, PAGE_TAG) in (_INLINE, _NONE):
            return True
        index = word_end + 1
    return False


@compile_subroutine
def _write_verbatim(
    text: bytes, start: int, end: int, action: int, output: ByteArray, write_index: int
) -> int:
    is_block = action >= PREFORMATTED
    if action == FORMULA:
        start = min(skip_bytes(text, start, WHITESPACE), end)
        while end > start and WHITESPACE[text[end - 1]]:
            end -= 1
    if is_block:
        output[write_index] = BLOCK
        write_index += 1
    output[write_index] = VERBATIM
    write_index += 1
    for index in range(start, end):
        byte = text[index]
        if byte == NEWLINE:
            output[write_index] = BREAK if is_block else SPACE
        elif is_block and BLANK[byte] and output[write_index - 1] in (BREAK, INDENT):
            output[write_index] = INDENT
        elif _is_markup(text, index, action):
            output[write_index], output[write_index + 1] = AMPERSAND, HASH
            output[write_index + 2], output[write_index + 3] = (
                48 + byte // 100,
                48 + byte // 10 % 10,
            )
            output[write_index + 4], output[write_index + 5] = 48 + byte % 10, SEMICOLON
            write_index += 5
        else:
            output[write_index] = byte
        write_index += 1
    output[write_index] = END_VERBATIM
    if is_block:
        write_index += 1
        output[write_index] = BLOCK
    return write_index + 1


@compile_subroutine
def _write_pages_call(
    text: bytes, start: int, end: int, output: ByteArray, write_index: int
) -> int:
    """Write {{#pages:}} with the attributes text[start:end] as its escaped argument."""
    for byte in _PAGES_CALL_START:
        output[write_index] = byte
        write_index += 1
    write_index = _write_verbatim(text, start, end, FORMULA, output, write_index)
    output[write_index] = output[write_index + 1] = RIGHT_BRACE
    return write_index + 2


@compile_subroutine
def _is_markup(text: bytes, index: int, action: int) -> bool:
    """Return whether to escape text[index]. References stay active in <nowiki> and <pre>."""
    if text[index] in (AMPERSAND, HASH, SEMICOLON):
        return action in (FORMULA, CODE)
    return bool(_MARKUP[text[index]])
