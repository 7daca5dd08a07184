"""The inputs and outputs of the rules that a project's Snakefile adds."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.stages import STAGES


def list_user_outputs(rules: Sequence[Any]) -> dict[str, str]:
    """Map the output patterns of `rules`, and the matches that `rules` request, to their rule."""
    inputs = {path for rule in rules for path in rule.input if not callable(path)}
    return {
        str(path): rule.name
        for rule in rules
        for path in (*rule.output, *filter(rule.is_producer, inputs))
    }


def validate_user_rules(rules: Sequence[Any], builtin_rules: Sequence[Any]) -> None:
    """Reject a rule that writes among a stage's outputs, or reads them without depending on it."""
    declared_names = {Path(path).name for rule in builtin_rules for path in rule.output}

    def is_declared(path: str) -> bool:
        is_known = Path(path).name in declared_names or Path(path).parent.name == ".stamps"
        return is_known and path == os.path.relpath(path)  # Snakemake compares paths as strings

    for rule in rules:
        for path in rule.output:
            if stage_name := _find_stage_name(path):
                raise TokenmillError(
                    f"rule {rule.name}: the output {path} is among the files of the stage "
                    f"{stage_name}, which replaces them; write it to another directory"
                )
        if any(map(callable, rule.input)):
            continue  # an input function may return the declared output
        dependencies = {_find_stage_name(path) for path in rule.input if is_declared(path)}
        for path in rule.input:
            if (stage_name := _find_stage_name(path)) and not {stage_name, "report"} & dependencies:
                raise TokenmillError(
                    f"rule {rule.name}: the input {path} is not a declared output, so it could be "
                    f"read before it is rebuilt; use `input: rules.{stage_name}.output`, and name "
                    "the path in the command"
                )


def _find_stage_name(path: str) -> str | None:
    is_below = Path(os.path.relpath(path)).is_relative_to
    return next((s.name for s in STAGES.values() if any(map(is_below, s.owned_paths))), None)
