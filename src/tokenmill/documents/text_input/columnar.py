"""Parquet and Arrow IPC files: one record per row."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tokenmill.documents.text_input.archives import spool_stream
from tokenmill.documents.text_input.blocks import CHUNK_BYTES
from tokenmill.documents.text_input.chunks import (
    Chunk,
    MissingFieldError,
    Record,
    describe_missing_field,
)
from tokenmill.documents.text_input.decompression import InputStream
from tokenmill.errors import TokenmillError
from tokenmill.utils.progress import ProgressCallback

ARROW_FILE_SIGNATURE = b"ARROW1\0\0"
#: Dictionary pages understate the size of a Parquet file's rows, so the row count is capped too.
MAX_BATCH_ROWS = 1024


@dataclass(frozen=True)
class TableChunk(Chunk):
    """Rows whose first column is the text, as valid strings without nulls."""

    batch: pa.RecordBatch

    @property
    def size(self) -> int:
        return int(self.batch.nbytes)

    @property
    def record_count(self) -> int:
        return len(self.batch)

    def parse_records(self) -> Iterator[Record]:
        for fields in self.batch.to_pylist():
            yield Record(fields.pop(self.batch.schema.names[0]), fields)

    def parse_texts(self) -> pa.Array:
        return self.batch.column(0)


def read_parquet(
    source: Path | InputStream, field: str, with_fields: bool, advance: ProgressCallback
) -> Iterator[Chunk]:
    """Read the column `field`, and the others if `with_fields`. A path reports to `advance`."""
    label = str(source) if isinstance(source, Path) else source.label
    try:
        with ExitStack() as stack:
            file = source if isinstance(source, Path) else stack.enter_context(spool_stream(source))
            # With a buffer, a row group of gigabytes is read page by page.
            parquet = pq.ParquetFile(file, buffer_size=CHUNK_BYTES, pre_buffer=False)
            stack.enter_context(parquet)
            names = _select_columns(parquet.schema_arrow, field, with_fields, label)
            for batch in parquet.iter_batches(_get_batch_size(parquet), None, names, False):
                if isinstance(source, Path):
                    advance(source.stat().st_size * len(batch) // parquet.metadata.num_rows)
                yield _create_chunk(batch.select(names))
    except (pa.ArrowException, OSError) as error:
        raise TokenmillError(f"{label}: damaged, or not a Parquet file ({error})") from error


def read_arrow(stream: InputStream, field: str, with_fields: bool) -> Iterator[Chunk]:
    """Read the IPC stream format, which `datasets` writes, or the IPC file format (Feather 2)."""
    try:
        with ExitStack() as stack:
            batches: Iterable[pa.RecordBatch]
            options = pa.ipc.IpcReadOptions(use_threads=False)
            if stream.head.startswith(ARROW_FILE_SIGNATURE):
                file = stack.enter_context(spool_stream(stream))
                reader = pa.ipc.open_file(file, options=options)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = reader = pa.ipc.open_stream(stream, options=options)
            names = _select_columns(reader.schema, field, with_fields, stream.label)
            for batch in batches:
                batch.validate(full=True)
                yield from _split_batch(_cast_views(batch.select(names)))
    except (pa.ArrowException, OSError) as error:
        raise TokenmillError(f"{stream.label}: damaged, or not an Arrow file ({error})") from error


def _cast_views(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Cast the string views that Polars writes, for which `take` is not implemented."""
    return batch.cast(pa.schema(map(_replace_view_type, batch.schema)))


def _replace_view_type(field: pa.Field) -> pa.Field:
    data_type = field.type
    if pa.types.is_string_view(data_type) or pa.types.is_binary_view(data_type):
        return field.with_type(pa.large_string())
    if pa.types.is_list(data_type) or pa.types.is_large_list(data_type):
        return field.with_type(pa.large_list(_replace_view_type(data_type.value_field)))
    if pa.types.is_struct(data_type):
        return field.with_type(pa.struct(map(_replace_view_type, data_type)))
    return field


def _split_batch(batch: pa.RecordBatch) -> Iterator[Chunk]:
    """Copy the rows with `take`, since a pickled slice includes its parent's whole buffers."""
    step = 1 + CHUNK_BYTES * len(batch) // (batch.nbytes + 1)
    for start in range(0, len(batch), step):
        yield _create_chunk(batch.take(np.arange(start, min(start + step, len(batch)))))


def _create_chunk(batch: pa.RecordBatch) -> TableChunk:
    texts = batch.column(0)
    texts = texts if texts.type == pa.string() else texts.cast(pa.string())
    columns = [texts.fill_null("") if texts.null_count else texts]
    # Python's `datetime` cannot represent nanoseconds.
    columns += (
        column.cast(pa.string()) if pa.types.is_temporal(column.type) else column
        for column in batch.columns[1:]
    )
    batch = pa.record_batch(columns, batch.schema.names)
    batch.validate(full=True)
    return TableChunk(batch)


def _select_columns(schema: pa.Schema, field: str, with_fields: bool, label: str) -> list[str]:
    """Return `field`, then the other columns to read. Binary ones, such as images, are omitted."""
    if field not in schema.names:
        raise MissingFieldError(f"{label}: {describe_missing_field(field, schema.names)}")
    types = {column.name: column.type for column in schema}
    if len(types) < len(schema):
        raise TokenmillError(f"{label}: has two columns with the same name")
    if not _is_text_type(text_type := types.pop(field)):
        raise TokenmillError(f"{label}: the column {field!r} holds {text_type}")
    return [field, *(name for name in types if with_fields and not _has_binary(types[name]))]


def _get_batch_size(parquet: pq.ParquetFile) -> int:
    size = sum(parquet.metadata.row_group(i).total_byte_size for i in range(parquet.num_row_groups))
    return min(MAX_BATCH_ROWS, 1 + CHUNK_BYTES * int(parquet.metadata.num_rows) // (size + 1))


def _is_text_type(data_type: pa.DataType) -> bool:
    name = str(data_type.value_type if pa.types.is_dictionary(data_type) else data_type)
    return not data_type.num_fields and any(word in name for word in ("string", "binary", "null"))


def _has_binary(data_type: pa.DataType) -> bool:
    if data_type.num_fields:
        return any(_has_binary(data_type.field(i).type) for i in range(data_type.num_fields))
    return "binary" in str(data_type)
