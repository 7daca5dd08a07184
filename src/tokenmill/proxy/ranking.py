"""Scores over several seeds, and the comparison of tokenizers by them."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

Json = dict[str, Any]
DECIMALS = 5


def summarize_seeds(bits_by_seed: Sequence[float], byte_count: int) -> Json:
    """Return the mean bits per byte and its spread: the maximum less the minimum over seeds."""
    scores = [bits / byte_count for bits in bits_by_seed]
    return {
        "bits_per_byte": round(fmean(scores), DECIMALS),
        "spread": round(max(scores) - min(scores), DECIMALS) if len(scores) > 1 else None,
        "by_seed": [round(score, DECIMALS) for score in scores],
        "bytes": byte_count,
    }


def find_ties(name: str, scores: Mapping[str, Json]) -> list[str] | None:
    """Return the tokenizers whose difference from `name` is within the larger of the two spreads.

    Without a spread, no difference can be judged, and the result is None.
    """
    score = scores[name]
    if score["spread"] is None:
        return None
    return [
        other_name
        for other_name, other in scores.items()
        if other_name != name
        and round(abs(score["bits_per_byte"] - other["bits_per_byte"]), DECIMALS)
        <= max(score["spread"], other["spread"])
    ]


def rank_tokenizers(result: Json) -> list[Json]:
    """Return the tokenizers of a result of `compare_models`, the best first."""
    return sorted(result["tokenizers"], key=lambda tokenizer: tokenizer["bits_per_byte"])


def format_verdict(result: Json) -> str:
    """Return a sentence that names the best tokenizer and its margin, or the tie."""
    best, *others = rank_tokenizers(result)
    if not others:
        return f"{best['name']} is the only tokenizer that was scored."
    if best["tied_with"]:
        names = " and ".join([best["name"], *best["tied_with"]])
        return f"A tie between {names}: the difference is within the spread over seeds."
    margin = 1 - best["bits_per_byte"] / others[0]["bits_per_byte"]
    comparison = f"{best['name']} needs {margin:.1%} fewer bits per byte than {others[0]['name']}"
    if best["tied_with"] is None:
        return f"{comparison}, but one seed cannot tell that from a tie."
    return f"{comparison}, which exceeds the spread over seeds."
