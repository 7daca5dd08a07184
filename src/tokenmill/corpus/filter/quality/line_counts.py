"""One pass over the texts, which counts on each line what the quality features need."""

from functools import cache

import numpy as np
from numba import int64, uint64
from numpy.typing import NDArray

from tokenmill.corpus.filter.quality import characters
from tokenmill.corpus.filter.quality.characters import (
    BULLET,
    CLOSER,
    COMMA,
    DIGIT,
    ELLIPSIS,
    LOWER,
    NO_FULL_STOP,
    OPEN_BRACKET,
    PERIOD,
    SPACE,
    UNSPACED,
)
from tokenmill.utils.code_points import decode_character
from tokenmill.utils.jit import compile_inline, compile_kernel
from tokenmill.utils.string_array import ByteArray, HashArray, Int64Array, StringArray

LineCounts = NDArray[np.int32]

# The columns of `LineCounts`.
(
    ROW,  # the index of the line's text
    WIDTH,
    FIRST_KIND,  # of the first character
    LAST_KIND,  # of the last character, spaces, closers and [12] aside; SPACE if there is none
    CASED_LETTERS,
    CONSONANTS,
    FRAGMENT_WIDTH,  # in clauses under MAX_FRAGMENT_WIDTH, or MAX_ITEM_WIDTH before a bullet
    PHRASES,  # the letters and digits before each word's end, 16 wide
    NEAR_REPEATS,  # phrases that occurred within NEAR_DISTANCE
    FAR_REPEATS,  # phrases that occurred within FAR_DISTANCE
    TERMS,  # words of at least MIN_TERM_WIDTH, by their last 8; without spaces, every n-gram
    REPEATED_TERMS,  # terms that occurred within FAR_DISTANCE
    REPEATS_PREFIX,  # 1 if an earlier line has the same PREFIX_WIDTH, apart from its digits
    REPEATS_LABEL,  # the same for a first clause under MAX_ITEM_WIDTH, such as a speaker's name
    # Pairs of adjacent characters:
    WORDS,  # those that do not start with a capital
    CAPITALIZED_WORDS,
    NUMBERS,
    SYMBOLS,
    CODE_SIGNS,
    BACKTICKS,
    CELL_SEPARATORS,
    TERMINATORS,
    DETACHED_PERIODS,  # as in "a ."
    INNER_CAPITALS,  # as in "HomeContact"
    STRAY_PUNCTUATION,  # as in "a , b" and "a,,b"
    OTHER_PAIRS,
    COLUMN_COUNT,
) = range(27)

#: Callers count this much text at once, since a line of two bytes needs 100 for its counts.
GROUP_BYTES = 512 << 10
MAX_FRAGMENT_WIDTH, MAX_ITEM_WIDTH = 16, 30
MIN_TERM_WIDTH = 4
PREFIX_WIDTH = 10
NEAR_DISTANCE, FAR_DISTANCE = 200, 1200

_CACHE_BITS = 12
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NEVER = 1 << 62
_NEWLINE = ord("\n")


def find_blank_lines(lines: LineCounts) -> NDArray[np.bool]:
    return np.equal(lines[:, LAST_KIND], SPACE)


def count_lines(texts: StringArray) -> LineCounts:
    """Return a row for each line of `texts`. A text has one line more than it has newlines."""
    newline_count = np.count_nonzero(texts.data[texts.offsets[0] : texts.offsets[-1]] == _NEWLINE)
    counts = np.zeros((newline_count + len(texts), COLUMN_COUNT), np.int32)
    phrases, terms, prefixes, labels = np.zeros((4, 1 << _CACHE_BITS, 2), np.uint64)
    tables = characters.get_character_table(), _get_pair_columns()
    _count_lines(texts.data, texts.offsets, *tables, phrases, terms, prefixes, labels, counts)
    return counts


@cache
def _get_pair_columns() -> ByteArray:
    """Return the column that a pair of characters increments, by their two kinds."""
    c = characters
    columns = np.full((c.KIND_COUNT, c.KIND_COUNT), OTHER_PAIRS, np.uint8)
    columns[DIGIT:, [c.LOWER, c.CASELESS]] = WORDS
    columns[:, [UNSPACED, NO_FULL_STOP]] = WORDS
    columns[DIGIT:, c.UPPER] = CAPITALIZED_WORDS
    columns[c.LOWER, c.UPPER] = INNER_CAPITALS
    columns[:, DIGIT] = NUMBERS
    columns[DIGIT, DIGIT] = OTHER_PAIRS
    columns[:, c.SYMBOL] = SYMBOLS
    columns[:, [c.OPERATOR, c.BRACE]] = CODE_SIGNS
    columns[:PERIOD, [PERIOD, c.TERMINATOR, ELLIPSIS]] = TERMINATORS
    columns[NO_FULL_STOP, SPACE] = TERMINATORS
    columns[:, c.BACKTICK] = BACKTICKS
    columns[:, c.CELL_SEPARATOR] = CELL_SEPARATORS
    # French has a space before the other marks, and Hindi before its full stop.
    columns[np.ix_([SPACE, c.COMMA, c.COLON], [PERIOD, c.COMMA])] = STRAY_PUNCTUATION
    columns[SPACE, PERIOD] = DETACHED_PERIODS
    return columns


