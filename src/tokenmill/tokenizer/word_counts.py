"""Word counting, where a word is a run of letters, marks and digits.

Chinese and Japanese have no word separators, so each ideograph counts as one word.
"""

from collections import Counter

import regex

_IDEOGRAPH = regex.compile(r"\p{Ideographic}")
WORD_PATTERN = regex.compile(r"(?V1)(?:[[\p{L}\p{M}\p{N}]--\p{Ideographic}]+|\p{Ideographic})")
#: The lowest ideographic code point.
_FIRST_IDEOGRAPH = "\u3006"


def add_word_separator(word: str) -> str:
    return word if word >= _FIRST_IDEOGRAPH and _IDEOGRAPH.match(word) else f" {word}"


def count_words(chunks: Counter[str]) -> Counter[str]:
    """Count words from counts of whitespace-separated `chunks`, with one regex scan for each."""
    words: Counter[str] = Counter()
    for chunk, count in chunks.items():
        for word in (
            [chunk]
            if chunk.isalpha() and max(chunk) < _FIRST_IDEOGRAPH
            else WORD_PATTERN.findall(chunk)
        ):
            words[word] += count
    return words
