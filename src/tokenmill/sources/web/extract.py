"""The extract stage for web text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenmill.documents.schema import Document
from tokenmill.documents.stats import StageStats
from tokenmill.documents.text_input.archives import Member
from tokenmill.documents.text_input.chunks import Chunk, Record
from tokenmill.documents.text_input.detection import HTML_START
from tokenmill.documents.text_input.records import TextReader
from tokenmill.sources.records import extract_records, read_raw_records
from tokenmill.sources.web.pages import MAX_PAGE_BYTES, HtmlFileChunk, extract_main_text
from tokenmill.sources.web.settings import WEB_FILES, WebSettings
from tokenmill.sources.web.warc import read_warc
from tokenmill.utils.input_files import InputFile


@dataclass(frozen=True)
class WebReader(TextReader):
    kind = "web"
    file_kind = WEB_FILES

    settings: WebSettings

    def read_html(self, member: Member) -> Iterator[Chunk]:
        yield HtmlFileChunk(member.stream.read(MAX_PAGE_BYTES + 1), self.settings.encoding)

    def read_warc(self, member: Member) -> Iterator[Chunk]:
        return read_warc(member.stream, self.settings.encoding)

    def extract_content(self, record: Record) -> Record:
        """Extract the main text of a page, or of a text field that holds an HTML document."""
        if record.is_html or (self.settings.format != "plain" and HTML_START.match(record.text)):
            return extract_main_text(record, self.settings.extractor)
        return record


def extract_web(
    inputs: Sequence[Path | InputFile],
    output_directory: Path,
    settings: WebSettings,
    *,
    source: str = "web",
    worker_count: int | None = None,
) -> StageStats:
    """Write a document for each page or record."""
    return extract_records(inputs, output_directory, WebReader(settings), source, worker_count)


def read_raw_web(
    file: InputFile, documents: list[Document], settings: WebSettings
) -> Iterator[dict[str, str]]:
    return read_raw_records(file, documents, WebReader(settings, with_fields=False))
