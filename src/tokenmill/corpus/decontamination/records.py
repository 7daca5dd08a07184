"""The records of a test set's file: JSON values of any shape, table rows, or lines of text."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from tokenmill.documents.text_input import blocks, delimited, detection
from tokenmill.documents.text_input.archives import Member, spool_stream
from tokenmill.documents.text_input.chunks import decode_utf8
from tokenmill.documents.text_input.columnar import ARROW_FILE_SIGNATURE
from tokenmill.errors import TokenmillError

#: A delimiter must give this fraction of the rows one width, or the table has a single column.
MIN_REGULAR_ROW_FRACTION = 0.5
_VALUE_START = re.compile(r"[^\s\ufeff]")


class PlainText(NamedTuple):
    """The content of a file that has no fields."""

    text: str


class Row(dict[str, str]):
    """The cells of a table whose delimiter was guessed, and may be part of the text."""


def read_records(
    member: Member, fields: Sequence[str], encoding: str | None, max_bytes: int
) -> Iterator[Any]:
    """Yield the records of `member`. A text-based file must not exceed `max_bytes`."""
    stream, label = member.stream, member.stream.label
    detection.reject_office_file(member.name, label)
    file_format = detection.detect_binary_format(stream.head, member.name, label)
    if file_format in ("parquet", "arrow"):
        yield from _read_columnar(member, file_format)
        return
    sample = blocks.convert_sample(stream.peek(blocks.CHUNK_BYTES), encoding)
    first_field = fields[0] if fields else "text"
    file_format = file_format or detection.detect_text_format(
        sample, member.name, label, first_field
    )
    if file_format in ("html", "warc"):
        raise TokenmillError(f"{label}: is {file_format.upper()}; convert it to text first")
    data = bytearray()
    for block in blocks.read_lines(stream, encoding):
        data += block
        if len(data) > max_bytes:
            raise create_size_error(label)
    text = decode_utf8(bytes(data), label, 1)
    if file_format == "jsonl":
        yield from _parse_json(text, label, member.name)
    elif file_format == "csv":
        yield from _parse_table(text, label, fields)
    else:
        yield PlainText(text)


def create_size_error(label: str) -> TokenmillError:
    return TokenmillError(
        f"{label}: the test sets do not fit in memory; raise `scale.memory_mb` (--memory-mb)"
    )


def _read_columnar(member: Member, file_format: str) -> Iterator[dict[str, Any]]:
    is_arrow_file = member.stream.head.startswith(ARROW_FILE_SIGNATURE)
    try:
        with spool_stream(member.stream) as file:
            if file_format == "parquet":
                batches = pq.ParquetFile(file).iter_batches(256, use_threads=False)
            elif is_arrow_file:
                reader = pa.ipc.open_file(file)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = pa.ipc.open_stream(file)
            for batch in batches:
                batch.validate(full=True)
                # Python's `datetime` cannot represent every timestamp.
                names = [f.name for f in batch.schema if not pa.types.is_temporal(f.type)]
                yield from batch.select(names).to_pylist()
    except (pa.ArrowException, OSError) as error:
        problem = f"damaged, or not a {file_format.capitalize()} file ({error})"
        raise TokenmillError(f"{member.stream.label}: {problem}") from error


def _parse_json(text: str, label: str, name: str) -> Iterator[Any]:
    """Yield each value of JSON Lines, or the records within a file that is one value."""
    decode_value, end = json.JSONDecoder(strict=False).raw_decode, 0
    may_be_collection = not name.lower().endswith((".jsonl", ".ndjson"))
    while match := _VALUE_START.search(text, end):
        is_first = end == 0
        try:
            value, end = decode_value(text, match.start())
        except (ValueError, RecursionError) as error:
            line = text.count("\n", 0, getattr(error, "pos", match.start())) + 1
            cause = getattr(error, "msg", "exceeds the parser's limits")
            raise TokenmillError(f"{label}: line {line} is not valid JSON ({cause})") from None
        is_only = is_first and not _VALUE_START.search(text, end)
        is_collection = is_only and (may_be_collection or isinstance(value, list))
        yield from _split_collection(value) if is_collection else [value]


def _split_collection(value: Any) -> Iterator[Any]:
    """Yield the elements of the outermost lists, each nested in the keys that lead to it."""
    if not isinstance(value, dict):
        yield from value if isinstance(value, list) else [value]
        return
    for key, child in value.items():
        is_record = isinstance(child, dict) and any(isinstance(v, str) for v in child.values())
        yield from (
            {key: record} for record in ([child] if is_record else _split_collection(child))
        )


def _parse_table(text: str, label: str, fields: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield the rows below the header that has one of `fields`, or else every row."""
    head = text.split("\n", delimited.MAX_HEADER_LINES)[: delimited.MAX_HEADER_LINES]
    if field := next((name for name in fields if delimited.find_header(head, name)), None):
        for chunk in delimited.read_delimited([text.encode()], label, field):
            yield from ({field: record.text, **record.fields} for record in chunk.parse_records())
        return
    csv.field_size_limit(blocks.MAX_LINE_BYTES)
    fraction, width, delimiter = max(
        (*_measure_regularity(text, delimiter), delimiter) for delimiter in delimited.DELIMITERS
    )
    if fraction < MIN_REGULAR_ROW_FRACTION:
        width, delimiter = 1, "\t"
    names = next((row for row in _read_rows(text, delimiter) if len(row) == width), [])
    for row in _read_rows(text, delimiter):
        # The first row may be data, so its cells need not be distinct.
        keys = names if len(set(names)) == len(row) else map(str, range(len(row)))
        yield Row(zip(keys, row, strict=True))


def _measure_regularity(text: str, delimiter: str) -> tuple[float, int]:
    """Return the fraction of the first rows that have the commonest width above one, and that."""
    rows = list(islice(_read_rows(text, delimiter), delimited.QUOTING_SAMPLE_LINES))
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(((count / len(rows), width) for width, count in widths.items()), default=(0, 1))


def _read_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Read the rows that are not blank. Quotes are punctuation, so TSV needs no unquoting."""
    lines = (match[0] for match in re.finditer(r".*\n?", text))
    reader = csv.reader(
        lines,
        delimiter=delimiter,
        quotechar=None if delimiter == "\t" else '"',
        skipinitialspace=True,
    )
    return (row for row in reader if any(map(str.strip, row)))
