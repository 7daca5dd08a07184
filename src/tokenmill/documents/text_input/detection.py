"""Format detection from a file's content and name."""

import re
from pathlib import PurePosixPath

from tokenmill.documents.text_input.chunks import MissingFieldError, describe_missing_field
from tokenmill.documents.text_input.columnar import ARROW_FILE_SIGNATURE
from tokenmill.documents.text_input.delimited import (
    DELIMITERS,
    MAX_HEADER_LINES,
    find_header,
    find_table_columns,
)
from tokenmill.documents.text_input.settings import FORMATS_BY_SUFFIX, JSON_START
from tokenmill.errors import TokenmillError
from tokenmill.utils.suffixes import strip_compression

SAMPLE_BYTES = 1 << 16
#: The start of an HTML document, as opposed to a fragment, which Markdown may begin with.
HTML_START = re.compile(
    r"\ufeff?\s*+(?:(?><\?xml.*?>|<!--.*?-->)\s*+)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)

_FORMATS_BY_SIGNATURE = {
    rb"PAR1[\x00-\x1f]": "parquet",
    re.escape(ARROW_FILE_SIGNATURE) + rb"|\xff{4}": "arrow",
    rb"WARC/\d\.\d+\r?\n": "warc",
}
_UNSUPPORTED_SIGNATURES = {
    rb"\s*%PDF-\d": "a PDF file",
    rb"\s*\{\\rtf": "an RTF file",
    rb"%!PS": "a PostScript file",
    rb"\xd0\xcf\x11\xe0": "a Microsoft Office file",
    rb"filedesc://": "an ARC file",
}
_UNSUPPORTED_MARKUP = {
    r"(?:<\?xml[^>]*>\s*)?<mediawiki\s": "a MediaWiki dump; use `extract wikipedia`",
    r'<doc id="\d+" ': "wikiextractor's <doc> format; run wikiextractor with --json",
    r"<\?xml\s": "an XML file; convert it to text first",
}
# These are zip files, whose members would otherwise be searched for text.
_OFFICE_SUFFIXES = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp")
_OVERRIDE_HINT = "or read it verbatim with `format: plain` (--input-format plain)"


def reject_office_file(name: str, label: str) -> None:
    if (suffix := _get_suffix(name)) in _OFFICE_SUFFIXES:
        raise TokenmillError(f"{label}: is a {suffix} file; save it as text or CSV first")


def detect_binary_format(head: bytes, name: str, label: str) -> str | None:
    """Return "parquet", "arrow" or "warc", or None for a file that must be decoded as text."""
    for signature, description in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, head):
            raise TokenmillError(f"{label}: is {description}; convert it to text first")
    for signature, file_format in _FORMATS_BY_SIGNATURE.items():
        if re.match(signature, head):
            return file_format
    suffix_format = FORMATS_BY_SUFFIX.get(_get_suffix(name))
    return suffix_format if suffix_format in _FORMATS_BY_SIGNATURE.values() else None


def detect_text_format(block: bytes, name: str, label: str, field: str) -> str:
    """Return "html", "jsonl", "csv" or "plain" for a file that starts with the UTF-8 `block`."""
    sample = block[:SAMPLE_BYTES].decode(errors="replace")
    suffix_format = FORMATS_BY_SUFFIX.get(_get_suffix(name))
    if HTML_START.match(sample) or suffix_format == "html":
        return "html"
    for pattern, description in _UNSUPPORTED_MARKUP.items():
        if re.match(pattern, sample.lstrip()):
            raise TokenmillError(f"{label}: is {description}, {_OVERRIDE_HINT}")
    if JSON_START.match(block) and (suffix_format != "plain" or _has_object_per_line(block)):
        return "jsonl"
    if suffix_format in ("jsonl", "csv"):
        return suffix_format
    # Excel saves TSV as .txt. Other delimiters are too common in prose to overrule that suffix.
    lines = sample.split("\n", MAX_HEADER_LINES)[:MAX_HEADER_LINES]
    header = find_header(lines, field, "\t" if suffix_format else DELIMITERS)
    columns = None if suffix_format else find_table_columns(sample)
    if header and len(header.names) > 1 and (header.line_index == 0 or not suffix_format):
        # In prose, a space follows the delimiter.
        is_prose = f"{header.delimiter} " in lines[header.line_index] and not columns
        return "plain" if is_prose else "csv"
    if columns:
        problem = describe_missing_field(field, columns)
        raise MissingFieldError(f"{label}: is a table whose header {problem}, {_OVERRIDE_HINT}")
    return "plain"


def _has_object_per_line(block: bytes) -> bool:
    """Test the first two lines, to distinguish JSON Lines from prose that starts with JSON."""
    lines = [line.strip() for line in block.lstrip().split(b"\n", 4)[:4] if line.strip()]
    return all(line.startswith(b"{") and line.endswith(b"}") for line in lines[:2])


def _get_suffix(name: str) -> str:
    return PurePosixPath(strip_compression(name)).suffix.lower()
