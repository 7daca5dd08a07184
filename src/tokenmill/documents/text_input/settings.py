"""Settings for the user's own text, and the file names that it matches."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from tokenmill.errors import TokenmillError
from tokenmill.settings import Range, SettingError, Settings, setting
from tokenmill.utils.input_files import FileKind
from tokenmill.utils.suffixes import is_archive, strip_compression

FORMATS_BY_SUFFIX = {
    **dict.fromkeys([".txt", ".md"], "plain"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    ".parquet": "parquet",
    **dict.fromkeys([".arrow", ".feather"], "arrow"),
    **dict.fromkeys([".html", ".htm", ".xhtml"], "html"),
    **dict.fromkeys([".warc", ".wet"], "warc"),
}
#: The start of a JSON object, or of an array of objects.
JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*+(?:\[\s*+)?\{\s*+"[^"\n]*+"\s*+:')

_TEXT_SUFFIXES = tuple(
    suffix
    for suffix, name in FORMATS_BY_SUFFIX.items()
    if name not in ("html", "warc") and suffix != ".json"
)


@dataclass(frozen=True, kw_only=True)
class TextSettings(Settings):
    field: str = setting("text", "JSON field or table column that holds the text.", metavar="NAME")
    encoding: str | None = setting(
        None, "Encoding of text-based files; if unset, detected per file.", metavar="NAME"
    )
    format: Literal["plain", "jsonl", "csv"] | None = setting(
        None, "Format of all files; if unset, detected per file.", flag="--input-format"
    )
    max_document_bytes: Annotated[int, Range(1_000, 1 << 28)] = setting(
        4_000_000, "A longer text file is split into several documents, at paragraph boundaries."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_encoding(self.encoding)


def validate_encoding(encoding: str | None) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise SettingError("encoding", f"{encoding!r} is not a text encoding") from None


def _is_text_file(name: str) -> bool:
    if name.startswith("_dropped-"):  # the drop records of a documents directory
        return False
    uncompressed_name = strip_compression(name)
    # A bare .json file in a directory is usually metadata; C4 and Dolma shards are .json.gz.
    is_json_shard = uncompressed_name != name and uncompressed_name.endswith(".json")
    return uncompressed_name.endswith(_TEXT_SUFFIXES) or is_json_shard or is_archive(name)


def _is_json_without_suffix(path: Path) -> bool:
    """Match files such as wikiextractor's `wiki_00`, but not `LICENSE` or `README`."""
    if "." in strip_compression(path.name) or not path.is_file():
        return False
    from tokenmill.documents.text_input.archives import read_members

    with suppress(TokenmillError, OSError):
        for member in read_members(path, TEXT_FILES):
            return bool(JSON_START.match(member.stream.head)) and not member.in_archive
    return False


TEXT_FILES = FileKind(
    ".txt, .md, .jsonl, .csv, .tsv, .parquet or .arrow files",
    _is_text_file,
    _is_json_without_suffix,
)
