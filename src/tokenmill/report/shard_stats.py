"""Statistics from the rows of the shards: document lengths, and an example training window."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tokenmill.dataset.shards import Shards
from tokenmill.dataset.stream import ShardStream
from tokenmill.documents.ids import get_parent_id

WINDOW_CONTEXT = 8


def compute_document_lengths(directories: Iterable[Path]) -> dict[str, NDArray[np.int64]]:
    """Return each document's token count, by source. The pieces of a document are summed."""
    lengths_by_source, split_lengths = defaultdict[str, list[int]](list), Counter[str]()
    for directory in directories:
        for row_id, length in _read_distinct_rows(Shards(directory)):
            if (parent_id := get_parent_id(row_id)) != row_id:
                split_lengths[parent_id] += length
            else:
                lengths_by_source[row_id.partition(":")[0]].append(length)
    for row_id, length in split_lengths.items():
        lengths_by_source[row_id.partition(":")[0]].append(length)
    return {
        source: np.array(lengths_by_source[source], np.int64)
        for source in sorted(lengths_by_source)
    }


def _read_distinct_rows(shards: Shards) -> Iterator[tuple[str, int]]:
    """Yield each row's id and token count. Of a repeated row, yield only the longest copy."""
    repeated_sources = {name for name, info in shards.manifest.sources.items() if info.passes > 1}
    repeated_lengths = Counter[str]()
    for batch in shards:
        lengths = np.diff(batch["input_ids"].offsets.to_numpy()).tolist()
        for row_id, length in zip(batch["id"].to_pylist(), lengths, strict=True):
            if row_id.partition(":")[0] in repeated_sources:
                repeated_lengths[row_id] = max(repeated_lengths[row_id], length)
            else:
                yield row_id, length
    yield from repeated_lengths.items()


def read_example_window(directory: Path) -> list[int]:
    """Return the ids of a window in the middle of the shards, plus its last target id."""
    stream = ShardStream(Shards(directory))
    width = min(WINDOW_CONTEXT + 1, len(stream))
    start = (len(stream) - width) // 2 // WINDOW_CONTEXT * WINDOW_CONTEXT
    return list(stream.gather_windows(np.array([start]), width)[0].tolist())
