"""Sentence boundaries in any script. These are subroutines of the kernel in holes.py."""

from tokenmill.utils.jit import compile_subroutine
from tokenmill.wikitext.markup.characters import (
    CLOSING,
    CLOSING_QUOTE,
    DIGIT,
    GAP_MARKER,
    LINE_BOUNDARY,
    LOWERCASE,
    OPENING,
    OPENING_QUOTE,
    TERMINATOR,
    THAI_OR_LAO,
    TRAILING,
    UPPERCASE,
    WIDE_TERMINATOR,
    WORD,
    WORD_SPACE,
    read_next,
    read_previous,
    skip_backward,
    skip_forward,
)
from tokenmill.wikitext.markup.scanning import (
    ASIDE,
    DOT,
    GAP,
    QUOTE,
    SENTENCE_WORD,
    SPACE,
    Int64Array,
    find_stop_byte,
    get_byte,
    lookup_word,
    pack_stop_bytes,
)

#: The search distance for a bracket or quotation mark on each side of an index.
MAX_ENCLOSED_BYTES = 600
# The first bytes of brackets and quotation marks. Both sets also stop at every marker and period,
# which bounds each search in a long line.
_BRACKET_BYTES = pack_stop_bytes(b"()[].\xef", below=SPACE)
_QUOTE_BYTES = pack_stop_bytes(b".\xc2\xe2\xe3", below=SPACE)

# The flags of a SENTENCE_WORD in the word table.
ABBREVIATION, NUMBER_PREFIX, STARTER, ORDINAL_PREFIX = 1, 2, 4, 8
SENTENCE_WORDS = {
    # A period after one of these ends no sentence.
    ABBREVIATION: "adm approx aprox apdo av avda bd bros bzw ca capt cf corp cpt dept dott dr dra "
    "dres dña ee ej esq excmo fco fr gen gov gral hl hon inc ing jr lic lt maj mlle mme mons mr "
    "mrs ms mt prof rep rev sen sgt sig sr sra sres srta st sta ste sto ud uds vgl vs "
    "акад ген им проф св Св см ул",
    # A period between one of these and a number ends no sentence.
    NUMBER_PREFIX: "abs art cap col ed fig hab no nr núm op pp pág págs tel vol гг ок стр",
    # One of these, capitalized, starts a sentence even after an abbreviation.
    STARTER: "das der die el en es esta este he il in it its la las le les los se she su sus the "
    "they this",
    # A number with a period after one of these is a German ordinal: am 3. Mai.
    ORDINAL_PREFIX: "ab am bis das dem den der des die im vom zum zur",
}


@compile_subroutine
def find_sentence_start(text: bytes, index: int, lower_bound: int, word_table: Int64Array) -> int:
    """Return the start of the sentence that contains `index`, at least `lower_bound`."""
    cursor = index
    while cursor > lower_bound:
        classes, start = read_previous(text, cursor)
        if classes & LINE_BOUNDARY:
            break
        end = _match_boundary(text, start, word_table) if classes & (TERMINATOR | WORD_SPACE) else 0
        if 0 < end <= index:
            return end
        cursor = start
    return cursor


@compile_subroutine
def find_sentence_end(text: bytes, index: int, word_table: Int64Array) -> int:
    """Return the end of the sentence that contains `index`, including the trailing space."""
    while True:
        classes, next_index = read_next(text, index)
        if classes & LINE_BOUNDARY:
            return index
        end = _match_boundary(text, index, word_table) if classes & (TERMINATOR | WORD_SPACE) else 0
        if end:
            return end
        index = next_index


