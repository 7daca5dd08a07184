"""Shards from lists of ids, written with only the packages and the Python of a GPU host."""

import numpy as np

from tokenmill.dataset.manifest import Manifest
from tokenmill.dataset.packing import EncodedBatch, ShardWriter


def write_id_shards(directory, documents, max_tokens=1000):
    """Write `documents` to `directory`, ending each with id 0, and return `directory`."""
    rows = [[*ids, 0] for ids in documents]
    tokens, offsets = np.concatenate(rows).astype(np.uint16), np.cumsum([0, *map(len, rows)])
    writer = ShardWriter(directory, np.dtype(np.uint16), max_tokens)
    writer.add_batch(EncodedBatch.from_tokens(tokens, offsets))
    writer.flush()
    Manifest("", int(tokens.max()) + 1, 0, "uint16", tuple(writer.written_shards)).save(directory)
    return directory
