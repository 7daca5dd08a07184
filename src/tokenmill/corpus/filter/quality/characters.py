"""The properties of characters, and of pairs of them, that the quality features count."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tokenmill.utils.code_points import MAX_CODE_POINT, match_code_points

CHARACTER = np.dtype(
    [
        ("kind", np.uint8),
        # In Latin letters of the same information, so that lengths compare across scripts.
        ("width", np.uint8),
        ("is_consonant", np.uint8),
        ("is_cased", np.uint8),
    ]
)

# Kinds. Those up to DIGIT form words, and those from PERIOD on end a clause.
(
    UNSPACED,  # a letter of a script without spaces between words
    NO_FULL_STOP,  # the same, in a script that leaves the end of a sentence unmarked
    LOWER,
    UPPER,
    CASELESS,
    DIGIT,
    SPACE,
    CLOSER,  # may follow a full stop: a quotation mark or a closing bracket
    OPEN_BRACKET,
    OTHER,
    DASH,
    SYMBOL,
    OPERATOR,
    BRACE,
    BACKTICK,
    PERIOD,
    TERMINATOR,
    ELLIPSIS,
    COMMA,
    COLON,
    SEMICOLON,
    BULLET,
    CELL_SEPARATOR,
    KIND_COUNT,
) = range(24)

#: A later pattern overrides an earlier one.
_KIND_PATTERNS = {
    SYMBOL: r"[\p{S}#*@\\]",
    CASELESS: r"[\p{L}\p{M}\u200c\u200d\xad]",
    LOWER: r"\p{Ll}",
    UPPER: r"[\p{Lu}\p{Lt}]",
    UNSPACED: r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{M}]]",
    NO_FULL_STOP: r"[[\p{Thai}\p{Lao}\p{Tai_Tham}]&&[\p{L}\p{M}]]",
    DIGIT: r"\p{Nd}",
    SPACE: r"[\s\u200b\u200e\u200f\u0f0b\u1361]",  # with the Tibetan and Ethiopic word separators
    CLOSER: r"[\p{Pe}\p{Pi}\p{Pf}\"']",
    OPEN_BRACKET: r"\[",
    DASH: r"\p{Pd}",
    OPERATOR: r"[=_]",
    BRACE: r"[{}]",
    BACKTICK: r"`",
    TERMINATOR: r"[\p{Sentence_Terminal}\u0f0d\u0f0e]",
    PERIOD: r"\.",
    ELLIPSIS: r"…",
    COMMA: r"[,،、，\u1363]",
    COLON: r"[:：]",
    SEMICOLON: r"[;；؛\u1364]",
    BULLET: r"[•·>/›►▪]",
    CELL_SEPARATOR: r"[|｜\t]",
}
_WIDTH_PATTERNS = {2: r"[\p{Hiragana}\p{Katakana}\p{Hangul}\p{Ethiopic}]", 3: r"[\p{Han}\p{Yi}]"}
_CONSONANTS = "(?i)[bcdfghjklmnpqrstvwxzбвгджзклмнпрстфхцчшщβγδζθκλμνξπρσςτφχψ]"


@cache
def get_character_table() -> NDArray[np.void]:
    """Return a `CHARACTER` for each code point up to `MAX_CODE_POINT`."""
    table = np.zeros(MAX_CODE_POINT + 1, CHARACTER)
    table["kind"], table["width"] = OTHER, 1
    patterns_by_field = {
        "kind": _KIND_PATTERNS,
        "width": _WIDTH_PATTERNS,
        "is_consonant": {1: _CONSONANTS},
        "is_cased": {1: r"[\p{Latin}\p{Cyrillic}\p{Greek}]"},
    }
    for field, patterns in patterns_by_field.items():
        for value, pattern in patterns.items():
            table[field][match_code_points(pattern)] = value
    return table
