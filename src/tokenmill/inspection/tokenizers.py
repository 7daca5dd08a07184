"""Summaries of tokenizers."""

from collections.abc import Sequence
from heapq import nlargest
from pathlib import Path
from typing import Any

from tokenmill.inspection.console import Formatter, Lines, dim, escape_token, format_table
from tokenmill.inspection.discovery import read_record
from tokenmill.tokenizer.references import get_training_record_path
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.utils.formatting import escape_line, escape_unprintable, format_bytes

PREVIEW_TOKEN_COUNT = 40
_ROLE_DESCRIPTIONS = {
    "eos_token": "end of text",
    "bos_token": "beginning of text",
    "pad_token": "padding",
    "unk_token": "unknown token",
}


def summarize_tokenizer(formatter: Formatter, path: Path) -> Lines:
    vocabulary, body = Vocabulary(path), formatter.body
    preview_formatter = Formatter(body.width)
    training = _read_training_summary(path)
    details = [f"{_describe_model(vocabulary, training)}, {vocabulary.size:,} entries"]
    if vocabulary.size < training.get("requested_size", 0):
        details.append(f"the corpus could not fill the {training['requested_size']:,} requested")
    yield from formatter.format_section(
        "tokenizer", [*details, dim(f"sha256 {vocabulary.sha256[:12]}")]
    )
    yield from formatter.format_section("special", _format_special_tokens(body, vocabulary))
    sample = [
        f"{escape_line(source)} {size}" for source, size in training.get("sample", {}).items()
    ]
    yield from formatter.format_section("sample", body.format_list(sample))

    special_ids = set(vocabulary.special.values())
    tokens = [
        vocabulary.get_token_bytes(token_id)
        for token_id in vocabulary.ids
        if token_id not in special_ids
    ]
    units = (
        tokens if vocabulary.byte_level else [token.decode(errors="replace") for token in tokens]
    )
    merged_tokens = [
        token for token, token_units in zip(tokens, units, strict=True) if len(token_units) > 1
    ]
    for label, selected_tokens in (
        ("first", merged_tokens[:PREVIEW_TOKEN_COUNT]),
        ("last", merged_tokens[-PREVIEW_TOKEN_COUNT:][::-1]),
        ("longest", nlargest(PREVIEW_TOKEN_COUNT, merged_tokens, key=len)),
    ):
        yield from formatter.format_section(
            label,
            preview_formatter.format_list(
                list(map(escape_token, selected_tokens)), "  ", suffix="…"
            ),
        )
    if formatter.show_all:
        width = len(str(vocabulary.size))
        entries = (
            f"{token_id:{width}}  {escape_token(vocabulary.get_token_bytes(token_id))}"
            for token_id in vocabulary.ids
        )
        yield from formatter.format_section("entries", entries)


def format_tokenizer_table(root: Path, paths: Sequence[Path]) -> Lines:
    """Return one row per tokenizer. One that has a training record is not loaded."""
    rows = []
    for path in paths:
        if training := _read_training_summary(path):
            model, size = training["model"], training["size"]
        else:
            vocabulary = Vocabulary(path)
            model, size = _describe_model(vocabulary, {}), vocabulary.size
        name = str(path.relative_to(root)).removesuffix("/tokenizer.json")
        rows.append([escape_line(name), model, f"{size:,}"])
    return format_table(["", "model", "entries"], rows, "<<>")


def _read_training_summary(tokenizer: Path) -> dict[str, Any]:
    """Return the displayed fields of the training record, or {} for an imported tokenizer."""
    if not (path := get_training_record_path(tokenizer)).exists():
        return {}
    with read_record(path) as record:
        return {
            "model": escape_line(record["model"]),
            "size": int(record["size"]),
            "requested_size": int(record["requested_size"]),
            "sample": {
                name: format_bytes(counts["bytes"]) for name, counts in record["sample"].items()
            },
        }


def _describe_model(vocabulary: Vocabulary, training: dict[str, Any]) -> str:
    model = vocabulary.spec["model"]
    model_type = model.get("type") or ("BPE" if "merges" in model else "a model")
    return str(
        training.get("model") or "byte-level " * vocabulary.byte_level + escape_line(model_type)
    )


def _format_special_tokens(formatter: Formatter, vocabulary: Vocabulary) -> Lines:
    def describe_roles(token: str) -> str:
        return ", ".join(
            _ROLE_DESCRIPTIONS[role]
            for role in _ROLE_DESCRIPTIONS
            if vocabulary.roles.get(role) == token
        )

    tokens = sorted(vocabulary.special, key=lambda token: not describe_roles(token))
    listed_tokens = formatter.take_items(tokens, 6)
    yield from format_table(
        [],
        [
            [str(vocabulary.special[token]), escape_unprintable(token), dim(describe_roles(token))]
            for token in listed_tokens
        ],
        "><",
    )
    if len(listed_tokens) < len(tokens):
        yield dim(f"and {len(tokens) - len(listed_tokens):,} more")
