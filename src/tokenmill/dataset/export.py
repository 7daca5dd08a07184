"""Export of shards to the formats of Megatron, nanoGPT and llm.c."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from tokenmill.dataset.manifest import MANIFEST_FILE
from tokenmill.dataset.settings import ExportFormat
from tokenmill.dataset.shards import Shards
from tokenmill.dataset.stream import ShardStream, TokenStream
from tokenmill.errors import TokenmillError
from tokenmill.utils.atomic import create_atomic_directory, write_json
from tokenmill.utils.parallel import map_threads
from tokenmill.utils.progress import Progress

EXPORT_FILE = "export.json"
VALIDATION_NAMES = ("val", "validation")
CHUNK_TOKENS = 1 << 24
LLMC_FILE_TOKENS = 100_000_000


def export_shards(
    directory: Path,
    output_directory: Path,
    format: ExportFormat,
    *,
    worker_count: int | None = None,
) -> list[Path]:
    """Export a shard directory, or its `train` and `validation`; return the files written."""
    splits = {name: Shards(path, verify=True) for name, path in _find_splits(directory)}
    if len({shards.manifest.tokenizer_sha256 for shards in splits.values()}) > 1:
        raise TokenmillError(
            f"{directory}: train and validation were made with different tokenizers"
        )
    # Only the exported splits are replaced; an output directory with another split is rejected.
    owned_patterns = [
        split_name + suffix
        for split_name in splits
        for suffix in (".bin", ".idx", f"_{'[0-9]' * 6}.bin")
    ]
    write_split = {"megatron": _write_megatron, "nanogpt": _write_nanogpt, "llmc": _write_llmc}[
        format
    ]
    with create_atomic_directory(
        output_directory, marker=EXPORT_FILE, owned_patterns=owned_patterns, inputs=[directory]
    ) as temporary_directory:
        non_empty_splits = [name for name, shards in splits.items() if shards.manifest.token_count]
        token_count = sum(shards.manifest.token_count for shards in splits.values())
        with Progress("export", token_count, unit="tokens") as progress:
            list(
                map_threads(
                    lambda name: write_split(splits[name], temporary_directory / name, progress),
                    non_empty_splits,
                    worker_count,
                )
            )
        file_names = sorted(path.name for path in temporary_directory.iterdir())
        if not file_names:
            raise TokenmillError(f"{directory}: contains no tokens")
        manifest = next(iter(splits.values())).manifest
        fields = ("vocab_size", "beginning", "end_of_text", "tokenizer_sha256")
        write_json(
            temporary_directory / EXPORT_FILE,
            {"format": format, **{field: getattr(manifest, field) for field in fields}},
        )
    return [output_directory / name for name in file_names]


def _find_splits(directory: Path) -> Iterator[tuple[str, Path]]:
    if (directory / "train" / MANIFEST_FILE).exists():
        yield "train", directory / "train"
        yield from (
            ("val", directory / name) for name in VALIDATION_NAMES if (directory / name).exists()
        )
    else:
        yield "val" if directory.resolve().name in VALIDATION_NAMES else "train", directory


def _write_megatron(shards: Shards, prefix: Path, progress: Progress) -> None:
    """Write an indexed dataset with one sequence per document."""
    # Megatron has no uint32, and an id below 2**31 has the same bytes as an int32.
    dtype_code, item_size = (8, 2) if shards.manifest.dtype == "uint16" else (4, 4)
    lengths = np.concatenate([np.diff(batch["input_ids"].offsets.to_numpy()) for batch in shards])
    document_count = len(lengths)
    with prefix.with_suffix(".bin").open("wb") as file:
        _write_tokens(ShardStream(shards), file, progress)
    with prefix.with_suffix(".idx").open("wb") as file:
        file.write(
            struct.pack(
                "<9sQBQQ", b"MMIDIDX\0\0", 1, dtype_code, document_count, document_count + 1
            )
        )
        file.write(lengths.astype("<i4").data)
        file.write(((lengths.cumsum(dtype=np.int64) - lengths) * item_size).astype("<i8").data)
        file.write(np.arange(document_count + 1, dtype="<i8").data)


def _write_nanogpt(shards: Shards, prefix: Path, progress: Progress) -> None:
    if shards.manifest.dtype != "uint16":
        raise TokenmillError(
            f"{shards.directory}: nanoGPT reads 16-bit ids, which hold 65,536 entries, "
            f"and this vocabulary has {shards.manifest.vocab_size:,}"
        )
    with prefix.with_suffix(".bin").open("wb") as file:
        _write_tokens(ShardStream(shards), file, progress)


def _write_llmc(shards: Shards, prefix: Path, progress: Progress) -> None:
    """Write files of equal size, because llm.c aborts on a file shorter than one batch."""
    stream = ShardStream(shards)
    magic, version = (20240520, 1) if shards.manifest.dtype == "uint16" else (20240801, 7)
    file_count = -(-len(stream) // LLMC_FILE_TOKENS)
    for index in range(file_count):
        start, stop = (len(stream) * boundary // file_count for boundary in (index, index + 1))
        with prefix.with_name(f"{prefix.name}_{index:06}.bin").open("wb") as file:
            file.write(struct.pack("<3i", magic, version, stop - start).ljust(256 * 4, b"\0"))
            _write_tokens(stream, file, progress, start, stop)


def _write_tokens(
    stream: TokenStream, file: BinaryIO, progress: Progress, start: int = 0, stop: int | None = None
) -> None:
    stop = len(stream) if stop is None else stop
    for offset in range(start, stop, CHUNK_TOKENS):
        token_count = min(CHUNK_TOKENS, stop - offset)
        file.write(stream.gather_windows(np.array([offset]), token_count).data)
        progress.add_completed(token_count)
