"""Unicode character classes, for kernels that scan UTF-8 in both directions."""

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.jit import compile_subroutine
from tokenmill.wikitext.markup.scanning import (
    ASIDE,
    END_VERBATIM,
    GAP,
    HEADING_LEVEL,
    VALUE,
    VERBATIM,
    get_byte,
)

LOWERCASE, UPPERCASE, DIGIT, WORD, UNSPACED, THAI_OR_LAO = (1 << bit for bit in range(6))
TERMINATOR, WIDE_TERMINATOR, SEPARATOR, CLAUSE_END, INFIX = (1 << bit for bit in range(6, 11))
OPENING, CLOSING, OPENING_QUOTE, CLOSING_QUOTE, TRAILING = (1 << bit for bit in range(11, 16))
WORD_SPACE, GAP_MARKER, DASH_OR_SLASH, LINE_BOUNDARY = (1 << bit for bit in range(16, 20))

_MEMBERS = {
    UPPERCASE: "¿¡",  # as these start a sentence too
    TERMINATOR: ".!?…؟۔।॥։።។။。！？｡",
    WIDE_TERMINATOR: "。！？｡",  # no space follows
    SEPARATOR: ",;，、；،",
    CLAUSE_END: ";；",
    INFIX: ":：%",  # never starts a sentence
    OPENING: "([（",
    CLOSING: ")]）",
    OPENING_QUOTE: f"«“「『{VERBATIM:c}",
    CLOSING_QUOTE: f"»”」』{END_VERBATIM:c}",
    TRAILING: "\"'»”’」』)]）⁰¹²³⁴⁵⁶⁷⁸⁹",  # may follow a sentence's terminator
    WORD_SPACE: " ",
    GAP_MARKER: f"{GAP:c}{ASIDE:c}{VALUE:c}",
    DASH_OR_SLASH: "-–—/",
    LINE_BOUNDARY: f"\0\n{HEADING_LEVEL:c}",
}


def _build_class_table() -> NDArray[np.uint32]:
    characters = np.arange(1 << 16, dtype=np.uint32).view("U1")
    table = np.zeros(1 << 16, np.uint32)
    table[np.strings.islower(characters)] |= LOWERCASE
    table[np.strings.isupper(characters)] |= UPPERCASE
    table[np.strings.isdecimal(characters)] |= DIGIT
    table[np.strings.isalnum(characters)] |= WORD
    table[0x300:0x370] |= WORD  # combining marks
    table[0x900:0x1100] |= WORD  # Brahmic scripts, with their vowel signs
    table[0xE01:0xEE0] |= THAI_OR_LAO
    for start, end in (0xE01, 0x10A0), (0x1780, 0x1800), (0x3040, 0xA000), (0xF900, 0xFB00):
        table[start:end] |= UNSPACED
    for flag, members in _MEMBERS.items():
        table[list(map(ord, members))] |= flag
    table[table & TERMINATOR > 0] &= TERMINATOR | WIDE_TERMINATOR
    return table


_CLASSES = _build_class_table()


@compile_subroutine
def read_next(text: bytes, index: int) -> tuple[int, int]:
    """Return the class flags and end index of the character that starts at `index`."""
    code_point = get_byte(text, index)
    if code_point >= 0xF0:
        return WORD, index + 4
    length = 1 if code_point < 0x80 else 2 if code_point < 0xE0 else 3
    if length > 1:
        code_point &= 0x7F >> length
        for offset in range(1, length):
            code_point = code_point << 6 | get_byte(text, index + offset) & 63
    return int(_CLASSES[code_point]), index + length


@compile_subroutine
def read_previous(text: bytes, index: int) -> tuple[int, int]:
    """Return the class flags and start index of the character that ends at `index`."""
    index -= 1
    while get_byte(text, index) & 0xC0 == 0x80:
        index -= 1
    return read_next(text, index)[0], index


@compile_subroutine
def skip_forward(text: bytes, index: int, classes: int) -> tuple[int, int]:
    """Skip characters in `classes`; return the next character's class flags and start index."""
    while True:
        character_classes, end = read_next(text, index)
        if not character_classes & classes:
            return character_classes, index
        index = end


@compile_subroutine
def skip_backward(text: bytes, index: int, classes: int) -> tuple[int, int]:
    """Skip characters in `classes`; return the previous character's class flags and end index."""
    while True:
        character_classes, start = read_previous(text, index)
        if not character_classes & classes:
            return character_classes, index
        index = start
