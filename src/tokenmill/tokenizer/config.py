"""The entries of tokenizer_config.json: the chat template, and those that a copy inherits."""

from pathlib import Path
from typing import Any

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.references import get_chat_template_path, parse_template_reference
from tokenmill.tokenizer.vocabulary import Vocabulary

#: The other keys repeat tokenizer.json, or make transformers replace parts of it.
INHERITED_KEYS = (
    *("chat_template", "model_max_length", "model_input_names", "padding_side", "truncation_side"),
    *("add_bos_token", "add_eos_token", "additional_special_tokens", "extra_special_tokens"),
)


def select_inherited_config(vocabulary: Vocabulary) -> dict[str, Any]:
    """Return the config of a tokenizer that is imported or extended from `vocabulary`."""
    config = {key: vocabulary.config[key] for key in INHERITED_KEYS if key in vocabulary.config}
    template_path = get_chat_template_path(vocabulary.path)
    if template_path.exists():  # it takes precedence in transformers too
        config["chat_template"] = _read_template(template_path)
    return config | vocabulary.roles


def load_chat_template(reference: str) -> str:
    """Return the template for a value of the `chat_template` setting."""
    if not (path := parse_template_reference(reference)):
        return reference
    if not parse_template_reference(template := _read_template(path)):
        return template
    raise TokenmillError(f"{path}: not a Jinja template; it contains neither {{{{ nor {{%")


def _read_template(path: Path) -> str:
    from tokenmill.documents.text_input.decoding import detect_encoding, normalize_newlines

    try:
        data = path.read_bytes()
        text = data.decode(detect_encoding(data, path))
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise TokenmillError(f"{path}: cannot read the chat template ({cause})") from error
    return normalize_newlines(text.removeprefix("\ufeff").encode()).decode()
