"""Text reduced to its letters, one byte each, in a form that the editions of a work share.

It has no spaces, punctuation, case, accents or footnote marks. Archaic spellings such as `dixo`
and `assi` equal the modern ones. A table maps each pair of adjacent UTF-8 bytes to a letter or to
nothing, so the loop decodes no character. Outside ASCII, a letter is a 7-bit hash.
"""

import unicodedata
from functools import cache

import numpy as np

from tokenmill.corpus.paragraphs import Paragraphs
from tokenmill.utils.intrinsics import load_word
from tokenmill.utils.jit import compile_inline, compile_kernel
from tokenmill.utils.string_array import ByteArray, Int64Array, StringArray

#: Only the letter of a digit has this bit, unless the digit numbers its paragraph, as in a Bible.
DIGIT_BIT, MAX_NUMBERING_DIGITS = 0x80, 3
#: Setting this bit turns `[` into `{`, and `]` into `}`.
_BRACE_BIT, _OPEN_BRACE, _CLOSE_BRACE, _ZERO, _NINE = b" {}09"
_HOMOPHONES = str.maketrans("vuczqkgxy", "bbssssjji", "h")
#: A word ends this near to its last letter, unless the script has no spaces.
_MAX_SUFFIX_BYTES, _SPACE = 6, ord(" ")
_PAIRS_PER_WORD, _EACH_BYTE = 7, np.uint64(0x0101010101010101)
_CONTINUATION_BYTES = np.arange(0x80, 0xC0)
#: The two last bytes of U+FF01 and so on, the punctuation of Chinese and Japanese.
_FULL_WIDTH_PUNCTUATION = [character.encode()[1:] for character in "！（），：；？"]


def extract_letters(texts: StringArray, paragraphs: Paragraphs) -> StringArray:
    """Return the letters of each paragraph."""
    letters = np.empty(texts.nbytes + 1, np.uint8)
    offsets = np.zeros(len(paragraphs.starts) + 1, np.int64)
    _map_pairs(
        texts.data, paragraphs.starts, paragraphs.ends, _build_pair_table(), letters, offsets
    )
    return StringArray(letters, offsets)


def locate_letters(data: ByteArray, starts: Int64Array, counts: Int64Array) -> Int64Array:
    """Return the offset of the word that follows `counts` letters from each paragraph start."""
    order, offsets = np.lexsort([counts, starts]), np.empty_like(starts)
    _skip_letters(data, starts, counts, order, _build_pair_table(), offsets)
    return offsets


@cache
def _build_pair_table() -> ByteArray:
    """Return the letter of each byte, or 0 for none, at the index `byte << 8 | previous_byte`."""
    table = np.zeros((256, 256), np.uint8)
    table[:, :0x80] = [_get_letter(chr(code)) for code in range(0x80)]
    for code in range(ord("a"), ord("z") + 1):
        cases = [code, code - 0x20]
        table[np.ix_(cases, cases)] = 0  # a double letter counts once
    # A character of three or four bytes yields a letter for each pair.
    table[0x80:, 0x80:0xC0] = _hash_code(np.arange(0x80, 0x100)[:, None] * 64 + _CONTINUATION_BYTES)
    table[0xE0:0xE3, 0x80:] = 0  # the first pair identifies only an alphabet or a block of symbols
    # U+2000 to U+203F and U+3000 to U+303F are punctuation. Other characters that end in the same
    # two bytes lose their last letter.
    table[0x80, 0x80:] = table[0xE3, 0x80] = table[0xEF, 0xBC] = 0
    for first_byte, second_byte in _FULL_WIDTH_PUNCTUATION:
        table[first_byte, second_byte] = 0
    table[0xC2:0xE0, 0x80:0xC0].flat = [_get_letter(chr(code)) for code in range(0x80, 0x800)]
    return table.T.ravel()


def _get_letter(character: str) -> int:
    category = unicodedata.category(character)
    if category == "Nd":
        return DIGIT_BIT | unicodedata.digit(character)
    if category[0] not in "LNS" or category == "Sk":
        return 0
    base = unicodedata.normalize("NFD", character.casefold())[0].translate(_HOMOPHONES)
    return int(_hash_code(ord(base))) if base else 0


def _hash_code[Code: (int, Int64Array)](code: Code) -> Code:
    """Return a letter from 1 to 127. The letters of one alphabet get different ones."""
    return code % (DIGIT_BIT - 1) + 1


@compile_kernel
def _map_pairs(
    data: ByteArray,
    starts: Int64Array,
    ends: Int64Array,
    table: ByteArray,
    letters: ByteArray,
    offsets: Int64Array,
) -> None:
    """Write the letters of each span to `letters`, and their end to `offsets[index + 1]`."""
    count = 0
    for index in range(len(starts)):
        start = offset = starts[index]
        while offset < ends[index]:
            # One load yields seven pairs, which is twice as fast as reading single bytes.
            while start < offset <= ends[index] - _PAIRS_PER_WORD:
                word = load_word(data, offset - 1)
                if _has_closing_bracket(word):
                    break
                for shift in range(0, 8 * _PAIRS_PER_WORD, 8):
                    letter = table[word >> np.uint64(shift) & np.uint64(0xFFFF)]
                    letters[np.uint64(count)] = letter
                    count += letter != 0
                offset += _PAIRS_PER_WORD
            if offset < ends[index]:
                letters[count], change = _read_letter(data, start, offset, table)
                count, offset = count + change, offset + 1
        offsets[index + 1] = count
        first = offsets[index]
        for position in range(first, min(first + MAX_NUMBERING_DIGITS, offsets[index + 1])):
            if letters[position] < DIGIT_BIT:
                break
            letters[position] -= DIGIT_BIT


@compile_inline
def _has_closing_bracket(word: np.uint64) -> bool:
    """Test the eight bytes at once: subtracting 1 sets the high bit only of a byte that is 0."""
    differences = (word | _EACH_BYTE * np.uint64(_BRACE_BIT)) ^ _EACH_BYTE * np.uint64(_CLOSE_BRACE)
    return bool((differences - _EACH_BYTE) & ~differences & _EACH_BYTE * np.uint64(0x80))


@compile_inline
def _read_letter(data: ByteArray, start: int, offset: int, table: ByteArray) -> tuple[int, int]:
    """Return the letter at `offset` in the paragraph at `start`, and the change in their count.

    The end of a footnote mark such as `[12]` takes back its digits.
    """
    if data[offset] | _BRACE_BIT != _CLOSE_BRACE:
        letter = int(table[data[offset] << 8 | (data[offset - 1] if offset > start else 0)])
        return letter, int(letter != 0)
    first = offset
    while first > start and _ZERO <= data[first - 1] <= _NINE:
        first -= 1
    is_mark = first > start and data[first - 1] | _BRACE_BIT == _OPEN_BRACE
    return 0, (first - offset) * is_mark


@compile_kernel
def _skip_letters(
    data: ByteArray,
    starts: Int64Array,
    counts: Int64Array,
    order: Int64Array,
    table: ByteArray,
    offsets: Int64Array,
) -> None:
    """Visit the locations in `order`, so that a paragraph is read once however many it has."""
    start = offset = -1
    count = 0
    for index in order:
        if starts[index] != start:
            start = offset = starts[index]
            count = 0
        while count < counts[index]:
            count += _read_letter(data, start, offset, table)[1]
            offset += 1
        word_start = offset
        for ahead in range(offset, min(offset + _MAX_SUFFIX_BYTES, len(data) - 1) * (count > 0)):
            if data[ahead] <= _SPACE:
                word_start = ahead + 1
                break
        offsets[index] = word_start
