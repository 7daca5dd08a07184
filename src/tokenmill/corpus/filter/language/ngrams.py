"""Kernels that count and score hashed character 4-grams.

A word is a run of letters, case-folded and padded with a space on each side. Its n-grams end at
each character from the second letter on: "casa" gives " ca", " cas", "casa" and "asa ". A Han or
kana character is a word of its own. Built-in profiles store the hashes, so a change here requires
running scripts/generate_language_profiles.py.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from tokenmill.corpus.filter.language.simd import COLUMN_COUNT, add_word_scores
from tokenmill.utils.code_points import MAX_CODE_POINT, decode_character, match_code_points
from tokenmill.utils.jit import compile_inline, compile_kernel
from tokenmill.utils.string_array import ByteArray, Int64Array

HASH_BITS = 17
BUCKET_COUNT = 1 << HASH_BITS
#: Weights are int8, in units of 1 / UNITS_PER_NAT.
UNITS_PER_NAT = 16
#: The largest score of a word, in nats, so that a few loanwords cannot outweigh a sentence.
MAX_WORD_SCORE = 8
#: A word with a capital letter is often a name, so its score is divided by this.
CAPITALIZED_DIVISOR = 4
#: A longer run of letters is split, because Thai and Khmer have no spaces between words.
MAX_WORD_LETTERS = 16
#: A word this short before a period is not scored. "cap." and "vol." belong to many languages.
MAX_ABBREVIATION_LETTERS = 4

# A character table maps a code point to 0 (a separator), or to flags and a folded 16-bit code.
_CAPITAL, _LOGOGRAM, _FOREIGN_SCRIPT, _NOT_NUMERAL, _IGNORED = (1 << bit for bit in range(16, 21))
_HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)
_SPACE, _PERIOD = b" ."

_WORD_COLUMN, _LOWERCASE_COLUMN, _FOREIGN_COLUMN = range(COLUMN_COUNT, COLUMN_COUNT + 3)

CharacterTable = NDArray[np.uint32]


class SpanSums(NamedTuple):
    """One row a span. Roman numerals, abbreviations and foreign words are counted, not scored."""

    #: The sum of each column of the weights, in nats.
    scores: NDArray[np.float64]
    word_counts: Int64Array
    lowercase_counts: Int64Array
    #: Words in a foreign script, of which a capitalized one counts 1 / CAPITALIZED_DIVISOR.
    foreign_counts: NDArray[np.float64]


@cache
def build_character_table(scripts: frozenset[str] = frozenset()) -> CharacterTable:
    """Return a table in which letters outside `scripts` are foreign; none is if it is empty."""

    def match_characters(pattern: str) -> NDArray[np.bool]:
        return match_code_points(f"[{pattern}]")

    table = np.arange(MAX_CODE_POINT + 1, dtype=np.uint32) % 0xFFFF
    for index in np.flatnonzero(match_characters(r"\p{Cased}")).tolist():
        folded_code = ord(chr(index).casefold()[0]) % 0xFFFF
        table[index] = folded_code | _CAPITAL * chr(index).isupper()
    table[match_characters(r"\p{Han}\p{Hiragana}\p{Katakana}")] |= _LOGOGRAM
    table[~match_characters("IVXLCDM")] |= _NOT_NUMERAL
    if scripts:
        properties = "".join(rf"\p{{Script={script}}}" for script in [*scripts, "Zyyy"])
        table[~match_characters(properties)] |= _FOREIGN_SCRIPT
    # Letters that look like apostrophes are used in place of them.
    table[~match_characters(r"\p{L}\p{M}") | match_characters("\u02b9-\u02bf\ua78b\ua78c")] = 0
    # Optional vowel signs, stress marks, soft hyphens and joiners.
    table[match_characters("\\p{Inherited}\u05b0-\u05bd\u05bf\u05c1\u05c2\u0640\xad")] = _IGNORED
    return table


def count_ngrams(
    data: bytes, offsets: Int64Array, multipliers: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Count n-grams by bucket, those between offsets i and i + 1 `multipliers[i]` times."""
    counts, buckets = np.zeros(BUCKET_COUNT), np.empty(MAX_WORD_LETTERS, np.uint32)
    array = np.frombuffer(data, np.uint8)
    _add_counts(array, offsets, multipliers, build_character_table(), buckets, counts)
    return counts


