"""The summary that `tokenmill inspect PATH` prints."""

from pathlib import Path

from rich.text import Text

from tokenmill.inspection.console import Formatter, Line
from tokenmill.inspection.corpus import summarize_documents
from tokenmill.inspection.discovery import discover_artifacts
from tokenmill.inspection.project import summarize_directory, summarize_project
from tokenmill.inspection.shards import summarize_shards
from tokenmill.inspection.tokenizers import summarize_tokenizer
from tokenmill.utils.formatting import escape_line


def summarize_path(formatter: Formatter, path: Path, tokenizer: Path | None = None) -> list[Line]:
    artifacts = discover_artifacts(path)
    stages, shards, tokenizers = artifacts.stages, artifacts.shards, artifacts.tokenizers
    if artifacts.is_project:
        lines = summarize_project(formatter, artifacts)
    elif len(stages) == 1 and not (shards or tokenizers):
        lines = summarize_documents(formatter, stages[0])
    elif shards and not (stages or tokenizers):
        lines = summarize_shards(formatter, artifacts, tokenizer)
    elif len(tokenizers) == 1 and not (stages or shards):
        lines = summarize_tokenizer(formatter, tokenizers[0])
    else:
        lines = summarize_directory(formatter, artifacts)
    title = artifacts.path if artifacts.path.name else artifacts.path.resolve()
    return [Text.styled(escape_line(title), "bold"), *lines]
