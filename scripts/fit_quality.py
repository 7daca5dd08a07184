"""Fit the quality model, and print its drop rates with each language left out of the fit in turn.

Usage: python scripts/fit_quality.py LABELLED_DIRECTORY

The directory has a JSON Lines file for each language, with the fields `text`, `unnatural`,
`artifacts` and `lang_correct`. The documents are from HPLT 3, and HPLT's volunteer annotators
labelled them: https://github.com/hplt-project/release3_inspection (MIT licence).
"""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tokenmill.corpus.filter.quality import model
from tokenmill.corpus.filter.quality.features import compute_features
from tokenmill.corpus.filter.quality.model import RULES, Penalty

CREDIT = (
    "Fitted by scripts/fit_quality.py to HPLT 3 documents that HPLT's volunteer annotators "
    "labelled: https://github.com/hplt-project/release3_inspection, commit 3092064bc0e9 (MIT)."
)
#: The weights are scaled so that the default threshold drops this fraction of the clean documents.
CLEAN_DROP_RATE = 0.053
#: The L2 penalty. It is strong, because the labels are noisy and annotators differ by language.
REGULARIZATION = 0.5
#: A language weighs as much as it has unnatural documents, up to this count.
MAX_LANGUAGE_WEIGHT = 40
CLEAN_WEIGHT = 3


class LabelledSet(NamedTuple):
    """The documents of one language that are either unnatural or clean."""

    language: str
    texts: list[str]
    is_unnatural: np.ndarray
    features: dict[str, np.ndarray]


def load_labelled_sets(directory: Path) -> list[LabelledSet]:
    """Omit documents in another language, and natural ones with traces of menus or markup."""
    labelled_sets = []
    for path in sorted(directory.glob("*.jsonl")):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        records = [r for r in records if r["lang_correct"] and r["unnatural"] >= r["artifacts"]]
        texts = [record["text"] for record in records]
        is_unnatural = np.array([record["unnatural"] for record in records], bool)
        features = compute_features([text.encode() for text in texts])
        labelled_sets.append(LabelledSet(path.stem, texts, is_unnatural, features))
    if not labelled_sets:
        sys.exit(f"error: {directory} has no *.jsonl files")
    return labelled_sets


def fit_penalties(labelled_sets: Sequence[LabelledSet]) -> list[Penalty]:
    """Return a penalty for each feature that has no rule, from its clean median upwards."""
    is_unnatural = np.concatenate([each.is_unnatural for each in labelled_sets])
    features = {
        name: np.concatenate([each.features[name] for each in labelled_sets])
        for name in labelled_sets[0].features
    }
    ruled_features = {rule.feature for rule in RULES}
    ramps = [
        Penalty(name, np.median(values[~is_unnatural]), np.quantile(values, 0.99), 1)
        for name, values in features.items()
        if name not in ruled_features
    ]
    excesses = np.column_stack([ramp.compute_values(features) for ramp in ramps])
    sample_weights = np.concatenate([_weigh_documents(each.is_unnatural) for each in labelled_sets])
    deviations = excesses.std(axis=0)
    weights = _fit_logistic(excesses / deviations, is_unnatural, sample_weights) / deviations
    weights = weights.clip(0)

    # A document is dropped if scale * fitted + ruled > 1.
    fitted, ruled = excesses @ weights, sum(rule.compute_values(features) for rule in RULES)
    min_scales = (1 - ruled) / np.maximum(fitted, 1e-9)
    weights *= np.quantile(min_scales[~is_unnatural], CLEAN_DROP_RATE)
    return [
        Penalty(ramp.feature, *(float(f"{value:.4g}") for value in (ramp.start, ramp.end, weight)))
        for ramp, weight in zip(ramps, weights, strict=True)
    ]


def fit_without_language(labelled_sets: Sequence[LabelledSet], language: str) -> list[Penalty]:
    """Return a whole model, with the rules, that has seen no document of `language`."""
    return [*fit_penalties([each for each in labelled_sets if each.language != language]), *RULES]


def _weigh_documents(is_unnatural: np.ndarray) -> np.ndarray:
    """Give each language the same ratio of the classes, so that no feature pays by naming one."""
    unnatural_count, clean_count = is_unnatural.sum(), (~is_unnatural).sum()
    weight = min(unnatural_count, MAX_LANGUAGE_WEIGHT)
    return weight * np.where(is_unnatural, 1 / max(unnatural_count, 1), CLEAN_WEIGHT / clean_count)


def _fit_logistic(inputs: np.ndarray, labels: np.ndarray, sample_weights: np.ndarray) -> np.ndarray:
    """Return the coefficients of a logistic regression, without the intercept (Newton's method)."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    ridge = np.diag([REGULARIZATION] * inputs.shape[1] + [0])
    sample_weights = sample_weights / sample_weights.sum()
    coefficients = np.zeros(design.shape[1])
    for _ in range(10):
        probabilities = 1 / (1 + np.exp(-design @ coefficients))
        gradient = design.T @ (sample_weights * (probabilities - labels)) + ridge @ coefficients
        hessian = (design.T * sample_weights * probabilities * (1 - probabilities)) @ design + ridge
        coefficients -= np.linalg.solve(hessian, gradient)
    return coefficients[:-1]


def print_held_out_rates(labelled_sets: Sequence[LabelledSet]) -> None:
    rows = {}
    for language, texts, is_unnatural, _ in labelled_sets:
        penalties = fit_without_language(labelled_sets, language)
        is_dropped = model.score_texts([text.encode() for text in texts], penalties).scores < 0.5
        rows[language] = np.array(
            [[is_dropped[mask].sum(), mask.sum()] for mask in (~is_unnatural, is_unnatural)]
        )
    print("| Left out | Clean dropped | Unnatural dropped |\n|---|--:|--:|")
    for language, counts in (rows | {"All": sum(rows.values())}).items():
        cells = (f"{count} of {total} ({count / max(total, 1):.1%})" for count, total in counts)
        print(f"| {language} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("directory", type=Path)
    labelled_sets = load_labelled_sets(parser.parse_args().directory)
    penalties = [penalty._asdict() for penalty in fit_penalties(labelled_sets)]
    contents = json.dumps({"credit": CREDIT, "penalties": penalties}, indent=1)
    model.MODEL_PATH.write_text(f"{contents}\n")
    print_held_out_rates(labelled_sets)


if __name__ == "__main__":
    main()
