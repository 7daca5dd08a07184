"""Detection of credits and notes without a label, by their position at either end of the book.

Weaker evidence must be closer to the end. A mention of Gutenberg counts only in the front matter or
in the last paragraphs, because an author may also mention it. "Produced by" counts only before the
title, because it also occurs in a play's cast list.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from tokenmill.sources.gutenberg import note_patterns
from tokenmill.sources.gutenberg.spans import (
    NOTE,
    Paragraph,
    Span,
    decode_single_line,
    find_bracket_end,
    find_line_end,
    iter_paragraphs,
    iter_paragraphs_reversed,
)

#: The front matter ends after this many kept characters, or at the first paragraph of prose.
FRONT_CHARACTERS = 1200
PROSE_CHARACTERS = 250
#: The maximum number of characters between two entries of a list of corrections.
MAX_ENTRY_CHARACTERS = 300
#: The minimum `SequenceMatcher.ratio` between a misprint and its correction.
MIN_SIMILARITY = 0.6
MAX_BRACKET_BYTES = 3000

_URL_OR_EMAIL = re.compile(r"https?://|www\.|\w@\w")
_CJK_LINE = re.compile(rb"\n[^A-Za-z\n]*[\xe3-\xe9]")


def find_unlabelled_note_spans(data: bytes) -> Iterator[Span]:
    """Yield the notes at both ends of `data`. Labelled notes and tags must be removed first."""
    yield from _find_front_spans(data)
    yield from _find_back_spans(data)


def _find_front_spans(data: bytes) -> Iterator[Span]:
    kept_characters = 0
    for paragraph in iter_paragraphs(data, 0):
        if paragraph.is_separator:
            if kept_characters == 0:
                yield Span(paragraph.start, paragraph.end, None)
        elif _is_note(paragraph.text, is_outermost=kept_characters == 0) or (
            kept_characters == 0 and note_patterns.CREDIT.match(paragraph.text)
        ):
            yield _make_note_span(data, paragraph)
        elif note_patterns.PREFACE_HEADING.fullmatch(paragraph.text) and kept_characters == 0:
            body = next(iter_paragraphs(data, paragraph.end), None)
            if body and _is_note(body.text, is_outermost=True):
                yield _make_note_span(data, paragraph)
            else:
                kept_characters = len(paragraph.text)
        else:
            kept_characters += len(paragraph.text)
            if kept_characters > FRONT_CHARACTERS or len(paragraph.text) > PROSE_CHARACTERS:
                return


def _find_back_spans(data: bytes) -> Iterator[Span]:
    end = len(data)
    while paragraph := next(iter_paragraphs_reversed(data, end), None):
        if note_patterns.CORRECTION_ENTRY.search(paragraph.text) and (
            span := _find_corrections_span(data, end)
        ):
            yield span
            end = span.start
            continue
        if paragraph.is_separator:
            yield Span(paragraph.start, paragraph.end, None)
        elif _is_note(paragraph.text, is_outermost=False):
            yield _make_note_span(data, paragraph)
        else:
            return
        end = paragraph.start


def _find_corrections_span(data: bytes, end: int) -> Span | None:
    """Return the span of a list of corrections that ends at `end`, with its heading.

    Authors write arrows too, so a list needs a heading and one entry with similar text on both
    sides of its arrow, or two such entries.
    """
    entries: list[Paragraph] = []
    gap_characters = 0
    for paragraph in iter_paragraphs_reversed(data, end):
        if note_patterns.CORRECTION_ENTRY.search(paragraph.text):
            entries.append(paragraph)
            gap_characters = 0
        elif (gap_characters := gap_characters + len(paragraph.text)) > MAX_ENTRY_CHARACTERS:
            break
    start, correction_count = end, 0
    for entry in reversed(entries):
        entry_count = _count_corrections(data, entry)
        heading = _find_heading(data, entry.start)
        if start == end and (entry_count or heading):
            start = heading.start if heading else entry.start
        correction_count += entry_count + bool(heading and start == heading.start)
        if correction_count >= 2:
            return Span(start, end, NOTE)
    return None


def _find_heading(data: bytes, end: int) -> Paragraph | None:
    paragraphs = (
        paragraph for paragraph in iter_paragraphs_reversed(data, end) if not paragraph.is_separator
    )
    previous = next(paragraphs, None)
    return previous if previous and note_patterns.CORRECTIONS_HEADING.match(previous.text) else None


def _count_corrections(data: bytes, paragraph: Paragraph) -> int:
    """Count the lines that are corrections. A wrapped one is compared as a whole paragraph."""
    lines = data[paragraph.start : paragraph.end].decode(errors="replace").split("\n")
    has_heading = len(lines) > 1 and note_patterns.CORRECTIONS_HEADING.match(lines[0])
    count = sum(map(_is_correction, lines)) or int(_is_correction(paragraph.text))
    return count + bool(count and has_heading)


def _is_correction(text: str) -> bool:
    before, *after = note_patterns.ARROW.split(text.strip(), maxsplit=1)
    if not after or len(text) > 2 * MAX_ENTRY_CHARACTERS:
        return False
    return SequenceMatcher(None, before, after[0], autojunk=False).ratio() >= MIN_SIMILARITY


def _is_note(text: str, *, is_outermost: bool) -> bool:
    """Return whether `text` is a note. `is_outermost` means that no kept text precedes it."""
    if note_patterns.DIGITAL_EDITION_TERM.search(text):
        return is_outermost or len(text) < 3 * PROSE_CHARACTERS
    if len(text) > 2 * PROSE_CHARACTERS or not (is_outermost or text.startswith("[")):
        return False
    is_address = is_outermost and len(text) < 120 and _URL_OR_EMAIL.search(text)
    return bool(
        is_address
        or (note_patterns.TYPOGRAPHY.search(text) and note_patterns.EDITING_VERB.search(text))
    )


def _make_note_span(data: bytes, paragraph: Paragraph) -> Span:
    end = paragraph.end
    if paragraph.text.startswith("["):
        opener = data.index(b"[", paragraph.start)
        end = max(end, find_bracket_end(data, opener, MAX_BRACKET_BYTES) or 0)
    elif cjk_line := _CJK_LINE.search(data, paragraph.start, end):
        end = cjk_line.start()  # the book often starts on the line after its credit
    elif note_patterns.CREDIT.match(paragraph.text):
        end = _find_credit_end(data, paragraph)
    return Span(paragraph.start, end, NOTE)


def _find_credit_end(data: bytes, credit: Paragraph) -> int:
    """Return the end of `credit`, or the start of an uppercase title in the same paragraph."""
    end = find_line_end(data, credit.start)
    while end < credit.end:
        line = data[end : find_line_end(data, end + 1)].decode(errors="replace")
        remainder = decode_single_line(data[end : credit.end])
        if (
            line.isupper()
            and data[end - 1 : end] != b","
            and not note_patterns.DIGITAL_EDITION_TERM.search(remainder)
        ):
            return end
        end = find_line_end(data, end + 1)
    return credit.end
