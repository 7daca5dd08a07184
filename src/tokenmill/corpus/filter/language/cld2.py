"""CLD2's estimate of how much of a text is in the target languages."""

import re
from collections.abc import Collection
from typing import NamedTuple

import pycld2

from tokenmill.corpus.filter.language.codes import UNKNOWN_LANGUAGE

#: CLD2 scores prose at 400 to 2,000, and word lists that only resemble a language lower.
MIN_SCORE = 300

_KANA = re.compile("[\u3041-\u30fa]")


class Cld2Result(NamedTuple):
    """The main language, and the fractions of the text in target and in other known languages."""

    language: str
    target_share: float
    foreign_share: float


def run_cld2(
    text: str, target_codes: Collection[str], *, is_best_effort: bool = False
) -> Cld2Result:
    try:
        results = pycld2.detect(text, isPlainText=True, bestEffort=is_best_effort)[2]
    except pycld2.error:  # it rejects the noncharacters of the higher planes
        return Cld2Result(UNKNOWN_LANGUAGE, 0, 0)
    target_percent = foreign_percent = 0
    for _, code, percent, score in results:
        # CLD2 can take classical Chinese for Japanese.
        if code == "zh-Hant" or (
            code == "ja" and "ja" not in target_codes and len(_KANA.findall(text)) < len(text) / 10
        ):
            code = "zh"
        if code in target_codes:
            target_percent += percent
        elif code != UNKNOWN_LANGUAGE and score >= MIN_SCORE:
            foreign_percent += percent
    return Cld2Result(results[0][1], target_percent / 100, foreign_percent / 100)
