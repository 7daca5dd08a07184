"""Removal of spans from a book, and searches for line, paragraph and bracket boundaries.

A book remains UTF-8 bytes until it is clean, and all positions are byte offsets.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_BLANK_LINES = re.compile(rb"\n(?:[ \t]*+\n)++")
_UP_TO_LAST_BLANK_LINE = re.compile(rb".*\n[ \t]*\n", re.DOTALL)
_WORD = re.compile(r"[^\W_]")
_MAX_DEPTH = 8
_CLOSERS = {b"[": b"]", b"{": b"}", b"(": b")"}
#: A longer run of non-blank lines indicates a book without blank lines, and is split by line.
MAX_PARAGRAPH_BYTES = 2500

BOILERPLATE, NOTE = "boilerplate", "production_note"


class Span(NamedTuple):
    """A byte range to replace. If `reason` is None, it is markup and no drop is recorded."""

    start: int
    end: int
    reason: str | None
    replacement: bytes = b""


class Passage(NamedTuple):
    reason: str
    text: str


class Paragraph(NamedTuple):
    """`text` has its whitespace collapsed. `blank_line_count` counts the preceding blank lines."""

    start: int
    end: int
    blank_line_count: int
    text: str

    @property
    def is_separator(self) -> bool:
        return not _WORD.search(self.text)


def remove_spans(data: bytes, spans: Iterable[Span], removed: list[Passage]) -> bytes:
    """Return `data` without `spans`, which may overlap, and append their text to `removed`."""
    kept_chunks: list[bytes | memoryview] = []
    offset = 0
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if span.end <= offset:
            continue
        start = max(span.start, offset)
        kept_chunks += [memoryview(data)[offset:start], span.replacement]
        if span.reason and (text := data[start : span.end].decode(errors="replace").strip()):
            removed.append(Passage(span.reason, text))
        offset = span.end
    return b"".join([*kept_chunks, memoryview(data)[offset:]]) if kept_chunks else data


def iter_paragraphs(data: bytes, start: int) -> Iterator[Paragraph]:
    blank_line_count = 0
    while start < len(data):
        limit = start + MAX_PARAGRAPH_BYTES
        if (blank_lines := _BLANK_LINES.search(data, start, limit)) or limit >= len(data):
            end = blank_lines.start() if blank_lines else len(data)
        else:
            end = find_line_end(data, start)
        if text := decode_single_line(data[start:end]):
            yield Paragraph(start, end, blank_line_count, text)
            blank_line_count = 0
        blank_lines = _BLANK_LINES.match(data, end)
        start = blank_lines.end() if blank_lines else end + 1
        blank_line_count += data.count(b"\n", end, start) - 1


def iter_paragraphs_reversed(data: bytes, end: int) -> Iterator[Paragraph]:
    """Yield the paragraphs before `end` in reverse order, with a `blank_line_count` of 0."""
    while end > 0:
        start = find_paragraph_start(data, end - 1)
        if text := decode_single_line(data[start:end]):
            yield Paragraph(start, end, 0, text)
        end = start


def find_paragraph_start(data: bytes, offset: int) -> int:
    min_offset = max(0, offset - MAX_PARAGRAPH_BYTES)
    if match := _UP_TO_LAST_BLANK_LINE.match(data, min_offset, offset):
        return match.end()
    return find_line_start(data, offset) if min_offset else 0


def find_line_start(data: bytes, offset: int, min_offset: int = 0) -> int:
    return max(min_offset, data.rfind(b"\n", min_offset, offset) + 1)


def find_line_end(data: bytes, offset: int) -> int:
    end = data.find(b"\n", offset)
    return len(data) if end < 0 else end


def find_bracket_end(data: bytes, start: int, max_bytes: int) -> int | None:
    """Return the offset after the bracket that closes the one at `start`, within `max_bytes`."""
    opener = data[start : start + 1]
    depth = 0
    brackets = re.compile(b"[%s]" % re.escape(opener + _CLOSERS[opener]))
    for bracket in brackets.finditer(data, start, start + max_bytes):
        depth += 1 if bracket[0] == opener else -1
        if depth == 0:
            return bracket.end()
        if depth > _MAX_DEPTH:
            break
    return None


def decode_single_line(data: bytes) -> str:
    return " ".join(data.decode(errors="replace").split())
