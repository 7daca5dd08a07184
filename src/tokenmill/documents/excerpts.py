"""Locating an excerpt in a text that may differ from it in whitespace, markup and case."""

import re
from collections.abc import Iterator, Sequence

#: The number of word 4-grams of an excerpt that are searched for, at a stride of two words.
MAX_NGRAM_PROBES = 12
#: The number of evenly spaced excerpts of a text that `find_common_excerpt` searches for.
MAX_EXCERPT_PROBES = 8

type _Ngram = Sequence[re.Match[str]]


def find_excerpt_start(excerpt: str, text: str) -> int | None:
    """Return the approximate offset in `text` at which `excerpt` starts, or None."""
    for ngram, match in _search_ngrams(_list_ngrams(excerpt), text):
        return max(0, match.start() - ngram[0].start())
    return None


def find_excerpt_end(excerpt: str, text: str) -> int | None:
    """Return the approximate offset in `text` at which `excerpt` ends, or None."""
    for ngram, match in _search_ngrams(_list_ngrams(excerpt)[::-1], text):
        return min(len(text), match.end() - ngram[-1].end() + len(excerpt))
    return None


def find_common_excerpt(
    text: str, other_text: str, size: int, other_start: int | None = None
) -> tuple[int, int] | None:
    """Return the offsets in both texts of a common excerpt of `size` characters, or None.

    Several offsets are probed because near duplicates can have different beginnings. If
    `other_start` tells where `text` survives, no other part of `other_text` is searched.
    """
    window_start = other_start or 0
    if other_start is not None:
        other_text = other_text[other_start : other_start + 2 * (len(text) + size)]
    for offset in range(0, len(text), len(text) // MAX_EXCERPT_PROBES + size):
        space_offset = text.find(" ", offset, offset + size // 2)
        start = space_offset + 1 if offset and space_offset >= 0 else offset
        if (match_start := find_excerpt_start(text[start : start + size], other_text)) is not None:
            return start, window_start + match_start
    return None


def _list_ngrams(excerpt: str) -> list[_Ngram]:
    words = list(re.finditer(r"\w{1,12}", excerpt))
    return [words[start : start + 4] for start in range(max(len(words) - 3, bool(words)))]


def _search_ngrams(ngrams: list[_Ngram], text: str) -> Iterator[tuple[_Ngram, re.Match[str]]]:
    for ngram in ngrams[: 2 * MAX_NGRAM_PROBES : 2]:
        pattern = r"\W{0,12}".join(word[0] for word in ngram)
        # A case-sensitive search can skip to the literal prefix, which is many times faster.
        if match := re.search(pattern, text) or re.search(pattern, text, re.IGNORECASE):
            yield ngram, match
