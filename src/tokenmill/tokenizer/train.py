"""The train stage: documents or text files to a tokenizer.json."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.config import load_chat_template
from tokenmill.tokenizer.sample import TextSample
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.specs import Spec, add_nfc_normalizer
from tokenmill.tokenizer.writer import validate_output_path, write_tokenizer
from tokenmill.utils.input_files import InputFile


def train_tokenizer(
    inputs: Sequence[Path | InputFile],
    output_path: Path,
    settings: TrainSettings,
    *,
    text: TextSettings | None = None,
    jobs: int | None = None,
) -> dict[str, Any]:
    """Write the tokenizer, its config and `<stem>.training.json`; return the training record."""
    validate_output_path(output_path)
    sample = TextSample(inputs, settings, text or TextSettings(), jobs)
    if output_path.exists() and any(
        path.exists() and output_path.samefile(path) for path in sample.paths
    ):
        raise TokenmillError(f"{output_path}: is also an input; choose another output file")
    template = settings.chat_template and load_chat_template(settings.chat_template)
    if settings.extend:
        from tokenmill.tokenizer.extend import extend_bpe

        spec, config, details = extend_bpe(sample, settings, output_path, jobs)
    else:
        spec, config, details = _train_new_model(sample, settings, jobs)
    record = {
        "model": settings.model,
        "requested_size": settings.vocab_size,
        "size": max(spec["model"]["vocab"].values()) + 1,
        "sample": {source: asdict(counts) for source, counts in sample.source_counts.items()},
        **details,
    }
    if template:
        config["chat_template"] = template
    write_tokenizer(output_path, spec, config, record)
    return record


def _train_new_model(
    sample: TextSample, settings: TrainSettings, worker_count: int | None
) -> tuple[Spec, Spec, Spec]:
    """Return the spec, its config, and the model's fields of the training record."""
    if settings.model == "word":
        from tokenmill.tokenizer.word_model import train_word_model as train_model
    else:
        from tokenmill.tokenizer.bpe import train_bpe as train_model

    spec, details = train_model(sample, settings, worker_count)
    roles = settings.resolve_special_tokens()[1]
    return add_nfc_normalizer(spec) if settings.nfc else spec, roles, details
