"""WARC and WET files: one record per response, resource or text conversion."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from tokenmill.documents.text_input.chunks import Chunk, Record
from tokenmill.documents.text_input.decompression import InputStream
from tokenmill.documents.text_input.detection import HTML_START
from tokenmill.errors import TokenmillError
from tokenmill.sources.web.pages import MAX_PAGE_BYTES, decode_page

#: The record field for each WARC header that is kept.
_FIELDS_BY_HEADER = {
    "WARC-Target-URI": "url",
    "WARC-Date": "date",
    "WARC-Record-ID": "warc_record_id",
    "WARC-Truncated": "truncated",
    "WARC-Identified-Content-Language": "identified_languages",
}
_CONTENT_RECORD_TYPES = ("response", "resource", "conversion")
_HTML_TYPES = ("text/html", "application/xhtml+xml")


@dataclass(frozen=True)
class WarcChunk(Chunk):
    """One WARC record. `block` includes the HTTP headers of a response."""

    fields: dict[str, str]
    content_type: str
    block: bytes
    encoding: str | None

    @property
    def size(self) -> int:
        return len(self.block) + 500

    def parse_records(self) -> Iterator[Record]:
        yield self._parse_record()

    def _parse_record(self) -> Record:
        if len(self.block) > MAX_PAGE_BYTES:
            return Record("", self.fields, drop_reason="too_large")
        status, content_type, body = 200, self.content_type, self.block
        if content_type.lower().startswith("application/http"):
            status, content_type, body = _parse_response(self.block)
        if status != 200:
            return Record("", self.fields, drop_reason="http_status")
        media_type, _, parameters = content_type.lower().partition(";")
        is_html = media_type.strip() in _HTML_TYPES or bool(
            HTML_START.match(body[:1024].decode(errors="ignore"))
        )
        is_plain = media_type.strip() == "text/plain"
        if not (is_html or is_plain) or self.fields.get("url", "").endswith("/robots.txt"):
            return Record("", self.fields, drop_reason="content_type")
        charset = parameters.partition("charset=")[2].partition(";")[0]
        return decode_page(
            body, self.fields, is_html=is_html, encoding=self.encoding, http_charset=charset
        )


def read_warc(stream: InputStream, encoding: str | None) -> Iterator[Chunk]:
    """Yield the records that have content. A truncated or corrupt file is an error."""
    from fastwarc.warc import ArchiveIterator

    record_count = 0
    try:
        for record in ArchiveIterator(stream, parse_http=False, stream_detect=False):
            headers = record.headers
            block = record.reader.read(MAX_PAGE_BYTES + 1)
            # FastWARC accepts a file that ends inside a record.
            size = len(block) + record.consume()
            if size < record.content_length or "Content-Length" not in headers:
                raise OSError("the file ends inside it")
            record_count += 1
            fields = {
                name: headers[key] for key, name in _FIELDS_BY_HEADER.items() if key in headers
            }
            fields["url"] = fields.get("url", "").strip("<>")  # wget writes angle brackets
            # Crawlers store their logs and settings as resources with these schemes.
            is_crawler_file = fields["url"].startswith(("metadata:", "urn:", "dns:"))
            if headers.get("WARC-Type") in _CONTENT_RECORD_TYPES and not is_crawler_file:
                yield WarcChunk(fields, headers.get("Content-Type") or "", block, encoding)
    except (OSError, ValueError) as error:
        raise TokenmillError(
            f"{stream.label}: WARC record {record_count + 1} is damaged or truncated ({error})"
        ) from error


def _parse_response(block: bytes) -> tuple[int, str, bytes]:
    """Return the status (0 if invalid), content type and decoded body of an HTTP response."""
    from fastwarc.warc import WarcRecord, WarcRecordType

    # Some crawlers store the decoded body with the original Content- and Transfer-Encoding.
    modes: tuple[Literal["all", "content", "transfer", "none"], ...]
    modes = ("all", "content", "transfer", "none")
    for mode in modes:
        record = WarcRecord()
        record.init_headers(WarcRecordType.response)
        record.set_bytes_content(block)
        record.is_http = True
        try:
            record.parse_http(auto_decode=mode, quirks_mode=True)
            headers: Any = record.http_headers
            body = record.reader.read(MAX_PAGE_BYTES + 1)
        except OSError:
            continue
        return headers.status_code or 0, headers.get("Content-Type") or "", body
    return 0, "", b""
