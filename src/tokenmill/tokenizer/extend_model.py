"""Embeddings for the new tokens of an extended tokenizer, in a Hugging Face model.

This module needs transformers, which is an optional dependency.
"""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.config import select_inherited_config
from tokenmill.tokenizer.merge_tree import decompose_new_tokens
from tokenmill.tokenizer.pretrained import resolve_tokenizer_path
from tokenmill.tokenizer.references import get_tokenizer_path, parse_path_reference
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.tokenizer.writer import write_tokenizer
from tokenmill.utils.atomic import create_atomic_directory, write_json

#: It marks a directory as this command's output, so that no other model is ever replaced.
SUMMARY_FILE = "_extension.json"
_OWNED_PATTERNS = (
    "config.json",
    "generation_config.json",
    "model*.safetensors*",
    "tokenizer*.json",
)


def extend_model(model_name: str, tokenizer: Path, output_directory: Path) -> dict[str, Any]:
    """Write the model with `tokenizer` and its new rows, and return a summary.

    `model_name` is a directory or a Hugging Face name.
    """
    vocabulary, model_path = Vocabulary(tokenizer), parse_path_reference(model_name)
    if model_path and not (model_path / "config.json").is_file():
        raise TokenmillError(f"{model_name}: not a model directory; it has no config.json")
    with create_atomic_directory(
        output_directory,
        marker=SUMMARY_FILE,
        owned_patterns=_OWNED_PATTERNS,
        inputs=filter(None, [vocabulary.path, model_path]),
    ) as directory:
        model = load_model(str(model_path or model_name))
        row_count = len(model.get_input_embeddings().weight)
        if base := _load_own_vocabulary(model_name):
            _require_same_ids(base, vocabulary, model_name)
            base_size = min(base.size, row_count)  # an added token may have no row
        else:
            base_size = vocabulary.base_size or row_count
        if not row_count >= base_size < vocabulary.size:
            raise TokenmillError(
                f"{vocabulary.path}: does not extend {model_name}; it has {vocabulary.size:,} "
                f"entries and its base {base_size:,}, and the model has {row_count:,} rows"
            )
        if vocabulary.size > row_count:  # some models have spare rows
            model.resize_token_embeddings(vocabulary.size, mean_resizing=False)
        parts = decompose_new_tokens(vocabulary, base_size)
        parameters = list_token_parameters(model)
        for parameter in parameters:
            _initialize_rows(parameter, parts, base_size)
        model.save_pretrained(directory)
        _copy_tokenizer(vocabulary, directory / "tokenizer.json")
        summary = {
            "base_size": base_size,
            "size": vocabulary.size,
            "tied": sum(parameter.dim() == 2 for parameter in parameters) == 1,
            "tokenizer_sha256": vocabulary.sha256,
        }
        write_json(directory / SUMMARY_FILE, summary)
    return summary


def load_model(name: str) -> Any:
    """Load a model as the class and with the dtype that it was saved with."""
    try:
        import transformers
    except ImportError as error:
        raise TokenmillError(
            "extend-model needs transformers, which requires tokenizers 0.23; "
            "run `pip install '.[transformers]'` in tokenmill's repository, "
            "preferably in a second environment"
        ) from error
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        [class_name, *_] = config.architectures or ["AutoModelForCausalLM"]
        model_class = getattr(transformers, class_name, transformers.AutoModelForCausalLM)
        return model_class.from_pretrained(name, config=config, dtype="auto")
    except Exception as error:  # safetensors and huggingface_hub have exception types of their own
        cause = str(error).partition("\n")[0]
        raise TokenmillError(f"{name}: transformers cannot load the model ({cause})") from error


def list_token_parameters(model: Any) -> list[torch.Tensor]:
    """Return the distinct parameters that have a row per token: embeddings, and an output bias."""
    layers = model.get_input_embeddings(), model.get_output_embeddings()
    parameters = (getattr(layer, name, None) for layer in layers for name in ("weight", "bias"))
    return [parameter for parameter in dict.fromkeys(parameters) if parameter is not None]


def _load_own_vocabulary(model_name: str) -> Vocabulary | None:
    """Return the model's tokenizer; None for a directory that has none."""
    with resolve_tokenizer_path(model_name) as path:
        if not get_tokenizer_path(path).exists():
            return None
        return Vocabulary(path, with_config_tokens=True)


def _require_same_ids(base: Vocabulary, vocabulary: Vocabulary, model_name: str) -> None:
    if moved_count := base.count_moved_ids(vocabulary):
        raise TokenmillError(
            f"{vocabulary.path}: does not extend {model_name}; {moved_count:,} of the model's "
            f"{len(base.token_ids):,} tokens lack their id in it. "
            f"Train it with --extend {model_name}"
        )


@torch.no_grad()
def _initialize_rows(
    parameter: torch.Tensor, parts: Mapping[int, Sequence[int]], base_size: int
) -> None:
    """Set each new row to the mean of its `parts`, or of all old rows if it has none.

    The norms are not rescaled: a tied row is also the token's output weight.
    """
    global_mean = parameter[:base_size].mean(0, dtype=torch.float32)
    for token_id, ids in parts.items():
        parameter[token_id] = parameter[ids].mean(0, dtype=torch.float32) if ids else global_mean


def _copy_tokenizer(vocabulary: Vocabulary, path: Path) -> None:
    """Keep the bytes of tokenizer.json, since the manifest of its shards has their hash."""
    config = select_inherited_config(vocabulary)
    write_tokenizer(path, vocabulary.spec, config, vocabulary.training_record)
    shutil.copyfile(vocabulary.path, path)
