"""The input of `train` and `shard`: documents directories and raw text files, as Arrow tables."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tokenmill.documents.reader import read_tables
from tokenmill.documents.schema import DOCUMENT_SCHEMA
from tokenmill.documents.stats import STATS_FILE
from tokenmill.documents.text_input.blocks import CHUNK_BYTES
from tokenmill.documents.text_input.records import IndexedChunk, TextReader, make_record_id
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.utils.input_files import FileKind, InputFile, describe_skipped_files, find_inputs
from tokenmill.utils.parallel import group_by_size, map_threads
from tokenmill.utils.progress import Progress, ProgressCallback, skip_progress
from tokenmill.utils.string_array import StringArray

DEFAULT_SOURCE = "text"
#: A thread prefetches and decodes a whole part, unless the file is larger than this.
MAX_READ_AHEAD_BYTES = 32 << 20
# The stats file matches so that a directory with zero documents is an empty input, not an error.
_INPUT_FILES = FileKind(
    f"documents, and no {TEXT_FILES.description}",
    lambda name: name == STATS_FILE or TEXT_FILES.matches(name),
    TEXT_FILES.matches_content,
)
#: The columns that do not require a record's other fields.
_TEXT_COLUMNS = frozenset(["id", "source", "origin", "text"])


def read_inputs(
    inputs: Sequence[Path | InputFile],
    settings: TextSettings,
    columns: Sequence[str],
    *,
    worker_count: int | None = None,
    label: str | None = None,
) -> Iterator[pa.Table]:
    """Stream `columns` of the documents' schema, in tables of a few MB with one chunk each.

    Documents come as they are stored, and other files as `extract_text` would store them, in the
    order of their origins. No drops are recorded here, so only records with an empty text are
    omitted. With a `label`, progress (in file bytes) and skipped archive members are reported.
    """
    files = [file for file in find_inputs(inputs, _INPUT_FILES) if file.path.name != STATS_FILE]
    skipped: Counter[str] = Counter()
    with Progress(label or "", sum(file.path.stat().st_size for file in files)) as progress:
        advance = progress.add_completed if label else skip_progress
        for is_documents, group in groupby(files, _is_documents_part):
            if is_documents:
                yield from _read_documents_parts(group, columns, worker_count, advance)
                continue
            reader = TextReader(settings, with_fields=not _TEXT_COLUMNS.issuperset(columns))
            chunks = reader.read_chunks(group, advance, skipped)
            tasks = group_by_size(chunks, lambda chunk: chunk.size, CHUNK_BYTES // 2)
            results = map_threads(partial(_parse_chunks, reader, columns), tasks, worker_count)
            tables = chain.from_iterable(results)
            for batch in group_by_size(filter(len, tables), lambda t: t.nbytes, CHUNK_BYTES // 2):
                yield pa.concat_tables(batch).combine_chunks()
    if label and skipped:
        print(f"note: in archives, {describe_skipped_files(skipped)}", file=sys.stderr)


def _is_documents_part(file: InputFile) -> bool:
    if file.path.suffix != ".parquet":
        return False
    try:
        return {"id", "source", "origin", "text"} <= set(pq.read_schema(file.path).names)
    except pa.ArrowException, OSError:
        return False  # the reader of other Parquet files reports the error


def _read_documents_parts(
    files: Iterable[InputFile],
    columns: Sequence[str],
    worker_count: int | None,
    advance: ProgressCallback,
) -> Iterator[pa.Table]:
    def read_part(file: InputFile) -> tuple[Iterable[pa.Table], int]:
        tables, size = read_tables(file.path, columns), file.path.stat().st_size
        return list(tables) if size <= MAX_READ_AHEAD_BYTES else tables, size

    for tables, size in map_threads(read_part, files, worker_count):
        yield from (table.combine_chunks() for table in tables if len(table))
        advance(size)


def _parse_chunks(
    reader: TextReader, columns: Sequence[str], chunks: list[IndexedChunk]
) -> list[pa.Table]:
    if not reader.with_fields:
        return [_parse_text_columns(chunk, columns) for chunk in chunks]
    rows = [
        reader.create_document(record, DEFAULT_SOURCE, origin, index)._asdict()
        for origin, first_index, chunk in chunks
        for index, record in enumerate(chunk.parse_records(), first_index)
        if record.text
    ]
    return [pa.Table.from_pylist(rows, pa.schema(map(DOCUMENT_SCHEMA.field, columns)))]


def _parse_text_columns(indexed_chunk: IndexedChunk, columns: Sequence[str]) -> pa.Table:
    """Return a subset of `_TEXT_COLUMNS`. The text is copied only if some text is empty."""
    origin, first_index, chunk = indexed_chunk
    texts = chunk.parse_texts()
    arrays = {"text": texts}
    for name, value in (("source", DEFAULT_SOURCE), ("origin", origin)):
        if name in columns:
            arrays[name] = pa.repeat(value, len(texts))
    if "id" in columns:
        indexed_texts = enumerate(texts.to_pylist(), first_index)
        ids = [make_record_id(DEFAULT_SOURCE, origin, index, text) for index, text in indexed_texts]
        arrays["id"] = pa.array(ids, pa.string())
    table = pa.table({name: arrays[name] for name in columns})
    # This tests the offsets, since importing pyarrow.compute takes as long as reading 50 MB.
    sizes = np.diff(StringArray.from_arrow(texts).offsets)
    return table if sizes.all() else table.filter(sizes > 0)
