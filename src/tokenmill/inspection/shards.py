"""Summaries of shards."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
from rich.text import Text

from tokenmill.dataset.manifest import Manifest
from tokenmill.dataset.shards import Shards
from tokenmill.inspection.console import Formatter, Line, Lines, dim, escape_token, format_table
from tokenmill.inspection.discovery import Artifacts
from tokenmill.inspection.readers import find_manifest, find_vocabulary, list_shard_files, map_shard
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.utils.formatting import escape_line, format_bytes, format_count


def summarize_shards(formatter: Formatter, artifacts: Artifacts, tokenizer: Path | None) -> Lines:
    body, first_path = formatter.body, artifacts.shards[0]
    vocabulary = find_vocabulary(first_path, tokenizer)
    yield from formatter.format_section(
        "shards", format_shard_table(artifacts.path, artifacts.shards)
    )
    files = list_shard_files(artifacts.shards)
    if formatter.show_all and first_path.is_dir():
        yield from formatter.format_section("files", format_shard_table(artifacts.path, files))
    for path in artifacts.shards:
        if path.is_dir() and len((manifest := Manifest.load(path)).sources) > 1:
            table = _format_sources(path.resolve().name, manifest)
            yield from formatter.format_section("sources", table)
    yield from formatter.format_section("ids", _describe_ids(first_path, vocabulary))
    if files and (rows := map_shard(files[0])):
        ids = rows["input_ids"][0].values
        lines: list[Line] = [
            f"{escape_line(rows['id'][0].as_py())}, {format_count(len(ids), 'token')}",
            *format_token_ids(Formatter(body.width), ids, vocabulary),
        ]
        yield from formatter.format_section("row 0", lines)


def format_shard_table(root: Path, shards: Sequence[Path]) -> Lines:
    """Return a table with one row per shard directory or file."""
    rows = []
    for path in shards:
        if path.is_dir():
            manifest = Shards(path).manifest
            document_count, token_count = manifest.document_count, manifest.token_count
            sizes = [shard.bytes for shard in manifest.shards]
        else:
            ids = map_shard(path)["input_ids"]
            document_count, token_count = len(ids), sum(len(chunk.values) for chunk in ids.chunks)
            sizes = [path.stat().st_size]
        name = path.resolve().name if path == root else path.relative_to(root)
        counts = [f"{count:,}" for count in (document_count, token_count, len(sizes))]
        rows.append([escape_line(name), *counts, format_bytes(sum(sizes))])
    return format_table(["", "documents", "tokens", "files", "size"], rows)


def format_token_ids(formatter: Formatter, ids: pa.Array, vocabulary: Vocabulary | None) -> Lines:
    """Yield tokens above their ids, or only the ids if `vocabulary` is None."""
    if vocabulary:
        visible_ids = (ids if formatter.show_all else ids[: 2 * formatter.width]).to_pylist()
        yield from formatter.format_tokens(
            (vocabulary.get_token_bytes(token_id), token_id) for token_id in visible_ids
        )
    else:
        yield from formatter.format_list(list(map(str, ids.to_pylist())), " ")
        yield dim("pass --tokenizer to decode these ids")


def _format_sources(split_name: str, manifest: Manifest) -> Lines:
    rows = [
        [
            escape_line(name),
            f"{source.documents:,}",
            f"{source.tokens:,}",
            f"{source.tokens / manifest.token_count:.1%}",
            f"{source.passes:.3g}",
        ]
        for name, source in manifest.sources.items()
    ]
    return format_table([escape_line(split_name), "documents", "tokens", "share", "passes"], rows)


def _describe_token(token_id: int, vocabulary: Vocabulary | None) -> str:
    if vocabulary:
        return f"{escape_token(vocabulary.get_token_bytes(token_id))} (id {token_id})"
    return f"id {token_id}"


def _describe_ids(shards: Path, vocabulary: Vocabulary | None) -> Lines:
    if manifest := find_manifest(shards):
        delimiters = f"ends in {_describe_token(manifest.end_of_text, vocabulary)}"
        if manifest.beginning is not None:
            beginning = _describe_token(manifest.beginning, vocabulary)
            delimiters = f"begins with {beginning} and {delimiters}"
        dtype = escape_line(manifest.dtype)
        yield f"{dtype}, below {manifest.vocab_size:,}; each document {delimiters}"
        tokenizer_name = vocabulary.path if vocabulary else "a tokenizer that was not found"
        digest = escape_line(manifest.tokenizer_sha256[:12])
        yield Text.assemble(
            f"encoded with {escape_line(tokenizer_name)} ", dim(f"(sha256 {digest})")
        )
