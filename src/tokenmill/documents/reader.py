"""Finding and reading the parts and drop records of documents directories."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from tokenmill.documents.schema import DOCUMENT_SCHEMA, DROP_SCHEMA, Document, Drop
from tokenmill.documents.stats import STATS_FILE
from tokenmill.errors import TokenmillError


def find_parts(directories: Iterable[Path]) -> list[Path]:
    """Return the Parquet files at or below `directories`, in a deterministic order."""
    parts: list[Path] = []
    for directory in directories:
        if directory.is_file():
            raise TokenmillError(f"{directory}: is a file; expected a documents directory")
        if not directory.is_dir():
            raise TokenmillError(f"{directory}: no such directory")
        paths = _glob_visible(directory, "*.parquet")
        if not paths and not _glob_visible(directory, STATS_FILE):
            raise TokenmillError(f"{directory}: holds no documents; `tokenmill extract` makes them")
        parts += paths
    return list(dict.fromkeys(parts))


@contextmanager
def open_part(part: Path, columns: Sequence[str] = Document._fields) -> Iterator[pq.ParquetFile]:
    """Open `part` and check its required `columns`. Arrow errors in the context name the file."""
    try:
        # Pre-buffering starts I/O threads, after which `map_processes` cannot fork.
        with pq.ParquetFile(part, pre_buffer=False) as file:
            available = {*file.schema_arrow.names, *Document._field_defaults}
            if missing := [name for name in columns if name not in available]:
                raise TokenmillError(f"{part}: not documents; it has no column {missing[0]!r}")
            yield file
    except (pa.ArrowException, OSError) as error:
        raise TokenmillError(f"{part}: damaged, or not a Parquet file ({error})") from error


def read_tables(
    part: Path, columns: Sequence[str] = Document._fields, row_groups: range | None = None
) -> Iterator[pa.Table]:
    """Yield a part's row groups, or if `row_groups` is set, those as one table.

    Columns are cast to `DOCUMENT_SCHEMA`, and absent optional columns are filled with nulls.
    """
    schema = pa.schema(DOCUMENT_SCHEMA.field(name) for name in columns)
    with open_part(part, columns) as file:
        for indices in [row_groups] if row_groups else ([i] for i in range(file.num_row_groups)):
            table = file.read_row_groups(indices, columns, use_threads=False)
            table = table.drop_columns([f.name for f in table.schema if _is_unrelated_column(f)])
            for field in schema:
                if field.name not in table.column_names:
                    table = table.append_column(field, pa.nulls(len(table), field.type))
                elif field.name in ("id", "source", "text") and table[field.name].null_count:
                    raise TokenmillError(f"{part}: a document's {field.name!r} is null")
            table = table.select(columns)
            table = table if table.schema == schema else table.cast(schema)
            table.validate(full=True)  # the Parquet reader does not validate UTF-8
            yield table


def _is_unrelated_column(field: pa.Field) -> bool:
    """Return whether another program added `field` under the name of an optional column."""
    if field.name == "quality":
        return not pa.types.is_floating(field.type)
    return field.name in ("kind", "metadata") and pa.types.is_nested(field.type)


def read_documents(parts: Iterable[Path]) -> Iterator[Document]:
    for part in parts:
        for table in read_tables(part):
            yield from map(Document, *(column.to_pylist() for column in table.columns))


def find_documents_directories(roots: Iterable[Path]) -> list[Path]:
    """Return the documents directories at or below `roots`."""
    directories: list[Path] = []
    for root in roots:
        if not root.is_dir():
            raise TokenmillError(f"{root}: no such directory")
        if not (stats_paths := _glob_visible(root, STATS_FILE)):
            raise TokenmillError(f"{root}: holds no stage's output; there is no {STATS_FILE} in it")
        directories += [path.parent for path in stats_paths]
    return list(dict.fromkeys(directories))


def read_drop_tables(directory: Path) -> Iterator[pa.Table]:
    """Yield the drop records of `directory`, as one table of `DROP_SCHEMA` per part."""
    import pyarrow.json

    parse_options = pyarrow.json.ParseOptions(DROP_SCHEMA, unexpected_field_behavior="ignore")
    for path in sorted(directory.glob("_dropped-*.jsonl.zst")):
        try:
            with pa.input_stream(path) as stream:
                lines = stream.read_buffer()
            read_options = pyarrow.json.ReadOptions(block_size=min(len(lines) + 1, 1 << 30))
            yield pyarrow.json.read_json(pa.BufferReader(lines), read_options, parse_options)
        except (OSError, pa.ArrowException) as error:
            raise TokenmillError(f"{path}: damaged ({error})") from error


def read_drops(directory: Path) -> Iterator[Drop]:
    """Yield the drop records of `directory`."""
    for table in read_drop_tables(directory):
        yield from map(Drop, *(column.to_pylist() for column in table.columns))


def _glob_visible(directory: Path, pattern: str) -> list[Path]:
    """Glob recursively, except in hidden directories, which hold unfinished runs' files."""
    return sorted(
        path
        for path in directory.rglob(pattern)
        if not any(name.startswith(".") for name in path.relative_to(directory).parts)
    )
