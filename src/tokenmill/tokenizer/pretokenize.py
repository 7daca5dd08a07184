"""Pre-tokenization of UTF-8 text, equivalent to `O200K_PATTERN` or `GPT2_PATTERN`.

It has two passes. `cut_chunks` scans all text without data-dependent branches, and cuts only where
two adjacent characters guarantee a boundary. `split_chunks` implements the exact pattern, and runs
once per distinct chunk: about one chunk in sixty, in 250 MB of Spanish.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
from numba import int64, uint64

from tokenmill.tokenizer.patterns import WORD_EXTENDERS, WORD_JOINERS
from tokenmill.utils.jit import compile_kernel, compile_subroutine
from tokenmill.utils.string_array import Array, StringArray

# A character class is one bit, so that a set of classes is a mask.
UPPER, LOWER, CASELESS, MARK, NUMBER, SPACE, NEWLINE, BLANK, JOINER, OTHER = (
    1 << bit for bit in range(10)
)
LETTER = UPPER | LOWER | CASELESS
WHITESPACE = SPACE | NEWLINE | BLANK
SYMBOL = MARK | JOINER | OTHER  # [^\s\p{L}\p{N}]
ANY = LETTER | NUMBER | WHITESPACE | SYMBOL
_CLASS_BY_NAME = {
    "Lu Lt": UPPER,
    "Ll": LOWER,
    "Lm Lo": CASELESS,
    "M": MARK,
    "N": NUMBER,
    "space": BLANK,
}

#: For each pattern: a character in a value's classes, after one in its key's classes, starts a new
#: piece in any context, and the two sides can be split independently.
_SAFE_BOUNDARIES = {
    "default": {
        LETTER: NUMBER | WHITESPACE | OTHER,
        NUMBER: ANY & ~NUMBER,
        SYMBOL: NUMBER | SPACE | BLANK,
        NEWLINE: LETTER | NUMBER,
    },
    "gpt2": {
        LETTER: ANY & ~LETTER,
        NUMBER: ANY & ~NUMBER,
        MARK | OTHER: ANY & ~SYMBOL,
        JOINER: NUMBER | WHITESPACE,
    },
    "word": {LETTER | NUMBER: WHITESPACE | OTHER, SYMBOL: SPACE | BLANK},
}


def cut_chunks(text: StringArray, split: str) -> StringArray:
    """Return chunks of one or a few pieces, each of which can be split independently."""
    ends = np.empty(text.nbytes + 2, np.int64)
    offset_count = _cut_chunks(
        text.data, text.offsets, _load_classes(), _build_boundary_table(split), ends
    )
    return StringArray(text.data, ends[:offset_count])


def split_chunks(chunks: StringArray, counts: Array, split: str) -> tuple[StringArray, Array]:
    """Return the pieces of `chunks`, each with the count of its chunk."""
    ends, piece_counts = np.empty(chunks.nbytes + 1, np.int64), np.empty(chunks.nbytes, np.int64)
    piece_count = _split_chunks(
        chunks.data, chunks.offsets, counts, _load_classes(), split == "gpt2", ends, piece_counts
    )
    return StringArray(chunks.data, ends[: piece_count + 1]), piece_counts[:piece_count]


@cache
def _load_classes() -> Array:
    """Return the class of each code point, as in Unicode 16 and tokenizers 0.23 and 1.x."""
    classes = np.full(0x110000, OTHER, np.uint16)
    for name, runs in json.loads(Path(__file__).with_name("classes.json").read_bytes()).items():
        for start, stop in zip(runs[::2], runs[1::2], strict=True):
            classes[start:stop] = _CLASS_BY_NAME[name]
    classes[list(b" \r\n")] = SPACE, NEWLINE, NEWLINE
    # These symbols may be inside a word, or, for the apostrophe, a contraction.
    classes[list(map(ord, WORD_EXTENDERS + WORD_JOINERS))] = JOINER
    return classes


@cache
def _build_boundary_table(split: str) -> Array:
    """Return `_SAFE_BOUNDARIES[split]` as an array indexed by class."""
    table = np.zeros(OTHER + 1, np.uint16)
    for left_classes, right_classes in _SAFE_BOUNDARIES[split].items():
        table[np.arange(OTHER + 1) & left_classes != 0] = right_classes
    return table


@compile_kernel
def _cut_chunks(
    data: Array, offsets: Array, classes: Array, boundary_table: Array, ends: Array
) -> int:
    """Fill `ends` with the offsets of the chunks, and return the number of offsets."""
    chunk_count = 0
    for index in range(len(offsets) - 1):
        offset, stop = offsets[index], offsets[index + 1]
        boundary_classes = ANY
        while offset < stop:
            character_class, next_offset = _read_character(data, offset, classes)
            ends[uint64(chunk_count)] = offset
            chunk_count += (character_class & boundary_classes) != 0
            boundary_classes = boundary_table[character_class]
            offset = next_offset
    ends[chunk_count] = offsets[-1]
    return chunk_count + 1


@compile_kernel
def _split_chunks(
    data: Array,
    offsets: Array,
    counts: Array,
    classes: Array,
    is_gpt2: bool,
    ends: Array,
    piece_counts: Array,
) -> int:
    """Fill `ends` and `piece_counts`, and return the number of pieces."""
    piece_count = 0
    ends[0] = offsets[0]
    for index in range(len(offsets) - 1):
        offset, stop = offsets[index], offsets[index + 1]
        while offset < stop:
            if is_gpt2:
                offset = _match_gpt2(data, offset, stop, classes)
            else:
                offset = _match_o200k(data, offset, stop, classes)
            piece_counts[piece_count] = counts[index]
            piece_count += 1
            ends[piece_count] = offset
    return piece_count


@compile_subroutine
def _match_gpt2(data: Array, offset: int, stop: int, classes: Array) -> int:
    """Return the end of the piece that starts at `offset`."""
    end = _match_contraction(data, offset, stop, False)
    if end > offset:
        return end
    start = offset + (data[offset] == 0x20 and offset + 1 < stop)
    character_class, _ = _read_character(data, start, classes)
    if character_class & WHITESPACE:
        return _match_whitespace(data, offset, stop, classes)
    group = LETTER if character_class & LETTER else NUMBER if character_class & NUMBER else SYMBOL
    return _match_run(data, start, stop, classes, group, 0)[0]


@compile_subroutine
def _match_o200k(data: Array, offset: int, stop: int, classes: Array) -> int:
    """Return the end of the piece that starts at `offset`."""
    character_class, second_offset = _read_character(data, offset, classes)
    if character_class & NUMBER:
        end = second_offset
        for _ in range(2):
            if end < stop and _read_character(data, end, classes)[0] & NUMBER:
                end = _read_character(data, end, classes)[1]
        return end
    if not character_class & NEWLINE:
        # A mark gives the same match as the word's first letter or as its prefix character.
        start = offset if character_class & (LETTER | MARK) else second_offset
        upper_end, caseless_end = _match_run(
            data, start, stop, classes, UPPER | CASELESS | MARK, CASELESS | MARK
        )
        end, _ = _match_run(data, upper_end, stop, classes, LOWER | CASELESS | MARK, 0)
        # The regex backtracks so that the match ends in its lowercase class.
        if end == upper_end and caseless_end > start:
            end = caseless_end
        if end > start:
            return _match_contraction(data, end, stop, True)
    start = offset + (character_class == SPACE)
    end, _ = _match_run(data, start, stop, classes, SYMBOL, 0)
    if end > start:
        while end < stop and (data[end] == 0x0A or data[end] == 0x0D or data[end] == 0x2F):
            end += 1
        return end
    _, newline_end = _match_run(data, offset, stop, classes, WHITESPACE, NEWLINE)
    return newline_end if newline_end > offset else _match_whitespace(data, offset, stop, classes)


@compile_subroutine
def _match_whitespace(data: Array, offset: int, stop: int, classes: Array) -> int:
    r"""Match `\s+(?!\S)|\s+`: whitespace, without its last character if text follows."""
    end, _ = _match_run(data, offset, stop, classes, WHITESPACE, 0)
    last = end - 1
    while data[last] & 0xC0 == 0x80:
        last -= 1
    return last if end < stop and last > offset else end


@compile_subroutine
def _match_contraction(data: Array, offset: int, stop: int, ignore_case: bool) -> int:
    """Return the end of `'s`, `'t`, `'m`, `'d`, `'re`, `'ve` or `'ll`; `offset` if none matches."""
    if offset + 1 >= stop or data[offset] != 0x27:
        return offset
    case_bit = 0x20 if ignore_case else 0
    first_byte = data[offset + 1] | case_bit
    if first_byte == 0x73 or first_byte == 0x74 or first_byte == 0x6D or first_byte == 0x64:
        return offset + 2
    if offset + 2 >= stop:
        return offset
    byte_pair = first_byte << 8 | data[offset + 2] | case_bit
    # The long s, ſ, case-folds to s.
    is_long_s = ignore_case and data[offset + 1] == 0xC5 and data[offset + 2] == 0xBF
    return (
        offset + 3
        if byte_pair == 0x7265 or byte_pair == 0x7665 or byte_pair == 0x6C6C or is_long_s
        else offset
    )


@compile_subroutine
def _match_run(
    data: Array, offset: int, stop: int, classes: Array, run_classes: int, tracked_classes: int
) -> tuple[int, int]:
    """Return the end of a run of `run_classes`, and of its last `tracked_classes` character."""
    tracked_end = offset
    while offset < stop:
        character_class, next_offset = _read_character(data, offset, classes)
        if not character_class & run_classes:
            break
        if character_class & tracked_classes:
            tracked_end = next_offset
        offset = next_offset
    return offset, tracked_end


@compile_subroutine
def _read_character(data: Array, offset: int, classes: Array) -> tuple[int, int]:
    """Return the class of the character at `offset`, and the next offset. `data` is valid UTF-8."""
    code_point = int64(data[uint64(offset)])
    if code_point < 0x80:
        return classes[uint64(code_point)], offset + 1
    size = 2 + (code_point >= 0xE0) + (code_point >= 0xF0)
    code_point &= 0x7F >> size
    for index in range(1, size):
        code_point = code_point << 6 | data[uint64(offset + index)] & 0x3F
    return classes[uint64(code_point)], offset + size
