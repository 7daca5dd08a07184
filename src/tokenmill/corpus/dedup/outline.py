"""The outline of a batch: what the later phases need to know about its text without reading it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.paragraphs import Paragraphs
from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.string_array import ByteArray, Int64Array

_SPACE = ord(" ")


class Outline(NamedTuple):
    """Offsets count the bytes or the letters of the whole batch, and end with the total."""

    #: By document: its first byte and its first paragraph.
    text_offsets: Int64Array
    paragraph_offsets: Int64Array
    #: By paragraph: its bytes, its first letter, and whether it has code or a table.
    starts: Int64Array
    ends: Int64Array
    letter_offsets: Int64Array
    is_block: NDArray[np.bool]
    #: By paragraph: the code points at its two ends, without whitespace.
    first_characters: Int64Array
    last_characters: Int64Array
    #: By chunk: its first letter, and whether it has a digit.
    chunk_offsets: Int64Array
    has_digit: NDArray[np.bool]

    @property
    def document_letter_offsets(self) -> Int64Array:
        return self.letter_offsets[self.paragraph_offsets]

    def mark_edges(self) -> NDArray[np.bool]:
        """Return whether a document starts or ends before each paragraph, and after the last."""
        is_edge = np.zeros(len(self.starts) + 1, bool)
        is_edge[self.paragraph_offsets] = True
        return is_edge

    def find_paragraphs(self, letters: Int64Array) -> Int64Array:
        """Return the paragraph of each letter."""
        return np.searchsorted(self.letter_offsets, letters, side="right") - 1

    def find_rows(self, paragraphs: Int64Array) -> Int64Array:
        """Return the document of each paragraph."""
        return np.searchsorted(self.paragraph_offsets, paragraphs, side="right") - 1


def read_edge_characters(data: ByteArray, paragraphs: Paragraphs) -> tuple[Int64Array, Int64Array]:
    """Return the first and the last code point of each paragraph, without whitespace."""
    first_characters, last_characters = np.empty((2, len(paragraphs.starts)), np.int64)
    _read_edges(data, paragraphs.starts, paragraphs.ends, first_characters, last_characters)
    return first_characters, last_characters


@compile_kernel
def _read_edges(
    data: ByteArray,
    starts: Int64Array,
    ends: Int64Array,
    first_characters: Int64Array,
    last_characters: Int64Array,
) -> None:
    for index in range(len(starts)):
        first, last = starts[index], ends[index] - 1
        while first < last and data[first] <= _SPACE:
            first += 1
        while first < last and (data[last] <= _SPACE or data[last] & 0xC0 == 0x80):
            last -= 1
        first_characters[index] = _decode_character(data, first)
        last_characters[index] = _decode_character(data, last)


@compile_subroutine
def _decode_character(data: ByteArray, offset: int) -> int:
    code = int(data[offset])
    if code < 0x80:
        return code
    continuation_count = 1 + (code >= 0xE0) + (code >= 0xF0)
    code &= 0x3F >> continuation_count
    for index in range(continuation_count):
        code = code << 6 | data[offset + 1 + index] & 0x3F
    return code
