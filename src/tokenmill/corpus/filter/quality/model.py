"""The quality score: a sum of penalties, each for the excess of one feature over its usual value.

The score is `0.5 ** total_penalty`. It is 1 for a page that is unusual in nothing, and 0.5, the
default threshold, at a total of 1.
"""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.filter.quality.features import FloatArray, compute_features

#: Written by scripts/fit_quality.py.
MODEL_PATH = Path(__file__).with_name("model.json")


class Penalty(NamedTuple):
    """Grows by `weight` for each unit of `feature` between `start` and `end`."""

    feature: str
    start: float
    end: float
    weight: float

    def compute_values(self, features: Mapping[str, FloatArray]) -> FloatArray:
        return self.weight * np.clip(features[self.feature] - self.start, 0, self.end - self.start)


def _make_rule(feature: str, start: float, limit: float) -> Penalty:
    """Return a penalty that suffices to drop a document once `feature` exceeds `limit`."""
    return Penalty(feature, start, start + 4 * (limit - start), 1 / (limit - start))


#: For pages that the labelled data lacks, since it had been cleaned once. Each limit is above
#: the feature's value in nearly all clean pages, and in the Universal Declaration of Human Rights
#: in 400 languages.
RULES = (
    _make_rule("list_text", 0.45, 0.7),
    _make_rule("text_per_sentence", 200, 400),
    _make_rule("repeated_terms", 0.55, 0.8),
    _make_rule("consonants", 0.69, 0.8),
    _make_rule("letter_randomness", 0.7, 1),
)

#: The drop reasons, and the features whose penalties count towards each.
FEATURES_BY_REASON = {
    "quality_list": ("short_lines", "short_clauses", "list_text", "unpunctuated_lines"),
    "quality_no_sentences": ("unpunctuated_text", "truncated_paragraphs", "text_per_sentence"),
    "quality_repetition": ("repeated_line_starts", "near_repeats", "far_repeats", "repeated_terms"),
    "quality_catalog": ("title_case", "numbers", "symbols"),
    "quality_garbled": ("inner_capitals", "stray_punctuation", "consonants", "letter_randomness"),
}


class QualityScores(NamedTuple):
    scores: NDArray[np.float32]
    #: For each text, the key of `FEATURES_BY_REASON` with the largest penalty.
    reasons: list[str]


@cache
def load_penalties() -> tuple[Penalty, ...]:
    """Return the fitted penalties and the `RULES`."""
    fitted = json.loads(MODEL_PATH.read_bytes())["penalties"]
    return (*(Penalty(**fields) for fields in fitted), *RULES)


def score_texts(texts: Sequence[bytes], penalties: Sequence[Penalty] = ()) -> QualityScores:
    """Score UTF-8 `texts`, each independently of the others. `penalties` replaces the model."""
    features = compute_features(texts)
    totals = np.zeros((len(FEATURES_BY_REASON), len(texts)))
    for total, names in zip(totals, FEATURES_BY_REASON.values(), strict=True):
        for penalty in penalties or load_penalties():
            if penalty.feature in names:
                total += penalty.compute_values(features)
    # Rounding hides the last bit, in which the math libraries of two machines may differ.
    scores = np.exp2(-sum(totals)).round(4).astype(np.float32)
    return QualityScores(scores, np.take([*FEATURES_BY_REASON], totals.argmax(axis=0)).tolist())
