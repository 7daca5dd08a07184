"""Scanning primitives, marker bytes and the word table that the kernels share.

Wikitext stays UTF-8 bytes from the dump to the rendered page. XML cannot contain control
characters, so the passes use them as in-band markers.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.intrinsics import VECTOR_BYTES, scan_vector
from tokenmill.utils.jit import compile_inline, compile_subroutine

ByteArray = NDArray[np.uint8]
Int64Array = NDArray[np.int64]

CALL = 1  # before and after a template call
PART_SEPARATOR, NAME_SEPARATOR = 2, 3  # replace a call's top-level "|" and "="
GAP = 4  # replaces a missing or failed template
ZERO_WIDTH = 5  # an element without text, such as a reference; its line is not blank
BOLD = 6  # three apostrophes, one of which may later become literal text
CITATION = 7  # the start of a bibliographic entry
BREAK = 8  # a line break inside a block
VERBATIM, END_VERBATIM = 14, 15  # around text that is neither markup nor converted between scripts
INDENT = 16  # a space that is not collapsed
# Block boundaries. The marker identifies the container of the text after it.
BLOCK, IN_DIVISION, IN_PARAGRAPH, IN_ITEM = 17, 18, 19, 20
HEADING = 21  # up to 26, by level
# Follow a GAP whose call is known to supply no words of its sentence (ASIDE), or some (VALUE).
ASIDE, VALUE = 27, 28
HEADING_LEVEL = 29  # before a heading in joined text, once for each level
FORMAT = 30  # before the byte that names an inline element's format, or its end
NAVIGATION = 31  # the start of a line that only links to another project

TAB, NEWLINE, SPACE, EXCLAMATION, QUOTE, HASH, AMPERSAND, APOSTROPHE, COMMA = b"\t\n !\"#&',"
DASH, DOT, SLASH, COLON, SEMICOLON, LESS_THAN, EQUAL, GREATER_THAN, UNDERSCORE = b"-./:;<=>_"
LEFT_BRACKET, RIGHT_BRACKET, LEFT_BRACE, BAR, RIGHT_BRACE = b"[]{|}"

# Key kinds in the word table.
PAGE_TAG, TEMPLATE_TAG, ELEMENT, ATTRIBUTE, CLASS, ID, STYLE = range(1, 8)
PREFIX, IMAGE_OPTION, PROTOCOL, SWITCH, ENTITY = range(8, 13)
ROLE, SENTENCE_WORD = 13, 14
MAX_WORD_BYTES = 96
_SLOT_COUNT = 16381


def pack_stop_bytes(members: bytes, below: int = 0, *, double_space: bool = False) -> int:
    """Pack the stop set for `find_stop_byte` and `copy_until` into an integer.

    The set has up to seven `members` and all bytes less than `below`. With `double_space`, a scan
    stops at a space before a space, and may stop at any other space.
    """
    assert 0 < len(members) <= 7
    packed = int.from_bytes(members.ljust(7, members[:1]), "little")
    return packed | below << 56 | double_space << 62


def make_byte_set(members: Iterable[int]) -> NDArray[np.bool_]:
    table = np.zeros(256, np.bool_)
    table[list(members)] = True
    return table


BLANK = make_byte_set(b" \t")
WHITESPACE = make_byte_set(b" \t\n")
ALPHANUMERIC = make_byte_set(byte for byte in range(128) if chr(byte).isalnum())
LINE_END = pack_stop_bytes(b"\n")


@compile_subroutine
def get_byte(text: bytes, index: int) -> int:
    """Return the byte at `index`, or 0 if `index` is out of bounds."""
    return text[np.uint64(index)] if 0 <= index < len(text) else 0


@compile_subroutine
def skip_bytes(text: bytes, index: int, members: NDArray[np.bool_]) -> int:
    """Return the first index >= `index` whose byte is not in `members`."""
    while index < len(text) and members[text[np.uint64(index)]]:
        index += 1
    return index


@compile_subroutine
def count_run(text: bytes, index: int) -> int:
    end = index + 1
    while get_byte(text, end) == text[index]:
        end += 1
    return end - index


@compile_subroutine
def _is_stop(byte: int, stops: int) -> bool:
    for byte_index in range(7):
        if byte == stops >> 8 * byte_index & 255:
            return True
    return byte < stops >> 56 & 63 or (byte == SPACE and stops >> 62 == 1)


@compile_inline
def find_stop_byte(text: bytes, index: int, stops: int) -> int:
    """Return the first index >= `index` whose byte is in `stops`, or len(text)."""
    while 0 <= index <= len(text) - VECTOR_BYTES:
        count = scan_vector(text, index, stops, None, 0)
        index += count
        if count < VECTOR_BYTES:
            return index
    while index < len(text) and not _is_stop(text[index], stops):
        index += 1
    return index


@compile_inline
def copy_until(
    text: bytes, index: int, stops: int, output: ByteArray, write_index: int
) -> tuple[int, int]:
    """Copy up to the next byte in `stops`, and return the new read and write indices.

    Bytes of `output` after the returned write index may be overwritten.
    """
    while 0 <= index <= len(text) - VECTOR_BYTES and 0 <= write_index <= len(output) - VECTOR_BYTES:
        count = scan_vector(text, index, stops, output, write_index)
        index, write_index = index + count, write_index + count
        if count < VECTOR_BYTES:
            return index, write_index
    while index < len(text) and not _is_stop(text[index], stops):
        output[write_index] = text[index]
        index, write_index = index + 1, write_index + 1
    return index, write_index


@compile_subroutine
def hash_word(text: bytes, start: int, end: int, kind: int) -> int:
    """Hash text[start:end], ignoring surrounding spaces and, except in entities, ASCII case.

    To hash a pair of words, pass the first word's hash as `kind`.
    """
    while start < end and text[start] <= SPACE:
        start += 1
    while start < end and text[end - 1] <= SPACE:
        end -= 1
    key = kind
    for index in range(start, min(end, start + MAX_WORD_BYTES)):
        byte = int(text[index])
        if 65 <= byte <= 90 and kind != ENTITY:
            byte += 32
        key = (key * 257 + (SPACE if byte == UNDERSCORE else byte)) % 18014398509481951
    return key


@compile_subroutine
def lookup_word(word_table: Int64Array, text: bytes, start: int, end: int, kind: int) -> int:
    """Return the value of text[start:end] in `word_table`, or 0."""
    key = hash_word(text, start, end, kind)
    slot = key % _SLOT_COUNT
    while word_table[slot, 0] and word_table[slot, 0] != key:
        slot = (slot + 1) % _SLOT_COUNT
    return int(word_table[slot, 1])


def build_word_table(entries: Iterable[tuple[int, str, int]]) -> Int64Array:
    """Build a hash table, int64[slots, 2], from (kind, word, value). The last duplicate wins."""
    values = {}
    for kind, word, value in entries:
        spelling = word.encode()
        values[hash_word(spelling, 0, len(spelling), kind)] = value
    slots: dict[int, int] = {}
    for key in list(values)[: _SLOT_COUNT // 2]:
        slot = key % _SLOT_COUNT
        while slot in slots:
            slot = (slot + 1) % _SLOT_COUNT
        slots[slot] = key
    word_table = np.zeros((_SLOT_COUNT, 2), np.int64)
    word_table[list(slots)] = [(key, values[key]) for key in slots.values()]
    return word_table
