"""Writing a tokenizer.json and its config file."""

import json
from collections.abc import Mapping
from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.references import get_config_path, get_training_record_path
from tokenmill.tokenizer.specs import Spec
from tokenmill.utils.atomic import create_atomic_file, write_json


def validate_output_path(output_path: Path) -> None:
    if output_path.is_dir():
        raise TokenmillError(
            f"{output_path}: is a directory; specify a file, as in {output_path}/tokenizer.json"
        )
    if output_path.suffix.lower() != ".json" or output_path.stem.endswith(("_config", ".training")):
        raise TokenmillError(
            f"{output_path}: invalid tokenizer file name; it must end in .json, "
            "but not in _config.json or .training.json"
        )


def write_tokenizer(
    output_path: Path, spec: Spec, config: Mapping[str, object], record: Spec | None = None
) -> None:
    """Write the training `record`, `config` (roles and chat template), and then `spec`."""
    if record:
        write_compact_json(get_training_record_path(output_path), record)
    else:
        get_training_record_path(output_path).unlink(missing_ok=True)
    # A model's own class would replace the normalizer and pre-tokenizer of `spec`.
    fixed = {"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": False}
    write_json(get_config_path(output_path), fixed | dict(sorted(config.items())))
    write_compact_json(output_path, spec)


def write_compact_json(path: Path, value: object) -> None:
    """Write `value` without indentation, which keeps `json` on its ten times faster C encoder."""
    text = json.dumps(value, ensure_ascii=False, check_circular=False, separators=(",", ":"))
    with create_atomic_file(path) as temporary_path:
        temporary_path.write_bytes(text.encode() + b"\n")
