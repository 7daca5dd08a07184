"""Analysis of a trained vocabulary: merges, suffixes, boilerplate and foreign words."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from tokenmill.report.word_frequencies import WordFrequencies
from tokenmill.tokenizer.byte_alphabet import format_token
from tokenmill.tokenizer.merge_tree import MergeTree
from tokenmill.tokenizer.specs import list_merges
from tokenmill.tokenizer.vocabulary import Vocabulary

LISTED_TOKEN_COUNT, LISTED_SUFFIX_COUNT = 20, 30
MIN_SUFFIX_LENGTH, MAX_SUFFIX_LENGTH = 3, 8
#: A suffix is omitted if a longer one covers this fraction of its words, as "miento" does "iento".
SUFFIX_COVERAGE = 0.88
#: A foreign word has this many occurrences, and this fraction of all, in one other language.
MIN_FOREIGN_COUNT, MIN_FOREIGN_FRACTION = 3, 0.9

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
_BOILERPLATE = regex.compile(
    r"\b(?:e-?texts?|pgdp|pglaf|(?-i:GUTENBERG)|wikitable|colspan|rowspan|bgcolor|cellpadding"
    r"|cellspacing|nbsp|defaultsort|accessdate|fechaacceso)\b|\.gutenberg|\[\[|</ref\b",
    regex.IGNORECASE,
)
#: Ordinary words, which count as boilerplate only if `_BOILERPLATE` matches some token too.
_AMBIGUOUS_BOILERPLATE = regex.compile(
    r"\b(?:gutenberg|ebooks?|trademark|proofread(?:ing|ers)|transcriber|infobox|thumb|px)\b",
    regex.IGNORECASE,
)


class Token(NamedTuple):
    id: int
    text: str


class Suffix(NamedTuple):
    """A token, the number of distinct words that end in it, and the most frequent such word."""

    text: str
    word_count: int
    example: str


class MergeStep(NamedTuple):
    """A probe's tokens after the merge `rank`, which created `merged_id`. Rank 0 is the start."""

    rank: int
    merged_id: int | None
    tokens: list[Token]


@dataclass(frozen=True)
class VocabularyAnalysis:
    #: The tokens that the first merges created.
    first: list[Token]
    longest: list[Token]
    suffixes: list[Suffix]
    boilerplate: list[Token]
    #: Whole words of other languages, by the language's code, the most frequent first.
    foreign: dict[str, list[str]]
    steps: list[MergeStep]


def decode_tokens(vocabulary: Vocabulary, ids: Sequence[int]) -> list[Token]:
    return [Token(token_id, format_token(vocabulary.get_token_bytes(token_id))) for token_id in ids]


def analyze_vocabulary(
    vocabulary: Vocabulary, frequencies: WordFrequencies, probe_ids: Sequence[int]
) -> VocabularyAnalysis:
    """Analyze the tokens that training added, and trace the merges that produce `probe_ids`."""
    special_ids = set(vocabulary.special.values())
    learned_ids = range(vocabulary.base_size, vocabulary.size)
    tokens = decode_tokens(vocabulary, [i for i in learned_ids if i not in special_ids])
    is_word_level = vocabulary.spec["model"]["type"] == "WordLevel"
    boilerplate = [token for token in tokens if _BOILERPLATE.search(token.text)]
    if boilerplate:
        boilerplate += [token for token in tokens if _AMBIGUOUS_BOILERPLATE.search(token.text)]
    words = {
        token.text.removeprefix("▁").strip().lower()
        for token in tokens
        if is_word_level or token.text.startswith((" ", "▁"))
    }
    token_texts = {token.text for token in tokens}
    merged_ids = (
        vocabulary.token_ids.get("".join(pair), -1) for pair in list_merges(vocabulary.spec)
    )
    first_merged_ids = [i for i in merged_ids if i in learned_ids][:LISTED_TOKEN_COUNT]
    return VocabularyAnalysis(
        first=decode_tokens(vocabulary, first_merged_ids),
        longest=heapq.nlargest(
            LISTED_TOKEN_COUNT, tokens, key=lambda token: len(vocabulary.get_token_bytes(token.id))
        ),
        suffixes=[] if is_word_level else _find_suffixes(token_texts, frequencies.words),
        boilerplate=sorted(set(boilerplate)),
        foreign=_find_foreign_words(words, frequencies),
        steps=list(_trace_merge_steps(vocabulary, probe_ids)),
    )


def _find_suffixes(entries: set[str], words: Counter[str]) -> list[Suffix]:
    words_by_suffix = defaultdict[str, list[str]](list)
    for word, _ in words.most_common():
        for size in range(MIN_SUFFIX_LENGTH, min(MAX_SUFFIX_LENGTH, len(word) - 2) + 1):
            if (suffix := word[-size:]) in entries:
                words_by_suffix[suffix].append(word)
    covered = {
        suffix[start:]
        for suffix, matching_words in words_by_suffix.items()
        for start in range(1, len(suffix))
        if len(matching_words) >= SUFFIX_COVERAGE * len(words_by_suffix.get(suffix[start:], ()))
    }
    suffixes = (
        Suffix(suffix, len(matching_words), matching_words[0])
        for suffix, matching_words in words_by_suffix.items()
        if suffix not in covered and len(matching_words) > 1 and _LETTERS.fullmatch(suffix)
    )
    # Rank by characters saved, so that short suffixes such as "ras" do not displace "mente".
    ranked = heapq.nlargest(
        LISTED_SUFFIX_COUNT, suffixes, key=lambda suffix: suffix.word_count * (len(suffix.text) - 2)
    )
    return sorted(ranked, key=lambda suffix: -suffix.word_count)


def _find_foreign_words(entries: set[str], frequencies: WordFrequencies) -> dict[str, list[str]]:
    words_by_language = {
        language: [
            word
            for word, count in counts.most_common()
            if count >= max(MIN_FOREIGN_COUNT, MIN_FOREIGN_FRACTION * frequencies.words[word])
            if word in entries and not word.isdigit()
        ]
        for language, counts in frequencies.foreign.items()
    }
    ranked = sorted(words_by_language.items(), key=lambda item: -len(item[1]))
    return {language: words for language, words in ranked if len(words) > 2}


def _trace_merge_steps(vocabulary: Vocabulary, probe_ids: Sequence[int]) -> Iterator[MergeStep]:
    if probe_ids and (tree := MergeTree.from_spec(vocabulary.spec)):
        merge_ranks = {token_id: rank for rank, token_id in enumerate(tree.children, 1)}
        for merged_id, ids in tree.trace_merges(probe_ids):
            yield MergeStep(
                0 if merged_id is None else merge_ranks[merged_id],
                merged_id,
                decode_tokens(vocabulary, ids),
            )
