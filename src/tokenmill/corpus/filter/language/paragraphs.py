"""Splits blocks of prose into paragraphs, and groups those into segments that are worth scoring."""

from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.string_array import ByteArray, Int64Array, find_newlines

#: A longer paragraph is text without blank lines, whose lines are the paragraphs.
MAX_PARAGRAPH_BYTES = 3000

_NEWLINE, _SPACE, _TAB = b"\n \t"

Span = tuple[int, int]


class Paragraphs(NamedTuple):
    #: A (start, end) row for each paragraph, with the blank lines after it.
    spans: Int64Array
    block_indices: Int64Array
    #: A segment is one long paragraph, or consecutive short ones, of one block.
    starts_segment: NDArray[np.bool]


def split_paragraphs(data: bytes, blocks: Int64Array, segment_bytes: int) -> Paragraphs:
    """Split each (start, end) row of `blocks`. The rows are in order, and do not overlap."""
    array = np.frombuffer(data, np.uint8)
    newlines = find_newlines(array)
    ends, block_indices = np.empty((2, len(newlines) + len(blocks)), np.int64)
    count = _find_paragraph_ends(array, newlines, blocks, ends, block_indices)
    ends, block_indices = ends[:count], block_indices[:count]
    starts_segment = np.diff(block_indices, prepend=-1) != 0
    starts = np.where(starts_segment, blocks[block_indices, 0], np.roll(ends, 1))
    _mark_segments(starts, ends, segment_bytes, starts_segment)
    return Paragraphs(np.column_stack([starts, ends]), block_indices, starts_segment)


@compile_kernel
def _find_paragraph_ends(
    data: ByteArray,
    newlines: Int64Array,
    blocks: Int64Array,
    ends: Int64Array,
    block_indices: Int64Array,
) -> int:
    """Fill `ends` and `block_indices`, and return the number of paragraphs."""
    count = index = 0
    for block_index in range(len(blocks)):
        start, block_end = blocks[block_index, 0], blocks[block_index, 1]
        while index < len(newlines) and newlines[index] < start:
            index += 1
        while start < block_end:
            # Each line's end is stored, and withdrawn if the paragraph proves to be short.
            first_count, end, is_followed_by_blank = count, start, False
            while end < block_end and not is_followed_by_blank:
                end = block_end
                if index < len(newlines) and newlines[index] < block_end:
                    end = _skip_blank_lines(data, newlines[index] + 1, block_end)
                    is_followed_by_blank = end > newlines[index] + 1
                while index < len(newlines) and newlines[index] < end:
                    index += 1
                ends[count], block_indices[count] = end, block_index
                count += 1
            if end - start <= MAX_PARAGRAPH_BYTES:
                ends[first_count], count = end, first_count + 1
            start = end
    return count


@compile_subroutine
def _skip_blank_lines(data: ByteArray, line_start: int, end: int) -> int:
    for offset in range(line_start, end):
        byte = data[uint64(offset)]
        if byte == _NEWLINE:
            line_start = offset + 1
        elif byte != _SPACE and byte != _TAB:
            break
    return line_start


@compile_kernel
def _mark_segments(
    starts: Int64Array, ends: Int64Array, size: int, starts_segment: NDArray[np.bool]
) -> None:
    """`starts_segment` is initially true for the first paragraph of each block."""
    limit = 0
    for index in range(len(starts)):
        if starts_segment[index] or starts[index] >= limit or ends[index] - starts[index] >= size:
            starts_segment[index], limit = True, starts[index] + size
