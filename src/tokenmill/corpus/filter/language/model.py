"""Naive Bayes on character n-grams: one target language against each of its nearest rivals.

Each column of the weight matrix holds the log-likelihood ratios of the target against one rival.
The last rival is the average of all languages in the target's script, which wins on text in a
language that has no profile. The score of a text is that of its lowest column.
"""

import math
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.filter.language.codes import UNKNOWN_LANGUAGE
from tokenmill.corpus.filter.language.ngrams import (
    BUCKET_COUNT,
    UNITS_PER_NAT,
    build_character_table,
    score_spans,
)
from tokenmill.corpus.filter.language.profiles import FloatArray, Profile, load_profiles
from tokenmill.corpus.filter.language.simd import COLUMN_COUNT
from tokenmill.utils.string_array import Int64Array

#: A rival with at least this similarity is a neighbour. With Spanish, Asturian has 0.7.
MIN_NEIGHBOR_SIMILARITY = 0.5
#: The score, in nats, of a word in a script that the target language does not use.
FOREIGN_SCRIPT_SCORE = -4
#: The number of n-grams at which reference text gets half the weight of built-in prose.
HALF_WEIGHT_NGRAM_COUNT = 30_000
#: The fraction of its rival's vocabulary that is assumed for a language that has no prose.
SHARED_VOCABULARY = 0.5
#: A small profile lacks many words. Against the average language, each word gets this score times
#: the fraction of n-grams that the profile lacks.
UNSEEN_WORD_BONUS = 3

_BACKGROUND_FLOOR = 2e-6
_MIN_BACKGROUND_LANGUAGES = 8


class Scores(NamedTuple):
    """For each span, log-likelihood ratios in nats. They are positive for the target language."""

    #: Against the likeliest rival, which is `rivals[rival_indices[i]]` of the model.
    totals: NDArray[np.float64]
    rival_indices: Int64Array
    #: Against the likeliest neighbour; infinite if the language has none.
    neighbor_totals: NDArray[np.float64]
    word_counts: Int64Array
    lowercase_counts: Int64Array


class ScriptModel:
    """For a language with no profile: each word in one of `scripts` scores `word_score`."""

    rivals: Sequence[str] = (UNKNOWN_LANGUAGE,)

    def __init__(self, scripts: frozenset[str], word_score: float) -> None:
        self._scripts, self._word_score = scripts, word_score
        self._weights = np.zeros((BUCKET_COUNT, COLUMN_COUNT), np.int8)

    def score_spans(self, data: bytes, spans: Int64Array) -> Scores:
        table = build_character_table(self._scripts)
        _, word_counts, lowercase_counts, foreign_counts = score_spans(
            data, spans, table, self._weights
        )
        totals = self._word_score * word_counts + FOREIGN_SCRIPT_SCORE * foreign_counts
        rival_indices, neighbor_totals = np.zeros_like(word_counts), np.full_like(totals, np.inf)
        return Scores(totals, rival_indices, neighbor_totals, word_counts, lowercase_counts)


