"""Shortening one encoded document, for a source whose documents are too long to meet a weight."""

import numpy as np
import pyarrow as pa

from tokenmill.dataset.encoding import ENCODED_SCHEMA, DocumentEncoder
from tokenmill.dataset.stream import Ids
from tokenmill.tokenizer.vocabulary import Vocabulary

#: The fraction of the prefix's tokens that may be omitted, so that it ends with a line or a word.
MAX_BACKTRACK = 0.01
_WORD_PREFIXES = (b" ", "▁".encode())


def truncate_document(
    row: pa.RecordBatch, column: str, limit: int, encoder: DocumentEncoder
) -> pa.RecordBatch:
    """Return `row` with at most `limit` of `column`, or no row if no text would remain.

    `column` is "token_count" or "text_bytes". The result's `text_bytes` is not updated.
    """
    [fields] = row.to_pylist()
    tokens = np.frombuffer(fields["tokens"], encoder.dtype)
    text_ids = tokens[encoder.prefix_length : -1]
    if column == "token_count":
        max_length = limit - encoder.prefix_length - 1
    else:
        max_length = _count_tokens(text_ids, limit / fields["text_bytes"], encoder.tokenizer)
    if not (length := _find_boundary(text_ids, max_length, encoder.tokenizer)):
        return row[:0]
    tokens = np.append(tokens[: encoder.prefix_length + length], tokens[-1:])
    changes = {"tokens": tokens.tobytes(), "token_count": len(tokens)}
    return pa.RecordBatch.from_pylist([fields | changes], ENCODED_SCHEMA)


def _count_tokens(ids: Ids, fraction: float, vocabulary: Vocabulary) -> int:
    """Return the number of tokens in the first `fraction` of the bytes of `ids`."""
    sizes = np.array([len(vocabulary.get_token_bytes(i)) for i in range(vocabulary.size)])[ids]
    return int(sizes.cumsum().searchsorted(fraction * sizes.sum(), "right"))


def _find_boundary(ids: Ids, max_length: int, vocabulary: Vocabulary) -> int:
    """Return a length close to `max_length` that ends a line, a word, or else a character."""

    def get_bytes(index: int) -> bytes:
        return vocabulary.get_token_bytes(int(ids[index]))

    lengths = range(min(max_length, len(ids) - 1), 0, -1)
    close_lengths = lengths[: 1 + int(MAX_BACKTRACK * len(lengths))]
    boundaries = (
        (length for length in close_lengths if get_bytes(length - 1).endswith(b"\n")),
        (length for length in close_lengths if get_bytes(length).startswith(_WORD_PREFIXES)),
        (length for length in lengths if not b"\x80" <= get_bytes(length)[:1] < b"\xc0"),
    )
    return next((length for candidates in boundaries for length in candidates), 0)
