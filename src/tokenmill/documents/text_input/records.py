"""The reader of the user's own text: files to chunks, and records to documents."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from tokenmill.documents.schema import Document, make_maskable_id
from tokenmill.documents.text_input import blocks
from tokenmill.documents.text_input.archives import Member, read_members
from tokenmill.documents.text_input.chunks import Chunk, MissingFieldError, PlainTextChunk, Record
from tokenmill.documents.text_input.columnar import read_arrow, read_parquet
from tokenmill.documents.text_input.delimited import read_delimited
from tokenmill.documents.text_input.detection import (
    detect_binary_format,
    detect_text_format,
    reject_office_file,
)
from tokenmill.documents.text_input.fields import convert_fields
from tokenmill.documents.text_input.json_lines import JsonLinesChunk
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.utils.input_files import FileKind, InputFile, count_suffixes
from tokenmill.utils.progress import ProgressCallback, skip_progress

_WEB_HINT = "read it with `extract web` (`kind: web`)"


class IndexedChunk(NamedTuple):
    """`first_index` is the one-based index of the chunk's first record in the file `origin`."""

    origin: str
    first_index: int
    chunk: Chunk

    @property
    def size(self) -> int:
        return self.chunk.size


def make_record_id(source: str, origin: str, index: int, text: str) -> str:
    return make_maskable_id(source, f"{origin}#{index}", text)


@dataclass(frozen=True)
class TextReader:
    """Reads the formats of `kind: text`. Without `with_fields`, only the text is required."""

    kind: ClassVar[str] = "text"
    file_kind: ClassVar[FileKind] = TEXT_FILES

    settings: TextSettings
    with_fields: bool = True

    def read_chunks(
        self,
        files: Iterable[InputFile],
        advance: ProgressCallback = skip_progress,
        skipped: Counter[str] | None = None,
    ) -> Iterator[IndexedChunk]:
        """Read `files` sequentially, and leave the parsing to the consumer.

        `advance` receives the file bytes consumed, and `skipped` counts unread archive members.
        """
        skipped = Counter() if skipped is None else skipped
        record_counts: Counter[str] = Counter()
        for file in files:
            for chunk in self._read_file(file.path, advance, skipped):
                yield IndexedChunk(file.origin, record_counts[file.origin] + 1, chunk)
                record_counts[file.origin] += chunk.record_count

    def create_document(self, record: Record, source: str, origin: str, index: int) -> Document:
        document_id = make_record_id(source, origin, index, record.text)
        columns = convert_fields(record.fields)
        return Document(document_id, source, origin, text=record.text, kind=self.kind, **columns)

    def extract_content(self, record: Record) -> Record:
        """Return `record` with the text that its document gets."""
        return record

    def read_html(self, member: Member) -> Iterator[Chunk]:
        raise TokenmillError(f"{member.stream.label}: is HTML; {_WEB_HINT}")

    def read_warc(self, member: Member) -> Iterator[Chunk]:
        raise TokenmillError(f"{member.stream.label}: is a WARC or WET file; {_WEB_HINT}")

    def _read_file(
        self, path: Path, advance: ProgressCallback, skipped: Counter[str]
    ) -> Iterator[Chunk]:
        reject_office_file(path.name, str(path))
        if _is_seekable_parquet(path):
            yield from read_parquet(path, self.settings.field, self.with_fields, advance)
            return
        for member in read_members(path, self.file_kind, skipped=skipped, advance=advance):
            try:
                yield from self._read_member(member)
            except MissingFieldError:
                # Archives of texts often include an index table, which the user cannot remove.
                if not member.in_archive:
                    raise
                skipped.update(count_suffixes([Path(member.name).name]))

    def _read_member(self, member: Member) -> Iterator[Chunk]:
        settings, stream = self.settings, member.stream
        file_format = settings.format or detect_binary_format(
            stream.head, member.name, stream.label
        )
        match file_format:
            case "parquet":
                return read_parquet(stream, settings.field, self.with_fields, skip_progress)
            case "arrow":
                return read_arrow(stream, settings.field, self.with_fields)
            case "warc":
                return self.read_warc(member)
        head = stream.peek(blocks.CHUNK_BYTES)
        file_format = file_format or detect_text_format(
            blocks.convert_sample(head, settings.encoding),
            member.name,
            stream.label,
            settings.field,
        )
        if file_format == "html":
            return self.read_html(member)
        if file_format == "plain":
            paragraphs = blocks.read_paragraphs(
                stream, settings.encoding, settings.max_document_bytes
            )
            return (
                PlainTextChunk(stream.label, line, block, Path(member.name).stem)
                for line, block in blocks.number_blocks(paragraphs)
            )
        line_blocks = blocks.read_lines(stream, settings.encoding)
        if file_format == "csv":
            return read_delimited(line_blocks, stream.label, settings.field)
        return (
            JsonLinesChunk(stream.label, line, block, settings.field)
            for line, block in blocks.number_blocks(line_blocks)
        )


def _is_seekable_parquet(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(5)
    return head.startswith(b"PAR1") and detect_binary_format(head, "", str(path)) == "parquet"