class NgramModel:
    """A model of `target`, whose rivals are the built-in profiles outside `accepted_languages`."""

    def __init__(self, target: Profile, accepted_languages: Collection[str]) -> None:
        self._target, self._unseen_share = target, _estimate_unseen_share(target)
        self._others = [
            profile
            for profile in load_profiles()
            if profile.language not in accepted_languages and profile.scripts[0] in target.scripts
        ]
        similarities = _compute_similarities(target, self._others)
        self._neighbor_count = min(
            int((similarities >= MIN_NEIGHBOR_SIMILARITY).sum()), COLUMN_COUNT - 2
        )
        # English is quoted in every language, so it is a rival even if it is not among the nearest.
        ranked = [self._others[index] for index in np.argsort(-similarities, kind="stable")]
        remote = sorted(ranked[COLUMN_COUNT - 2 :], key=lambda profile: profile.language != "en")
        self._rivals = [*ranked[: COLUMN_COUNT - 2], *remote[:1]]
        self.rivals = [*(profile.language for profile in self._rivals), UNKNOWN_LANGUAGE]

    def score_spans(self, data: bytes, spans: Int64Array) -> Scores:
        table = build_character_table(frozenset(self._target.scripts))
        sums = score_spans(data, spans, table, self._weights)
        scores = sums.scores[:, : len(self.rivals)]
        scores[:, -1] += FOREIGN_SCRIPT_SCORE * sums.foreign_counts
        scores[:, -1] += UNSEEN_WORD_BONUS * self._unseen_share * sums.word_counts
        neighbor_totals = scores[:, : self._neighbor_count].min(axis=1, initial=np.inf)
        totals, indices = scores.min(axis=1), scores.argmin(axis=1)
        return Scores(totals, indices, neighbor_totals, sums.word_counts, sums.lowercase_counts)

    @cached_property
    def _weights(self) -> NDArray[np.int8]:
        weights = np.zeros((COLUMN_COUNT, BUCKET_COUNT), np.int8)
        for column, rival in enumerate(self._rivals):
            weights[column] = _quantize_ratios(_compare_profiles(self._target, rival))
        background_ratios = _compare_with_background(self._target, self._others)
        weights[len(self._rivals)] = _quantize_ratios(background_ratios)
        return np.ascontiguousarray(weights.T)


def _compute_similarities(target: Profile, others: Sequence[Profile]) -> NDArray[np.float64]:
    """Return the Bhattacharyya coefficients, from 0 to 1, of `target` with each of `others`."""
    roots = np.sqrt(target.messages.to_dense(), dtype=np.float64)
    return np.array(
        [(roots[other.messages.buckets] * np.sqrt(other.messages.values)).sum() for other in others]
    )


def _get_prose_weight(profile: Profile) -> float:
    ngram_count = profile.prose.ngram_count if profile.prose else 0
    return ngram_count / (ngram_count + HALF_WEIGHT_NGRAM_COUNT)


def _estimate_frequencies(profile: Profile, rival: Profile | None) -> FloatArray:
    """Average the frequencies in messages and in prose.

    A language without prose takes some of its rival's. Otherwise each word that the two languages
    share, and that interface messages do not use, would count as evidence for the rival.
    """
    prose = messages = profile.messages.to_dense()
    if rival and rival.prose:
        share = SHARED_VOCABULARY * _get_prose_weight(rival)
        prose = (1 - share) * prose + share * rival.prose.to_dense()
    if profile.prose:
        weight = _get_prose_weight(profile)
        prose = (1 - weight) * prose + weight * profile.prose.to_dense()
    return (messages + prose) / 2


def _compare_profiles(target: Profile, rival: Profile) -> FloatArray:
    # Both get the floor of the smaller sample, in which a missing n-gram is weaker evidence.
    floor = max(_get_floor(target), _get_floor(rival))
    numerators = _estimate_frequencies(target, rival) + floor
    return numerators / (_estimate_frequencies(rival, target) + floor)


def _compare_with_background(target: Profile, others: Sequence[Profile]) -> FloatArray:
    background = np.zeros(BUCKET_COUNT, np.float32)
    for other in others:
        background[other.messages.buckets] += other.messages.values
    background /= max(len(others), _MIN_BACKGROUND_LANGUAGES)
    frequencies = _estimate_frequencies(target, None) + _estimate_unseen_share(target) * background
    return (frequencies + _BACKGROUND_FLOOR / 2) / (background + _BACKGROUND_FLOOR)


def _estimate_unseen_share(profile: Profile) -> float:
    """Return the fraction of a text's n-grams that `profile` lacks: 0.35 with 10,000 letters."""
    return min(0.5, 70 * math.sqrt(_get_floor(profile)))


def _get_floor(profile: Profile) -> float:
    return min(each.floor for each in (profile.messages, profile.prose) if each) / 2


def _quantize_ratios(ratios: FloatArray) -> NDArray[np.int8]:
    # float64, so that the logarithm's last bit, which varies by processor, changes no weight.
    units = np.rint(UNITS_PER_NAT * np.log(ratios, dtype=np.float64))
    return units.clip(-127, 127).astype(np.int8)
