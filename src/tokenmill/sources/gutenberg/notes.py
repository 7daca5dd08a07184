"""Detection of labelled production notes and Gutenberg's standard phrases, at any position."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.sources.gutenberg import note_patterns
from tokenmill.sources.gutenberg.boilerplate import find_header_fields_end
from tokenmill.sources.gutenberg.spans import (
    NOTE,
    Paragraph,
    Span,
    find_bracket_end,
    find_line_end,
    find_line_start,
    find_paragraph_start,
    iter_paragraphs,
)
from tokenmill.utils.string_array import StringArray

MAX_NOTE_BYTES = 30_000
#: A note is in the front matter if it starts before this offset: the first if its label is a
#: heading, else the second. A note in mid-book is one paragraph, plus any list of corrections.
FRONT_MATTER_BYTES, CREDITS_BYTES = 6000, 600
#: The maximum length of consecutive paragraphs without an editorial term inside a note.
MAX_UNMATCHED_CHARACTERS = 500
#: Proofreaders put four blank lines before a new section, and one or two within it.
SECTION_BLANK_LINES = 3
WINDOW_BYTES = 1024

_INDICATOR_PATTERN = (
    f"(?i)(?P<label>{note_patterns.LABEL})|(?P<opening>{note_patterns.BOILERPLATE_PREFIX})"
    f"|{note_patterns.ETEXT_MENTION}"
)
_INDICATOR = re.compile(_INDICATOR_PATTERN.encode())
_OPEN_BRACKET = re.compile(rb"\[[^\[\]]*\Z|\{[^{}]*\Z|\((?=\s*\Z)")
_AUTHORS_NOTE = re.compile(rb".(?:Footnote|Sidenote|Not[ae] \d)")
# "Nota sobre la transcripción de los nombres árabes" is a scholar's, about another alphabet.
_OTHER_TRANSCRIPTION = re.compile(
    rb"\w+\s+(?:sobre|sur)\s+la\s+transcri\S+\s+d(?:el?|es|u)\s+(?!est|ce|(?:texto|libro|livre))",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"[\W_]*(?:(?:A|An|The|Note:)\s+)?", re.IGNORECASE)


def find_note_spans(data: bytes) -> Iterator[Span]:
    previous_end = 0
    if b"First Folio" in data[:FRONT_MATTER_BYTES] and (
        folio := note_patterns.FOLIO_PREFACE.search(data)
    ):
        previous_end = folio.end()
        yield Span(*folio.span(), NOTE)
    for indicator in _find_indicators(data):
        if indicator.start() >= previous_end and (span := _find_note_span(data, indicator)):
            previous_end = span.end
            yield span


def _find_indicators(data: bytes) -> Iterator[re.Match[bytes]]:
    """Yield the matches of `_INDICATOR`. RE2 selects the windows, as `re` is 100 times slower."""
    bounds = [0]
    while (end := data.find(b"\n\n", bounds[-1] + WINDOW_BYTES)) >= 0:
        bounds.append(end)
    bounds.append(len(data))
    windows = StringArray(np.frombuffer(data, np.uint8), np.array(bounds)).to_arrow(pa.binary())
    has_match = pc.match_substring_regex(windows, _INDICATOR_PATTERN)
    for index in pc.indices_nonzero(has_match).to_pylist():
        yield from _INDICATOR.finditer(data, bounds[index], bounds[index + 1])


def _find_note_span(data: bytes, indicator: re.Match[bytes]) -> Span | None:
    offset = indicator.start()
    start = find_paragraph_start(data, offset)
    if not indicator["label"]:
        if indicator["opening"] and not _is_decoration(data[start:offset]):
            return None
        # A file that was concatenated into another still has its header.
        is_gutenberg = b"gutenberg" in indicator[0].lower()
        header_end = find_header_fields_end(data, offset) if is_gutenberg else 0
        paragraph_end = next(iter_paragraphs(data, start)).end
        return Span(start, max(paragraph_end, indicator.end(), header_end), NOTE)
    if _OTHER_TRANSCRIPTION.match(data, offset):
        return None
    bracket = _OPEN_BRACKET.search(data, start, offset)
    if bracket and (end := _find_note_bracket_end(data, bracket.start())):
        # In "[Footnote 3: Text. Transcriber's note: remark.]", keep the author's text.
        bounds = (offset, end - 1) if _AUTHORS_NOTE.match(bracket[0]) else (bracket.start(), end)
        return Span(*bounds, NOTE)
    line_start = find_line_start(data, offset, start)
    if not _is_decoration(data[line_start:offset]) or (
        line_start > start and data[line_start : offset + 1].islower()
    ):
        return None  # the label is part of a sentence
    start = start if _is_decoration(data[start:line_start]) else line_start
    return Span(start, _find_note_end(data, start, indicator.end()), NOTE)


def _find_note_bracket_end(data: bytes, start: int) -> int | None:
    """Return the end of the bracket at `start`, or None if the note has no closing bracket.

    A closing bracket in a later paragraph is unrelated if words follow it on its line.
    """
    end = find_bracket_end(data, start, MAX_NOTE_BYTES)
    is_stray = (
        end
        and b"\n\n" in data[start:end]
        and not _is_decoration(data[end : find_line_end(data, end)])
    )
    return None if is_stray else end


def _find_note_end(data: bytes, start: int, label_end: int) -> int:
    paragraphs = iter_paragraphs(data, start)
    first_paragraph = next(paragraphs)
    end = first_paragraph.end
    is_heading = len(data[label_end:end].strip(b" \n:.-=_*")) < 30
    if is_heading:
        body = next((paragraph for paragraph in paragraphs if not paragraph.is_separator), None)
        if not body or (
            _starts_section(body) and not note_patterns.EDITORIAL_TERM.search(body.text)
        ):
            return end
        end = body.end
    is_at_back = len(data) - start < MAX_NOTE_BYTES and start > len(data) // 2
    is_at_front = start < FRONT_MATTER_BYTES if is_heading else start < CREDITS_BYTES
    if not (is_at_front or is_at_back):
        entries = takewhile(
            lambda candidate: note_patterns.CORRECTION_ENTRY.search(candidate.text), paragraphs
        )
        return max((entry.end for entry in entries), default=end) if is_heading else end
    if not is_heading and first_paragraph.text.endswith("."):
        return _find_complete_note_end(end, paragraphs)
    return (_find_back_note_end if is_at_back else _find_front_note_end)(end, paragraphs)


def _find_complete_note_end(end: int, paragraphs: Iterator[Paragraph]) -> int:
    """Extend a note that ends in a full stop, up to the first paragraph without editorial terms."""
    for paragraph in paragraphs:
        if _starts_section(paragraph) or not _has_editorial_terms(paragraph, True):
            break
        end = paragraph.end
    return end


def _find_front_note_end(end: int, paragraphs: Iterator[Paragraph]) -> int:
    """Extend a note through the last paragraph of its section that has editorial terms."""
    unmatched: list[Paragraph] = []
    for paragraph in paragraphs:
        if _starts_section(paragraph):
            # Include trailing unmatched paragraphs only if a separator or blank lines end the
            # section.
            is_closed = paragraph.is_separator or paragraph.blank_line_count >= SECTION_BLANK_LINES
            is_remarks = all(
                candidate.blank_line_count < 2 and len(candidate.text) >= 30
                for candidate in unmatched
            )
            return unmatched[-1].end if unmatched and is_closed and is_remarks else end
        if _has_editorial_terms(paragraph, bool(unmatched)) and paragraph.end < MAX_NOTE_BYTES:
            end, unmatched = paragraph.end, []
        else:
            unmatched.append(paragraph)
            if sum(len(candidate.text) for candidate in unmatched) > MAX_UNMATCHED_CHARACTERS:
                break
    return end


def _find_back_note_end(end: int, paragraphs: Iterator[Paragraph]) -> int:
    """Extend a note until the book's text resumes. Lists of corrections quote it at length."""
    last_end, unmatched_characters = end, 0
    for paragraph in paragraphs:
        if _has_editorial_terms(paragraph, unmatched_characters > MAX_UNMATCHED_CHARACTERS):
            end, unmatched_characters = paragraph.end, 0
        elif _starts_section(paragraph) or unmatched_characters > MAX_UNMATCHED_CHARACTERS:
            return end
        else:
            unmatched_characters += len(paragraph.text)
        last_end = paragraph.end
    return last_end if unmatched_characters <= MAX_UNMATCHED_CHARACTERS // 2 else end


def _has_editorial_terms(paragraph: Paragraph, after_other_text: bool) -> bool:
    """Require more terms in a long paragraph or after other text, where one may be the author's."""
    required_count = 1 + len(paragraph.text) // 300 + after_other_text
    terms = islice(note_patterns.EDITORIAL_TERM.finditer(paragraph.text), required_count)
    return len(list(terms)) == required_count


def _starts_section(paragraph: Paragraph) -> bool:
    return (
        paragraph.is_separator
        or paragraph.blank_line_count >= SECTION_BLANK_LINES
        or paragraph.text.isupper()
    )


def _is_decoration(data: bytes) -> bool:
    return bool(_DECORATION.fullmatch(data.decode(errors="replace")))
