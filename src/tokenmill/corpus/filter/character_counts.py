"""Character class counts per document, and Unicode normalisation."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from tokenmill.corpus.filter.repair.escapes import remove_escape_sequences
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.utils.code_points import MAX_CODE_POINT, decode_character
from tokenmill.utils.jit import compile_kernel
from tokenmill.utils.string_array import ByteArray, Int64Array, StringArray

#: Latin-script prose has about 7 letters per space; Base64 has 60.
MAX_ASCII_LETTERS_PER_SPACE = 30
#: A document with tables and less prose than this is a data file.
MIN_PROSE_FRACTION = 0.01

_PACKED_CELLS = re.compile(r"[,;]\w+[,;]\w")
_ASCII_LETTER, _OTHER_LETTER, _SPACE, _SYMBOL, _DAMAGED, _LINE_END, _COMPOSABLE = range(7)
#: By code point, 1 in the bit field of each class that it has. It is filled as characters occur,
#: since classifying all of them takes longer than filtering a small input.
_INCREMENTS = np.zeros(MAX_CODE_POINT + 1, np.int64)
_FIELD_BITS = 9
_BY_CATEGORY = {"Cc": _DAMAGED, "Cn": _DAMAGED, "Zs": _SPACE}
_BY_CATEGORY |= dict.fromkeys(["Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc"], _OTHER_LETTER)
_BY_CHARACTER = dict.fromkeys("\t\n\u200b", _SPACE) | dict.fromkeys("\ufeff\ufffd", _DAMAGED)
_BY_CHARACTER |= dict.fromkeys("\r\v\f\x85\u2028\u2029", _LINE_END)
_NONSTANDARD_NEWLINE = re.compile("(?<!\r)\r+\n|[\r\v\f\x85\u2028\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ufdd0-\ufdef\ufeff\ufffe\uffff]")


class CharacterCounts(NamedTuple):
    """Counts by class. Combining marks count as letters: they are half of Hindi or Thai text."""

    ascii_letters: int
    other_letters: int
    spaces: int
    symbols: int
    damaged: int
    nonstandard_newlines: int
    #: Characters, of any class above, that NFC might change or compose with their predecessor.
    composable: int

    def is_text(self, settings: FilterSettings) -> bool:
        letters = self.ascii_letters + self.other_letters
        visible = letters + self.symbols + self.damaged
        breaks = self.spaces + self.nonstandard_newlines + self.other_letters
        return (
            letters >= settings.min_letter_share * visible
            and self.damaged <= settings.max_damaged_share * visible
            and self.ascii_letters <= MAX_ASCII_LETTERS_PER_SPACE * (breaks + 1)
        )


def count_characters(texts: StringArray) -> list[CharacterCounts]:
    """Return the counts of each text."""
    counts = np.zeros((len(texts), len(CharacterCounts._fields)), np.int64)
    is_missing = np.zeros(MAX_CODE_POINT + 1, bool)
    _count_classes(texts.data, texts.offsets, _INCREMENTS, counts, is_missing)
    if is_missing.any():
        for code_point in np.flatnonzero(is_missing).tolist():
            increment = 1 << _FIELD_BITS * _classify_character(code_point)
            _INCREMENTS[code_point] = (
                increment | _is_composable(code_point) << _FIELD_BITS * _COMPOSABLE
            )
        return count_characters(texts)
    return [CharacterCounts._make(row) for row in counts.tolist()]


def has_prose_lines(text: str, settings: FilterSettings) -> bool:
    """Return whether `text` would pass `is_text` but for tables, and has prose beside them."""
    sentences = "\n".join(line for line in text.split("\n") if _is_prose_line(line)).encode()
    data = text.encode()
    if len(sentences) < max(settings.min_document_bytes, MIN_PROSE_FRACTION * len(data)):
        return False
    whole, prose = count_characters(StringArray.from_items([data, sentences]))
    return whole._replace(symbols=prose.symbols).is_text(settings) and prose.is_text(settings)


def _is_prose_line(line: str) -> bool:
    """A row of a table has cell separators, or more digits than letters."""
    has_separators = "|" in line or "\t" in line.strip() or _PACKED_CELLS.search(line)
    return not has_separators and sum(map(str.isalpha, line)) > sum(map(str.isdigit, line))


def normalize_text(data: bytes, counts: CharacterCounts) -> bytes:
    """Return `data` in NFC, with LF line ends and no escape sequences or controls but tabs."""
    if not (counts.nonstandard_newlines or counts.damaged or counts.composable):
        return data
    text = data.decode()
    if counts.nonstandard_newlines:
        text = _NONSTANDARD_NEWLINE.sub("\n", text)
    if counts.damaged:
        text = _CONTROL.sub("", remove_escape_sequences(text)[0])
    return unicodedata.normalize("NFC", text).encode()


@compile_kernel
def _count_classes(
    data: ByteArray,
    offsets: Int64Array,
    increments: Int64Array,
    counts: Int64Array,
    is_missing: NDArray[np.bool],
) -> None:
    """Add to the zeroed `counts`, and mark the code points that `increments` lacks."""
    max_count = (1 << _FIELD_BITS) - 1
    for row in range(len(counts)):
        offset, end = offsets[row], offsets[row + 1]
        while offset < end:
            fields, stop = 0, min(offset + max_count, end)
            while offset < stop:
                code_point, offset = decode_character(data, offset)
                increment = increments[uint64(code_point)]
                if not increment:
                    is_missing[uint64(code_point)] = True
                fields += increment
            for column in range(_COMPOSABLE + 1):
                counts[row, column] += fields >> _FIELD_BITS * column & max_count


def _is_composable(code_point: int) -> bool:
    """Return whether NFC may affect the character. In the BMP only marks and jamo compose."""
    character = chr(code_point)
    can_compose = unicodedata.category(character).startswith("M") or 0x1100 <= code_point < 0x1200
    return can_compose or code_point > 0xFFFF or not unicodedata.is_normalized("NFC", character)


def _classify_character(code_point: int) -> int:
    character = chr(code_point)
    if character.isascii() and character.isalpha():
        return _ASCII_LETTER
    return _BY_CHARACTER.get(character, _BY_CATEGORY.get(unicodedata.category(character), _SYMBOL))
