"""Packing encoded documents into shard files."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tokenmill.dataset.manifest import ShardInfo


@dataclass(frozen=True)
class EncodedBatch:
    """Concatenated documents: document `i` is `tokens[offsets[i]:offsets[i + 1]]`."""

    #: The columns `id` and `source`.
    labels: pa.RecordBatch
    tokens: NDArray[np.unsignedinteger]
    offsets: NDArray[np.int64]

    @classmethod
    def from_rows(cls, rows: pa.RecordBatch, dtype: np.dtype) -> Self:
        """Wrap `rows`, whose `large_binary` column `tokens` holds ids of `dtype`."""
        _, offsets, data = rows["tokens"].buffers()
        byte_offsets = np.frombuffer(offsets, np.int64, len(rows) + 1, 8 * rows["tokens"].offset)
        tokens = np.frombuffer(data, dtype)
        return cls(rows.select(["id", "source"]), tokens, byte_offsets // dtype.itemsize)

    @classmethod
    def from_tokens(cls, tokens: NDArray[np.unsignedinteger], offsets: NDArray[np.int64]) -> Self:
        """Return documents with an empty id and source."""
        labels = pa.repeat("", len(offsets) - 1)
        return cls(pa.record_batch({"id": labels, "source": labels}), tokens, offsets)


class ShardWriter:
    """Fills shards with whole documents.

    A shard is a single record batch, so that its ids are one flat array in the mapped file.
    """

    def __init__(self, directory: Path, dtype: np.dtype, max_tokens: int) -> None:
        self.written_shards: list[ShardInfo] = []
        self._directory, self._max_tokens = directory, max_tokens
        self._tokens = np.empty(max_tokens, dtype)  # pages are allocated on first write
        self._labels: list[pa.RecordBatch] = []
        self._offsets = [0]

    def add_batch(self, batch: EncodedBatch) -> None:
        first_row = 0
        while first_row < len(batch.labels):
            used_tokens, start = self._offsets[-1], batch.offsets[first_row]
            stop_row = (
                int(batch.offsets.searchsorted(start + self._max_tokens - used_tokens, "right")) - 1
            )
            if stop_row <= first_row and used_tokens:
                self.flush()
                continue
            stop_row = max(stop_row, first_row + 1)
            tokens = batch.tokens[start : batch.offsets[stop_row]]
            if len(tokens) > len(self._tokens):
                self._tokens = np.empty_like(tokens)
            self._tokens[used_tokens : used_tokens + len(tokens)] = tokens
            self._labels.append(batch.labels[first_row:stop_row])
            self._offsets += (
                batch.offsets[first_row + 1 : stop_row + 1] - start + used_tokens
            ).tolist()
            first_row = stop_row

    def flush(self) -> None:
        if not self._labels:
            return
        tokens = self._tokens[: self._offsets[-1]]
        input_ids = pa.ListArray.from_arrays(pa.array(self._offsets, pa.int32()), tokens)
        batch = pa.concat_batches(self._labels).append_column("input_ids", input_ids)
        path = self._directory / f"shard-{len(self.written_shards):05}.arrow"
        with pa.OSFile(str(path), "wb") as file, ThreadPoolExecutor(1) as executor:
            hash_future = executor.submit(_write_ipc_file, batch, digest := _HashingSink())
            _write_ipc_file(batch, file)
            hash_future.result()
        size, sha256 = path.stat().st_size, digest.sha256.hexdigest()
        self.written_shards.append(ShardInfo(path.name, len(batch), len(tokens), size, sha256))
        self._labels, self._offsets = [], [0]


class _HashingSink:
    """A file-like object that only hashes its input, so that hashing overlaps writing."""

    closed = False

    def __init__(self) -> None:
        self.sha256 = hashlib.sha256()
        self.write = self.sha256.update


def _write_ipc_file(batch: pa.RecordBatch, file: object) -> None:
    with pa.ipc.new_file(file, batch.schema) as writer:
        writer.write_batch(batch)
