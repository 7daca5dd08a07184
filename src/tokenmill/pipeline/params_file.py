"""Reading params.yaml, and merging overrides into its values."""

import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.nodes import ScalarNode

from tokenmill.settings_parser import GROUPED_NUMBER

#: The `difflib` ratio from which an unknown key counts as a misspelling of a known one.
MIN_MISSPELLING_RATIO = 0.8


class _Constructor(SafeConstructor):
    """Keeps a float such as 500.000 as a string, so that validation can report its ambiguity."""

    def construct_float_or_string(self, node: ScalarNode) -> Any:
        is_grouped = GROUPED_NUMBER.fullmatch(node.value)
        return node.value if is_grouped else self.construct_yaml_float(node)


_Constructor.add_constructor("tag:yaml.org,2002:float", _Constructor.construct_float_or_string)


def read_params_file(path: Path) -> Any:
    """Parse `path` as YAML 1.2, as DVC does: `no` is a string, the code of Norwegian."""
    content, yaml = path.read_bytes(), YAML(typ="safe")
    yaml.Constructor = _Constructor
    values = yaml.load(content)
    if isinstance(values, dict) and values.get("user"):  # standard YAML applies there
        values["user"] = YAML(typ="safe").load(content)["user"]
    return values


def remove_copied_sections(overrides: dict[str, Any], path: Path) -> dict[str, Any]:
    """Undo `configfile: "params.yaml"`: Snakemake reads it as YAML 1.1, where `no` is false."""
    yaml = YAML(typ="safe", pure=True)
    yaml.version = (1, 1)
    with warnings.catch_warnings(action="ignore"):  # about floats such as 1e6
        copied = yaml.load(path.read_bytes()) if overrides else None
    return {key: value for key, value in overrides.items() if value != (copied or {}).get(key, ...)}


def find_misspelled_key(key: str, known_keys: list[str]) -> str | None:
    """Return the known key that `key` equals or is a misspelling of."""
    return next(iter(get_close_matches(key.lower(), known_keys, 1, MIN_MISSPELLING_RATIO)), None)


def merge_overrides(base: object, overrides: object) -> Any:
    """Merge mappings recursively; any other value of `overrides` replaces that of `base`."""
    if isinstance(overrides, Mapping):
        base = base if isinstance(base, Mapping) else {}
        merged = {key: merge_overrides(base.get(key), value) for key, value in overrides.items()}
        return {**base, **merged}
    return None if overrides in ("null", "~") else overrides  # `--config` passes null as a string
