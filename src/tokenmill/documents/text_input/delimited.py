"""CSV and TSV, as spreadsheets and scripts write them: one record per row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from tokenmill.documents.text_input.blocks import CHUNK_BYTES, MAX_LINE_BYTES, number_blocks
from tokenmill.documents.text_input.chunks import (
    Chunk,
    MissingFieldError,
    Record,
    decode_utf8,
    describe_missing_field,
)
from tokenmill.documents.text_input.fields import ATTRIBUTION_FIELDS
from tokenmill.errors import TokenmillError
from tokenmill.utils.parallel import group_by_size

DELIMITERS = ",;\t|"
#: The header must be within these lines. Those above it are a title or Excel's `sep=;` line.
MAX_HEADER_LINES = 20
#: The lines of a TSV file that decide whether its fields are quoted.
QUOTING_SAMPLE_LINES = 1000
# The delimiter of a file with one column, in which commas need not be quoted.
_UNIT_SEPARATOR = "\x1f"
# In prose, a space follows the delimiter, and a line is long or ends a sentence.
_COLUMN_NAME = re.compile(r"(?:\S.{0,59}(?<![.?!…。？！]))?")


class Header(NamedTuple):
    line_index: int
    delimiter: str
    names: list[str]
    #: Whether a space follows each delimiter.
    has_padding: bool


@dataclass(frozen=True)
class RowChunk(Chunk):
    field: str
    names: list[str]
    rows: list[list[str]]

    @property
    def size(self) -> int:
        return sum(map(_get_row_size, self.rows))

    @property
    def record_count(self) -> int:
        return len(self.rows)

    def parse_records(self) -> Iterator[Record]:
        for row in self.rows:
            fields = {name: cell for name, cell in zip(self.names, row, strict=False) if cell}
            yield Record(fields.pop(self.field, ""), fields)


def find_header(lines: list[str], field: str, delimiters: str = DELIMITERS) -> Header | None:
    """Return the first of `lines` with a cell that matches `field`, or None.

    A line with only that cell is a title if a line with several cells matches too. A line that is
    no wider than one above it is a data row, such as one whose `type` column has the value "text".
    """
    headers = []
    for delimiter in delimiters:
        max_width = 0
        for index, line in enumerate(lines):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            width = sum(map(bool, cells))
            is_data_row = max_width >= max(width, 2)
            if not is_data_row and _normalize_name(field) in map(_normalize_name, cells):
                has_padding = line.count(f"{delimiter} ") == line.count(delimiter) > 0
                header_delimiter = delimiter if cells[1:] else _UNIT_SEPARATOR
                headers.append((width < 2, Header(index, header_delimiter, cells, has_padding)))
            max_width = max(max_width, width)
    return min(headers)[1] if headers else None


def find_table_columns(sample: str) -> list[str] | None:
    """Return the first row of the table that `sample` starts with, or None if it is prose.

    Four fifths of the rows have equally many cells. The first has names, or the others have ids.
    """
    for delimiter in DELIMITERS:
        rows: list[list[str]] = []
        with suppress(csv.Error):  # `sample` may end inside a quoted cell
            reader = csv.reader(io.StringIO(sample), delimiter=delimiter, strict=True)
            rows += islice((row for row in reader if any(row)), 2 * MAX_HEADER_LINES)
        widths = Counter(len(row) for row in rows if sum(map(bool, row)) > 1)
        for width, row_count in widths.most_common(1):
            index = next(i for i, row in enumerate(rows) if len(row) == width and any(row[1:]))
            cells = rows[index]
            id_count = sum(row[0].isdigit() for row in rows if len(row) == width)
            has_names = all(map(_COLUMN_NAME.fullmatch, cells))
            min_row_count = max(2 + index, 0.8 * (len(rows) - index))
            if row_count >= min_row_count and (has_names or id_count >= max(2, row_count - 1)):
                return [cell.strip() for cell in cells]
    return None


def read_delimited(blocks: Iterable[bytes], label: str, field: str) -> Iterator[Chunk]:
    """Read `blocks` of whole lines. The text is in the column whose header matches `field`."""
    csv.field_size_limit(MAX_LINE_BYTES)
    lines = chain.from_iterable(
        io.StringIO(decode_utf8(block, label, line)) for line, block in number_blocks(blocks)
    )
    sample = list(islice(lines, QUOTING_SAMPLE_LINES))
    if not (header := find_header(sample[:MAX_HEADER_LINES], field)):
        if first_line := next((line for line in sample if line.strip()), None):
            cells = [cell.strip('" \n') for cell in re.split(f"[{DELIMITERS}]", first_line)]
            raise MissingFieldError(f"{label}: the header {describe_missing_field(field, cells)}")
        return
    names = _name_columns(header.names, field, label)
    sample = sample[header.line_index + 1 :]
    is_unquoted = header.delimiter == "\t" and _is_unquoted_tsv(sample, len(header.names))
    rows = _parse_rows(chain(sample, lines), header, len(names), is_unquoted, label)
    for group in group_by_size(rows, _get_row_size, CHUNK_BYTES):
        yield RowChunk(field, names, group)


def _parse_rows(
    lines: Iterable[str], header: Header, column_count: int, is_unquoted: bool, label: str
) -> Iterator[list[str]]:
    """Yield the rows, except blank ones and the repeated headers of concatenated files."""
    reader = csv.reader(
        lines,
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=header.has_padding,
        strict=True,
    )
    line = first_line = header.line_index + 2
    try:
        for row in reader:
            if any(map(str.strip, row[column_count:])):
                raise csv.Error(f"it has {len(row)} cells, and the header has {column_count}")
            is_header = [row[0].lstrip("\ufeff"), *row[1:]] == header.names if row else False
            if any(map(str.strip, row)) and not is_header:
                yield row
            line = first_line + reader.line_num
    except csv.Error as error:
        raise TokenmillError(
            f"{label}: the row at line {line} is invalid ({error}); "
            'quote each cell that has a delimiter or a quote, and write its quotes as ""'
        ) from None


def _is_unquoted_tsv(lines: list[str], column_count: int) -> bool:
    """Return whether each line is a row and some cell starts with a quote that is not CSV's."""
    rows = [line.removesuffix("\n").split("\t") for line in lines if line.strip()]
    return all(len(row) == column_count for row in rows) and any(
        cell.startswith('"') and not re.fullmatch(r'"(?:[^"]|"")*+"', cell)
        for cell in chain.from_iterable(rows)
    )


def _name_columns(cells: list[str], field: str, label: str) -> list[str]:
    """Return distinct names, with `field` and the attribution fields in their canonical case."""
    canonical_names = {_normalize_name(name): name for name in (*ATTRIBUTION_FIELDS, field)}
    column_count = max(index for index, cell in enumerate(cells, 1) if cell.strip())
    names: dict[str, None] = {}
    for index, cell in enumerate(cells[:column_count], 1):
        name = canonical_names.get(_normalize_name(cell), cell.strip())
        if name == field and name in names:
            raise TokenmillError(f"{label}: the header has two columns named {field!r}")
        while not name or name in names:
            name = f"{name or 'column'}_{index}"
        names[name] = None
    return list(names)


def _normalize_name(name: str) -> str:
    return name.strip().casefold()


def _get_row_size(row: list[str]) -> int:
    """Estimate the memory of `row`, including 50 bytes for each string object."""
    return sum(map(len, row)) + 50 * len(row)
