"""Tokenizer references (a path or a name), and the paths of a tokenizer's companion files."""

import os
from pathlib import Path


def parse_path_reference(reference: str) -> Path | None:
    """Return `reference` as a path, which need not exist; None for a Hub or tiktoken name."""
    path = Path(os.path.expanduser(reference))
    has_path_syntax = reference.startswith((".", "/", "~")) or reference.lower().endswith(
        (".json", "/")
    )
    return path if has_path_syntax or path.exists() else None


def parse_template_reference(reference: str) -> Path | None:
    """Return a value of the `chat_template` setting as a path; None if it is a template itself."""
    is_template = "{{" in reference or "{%" in reference
    return None if is_template else Path(os.path.expanduser(reference))


def get_tokenizer_path(path: str | os.PathLike[str]) -> Path:
    """Return `path`, or the tokenizer.json in it if it is a directory."""
    return Path(path, "tokenizer.json") if os.path.isdir(path) else Path(path)


def get_config_path(tokenizer: Path) -> Path:
    """Return `<stem>_config.json`, so that several tokenizers can share a directory."""
    return tokenizer.with_name(f"{tokenizer.stem}_config.json")


def get_training_record_path(tokenizer: Path) -> Path:
    """Return the path of the training record: the sample's sizes and the learned merges."""
    return tokenizer.with_suffix(".training.json")


def get_chat_template_path(tokenizer: Path) -> Path:
    """Return the file in which transformers stores a chat template, outside the config."""
    prefix = "" if tokenizer.stem == "tokenizer" else f"{tokenizer.stem}_"
    return tokenizer.with_name(f"{prefix}chat_template.jinja")


def list_tokenizer_files(path: Path) -> list[Path]:
    """Return the tokenizer that `path` names, followed by its companion files that exist."""
    tokenizer = get_tokenizer_path(path)
    getters = get_config_path, get_training_record_path, get_chat_template_path
    return [tokenizer, *filter(Path.exists, (get_path(tokenizer) for get_path in getters))]
