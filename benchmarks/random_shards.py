"""Write shards of seeded random ids with Zipf's frequencies, for a host that has no corpus.

Usage: python benchmarks/random_shards.py DIRECTORY
"""

import sys
from pathlib import Path

import numpy as np

from tokenmill.dataset.manifest import Manifest
from tokenmill.dataset.packing import EncodedBatch, ShardWriter
from tokenmill.dataset.settings import ShardSettings

VOCAB_SIZE, DOCUMENT_TOKENS, CHUNK_TOKENS = 50_000, 1000, 1_000_000


def write_random_shards(directory: Path, token_count: int = 100_000_000) -> None:
    """`token_count` is a multiple of CHUNK_TOKENS."""
    directory.mkdir()
    writer = ShardWriter(directory, np.dtype(np.uint16), ShardSettings.max_tokens)
    random = np.random.default_rng(0)
    offsets = np.arange(0, CHUNK_TOKENS + 1, DOCUMENT_TOKENS)
    for _ in range(token_count // CHUNK_TOKENS):
        # A log-uniform id has a probability proportional to about 1 / id.
        tokens = (VOCAB_SIZE ** random.random(CHUNK_TOKENS)).astype(np.uint16)
        writer.add_batch(EncodedBatch.from_tokens(tokens, offsets))
    writer.flush()
    Manifest("", VOCAB_SIZE, 0, "uint16", tuple(writer.written_shards)).save(directory)


if __name__ == "__main__":
    write_random_shards(Path(sys.argv[1]))
