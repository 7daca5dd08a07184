"""The extract stage for the user's own text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tokenmill.documents.schema import Document
from tokenmill.documents.stats import StageStats
from tokenmill.documents.text_input.records import TextReader
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.sources.records import extract_records, read_raw_records
from tokenmill.utils.input_files import InputFile


def extract_text(
    inputs: Sequence[Path | InputFile],
    output_directory: Path,
    settings: TextSettings,
    *,
    source: str = "text",
    worker_count: int | None = None,
) -> StageStats:
    """Write a document for each text file, part of a long one, or record."""
    return extract_records(inputs, output_directory, TextReader(settings), source, worker_count)


def read_raw_text(
    file: InputFile, documents: list[Document], settings: TextSettings
) -> Iterator[dict[str, str]]:
    return read_raw_records(file, documents, TextReader(settings, with_fields=False))
