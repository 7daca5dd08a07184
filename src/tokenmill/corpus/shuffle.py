"""An exchange of records between the partitions of two phases, through files, in bounded memory.

A writer buffers records, sorts them by bucket, and appends them to its file as one run. An index
has the offset of each bucket in each run, so a reader reads one slice per run.
"""

import os
import threading
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tokenmill.corpus.phases import PhaseJob
from tokenmill.errors import TokenmillError
from tokenmill.utils.jit import compile_kernel
from tokenmill.utils.string_array import Array, ByteArray, Int64Array, StringArray, compute_offsets

#: A run is long enough for slices of this size, if the memory allows.
SLICE_BYTES, MIN_RUN_BYTES = 32 << 10, 1 << 20
#: Threads that may sort a run at once. Each holds two copies of it, and a third run is filling.
MAX_SORTING_THREADS = 2
#: The memory of a job, in runs. It allows for two writers.
MEMORY_RUNS = 2 * (2 * MAX_SORTING_THREADS + 2)


class _Block(NamedTuple):
    records: Array
    buckets: Int64Array
    strings: pa.Array | None


class ShuffleWriter:
    """Writes records of `dtype`, whose size is a multiple of 4. It is thread-safe."""

    def __init__(self, job: PhaseJob, name: str, dtype: np.dtype[Any], bucket_count: int) -> None:
        self._path, self._dtype, self._bucket_count = job.directory / name, dtype, bucket_count
        preferred_bytes = max(MIN_RUN_BYTES, SLICE_BYTES * bucket_count)
        self._run_bytes = min(preferred_bytes, job.memory_bytes // MEMORY_RUNS)
        self._blocks: list[_Block] = []
        self._buffered_bytes = 0
        self._buffer_lock, self._file_lock = threading.Lock(), threading.Lock()
        self._sorting_slots = threading.Semaphore(MAX_SORTING_THREADS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, exception_type: object, *_: object) -> None:
        if self._blocks and exception_type is None:
            self._write_run(self._blocks)

    def add_records(self, records: Array, buckets: Array, strings: pa.Array | None = None) -> None:
        """Send each record to its bucket. Either all calls pass a string per record, or none."""
        if not len(records):
            return
        block = _Block(np.ascontiguousarray(records), buckets.astype(np.int64, copy=False), strings)
        with self._buffer_lock:
            self._blocks.append(block)
            self._buffered_bytes += sum(array.nbytes for array in block if array is not None)
            if self._buffered_bytes < self._run_bytes:
                return
            self._sorting_slots.acquire()
            blocks, self._blocks, self._buffered_bytes = self._blocks, [], 0
        try:
            self._write_run(blocks)
        finally:
            self._sorting_slots.release()

    def _write_run(self, blocks: list[_Block]) -> None:
        counts = np.zeros(self._bucket_count, np.int64)
        for block in blocks:
            counts += np.bincount(block.buckets, minlength=self._bucket_count)
        offsets = compute_offsets(counts)
        records, cursors = np.empty(offsets[-1], self._dtype), offsets.copy()
        for block in blocks:
            _scatter_rows(_view_rows(block.records), block.buckets, cursors, _view_rows(records))
        sections = {"records": (records, offsets * records.itemsize)}
        if blocks[0].strings is not None:
            order = np.argsort(np.concatenate([block.buckets for block in blocks]), kind="stable")
            unsorted = pa.concat_arrays([block.strings for block in blocks])
            strings = StringArray.from_arrow(unsorted.take(order))
            sizes = np.diff(strings.offsets)
            sections["sizes"] = sizes, offsets * sizes.itemsize
            sections["strings"] = strings.data[: strings.nbytes], strings.offsets[offsets]
        with self._file_lock:
            for section, (array, byte_offsets) in sections.items():
                _append_run(self._path.with_suffix(f".{section}"), array, byte_offsets)


class ShuffleReader:
    """Reads what all partitions of `phase` wrote under `name`. It is thread-safe.

    The order of the records in a bucket depends on the partitions and on the threads.
    """

    def __init__(
        self, job: PhaseJob, phase: str, name: str, dtype: np.dtype[Any], bucket_count: int
    ) -> None:
        self._dtype = dtype
        #: By section, the data file of each partition, and its index of shape (runs, buckets + 1).
        self._files: dict[str, list[tuple[Path, Int64Array]]] = {}
        for section in ("records", "sizes", "strings"):
            paths = (directory / f"{name}.{section}" for directory in job.list_directories(phase))
            self._files[section] = [
                (path, _map_index(path, bucket_count)) for path in paths if path.exists()
            ]

    def read_bucket(self, bucket: int) -> Array:
        return self._read_section("records", bucket).view(self._dtype)

    def read_strings(self, bucket: int) -> pa.Array:
        """Return the strings that belong to the records of `read_bucket`."""
        offsets = compute_offsets(self._read_section("sizes", bucket).view(np.int64))
        return StringArray(self._read_section("strings", bucket), offsets).to_arrow()

    def iter_blocks(self, bucket: int, block_bytes: int) -> Iterator[Array]:
        """Yield a bucket in blocks of up to `block_bytes`: a frequent key can inflate it."""
        capacity = max(1, block_bytes // self._dtype.itemsize) * self._dtype.itemsize
        for block in self._iter_section("records", bucket, capacity):
            yield block.view(self._dtype)

    def count_records(self, bucket: int) -> int:
        return self._count_bytes("records", bucket) // self._dtype.itemsize

    def delete_files(self) -> None:
        for path, _ in chain.from_iterable(self._files.values()):
            path.unlink()

    def _count_bytes(self, section: str, bucket: int) -> int:
        indexes = (index for _, index in self._files[section])
        return sum(int((index[:, bucket + 1] - index[:, bucket]).sum()) for index in indexes)

    def _read_section(self, section: str, bucket: int) -> ByteArray:
        return next(self._iter_section(section, bucket, 1 << 62), np.empty(0, np.uint8))

    def _iter_section(self, section: str, bucket: int, capacity: int) -> Iterator[ByteArray]:
        remaining_bytes = self._count_bytes(section, bucket)
        block, filled = np.empty(min(capacity, remaining_bytes), np.uint8), 0
        for path, index in self._files[section]:
            with path.open("rb", buffering=0) as file:
                for start, end in index[:, bucket : bucket + 2].tolist():
                    while start < end:
                        size = os.preadv(file.fileno(), [block.data[filled:][: end - start]], start)
                        if not size:
                            raise TokenmillError(f"{path}: truncated; run its phase again")
                        start, filled = start + size, filled + size
                        if filled == len(block):
                            yield block
                            remaining_bytes -= filled
                            block, filled = np.empty(min(capacity, remaining_bytes), np.uint8), 0


def _append_run(path: Path, array: Array, byte_offsets: Int64Array) -> None:
    with path.open("ab") as data_file, _get_index_path(path).open("ab") as index_file:
        index_file.write((byte_offsets + data_file.tell()).data)
        data_file.write(array.view(np.uint8).data)


def _map_index(path: Path, bucket_count: int) -> Int64Array:
    return np.asarray(np.memmap(_get_index_path(path), np.int64, "r")).reshape(-1, bucket_count + 1)


def _get_index_path(path: Path) -> Path:
    return path.with_name(f"{path.name}-index")


def _view_rows(records: Array) -> NDArray[np.uint32]:
    return records.view(np.uint32).reshape(len(records), -1)


@compile_kernel
def _scatter_rows(
    rows: NDArray[np.uint32], buckets: Int64Array, cursors: Int64Array, output: NDArray[np.uint32]
) -> None:
    """Copy each row to the cursor of its bucket in `output`, and advance that cursor."""
    for index in range(len(rows)):
        bucket = np.uint64(buckets[index])
        target = np.uint64(cursors[bucket])
        cursors[bucket] += 1
        for column in range(rows.shape[1]):
            output[target, column] = rows[index, column]
