"""The ASCII form of digits and separators, in which the detectors search."""

import re
import unicodedata
from bisect import bisect_right

import regex

# These character sets are valid in both RE2 and `regex`.
#: Format characters, and the control characters that normalization removes after masking.
INVISIBLE = "\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069"
INVISIBLE += "\ufdd0-\ufdef\ufeff\ufffe\uffff"
SPACES = "\xa0\u2000-\u200a\u202f\u205f\u3000"
DASHES = "\u2010-\u2015\u2212"
FULL_WIDTH = "\uff01-\uff5e"

_INVISIBLE = re.compile(f"[{INVISIBLE}]")
# Text without these characters has nothing to fold or delete.
_UNUSUAL = re.compile("[^\t\n -~¡-¬®-\u061b‘-…]")
# U+30FC, the katakana length mark, serves as a hyphen between digits.
_FOLDABLE = regex.compile(rf"(?V1)[[\d--0-9]{SPACES}{DASHES}{FULL_WIDTH}\u30fc]")
# Two commas that enclose a field and have no space after them, as in CSV, are not decimal marks.
_ENCLOSED_FIELDS = re.compile(r",(?:(?:[^\s,;|/()]| (?=\d))*+,(?!\s))++")


class FoldedText:
    """`text` has ASCII digits, spaces, hyphens and punctuation, and no invisible characters.

    Commas that delimit fields are semicolons in it, so no number continues across them.
    """

    def __init__(self, original: str) -> None:
        text, self._deletion_offsets = original, []
        if _UNUSUAL.search(original):
            matches = enumerate(_INVISIBLE.finditer(original))
            self._deletion_offsets = [match.start() - index for index, match in matches]
            text = _FOLDABLE.sub(_fold_character, _INVISIBLE.sub("", original))
        self.text: str = _ENCLOSED_FIELDS.sub(lambda match: match[0].replace(",", ";"), text)

    def get_original_span(self, start: int, end: int) -> tuple[int, int]:
        """Return the span of the original that `text[start:end]` came from."""
        offsets = self._deletion_offsets
        return start + bisect_right(offsets, start), end + bisect_right(offsets, end - 1)


def _fold_character(match: regex.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(int(character))
    folded = unicodedata.normalize("NFKC", character)
    return folded if folded.isascii() else "-"
