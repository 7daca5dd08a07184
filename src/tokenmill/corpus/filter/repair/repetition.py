"""Lines and paragraphs that repeat to excess inside one document. The first occurrence stays."""

import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from tokenmill.corpus.filter.repair.code import (
    CODE_LINE,
    FENCED_BLOCK,
    INDENTED_BLOCK,
    INLINE_CODE,
    TABLE_ROW,
    SpanSet,
)
from tokenmill.corpus.filter.repair.removal import apply_removals

#: A line of more characters is a paragraph of prose, and not a verse or a table cell.
MAX_VERSE_LENGTH = 200
#: The most lines in a block whose consecutive copies are detected.
MAX_BLOCK_LINES = 12


class Limits(NamedTuple):
    """The least number of occurrences that is excessive."""

    #: Of a line or a block of lines, with nothing between them.
    consecutive: int
    #: Of a paragraph, anywhere.
    paragraph: int
    #: Of a line of several words, anywhere.
    scattered: int


WEB_LIMITS = Limits(consecutive=10, paragraph=3, scattered=50)
TEXT_LIMITS = Limits(consecutive=20, paragraph=10, scattered=100)

_LINE = re.compile(r"\S(?:.*\S)?")
_WORDS = re.compile(r"[^\W\d_]{2}")


def has_repetition(data: bytes, *, is_web: bool) -> bool:
    """A fast necessary condition for `remove_repetition` to change the UTF-8 text `data`."""
    limits = WEB_LIMITS if is_web else TEXT_LIMITS
    if len(lines := data.split(b"\n")) < limits.paragraph:
        return False
    lines = [*filter(None, map(bytes.strip, lines))]
    if len(lines) - len(set(lines)) < limits.paragraph - 1:
        return False
    return any(
        count >= (limits.paragraph if len(line) > MAX_VERSE_LENGTH else limits.consecutive)
        for line, count in Counter(lines).items()
    )


def remove_repetition(text: str, *, is_web: bool) -> tuple[str, int]:
    """Return `text` without excessive copies of lines, and the number of lines removed."""
    limits = WEB_LIMITS if is_web else TEXT_LIMITS
    protected = SpanSet(text, [FENCED_BLOCK, INDENTED_BLOCK, INLINE_CODE])
    matches = list(_LINE.finditer(text))
    line_counts = Counter(match[0] for match in matches)
    rows_and_statements = {
        line
        for line, count in line_counts.items()
        if count > 1 and ("\t" in line or TABLE_ROW.match(line) or CODE_LINE.match(line))
    }
    # Each protected line gets a value of its own, so that it is no copy.
    lines = [
        f"\n{index}" if match.start() in protected or match[0] in rows_and_statements else match[0]
        for index, match in enumerate(matches)
    ]
    copies = _find_consecutive_copies(lines, limits) | _find_scattered_copies(lines, limits)
    removals = [(*matches[index].span(), "") for index in sorted(copies)]
    return apply_removals(text, removals), len(removals)


def _find_consecutive_copies(lines: list[str], limits: Limits) -> set[int]:
    """Blocks without a word stay: they are the cells of a table, or a drawing."""
    copies: set[int] = set()
    for period in range(1, MAX_BLOCK_LINES + 1):
        start = period
        for is_copy, group in groupby(map(str.__eq__, lines, lines[period:], strict=False)):
            end = start + len(list(group))
            is_excessive = is_copy and end - start >= period * (limits.consecutive - 1)
            if is_excessive and _is_phrase(
                " ".join(lines[start : start + period]), end - start, limits
            ):
                copies.update(range(start, end))
            start = end
    return copies


def _is_phrase(block: str, line_count: int, limits: Limits) -> bool:
    return bool(_WORDS.search(block)) and (
        len(block.encode()) > 12 or line_count >= limits.scattered
    )


def _find_scattered_copies(lines: list[str], limits: Limits) -> set[int]:
    """A short line must also fill a fifth of the text, unlike a speaker's name in a play."""
    total_length = sum(map(len, lines))
    excessive = {
        line
        for line, count in Counter(lines).items()
        if (count >= limits.paragraph and len(line) > MAX_VERSE_LENGTH)
        or (
            count >= limits.scattered
            and 5 * count * len(line) >= total_length
            and len(line.encode()) > 20
        )
    }
    first_indices: dict[str, int] = {}
    return {
        index
        for index, line in enumerate(lines)
        if line in excessive
        and _WORDS.search(line)
        and first_indices.setdefault(line, index) < index
    }
