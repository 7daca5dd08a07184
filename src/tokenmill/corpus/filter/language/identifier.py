"""Decides whether a text is in a target language, from the n-gram models and CLD2.

The models separate close languages, which CLD2 confuses or lacks. CLD2 recognizes text that mixes
languages, and confirms a weak score of the models.
"""

from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.filter.language.cld2 import run_cld2
from tokenmill.corpus.filter.language.codes import (
    UNKNOWN_LANGUAGE,
    get_accepted_languages,
    get_cld2_code,
    get_cld2_codes,
    parse_language_tag,
)
from tokenmill.corpus.filter.language.model import (
    NgramModel,
    Scores,
    ScriptModel,
)
from tokenmill.corpus.filter.language.profiles import add_reference, load_profiles
from tokenmill.corpus.filter.language.reference import References
from tokenmill.corpus.filter.language.scripts import get_default_scripts, get_subtag_scripts
from tokenmill.utils.string_array import Int64Array

# Scores are in nats. Prose scores about 1.5 a word in its own language, and -1 to -5 in another.
#: With this mean score a word, a span needs no further check.
MATCH_WORD_SCORE = 0.3
#: Below this mean score, the text is not in a target language, if there is enough of it.
MISMATCH_WORD_SCORE = -0.2
#: Below this mean score and this total, prose is foreign even if CLD2 does not confirm it.
FOREIGN_WORD_SCORE, FOREIGN_SCORE = -1.0, -40
#: The total score that counts as enough text, without and with confirmation by CLD2.
MISMATCH_SCORE, CONFIRMED_MISMATCH_SCORE = -20, -10
#: A text with this many lowercase words and this total for them is kept, whatever names it has.
MIN_LOWERCASE_WORDS, MIN_LOWERCASE_SCORE = 4, -4
#: The fraction of a text in which CLD2 must find a target language to overrule the models.
MATCH_CLD2_SHARE = 0.7
#: The score of a word in the right script, for a language without a profile. If CLD2 has the
#: language, it is a mismatch that CLD2 can overrule. Otherwise 15% of the words make a match.
CLD2_ONLY_SCORE, SCRIPT_ONLY_SCORE = -0.5, 0.7


class Verdict(IntEnum):
    MATCH = 0
    #: The text is too short to tell, or only partly in a target language.
    UNDECIDED = 1
    #: A mismatch in which most words are capitalized, as in a list of names.
    NAMES = 2
    #: The text is not identified as a target language, and is long enough that it should be.
    MISMATCH = 3
    #: The text is identified as something else.
    FOREIGN = 4


class Detection(NamedTuple):
    verdict: Verdict
    #: The likeliest language other than the targets.
    language: str


