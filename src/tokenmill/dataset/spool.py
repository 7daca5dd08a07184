"""A temporary file of encoded documents, which is read by ranges of their keys.

A key is a seeded hash, so ranges of equal width hold about equally many documents, and reading them
in turn shuffles a corpus of any size. The file consists of runs, each sorted by key: a range costs
one contiguous read per run, where an index of documents would cost one per document.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa

from tokenmill.dataset.encoding import ENCODED_SCHEMA
from tokenmill.utils.parallel import group_by_size

RUN_BYTES = 32 << 20
#: The approximate size of a row without its tokens, and of a token.
ROW_BYTES, TOKEN_BYTES = 64, 2


@dataclass
class Partition:
    """The documents of `source`, or if that is None, of all sources without their own partition."""

    source: str | None
    row_count: int = 0
    token_count: int = 0
    text_bytes: int = 0
    run_indices: list[int] = field(default_factory=list)

    @property
    def estimated_bytes(self) -> int:
        """Unlike the size of its runs, this does not depend on the order of the input."""
        return ROW_BYTES * self.row_count + TOKEN_BYTES * self.token_count


class Spool:
    """Writes `batches` of `ENCODED_SCHEMA` to `path`, with a partition for each of `sources`."""

    def __init__(
        self, path: Path, batches: Iterable[pa.RecordBatch], sources: Sequence[str]
    ) -> None:
        self._path, partitions = path, [Partition(source) for source in (*sources, None)]
        groups = group_by_size(batches, lambda batch: batch.nbytes, RUN_BYTES)
        runs = (run for group in groups for run in _sort_into_runs(group, sources))
        with pa.OSFile(str(path), "wb") as file, pa.ipc.new_file(file, ENCODED_SCHEMA) as writer:
            for run_index, (partition_index, run) in enumerate(runs):
                writer.write_batch(run)
                partition = partitions[partition_index]
                partition.row_count += len(run)
                partition.token_count += int(run["token_count"].to_numpy().sum())
                partition.text_bytes += int(run["text_bytes"].to_numpy().sum())
                partition.run_indices.append(run_index)
        self.partitions = [partition for partition in partitions if partition.row_count]

    def read_range(self, partition: Partition, start: int, stop: int) -> list[pa.RecordBatch]:
        """Return views of the rows of `partition` with `start <= key < stop`.

        Each call maps the file again, so its pages leave the resident set with the views.
        """
        with pa.memory_map(str(self._path)) as file:
            runs = map(pa.ipc.open_file(file).get_batch, partition.run_indices)
            views = [run[slice(*run["key"].to_numpy().searchsorted([start, stop]))] for run in runs]
        return [view for view in views if len(view)]


def _sort_into_runs(
    batches: list[pa.RecordBatch], sources: Sequence[str]
) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Yield each partition's index, and its rows of `batches` in the order of their keys."""
    import pyarrow.compute as pc

    rows = pa.concat_batches(batches)
    source_indices = pc.index_in(rows["source"], pa.array(sources, pa.string()))
    partition_indices = source_indices.fill_null(len(sources)).to_numpy()
    rows = rows.take(np.lexsort([rows["key"].to_numpy(), partition_indices]))
    offsets = np.cumulative_sum(np.bincount(partition_indices), include_initial=True).tolist()
    for partition_index, (start, stop) in enumerate(pairwise(offsets)):
        if start < stop:
            yield partition_index, rows[start:stop]
