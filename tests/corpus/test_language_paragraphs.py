"""The paragraph kernels against regular expressions."""

import re
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.corpus.filter.language.paragraphs import MAX_PARAGRAPH_BYTES, split_paragraphs

SEGMENT_BYTES = 300
PIECES = st.sampled_from([b"\n", b"\n\n", b" ", b"\t", b"a", b"b" * 200, b"c" * 1600])


def split_block(data, start, end):
    """Yield the start and end of each paragraph, and whether it starts a segment."""
    offsets = [start]
    blank_lines = re.compile(rb"\n([ \t]*\n)+").finditer(data, start, end)
    for offset in [*(match.end() for match in blank_lines), end]:
        if offset - offsets[-1] > MAX_PARAGRAPH_BYTES:
            line_ends = re.compile(rb"\n([ \t]*\n)*").finditer(data, offsets[-1], offset)
            offsets += [match.end() for match in line_ends]
        offsets.append(offset)
    limit = start
    for first, last in pairwise(sorted(set(offsets))):
        if starts_segment := first >= limit or last - first >= SEGMENT_BYTES:
            limit = first + SEGMENT_BYTES
        yield first, last, starts_segment


@given(st.lists(st.lists(PIECES, max_size=12).map(b"".join), max_size=6))
def test_paragraphs_match_regular_expressions(pieces):
    data = b"".join(pieces)
    spans = list(pairwise(np.cumsum([0, *map(len, pieces)]).tolist()))
    blocks = spans[:2] + spans[3:]
    actual = split_paragraphs(data, np.array(blocks, np.int64).reshape(-1, 2), SEGMENT_BYTES)
    assert np.column_stack(actual).tolist() == [
        [start, end, index, starts_segment]
        for index, block in enumerate(blocks)
        for start, end, starts_segment in split_block(data, *block)
    ]
