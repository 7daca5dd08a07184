"""Recognition of code and tables inside plain text or Markdown, which repairs leave intact."""

import re
from collections.abc import Iterable

#: A fence that is never closed extends to the end, as in CommonMark.
FENCED_BLOCK = re.compile(
    r"^[ >]*+(?P<fence>`{3,}+(?!.*`)|~{3,}+(?![~ ]*$(?<=~{5}))).*+"
    r"(?:\n(?![ >]*+(?P=fence)).*+)*+(?:\n.*+)?",
    re.MULTILINE,
)
INLINE_CODE = re.compile(r"``[^\n]{1,500}?``|`[^`\n]{1,500}+`")
TABLE_ROW = re.compile(r"^ *+\|.*+", re.MULTILINE)
#: As in CommonMark, a blank line precedes it.
INDENTED_BLOCK = re.compile(
    r"^(?=    |\t)(?:\A|(?<=\n\n)|(?<=\n\r\n))(?:(?:    |\t).*+\n?)++", re.MULTILINE
)
#: A statement, an assignment or a call.
CODE_LINE = re.compile(
    r"^(?:[ \t]*+(?:[{}]|//|(?:(?:var|let|const) )?[$\w.\[\]'\"]++ [-+.:]?= "
    r"|(?:return|echo|print) ['\"(<]|[$\w.]++\((?:['\"\w]|\))(?=.*[);{,]\r?$))"
    r"|(?=.*(?:\) ?\{|['\")]\);)\r?$)).*+",
    re.MULTILINE,
)
CODE_PATTERNS = FENCED_BLOCK, INDENTED_BLOCK, INLINE_CODE, CODE_LINE

#: Prose has about 0.5% of these characters, and programs 4 to 10%.
CODE_CHARACTERS, MIN_CODE_FRACTION = "(){}=_", 0.03
MIN_SOURCE_FILE_LENGTH = 500


def is_source_code(text: str) -> bool:
    """Return whether `text` is a program, not counting its fenced blocks."""
    if len(text := FENCED_BLOCK.sub("", text)) < MIN_SOURCE_FILE_LENGTH:
        return False
    return sum(map(text.count, CODE_CHARACTERS)) >= MIN_CODE_FRACTION * len(text) and "=" in text


class SpanSet:
    """The characters of a text that match any of `patterns`."""

    def __init__(self, text: str, patterns: Iterable[re.Pattern[str]]) -> None:
        self._flags = bytearray(len(text) + 1)
        for pattern in patterns:
            for match in pattern.finditer(text):
                self.add_span(*match.span())

    def add_span(self, start: int, end: int) -> None:
        self._flags[start:end] = b"\1" * (end - start)

    def __contains__(self, offset: int) -> bool:
        return bool(self._flags[offset])