@compile_kernel
def _count_lines(
    data: ByteArray,
    offsets: Int64Array,
    table: NDArray[np.void],
    pair_columns: ByteArray,
    phrases: HashArray,
    terms: HashArray,
    prefixes: HashArray,
    labels: HashArray,
    counts: LineCounts,
) -> None:
    """Fill the zeroed `counts`. `phrases`, `terms`, `prefixes` and `labels` are zeroed caches."""
    line_index = 0
    position = 0  # the total width so far
    for row in range(len(offsets) - 1):
        offset, end, text_start = offsets[row], offsets[row + 1], position
        phrase = uint64(0)
        while offset <= end:
            line = counts[line_index]
            line_index += 1
            line_start = clause_start = word_start = position
            previous = first_kind = last_kind = SPACE
            prefix = term = uint64(0)
            cased_letters = consonants = 0
            is_citation = False
            while offset < end and data[uint64(offset)] != _NEWLINE:
                code_point, offset = decode_character(data, offset)
                character = table[uint64(code_point)]
                kind, width = int64(character.kind), int64(character.width)
                cased_letters += character.is_cased
                consonants += character.is_consonant
                value = uint64(code_point) * _MULTIPLIER
                if kind == LOWER == previous and position - line_start >= PREFIX_WIDTH:
                    # A shortcut for most characters, which have a width of 1.
                    phrase, term = (phrase << uint64(4)) + value, (term << uint64(8)) + value
                    position += 1
                    continue
                line[pair_columns[uint64(previous), uint64(kind)]] += 1
                if position - line_start < PREFIX_WIDTH:
                    first_kind = kind if position == line_start else first_kind
                    prefix = (prefix + uint64(0 if kind == DIGIT else code_point)) * _MULTIPLIER
                position += width
                if kind <= DIGIT:
                    # Rolling hashes: a character is shifted out after a width of 16, or of 8.
                    phrase = (phrase << uint64(4 * width)) + value
                    term = (term << uint64(8 * width)) + value
                if kind <= NO_FULL_STOP or NO_FULL_STOP < previous <= DIGIT < kind:
                    distance = _get_distance(phrases, phrase, position, text_start)
                    line[PHRASES] += 1
                    line[NEAR_REPEATS] += distance < NEAR_DISTANCE
                    line[FAR_REPEATS] += distance < FAR_DISTANCE
                    if position - word_start > MIN_TERM_WIDTH:
                        distance = _get_distance(terms, term, position, text_start)
                        line[TERMS] += 1
                        line[REPEATED_TERMS] += distance < FAR_DISTANCE
                if kind > DIGIT:
                    term, word_start = uint64(0), position
                if kind >= PERIOD:
                    max_width = MAX_ITEM_WIDTH if kind >= BULLET else MAX_FRAGMENT_WIDTH
                    if position - clause_start < max_width:
                        line[FRAGMENT_WIDTH] += position - clause_start
                    if clause_start == line_start and position - line_start < MAX_ITEM_WIDTH:
                        distance = _get_distance(labels, prefix, position, text_start)
                        line[REPEATS_LABEL] = distance != _NEVER and kind != COMMA
                    clause_start = position
                is_citation = kind == OPEN_BRACKET or (is_citation and kind == DIGIT)
                if kind != SPACE and kind != CLOSER and not is_citation:
                    last_kind = ELLIPSIS if kind == PERIOD == previous else kind
                previous = kind
            offset += 1
            if position - clause_start < MAX_FRAGMENT_WIDTH:
                line[FRAGMENT_WIDTH] += position - clause_start
            if last_kind != SPACE:
                distance = _get_distance(prefixes, prefix, position, text_start)
                line[REPEATS_PREFIX] = distance != _NEVER
            line[ROW], line[WIDTH] = row, position - line_start
            line[FIRST_KIND], line[LAST_KIND] = first_kind, last_kind
            line[CASED_LETTERS], line[CONSONANTS] = cased_letters, consonants


@compile_inline
def _get_distance(slots: HashArray, key: np.uint64, position: int, text_start: int) -> int:
    """Store the `position` of `key`. Return the distance from its previous one, or `_NEVER`.

    `slots` is a direct-mapped cache of keys and positions. An entry from before `text_start`
    counts as empty, so the result does not depend on the other texts of the batch.
    """
    slot = key * _MULTIPLIER >> uint64(64 - _CACHE_BITS)
    earlier = int64(slots[slot, 1]) if slots[slot, 0] == key else 0
    slots[slot, 0], slots[slot, 1] = key, position
    return position - earlier if earlier > text_start else _NEVER
