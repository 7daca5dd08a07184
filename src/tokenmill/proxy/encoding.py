"""The shared texts as the ids of one tokenizer.

Passages are separated by an id of their own, `encoder.size`. A tokenizer therefore needs no
end-of-text token, and no text can encode to the separator, which is not scored.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tokenmill.dataset.manifest import MANIFEST_FILE, Manifest
from tokenmill.dataset.packing import EncodedBatch, ShardWriter
from tokenmill.dataset.settings import ShardSettings
from tokenmill.dataset.stream import Ids
from tokenmill.proxy.sample import Passages, Texts
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.utils.atomic import create_atomic_directory
from tokenmill.utils.parallel import group_by_size

BATCH_CHARACTERS = 8 << 20


def find_lossy_text(encoder: Encoder, texts: Texts) -> str | None:
    """Return the name of a scored text that does not decode to itself, if there is one.

    A model pays no bits for what its tokenizer discards, so its score would not be comparable.
    """
    for (_, name), passages in texts.scored.items():
        if list(map(encoder.decode, encoder.encode_batch(passages))) != passages:
            return name
    return None


def encode_passages(encoder: Encoder, passages: Passages) -> EncodedBatch:
    """Encode `passages`, each with the separator before it."""
    rows = [np.append(encoder.size, ids) for ids in encoder.encode_batch(passages)]
    tokens: Ids = np.concatenate(rows).astype(_select_dtype(encoder))
    return EncodedBatch.from_tokens(tokens, np.cumsum([0, *map(len, rows)]))


def ensure_training_shards(encoder: Encoder, passages: Iterable[str], directory: Path) -> Manifest:
    """Write `passages` as shards to `directory`, unless an interrupted command did."""
    if not directory.exists():
        dtype = _select_dtype(encoder)
        with create_atomic_directory(directory, marker=MANIFEST_FILE, owned_patterns=[]) as output:
            writer = ShardWriter(output, dtype, ShardSettings().max_tokens)
            for batch in group_by_size(passages, len, BATCH_CHARACTERS):
                writer.add_batch(encode_passages(encoder, batch))
            writer.flush()
            shards = tuple(writer.written_shards)
            Manifest(encoder.sha256, encoder.size + 1, encoder.size, dtype.name, shards).save(
                output
            )
    return Manifest.load(directory)


def _select_dtype(encoder: Encoder) -> np.dtype:
    return np.dtype(np.uint16 if encoder.size < 2**16 else np.uint32)