def score_spans(
    data: bytes, spans: Int64Array, table: CharacterTable, weights: NDArray[np.int8]
) -> SpanSums:
    """Score each (start, end) row of `spans`, whose offsets are at character boundaries."""
    totals = np.zeros((len(spans), COLUMN_COUNT + 3), np.int64)
    buckets = np.empty(MAX_WORD_LETTERS, np.uint32)
    _add_scores(np.frombuffer(data, np.uint8), spans, table, weights, buckets, totals)
    scores = totals[:, :COLUMN_COUNT] / (UNITS_PER_NAT * CAPITALIZED_DIVISOR)
    foreign_counts = totals[:, _FOREIGN_COLUMN] / CAPITALIZED_DIVISOR
    return SpanSums(scores, totals[:, _WORD_COLUMN], totals[:, _LOWERCASE_COLUMN], foreign_counts)


@compile_inline
def _read_word(
    data: ByteArray, offset: int, end: int, table: CharacterTable, buckets: NDArray[np.uint32]
) -> tuple[int, int, int]:
    """Hash the next word into `buckets`. Return the new offset, its n-gram count and its flags."""
    window, letter_count, flags = uint64(_SPACE), 0, 0
    while offset < end and letter_count < MAX_WORD_LETTERS:
        code_point, next_offset = decode_character(data, offset)
        entry = np.int64(table[uint64(code_point)])
        if letter_count and (entry == 0 or entry & _LOGOGRAM):
            break
        offset = next_offset
        if entry and entry != _IGNORED:
            window = window << uint64(16) | uint64(entry & 0xFFFF)
            # The first letter's hash is overwritten by the second's.
            buckets[uint64(max(letter_count - 1, 0))] = window * _HASH_FACTOR >> 64 - HASH_BITS
            letter_count += 1
            flags |= int(entry)
            if entry & _LOGOGRAM:
                break
    window = window << uint64(16) | uint64(_SPACE)
    buckets[uint64(max(letter_count - 1, 0))] = window * _HASH_FACTOR >> 64 - HASH_BITS
    return offset, letter_count, flags


@compile_kernel
def _add_counts(
    data: ByteArray,
    offsets: Int64Array,
    multipliers: NDArray[np.float64],
    table: CharacterTable,
    buckets: NDArray[np.uint32],
    counts: NDArray[np.float64],
) -> None:
    for span_index in range(len(multipliers)):
        offset, end = offsets[span_index], offsets[span_index + 1]
        while offset < end:
            offset, ngram_count, _ = _read_word(data, offset, end, table, buckets)
            for index in range(ngram_count):
                counts[buckets[index]] += multipliers[span_index]


@compile_kernel
def _add_scores(
    data: ByteArray,
    spans: Int64Array,
    table: CharacterTable,
    weights: NDArray[np.int8],
    buckets: NDArray[np.uint32],
    totals: Int64Array,
) -> None:
    limit = MAX_WORD_SCORE * UNITS_PER_NAT
    for span_index in range(len(spans)):
        offset, end, total = spans[span_index, 0], spans[span_index, 1], totals[span_index]
        while offset < end:
            offset, ngram_count, flags = _read_word(data, offset, end, table, buckets)
            factor = 1 if flags & _CAPITAL else CAPITALIZED_DIVISOR
            total[_WORD_COLUMN] += ngram_count > 0
            total[_LOWERCASE_COLUMN] += ngram_count > 0 and not flags & _CAPITAL
            if flags & _FOREIGN_SCRIPT:
                total[_FOREIGN_COLUMN] += factor
                continue
            is_short = ngram_count <= MAX_ABBREVIATION_LETTERS and offset < end
            if not flags & _NOT_NUMERAL or (is_short and data[uint64(offset)] == _PERIOD):
                continue
            add_word_scores(weights, buckets, ngram_count, limit, factor, total)