@compile_subroutine
def find_enclosure(text: bytes, index: int, opening: int, closing: int) -> tuple[int, int]:
    """Return the span inside the innermost `opening`/`closing` pair around `index`, or (0, 0)."""
    start, end, depth = index, index, 0
    stops = _BRACKET_BYTES if opening == OPENING else _QUOTE_BYTES
    while True:
        end = find_stop_byte(text, end, stops)
        if end - index > MAX_ENCLOSED_BYTES:
            return 0, 0
        classes, next_index = read_next(text, end)
        depth += bool(classes & opening) - bool(classes & closing)
        if depth < 0:
            break
        if classes & LINE_BOUNDARY:
            return 0, 0
        end = next_index
    while True:
        classes, previous_index = read_previous(text, start)
        depth += bool(classes & opening) - bool(classes & closing)
        if depth == 0:
            return start, end
        if classes & LINE_BOUNDARY or index - start > MAX_ENCLOSED_BYTES:
            return 0, 0
        start = previous_index


@compile_subroutine
def _match_boundary(text: bytes, index: int, word_table: Int64Array) -> int:
    """Return the next sentence's start if the character at `index` ends a sentence, else 0."""
    classes, end = read_next(text, index)
    if classes & WORD_SPACE:  # Thai and Lao have no terminator
        return end if read_previous(text, index)[0] & read_next(text, end)[0] & THAI_OR_LAO else 0
    if read_next(text, end)[0] & TERMINATOR:
        return 0
    if classes & WIDE_TERMINATOR:
        end = skip_forward(text, end, TRAILING)[1]
        while get_byte(text, end) == GAP and get_byte(text, end + 1) == ASIDE:
            end += 2
    else:
        end = skip_forward(text, end, TRAILING | GAP_MARKER | OPENING_QUOTE)[1]
        if get_byte(text, end) != SPACE or _continues_sentence(text, index, end + 1, word_table):
            return 0
    end += get_byte(text, end) == SPACE
    in_brackets = find_enclosure(text, end, OPENING, CLOSING)[1]
    return 0 if in_brackets or find_enclosure(text, end, OPENING_QUOTE, CLOSING_QUOTE)[1] else end


@compile_subroutine
def _continues_sentence(
    text: bytes, terminator_index: int, index: int, word_table: Int64Array
) -> bool:
    """Return whether the word at `index` continues the sentence across `terminator_index`."""
    next_classes, start = skip_forward(
        text, index + (get_byte(text, index) == QUOTE), OPENING | OPENING_QUOTE
    )
    if next_classes & LOWERCASE or text[terminator_index] != DOT:
        return bool(next_classes & LOWERCASE)
    end = skip_forward(text, start, WORD)[1]
    if (
        next_classes & UPPERCASE
        and lookup_word(word_table, text, start, end, SENTENCE_WORD) & STARTER
    ):
        return False
    word_start = skip_backward(text, terminator_index, WORD)[1]
    first_classes, first_end = read_next(text, word_start)
    previous_classes, previous_end = skip_backward(text, word_start, WORD_SPACE)
    if first_classes & DIGIT:
        previous_start = skip_backward(text, previous_end, WORD)[1]
        word_flags = lookup_word(word_table, text, previous_start, previous_end, SENTENCE_WORD)
        return terminator_index - word_start <= 3 and bool(word_flags & ORDINAL_PREFIX)
    if first_end == terminator_index and first_classes & (LOWERCASE | UPPERCASE):
        # An initial continues the sentence. A unit (300 m.) or era (a. C.) before a word does not.
        is_unit = (
            bool(previous_classes & DIGIT and first_classes & LOWERCASE)
            or get_byte(text, previous_end - 1) == 0xB0
        )
        era_classes, era_start = read_previous(text, previous_end - 1)
        is_era = get_byte(text, previous_end - 1) == DOT and bool(era_classes & LOWERCASE)
        is_era = is_era and not read_previous(text, era_start)[0] & WORD
        starts_sentence = next_classes & UPPERCASE or (
            next_classes & GAP_MARKER and text[word_start] < 128
        )
        return not ((is_unit or is_era) and starts_sentence and get_byte(text, end) != DOT)
    word_flags = lookup_word(word_table, text, word_start, terminator_index, SENTENCE_WORD)
    is_number = next_classes & (DIGIT | GAP_MARKER)
    return bool(word_flags & ABBREVIATION or (word_flags & NUMBER_PREFIX and is_number))