class LanguageIdentifier:
    def __init__(
        self, tags: Sequence[str], references: References, min_foreign_share: float
    ) -> None:
        parsed_tags = list(map(parse_language_tag, tags))
        accepted = {each for code, _ in parsed_tags for each in get_accepted_languages(code)}
        profiles = [profile for profile in load_profiles() if profile.language in accepted]
        for language, text in references:
            add_reference(profiles, language, text)
        # Later models score only what the earlier ones do not match.
        profiles.sort(key=lambda profile: profile.language not in dict(parsed_tags))
        self._models: list[NgramModel | ScriptModel] = [
            NgramModel(profile, accepted) for profile in profiles
        ]
        self._max_target_share = 1 - min_foreign_share
        self._cld2_codes = get_cld2_codes(accepted)
        self._is_cld2_complete = all(get_cld2_code(language) for language, _ in parsed_tags)
        #: The tags for which only the script is checked.
        self.unknown_tags: list[str] = []
        for tag, (language, subtags) in zip(tags, parsed_tags, strict=True):
            group = get_accepted_languages(language)
            modeled = {s for each in profiles if each.language in group for s in each.scripts}
            if scripts := get_subtag_scripts(subtags) - modeled:
                self._add_script_model(tag, scripts)
            elif not modeled and get_cld2_code(language):
                self._models.append(ScriptModel(get_default_scripts(language), CLD2_ONLY_SCORE))
            elif not modeled:
                self._add_script_model(tag, get_default_scripts(language))

    def _add_script_model(self, tag: str, scripts: frozenset[str]) -> None:
        self._models.append(ScriptModel(scripts, SCRIPT_ONLY_SCORE))
        self.unknown_tags.append(tag)

    def score_spans(self, data: bytes, spans: Int64Array) -> NDArray[np.float64]:
        """Return the mean score a word of each (start, end) row of `spans`, by the best model."""
        means = np.full(len(spans), -np.inf)
        for model in self._models:
            if len(indices := np.flatnonzero(means <= MATCH_WORD_SCORE)):
                scores = model.score_spans(data, spans[indices])
                model_means = scores.totals / np.maximum(scores.word_counts, 1)
                means[indices] = np.maximum(means[indices], model_means)
        return means

    def is_mixed(self, data: bytes) -> bool:
        """Return whether CLD2 finds a target language in `data` that the models do not refute."""
        if run_cld2(data.decode(), self._cld2_codes).target_share <= self._max_target_share:
            return False
        return self.detect_language(data).verdict <= Verdict.UNDECIDED

    def detect_language(self, data: bytes) -> Detection:
        results = [(model, _score_texts(model, [data])) for model in self._models]
        model, scores = max(results, key=lambda result: result[1].totals[0])
        score, word_count = scores.totals[0], scores.word_counts[0]
        language = model.rivals[scores.rival_indices[0]]
        if score > 0:
            return Detection(Verdict.MATCH, language)

        cld2 = run_cld2(text := data.decode(), self._cld2_codes)
        is_neighbor = scores.neighbor_totals[0] < min(MISMATCH_WORD_SCORE * word_count, score / 2)
        is_remote = score < FOREIGN_WORD_SCORE * word_count
        # CLD2 knows spellings that a profile lacks, such as Yoruba without its tone marks. But it
        # also finds a target language in its neighbours, and in another language's loanwords.
        if not is_neighbor and cld2.target_share >= MATCH_CLD2_SHARE:
            return Detection(Verdict.MATCH, language)
        is_mixed = not is_neighbor and (cld2.foreign_share > 0 or not is_remote)
        if is_mixed and cld2.target_share > self._max_target_share:
            return Detection(Verdict.UNDECIDED, language)

        is_identified = cld2.foreign_share >= 1 - self._max_target_share
        # CLD2 reports a language that it lacks as the nearest one that it has.
        is_confirmed = is_identified and self._is_cld2_complete
        is_rare_neighbor = (
            is_neighbor and language != UNKNOWN_LANGUAGE and not get_cld2_code(language)
        )
        is_clear = score < 2 * MISMATCH_WORD_SCORE * word_count
        is_unanimous = is_clear and is_identified and cld2.language == language
        if is_identified and not (is_rare_neighbor and is_confirmed):
            language = cld2.language
        is_corroborated = is_unanimous or (is_confirmed and not is_rare_neighbor)
        max_score = CONFIRMED_MISMATCH_SCORE if is_corroborated else MISMATCH_SCORE
        if score >= min(MISMATCH_WORD_SCORE * word_count, max_score):
            return Detection(Verdict.UNDECIDED, language)
        if (distinct_score := _score_distinct_words(model, text)) >= max_score:
            return Detection(Verdict.UNDECIDED, language)
        if is_confirmed:
            return Detection(Verdict.FOREIGN, language)
        if 2 * scores.lowercase_counts[0] <= word_count:
            return Detection(Verdict.NAMES, language)
        is_foreign = is_remote and distinct_score < FOREIGN_SCORE
        return Detection(Verdict.FOREIGN if is_foreign else Verdict.MISMATCH, language)


def _score_distinct_words(model: NgramModel | ScriptModel, text: str) -> float:
    """Score each word once, since a list repeats rare words. Return 0 if only names are foreign."""
    words = dict.fromkeys(text.split())
    lowercase_words = [word for word in words if word == word.lower()]
    scores = _score_texts(model, [" ".join(each).encode() for each in (words, lowercase_words)])
    if scores.word_counts[1] >= MIN_LOWERCASE_WORDS and scores.totals[1] > MIN_LOWERCASE_SCORE:
        return 0
    return float(scores.totals[0])


def _score_texts(model: NgramModel | ScriptModel, texts: list[bytes]) -> Scores:
    spans = list(pairwise(accumulate(map(len, texts), initial=0)))
    return model.score_spans(b"".join(texts), np.array(spans))


@lru_cache(maxsize=2)
def get_identifier(
    tags: tuple[str, ...], references: References, min_foreign_share: float
) -> LanguageIdentifier | None:
    """Return None without `tags`. The first model is loaded, for forked workers to inherit."""
    if not tags:
        return None
    identifier = LanguageIdentifier(tags, references, min_foreign_share)
    identifier.score_spans(b"", np.zeros((1, 2), np.int64))
    return identifier
