"""The files in which a phase leaves a tuple of arrays about one batch for the later phases."""

import struct
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.phases import PhaseJob
from tokenmill.utils.string_array import Array

#: Whether an array is a mask, and its length. `np.load` would spend more time on its own header
#: than on the data.
_HEADER = struct.Struct("<?q")


def save_arrays(job: PhaseJob, batch_index: int, arrays: Iterable[Array]) -> None:
    """Save masks and non-negative integers. Offsets within a batch fit in 32 bits."""
    with _get_path(job.directory, batch_index).open("wb") as file:
        for array in arrays:
            file.write(_HEADER.pack(array.dtype == bool, len(array)))
            file.write(array.astype(bool if array.dtype == bool else np.uint32).data)


def load_arrays(job: PhaseJob, corpus: Corpus, phase: str, batch_index: int) -> list[Array]:
    """Return the arrays that `phase` saved, with 64-bit integers."""
    path = _get_path(job.find_directory(phase, batch_index, len(corpus.batches)), batch_index)
    data, offset, arrays = path.read_bytes(), 0, []
    while offset < len(data):
        is_mask, length = _HEADER.unpack_from(data, offset)
        array = np.frombuffer(data, bool if is_mask else np.uint32, length, offset + _HEADER.size)
        arrays.append(array if is_mask else array.astype(np.int64))
        offset += _HEADER.size + array.nbytes
    return arrays


def _get_path(directory: Path, batch_index: int) -> Path:
    return directory / f"batch-{batch_index:05}.bin"
