"""Chunks: the units of input that one process reads and any worker can parse."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa

from tokenmill.errors import TokenmillError
from tokenmill.utils.string_array import wrap_as_arrow_string

MAX_LISTED_FIELDS = 12


class Record(NamedTuple):
    """A text and its other fields. A record with a `drop_reason` yields no document."""

    text: str
    fields: dict[str, Any]
    is_html: bool = False
    drop_reason: str | None = None


class Chunk(ABC):
    """Consecutive records of one file, of a few MB at most. Instances must be picklable."""

    @property
    @abstractmethod
    def size(self) -> int:
        """The approximate size in bytes."""

    @property
    def record_count(self) -> int:
        """The number of record indices to reserve. It must be known without parsing."""
        return 1

    @abstractmethod
    def parse_records(self) -> Iterator[Record]: ...

    def parse_texts(self) -> pa.Array:
        """Return only the records' texts, without nulls. Overrides avoid holding the GIL."""
        return pa.array([record.text for record in self.parse_records()], pa.string())


@dataclass(frozen=True)
class PlainTextChunk(Chunk):
    """One document of a plain text file. `first_line` is the line number of `block`."""

    label: str
    first_line: int
    block: bytes
    title: str

    @property
    def size(self) -> int:
        return len(self.block)

    def parse_records(self) -> Iterator[Record]:
        yield Record(decode_utf8(self.block, self.label, self.first_line), {"title": self.title})

    def parse_texts(self) -> pa.Array:
        try:
            return wrap_as_arrow_string(self.block)
        except pa.ArrowInvalid:
            return super().parse_texts()  # raises an error with the line number


class MissingFieldError(TokenmillError):
    """A table or record lacks the text field."""


def describe_missing_field(field: str, names: list[str]) -> str:
    field_list = ", ".join(f"{name!r:.40}" for name in names[:MAX_LISTED_FIELDS])
    return f"has no field {field!r}, only {field_list}; set the text field (--field)"


def decode_utf8(block: bytes, label: str, first_line: int) -> str:
    """Decode `block`, which starts at `first_line`. An error names the invalid line."""
    try:
        return block.decode()
    except UnicodeDecodeError as error:
        line = first_line + block.count(b"\n", 0, error.start)
        raise TokenmillError(
            f"{label}: line {line} is not UTF-8; repair it, or set the encoding (--encoding)"
        ) from None
