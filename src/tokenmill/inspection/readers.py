"""Readers of part and shard files, and lookup of the tokenizer that encoded the shards."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tokenmill.dataset.manifest import MANIFEST_FILE, Manifest
from tokenmill.dataset.shards import Shards
from tokenmill.documents.reader import read_tables
from tokenmill.documents.schema import Document
from tokenmill.errors import TokenmillError
from tokenmill.inspection.discovery import Artifacts, expand_to_project, find_tokenizers
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.utils.atomic import compute_sha256


def read_part_metadata(part: Path) -> pq.FileMetaData:
    next(read_tables(part, Document._fields[:3]), None)  # validates the schema
    return pq.read_metadata(part)


def list_shard_files(shards: Iterable[Path]) -> list[Path]:
    """Expand each shard directory in `shards` to its files."""
    files = []
    for path in shards:
        shard_entries = Shards(path).manifest.shards if path.is_dir() else None
        files += [path] if shard_entries is None else [path / shard.file for shard in shard_entries]
    return files


def map_shard(file: Path) -> pa.Table:
    """Memory-map a shard file. Unlike `Shards`, this requires no manifest."""
    try:
        with pa.memory_map(str(file)) as mapped:
            table = pa.ipc.open_file(mapped).read_all().select(["id", "input_ids"])
        table.validate()
    except (pa.ArrowException, KeyError) as error:
        raise TokenmillError(f"{file}: damaged, or not a shard ({error})") from error
    return table


def find_manifest(shards: Path) -> Manifest | None:
    """Return the manifest of a shard directory or of a shard file's directory, if any."""
    directory = shards if shards.is_dir() else shards.parent
    return Manifest.load(directory) if (directory / MANIFEST_FILE).exists() else None


def find_vocabulary(shards: Path, tokenizer_path: Path | None) -> Vocabulary | None:
    """Load `tokenizer_path`, or else a nearby tokenizer whose SHA-256 is in the manifest."""
    manifest = find_manifest(shards)
    if tokenizer_path:
        vocabulary = Vocabulary(tokenizer_path)
        if manifest and manifest.tokenizer_sha256 != vocabulary.sha256:
            raise TokenmillError(f"{shards}: was not encoded with {tokenizer_path}")
        return vocabulary
    if manifest:
        for path in _find_nearby_tokenizers(shards if shards.is_dir() else shards.parent):
            if compute_sha256(path) == manifest.tokenizer_sha256:
                return Vocabulary(path)
    return None


def _find_nearby_tokenizers(directory: Path) -> Iterator[Path]:
    yield from expand_to_project(Artifacts(directory)).tokenizers
    for ancestor in ("..", "../.."):
        yield from find_tokenizers(Path(os.path.normpath(directory / ancestor)), depth=1)
