"""Detection of Project Gutenberg's header and footer, in each of their historical formats.

1990s        a header that ends with "*END*THE SMALL PRINT!", and often no footer
2002 on      "*** START OF ... ***" and "*** END OF ... ***", with the licence after it
Australia    a header that ends with a horizontal rule
"""

import re
from collections.abc import Iterator

from tokenmill.sources.gutenberg.spans import BOILERPLATE, Span, find_line_end, find_line_start

#: The maximum size of a header with the small print, and of one without it.
HEADER_BYTES, SHORT_HEADER_BYTES = 40_000, 4000
FOOTER_BYTES = 40_000

# A single pattern with a literal prefix, which `re` finds at the speed of a byte search.
_MARKER = re.compile(
    rb"""\*(?ix:
      \*[ ]*(?P<start>START)[ ]OF[ ](?:TH(?:E|IS)[ ])?(?:COPYRIGHTED[ ])?PROJECT[ ]GUTENBERG
        (?:[^*\n]*+(?:\n[^*\n]++){1,2}\*\*+[ \t]*$|.*)
    | \*[ ]*(?P<end>END)[ ]OF[ ](?:TH(?:E|IS)[ ])?(?:COPYRIGHTED[ ])?PROJECT[ ]GUTENBERG
    | \*[ ]*(?P<licence>START):[ ]FULL[ ]LICENSE
    | (?P<print_start>START)\*+[ ]?THE[ ]SMALL[ ]PRINT
    | (?P<print_end>END)[* ]+THE[ ]SMALL[ ]PRINT.*(?:\n\[[^\]]{0,400}\])*
    )""",
    re.MULTILINE,
)
_LAST_HEADER_LINE = re.compile(
    rb"\n(?:(?:Language|Character set encoding): .*"
    rb"|To contact Project Gutenberg of Australia.*(?:\s+-{20,})?)"
)
_HEADER_OPENING = re.compile(
    rb"^[ \t*_=-]{0,40}(?:The )?Project Gutenberg\S* E-?(?:book|text)", re.I | re.M
)
_CLOSING_LINE = re.compile(
    rb"^[ \t*_=-]{0,40}(?:The )?(?:End|Ende|Fin|Einde) .{0,30}?Proje[ck]t\s+Gutenberg", re.I | re.M
)
_LICENCE_OPENING = re.compile(
    rb"\n[ \t*]{0,20}(?:This file should be named|More information about this book is at the top"
    rb"|Updated editions will replace|We are now trying to release|START: FULL LICENSE"
    rb"|Information about Project Gutenberg|The Legal Small Print)"
)


def find_boilerplate_spans(data: bytes) -> list[Span]:
    """Return the spans of `data` that are outside the body of any book."""
    spans, offset = [], 0
    for start, end in _find_bodies(data):
        spans.append(Span(offset, start, BOILERPLATE))
        offset = _find_footer_start(data, start, end)
    return [*spans, Span(offset, len(data), BOILERPLATE)]


def _find_bodies(data: bytes) -> Iterator[tuple[int, int]]:
    """Yield (start, end) of each book. A file may lack either marker, or contain several books."""
    start = _find_unmarked_header_end(data)
    has_started = has_ended = False
    small_print_start = 0
    for marker in _MARKER.finditer(data):
        line_start = find_line_start(data, marker.start(), max(start, marker.start() - 80))
        offset = line_start + len(data[line_start : marker.start()].rstrip(b" \t*"))
        in_header = not has_started and offset < HEADER_BYTES
        if marker["start"]:
            follows_book = not in_header or (
                small_print_start and offset - start > SHORT_HEADER_BYTES
            )
            if follows_book and not has_ended:
                header = _HEADER_OPENING.search(
                    data, max(start, offset - SHORT_HEADER_BYTES), offset
                )
                yield start, header.start() if header else offset
            start, has_started, has_ended = marker.end(), True, False
        elif has_ended or marker.start() < start:
            continue
        elif marker["print_start"]:
            small_print_start = offset
        elif marker["print_end"] and in_header and not _is_footer_small_print(data, start, marker):
            start = marker.end()
        elif marker["print_end"]:
            yield start, small_print_start if small_print_start > start else offset
            start = marker.end()
        else:
            yield start, offset
            has_ended = True
    if not has_ended:
        yield start, len(data)


def find_header_fields_end(data: bytes, start: int) -> int:
    """Return the end of the last header field after `start`, or `start` if there is none."""
    lines = _LAST_HEADER_LINE.finditer(data, start, start + SHORT_HEADER_BYTES)
    return max((line.end() for line in lines), default=start)


def _is_footer_small_print(data: bytes, start: int, small_print_end: re.Match[bytes]) -> bool:
    """Return whether the small print follows the book, as it does from about 2002."""
    is_last = start > 0 and not data[small_print_end.end() :].strip()
    return is_last or bool(_CLOSING_LINE.search(data, 0, small_print_end.start()))


def _find_unmarked_header_end(data: bytes) -> int:
    if b"Gutenberg" not in data[:SHORT_HEADER_BYTES]:
        return 0
    world_library_offset = data.find(
        b'"Small Print" V.', 0, HEADER_BYTES
    )  # in editions of Shakespeare
    return (
        find_line_end(data, world_library_offset)
        if world_library_offset >= 0
        else find_header_fields_end(data, 0)
    )


def _find_footer_start(data: bytes, start: int, end: int) -> int:
    """Return `end`, moved before an unmarked licence and a closing line in the last 500 bytes."""
    min_offset = max(start, end - FOOTER_BYTES)
    licence = _LICENCE_OPENING.search(data, min_offset, end)
    if licence and b"Gutenberg" in data[licence.start() : end + 200]:
        end = licence.start()
    closing = _CLOSING_LINE.search(data, max(start, end - 500), end)
    return closing.start() if closing else end
