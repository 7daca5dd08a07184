"""JSON Lines: one object per line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.json

from tokenmill.documents.text_input.chunks import (
    Chunk,
    Record,
    decode_utf8,
    describe_missing_field,
)
from tokenmill.documents.text_input.fields import replace_surrogates
from tokenmill.errors import TokenmillError
from tokenmill.utils.string_array import wrap_as_arrow_string

_HINT = "write one object a line"
# Concatenated files have a byte-order mark before a later record.
_VALUE_START = re.compile(r"[^\s\ufeff]")
_decode_value = json.JSONDecoder(strict=False).raw_decode


@dataclass(frozen=True)
class JsonLinesChunk(Chunk):
    """Whole lines, starting at line number `first_line`. `field` names the text."""

    label: str
    first_line: int
    block: bytes
    field: str

    @property
    def size(self) -> int:
        return len(self.block)

    @property
    def record_count(self) -> int:
        """The number of non-empty lines."""
        newlines = np.flatnonzero(np.frombuffer(self.block, np.uint8) == ord("\n"))
        return int(np.count_nonzero(np.diff(newlines, prepend=-1, append=len(self.block)) > 1))

    def parse_records(self) -> Iterator[Record]:
        lines, end = decode_utf8(self.block, self.label, self.first_line), 0

        def create_error(problem: str) -> TokenmillError:
            line = self.first_line + lines.count("\n", 0, start)
            return TokenmillError(f"{self.label}: line {line}{problem}")

        while match := _VALUE_START.search(lines, end):
            start = match.start()
            if match[0] != "{":
                raise create_error(f" is not a JSON object; {_HINT}")
            try:
                fields, end = _decode_value(lines, start)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "exceeds the parser's limits")
                raise create_error(f" is not one whole JSON object ({cause}); {_HINT}") from None
            if fields and self.field not in fields:
                raise create_error(f" {describe_missing_field(self.field, list(fields))}")
            if not isinstance(text := fields.pop(self.field, None), str | None):
                raise create_error(f": the field {self.field!r} is not a string")
            yield Record(replace_surrogates(text or ""), fields)

    def parse_texts(self) -> pa.Array:
        """Parse with Arrow, or in Python if Arrow fails or finds a null.

        Arrow reports no line number, rejects lone surrogates and reads a missing field as null.
        """
        read_options = pyarrow.json.ReadOptions(use_threads=False, block_size=self.size + 1)
        parse_options = pyarrow.json.ParseOptions(
            pa.schema({self.field: pa.string()}), unexpected_field_behavior="ignore"
        )
        try:
            wrap_as_arrow_string(self.block)  # validates the UTF-8 of the other fields
            table = pyarrow.json.read_json(pa.BufferReader(self.block), read_options, parse_options)
            table.validate(full=True)
        except pa.ArrowInvalid:
            return super().parse_texts()
        texts = table[self.field]
        if texts.null_count or texts.num_chunks != 1:
            return super().parse_texts()
        return texts.chunk(0)
