"""Writing the parts and drop records of a documents directory."""

import json
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.parquet as pq

from tokenmill.documents.schema import DOCUMENT_SCHEMA, EXCERPT_CHARACTERS, Document, Drop
from tokenmill.documents.stats import STATS_FILE, Counts, StageStats
from tokenmill.utils.atomic import create_atomic_directory

ROW_GROUP_BYTES = 4 << 20
#: The files that a `PartWriter` writes.
PART_PATTERNS = ("part-*.parquet", "_dropped-*.jsonl.zst")
_TEXT_INDEX = Document._fields.index("text")
_get_drop_category = attrgetter("source", "reason", "whole")
_encode_json = json.JSONEncoder(ensure_ascii=False).encode


def create_documents_directory(
    output_directory: Path, inputs: Iterable[Path]
) -> AbstractContextManager[Path]:
    """Return a context for a temporary directory that becomes `output_directory` on success."""
    return create_atomic_directory(
        output_directory, marker=STATS_FILE, owned_patterns=PART_PATTERNS, inputs=inputs
    )


class PartWriter:
    """Streams one part and its drop records to `directory`, and counts both in `stats`."""

    def __init__(self, directory: Path, index: int) -> None:
        self.stats = StageStats()
        self._directory, self._index = directory, index
        self._files = ExitStack()
        self._pending: list[tuple[object, ...]] = []
        self._pending_bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: type[BaseException] | None, *_: object) -> None:
        with self._files:
            if exception_type is None:
                self._flush_pending()

    def write_document(self, document: Document) -> None:
        text = document.text.encode()
        self.stats.sources[document.source].kept += Counts(documents=1, bytes=len(text))
        self._pending.append((*document[:_TEXT_INDEX], text, *document[_TEXT_INDEX + 1 :]))
        self._pending_bytes += len(text) + len(document.metadata or "")
        if self._pending_bytes >= ROW_GROUP_BYTES:
            self._flush_pending()

    def write_table(self, table: pa.Table) -> None:
        """Write a `table` of `DOCUMENT_SCHEMA` without creating Python objects."""
        import pyarrow.compute as pc

        self._flush_pending()
        if not len(table):
            return
        sizes = pc.binary_length(table["text"])
        for source in table["source"].unique():
            source_sizes = sizes.filter(pc.equal(table["source"], source))
            counts = Counts(documents=len(source_sizes), bytes=pc.sum(source_sizes).as_py())
            self.stats.sources[source.as_py()].kept += counts
        rows_per_group = len(table) * ROW_GROUP_BYTES // max(table.nbytes, 1) + 1
        self._parquet_writer.write_table(table, row_group_size=min(rows_per_group, len(table)))

    def count_added_pieces(self, source: str, count: int) -> None:
        """Record that `count` of the written documents are not the first piece of their parent."""
        self.stats.sources[source].added_pieces += count

    def drop_document(
        self,
        document: Document,
        reason: str,
        *,
        passage: str | None = None,
        duplicate_of: str | None = None,
        detected_language: str | None = None,
    ) -> None:
        """Record the removal of `document`, or only of a `passage` of it."""
        is_whole = passage is None
        text = document.text if passage is None else passage
        size = len(text.encode())
        drop = Drop(*document[:4], reason, is_whole, size, text[:EXCERPT_CHARACTERS], duplicate_of)
        # Rounding removes the digits that the conversion from float32 adds.
        quality = None if document.quality is None else round(document.quality, 6)
        self.record_drop(drop._replace(detected_language=detected_language, quality=quality))

    def record_drop(self, drop: Drop) -> None:
        """Write and count `drop`, for stages that do not hold the text as a `str`."""
        self.record_drops([drop])

    def record_drops(self, drops: Sequence[Drop]) -> None:
        """Record `drops` with one write, since each write hands the GIL to another thread."""
        for (source, reason, is_whole), group in groupby(drops, _get_drop_category):
            sizes = [drop.bytes for drop in group]
            counts = Counts(len(sizes) * is_whole, len(sizes) * (not is_whole), sum(sizes))
            self.stats.sources[source].dropped[reason] += counts
        lines = [f"{_encode_json(drop._asdict())}\n" for drop in drops]
        self._drop_stream.write("".join(lines).encode())

    def _flush_pending(self) -> None:
        if self._pending:
            columns = [list(column) for column in zip(*self._pending, strict=True)]
            self._parquet_writer.write_table(pa.table(columns, schema=DOCUMENT_SCHEMA))
            self._pending, self._pending_bytes = [], 0

    @cached_property
    def _parquet_writer(self) -> pq.ParquetWriter:
        path = self._directory / f"part-{self._index:05}.parquet"
        return self._files.enter_context(
            pq.ParquetWriter(
                path,
                DOCUMENT_SCHEMA,
                compression="zstd",
                use_dictionary=False,
                write_statistics=False,
            )
        )

    @cached_property
    def _drop_stream(self) -> pa.NativeFile:
        path = self._directory / f"_dropped-{self._index:05}.jsonl.zst"
        return self._files.enter_context(pa.output_stream(path, buffer_size=1 << 16))
