"""Encoding tables of documents, with the tokens that begin and end each one."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from tokenmill.dataset.settings import AUTO, ShardSettings
from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.utils.string_array import StringArray

#: Keys are in `range(KEY_COUNT)`, so that the end of a range of keys fits in an int64.
KEY_COUNT = 1 << 62
#: `tokens` is binary, because Arrow reorders a list element by element, and a string in one copy.
ENCODED_SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "source": pa.string(),
        "key": pa.int64(),
        "text_bytes": pa.int64(),
        "token_count": pa.int64(),
        "tokens": pa.large_binary(),
    }
)


class DocumentEncoder:
    """Encodes on the calling thread, so that several threads can each take a table."""

    def __init__(self, tokenizer: Path, settings: ShardSettings) -> None:
        self.tokenizer, self._seed = Encoder(tokenizer, jobs=1), settings.seed
        self.dtype = np.dtype(np.uint16 if self.tokenizer.size <= 2**16 else np.uint32)
        self.beginning = self._resolve_beginning(settings.beginning)
        self.end_of_text = self._resolve_end_of_text(settings.end_of_text)
        #: The number of ids before a document's text.
        self.prefix_length = int(self.beginning is not None)

    def encode_table(self, table: pa.Table) -> pa.RecordBatch:
        """Return rows of `ENCODED_SCHEMA`, given one chunk of `id`, `source` and `text`."""
        documents = self.tokenizer.encode_batch(table["text"].to_pylist())
        token_counts = np.fromiter(map(len, documents), np.int64) + self.prefix_length + 1
        offsets = np.cumulative_sum(token_counts, include_initial=True)
        tokens = np.full(offsets[-1], self.end_of_text, self.dtype)
        if self.beginning is not None:
            tokens[offsets[:-1]] = self.beginning
        for start, ids in zip((offsets[:-1] + self.prefix_length).tolist(), documents, strict=True):
            tokens[start : start + len(ids)] = ids
        buffers = [None, pa.py_buffer(offsets * self.dtype.itemsize), pa.py_buffer(tokens)]
        columns = [
            table["id"].chunk(0),
            table["source"].chunk(0),
            _compute_keys(table, self._seed),
            np.diff(StringArray.from_arrow(table["text"]).offsets),
            token_counts,
            pa.Array.from_buffers(pa.large_binary(), len(table), buffers),
        ]
        return pa.record_batch(columns, ENCODED_SCHEMA)

    def _resolve_beginning(self, token: str | None) -> int | None:
        if token != AUTO:
            return None if token is None else self._find_token_id("beginning", token)
        if len(ids := self.tokenizer.get_template_prefix()) > 1:
            raise TokenmillError(
                f"{self.tokenizer.path}: its template begins a text with {len(ids)} tokens; choose "
                "one with --beginning or none with --no-beginning (shard.beginning in params.yaml)"
            )
        return ids[0] if ids else None

    def _resolve_end_of_text(self, token: str | None) -> int:
        if token is not None:
            return self._find_token_id("end_of_text", token)
        if self.tokenizer.end_of_text is None:
            raise TokenmillError(
                f"{self.tokenizer.path}: defines no end-of-text token; "
                "choose one with --end-of-text, or shard.end_of_text in params.yaml"
            )
        return int(self.tokenizer.end_of_text)

    def _find_token_id(self, setting: str, token: str) -> int:
        if token in self.tokenizer.special:
            return self.tokenizer.special[token]
        ids = self.tokenizer.encode(token).tolist()
        if len(ids) != 1 or self.tokenizer.get_token_bytes(ids[0]) != token.encode():
            raise TokenmillError(f"{setting}: {self.tokenizer.path} has no token {token!r}")
        return int(ids[0])


def _compute_keys(table: pa.Table, seed: int) -> NDArray[np.int64]:
    """Hash each document's id and text; the ids of another program's files may repeat."""
    hashes = [seed] * len(table)
    for name in ("id", "text"):
        strings = StringArray.from_arrow(table[name])
        view, spans = strings.data.data, pairwise(strings.offsets.tolist())
        hashes = list(map(xxh3_64_intdigest, [view[start:stop] for start, stop in spans], hashes))
    return (np.array(hashes, np.uint64) % KEY_COUNT).astype(np.int64)
