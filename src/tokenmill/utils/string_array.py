"""Byte strings as a data array and an offset array: the text format of the Numba kernels."""

from array import array
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]
ByteArray = NDArray[np.uint8]
Int64Array = NDArray[np.int64]
HashArray = NDArray[np.uint64]

_STRING = pa.string()
_BLOCK_BYTES = 1 << 17


class StringArray:
    """String `i` is `data[offsets[i] : offsets[i + 1]]`."""

    def __init__(self, data: ByteArray, offsets: Int64Array) -> None:
        # Numba would compile each kernel twice, for writable and for read-only data.
        self.data = data.view()
        self.data.flags.writeable = False
        self.offsets = offsets

    @classmethod
    def from_items(cls, items: Iterable[bytes]) -> Self:
        strings = list(items)
        offsets = np.cumsum([0, *map(len, strings)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(strings), np.uint8), offsets)

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray) -> Self:
        """Wrap `column`. Its data is copied only if it has several chunks."""
        if isinstance(column, pa.ChunkedArray):
            column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        _, offsets, data = column.buffers()
        int32_offsets = np.frombuffer(offsets, np.int32, len(column) + 1, 4 * column.offset)
        return cls(np.frombuffer(data, np.uint8), int32_offsets.astype(np.int64))

    def to_arrow(self, data_type: pa.DataType = _STRING) -> pa.Array:
        return _wrap_buffers(data_type, len(self), self.offsets.astype(np.int32), self.data)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def nbytes(self) -> int:
        return int(self.offsets[-1] - self.offsets[0])

    def slice_rows(self, start: int, stop: int) -> Self:
        return type(self)(self.data, self.offsets[start : stop + 1])

    def slice_bytes(self, start: int, stop: int) -> Self:
        """Return the strings in `data[start:stop]`, truncating those at the boundaries."""
        first_index, stop_index = np.searchsorted(self.offsets, [start + 1, stop])
        return type(self)(
            self.data, np.concatenate([[start], self.offsets[first_index:stop_index], [stop]])
        )

    def to_bytes(self) -> bytes:
        return self.data[self.offsets[0] : self.offsets[-1]].tobytes()

    def to_list(self) -> list[bytes]:
        data = self.to_bytes()
        return [
            data[start:end] for start, end in pairwise((self.offsets - self.offsets[0]).tolist())
        ]


def wrap_as_arrow_string(data: bytes) -> pa.Array:
    """Wrap `data` without a copy. Raises `pa.ArrowInvalid` unless it is UTF-8."""
    wrapped = _wrap_buffers(_STRING, 1, array("i", [0, len(data)]), data)
    wrapped.validate(full=True)  # four times as fast as bytes.decode, and without the GIL
    return wrapped


def replace_values(table: pa.Table, name: str, values: Mapping[int, str]) -> pa.Table:
    """Return `table` with `values`, by row, in its string column `name`."""
    if not values:
        return table
    original, rows = table[name], sorted(values)
    replacements = pa.array([values[row] for row in rows], _STRING)
    chunks = [*original[: rows[0]].chunks]
    for index, (row, next_row) in enumerate(pairwise([*rows, len(table)])):
        chunks += replacements[index : index + 1], *original[row + 1 : next_row].chunks
    column = pa.concat_arrays(chunks)
    return table.set_column(table.column_names.index(name), name, column)


def find_newlines(data: ByteArray) -> Int64Array:
    """Return the offsets of the line feeds. The mask of one block fits in the CPU cache."""
    starts = range(0, len(data) + 1, _BLOCK_BYTES)
    masks = (data[start : start + _BLOCK_BYTES] == ord("\n") for start in starts)
    return np.concatenate(
        [np.flatnonzero(m) + start for m, start in zip(masks, starts, strict=True)]
    )


def gather_spans(data: ByteArray, starts: Int64Array, ends: Int64Array) -> ByteArray:
    """Concatenate the spans `data[start:end]`. Adjacent spans are copied in one operation."""
    gap_indices = np.flatnonzero(starts[1:] != ends[:-1])
    run_starts, run_ends = (
        np.append(starts[:1], starts[gap_indices + 1]),
        np.append(ends[gap_indices], ends[-1:]),
    )
    pieces = [
        data[start:end] for start, end in zip(run_starts.tolist(), run_ends.tolist(), strict=True)
    ]
    return pieces[0] if len(pieces) == 1 else np.concatenate([data[:0], *pieces])


def compute_offsets(sizes: NDArray[np.signedinteger]) -> Int64Array:
    """Return the prefix sums of `sizes`: each item's start offset, then the total size."""
    return np.cumulative_sum(sizes, dtype=np.int64, include_initial=True)


def _wrap_buffers(data_type: pa.DataType, length: int, offsets: object, data: object) -> pa.Array:
    return pa.Array.from_buffers(
        data_type, length, [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    )
