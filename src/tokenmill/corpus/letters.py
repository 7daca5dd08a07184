"""Text reduced to its letters and digits, in which held-out text is compared.

Case, accents, Unicode forms, punctuation and whitespace are gone, so wrapping and word boundaries
do not matter. A letter takes one byte, a kana two, and a Han character three. A fixed number of
bytes is therefore about the same number of words in any script.
"""

import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.intrinsics import load_word
from tokenmill.utils.jit import compile_inline, compile_kernel
from tokenmill.utils.string_array import ByteArray, Int64Array, StringArray

#: Kernels may read this many bytes beyond the last letter.
PADDING_BYTES = 128

_HAN = [*range(0x3400, 0x4DC0), *range(0x4E00, 0xA000)]
_HANGUL, _KANA = range(0xAC00, 0xD7A4), range(0x3040, 0x3100)
_SURROGATES_AND_PRIVATE_USE = range(0xD800, 0xF900)
#: Accents, Hebrew and Arabic vowel marks, the tatweel, voicing marks and variation selectors.
_OPTIONAL_MARKS = {
    *(*range(0x300, 0x370), *range(0x591, 0x5C8), 0x640, *range(0x64B, 0x660), 0x670),
    *(0x3099, 0x309A, *range(0xFE00, 0xFE10)),
}
_FIRST_EMOJI, _FIRST_RARE_HAN, _FIRST_TAG = 0x1F000, 0x20000, 0xE0000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def extract_letters(data: ByteArray, starts: Int64Array, ends: Int64Array) -> StringArray:
    """Return the letters of each span `data[starts[i] : ends[i]]` of valid UTF-8."""
    letters = np.empty(int((ends - starts).sum()) + PADDING_BYTES, np.uint8)
    offsets = np.zeros(len(starts) + 1, np.int64)
    spans = np.ascontiguousarray(starts), np.ascontiguousarray(ends)
    _write_letters(data, *spans, _build_letter_table(), letters, offsets)
    return StringArray(letters, offsets)


@compile_inline
def hash_letters(letters: ByteArray, start: int, length: int) -> np.uint64:
    """Return a hash of `length` letters, which must be at least eight."""
    value = np.uint64(length)
    for offset in range(0, length, 8):
        value = (value ^ load_word(letters, start + min(offset, length - 8))) * _MULTIPLIER
        value ^= value >> np.uint64(29)
    return value


@cache
def _build_letter_table() -> NDArray[np.uint32]:
    """Return for each code point below 65,536 its bytes, and their count in the highest byte."""
    table, han = np.zeros(1 << 16, np.int64), np.array(_HAN)
    table[han] = _encode_wide_letter(han, 3)
    syllables = np.arange(len(_HANGUL))  # each is encoded as the jamo of its decomposition
    initial, vowel, final = syllables // 588, syllables // 28 % 21, syllables % 28
    jamo = initial | (0x61 + vowel) << 8 | (0x27 + final) << 16 | 0x808080
    table[_HANGUL.start : _HANGUL.stop] = jamo | (2 + (final > 0)) << 24
    is_pending = table == 0
    is_pending[_SURROGATES_AND_PRIVATE_USE.start : _SURROGATES_AND_PRIVATE_USE.stop] = False
    for code_point in np.flatnonzero(is_pending).tolist():
        if unicodedata.category(character := chr(code_point))[0] in "LMN":
            encoded = _encode_letter(character)[: len(character.encode())]
            table[code_point] = int.from_bytes(encoded, "little") | len(encoded) << 24
    return table.astype(np.uint32)


def _encode_letter(character: str) -> bytes:
    """Return the bytes of a letter. Those of different alphabets may coincide."""
    folded = unicodedata.normalize("NFKD", character).upper().casefold()
    encoded = b""
    for part in unicodedata.normalize("NFKD", folded):
        code_point = ord(part)
        if code_point in _OPTIONAL_MARKS or unicodedata.category(part)[0] not in "LMN":
            continue
        if code_point in _KANA or 0x3400 <= code_point < 0xA000 or code_point >> 16:
            length = 2 if code_point in _KANA else 3
            encoded += _encode_wide_letter(code_point, length).to_bytes(4, "little")[:length]
        else:
            encoded += bytes([code_point if part.isascii() else code_point & 0x7F | 0x80])
    return encoded


@compile_inline
def _encode_wide_letter[Code: (int, Int64Array)](code_point: Code, length: int) -> Code:
    """Return a table entry with seven bits of `code_point` in each of `length` bytes."""
    septets = code_point & 0x7F | (code_point >> 7 & 0x7F) << 8 | (code_point >> 14) << 16
    return septets | 0x808080 | length << 24


@compile_kernel
def _write_letters(
    data: ByteArray,
    starts: Int64Array,
    ends: Int64Array,
    table: NDArray[np.uint32],
    letters: ByteArray,
    offsets: Int64Array,
) -> None:
    """Fill `letters` and `offsets`. No character's letters are longer than its UTF-8."""
    count: Any = 0
    for index in range(len(starts)):
        offset, end = starts[index], ends[index]
        while offset < end:
            code_point: Any = np.int64(data[np.uint64(offset)])
            offset += 1
            if code_point < 0x80:  # punctuation is written and overwritten, which takes no branch
                entry: Any = np.int64(table[np.uint64(code_point)])
                letters[np.uint64(count)] = entry
                count += entry >> 24
                continue
            code_point &= 0x1F if code_point < 0xE0 else 0x0F
            while offset < end and data[np.uint64(offset)] & 0xC0 == 0x80:
                code_point = code_point << 6 | data[np.uint64(offset)] & 0x3F
                offset += 1
            entry = 0
            if code_point < len(table):
                entry = np.int64(table[np.uint64(code_point)])
            elif code_point < _FIRST_EMOJI or _FIRST_RARE_HAN <= code_point < _FIRST_TAG:
                entry = _encode_wide_letter(code_point, 1 if code_point < _FIRST_EMOJI else 3)
            for byte_index in range(3):
                letters[np.uint64(count + byte_index)] = entry >> 8 * byte_index
            count += entry >> 24
        offsets[index + 1] = count
