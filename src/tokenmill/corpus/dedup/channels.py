"""The records that the phases of dedup exchange, and the shuffles that carry them.

A position is an offset in the letters of a document. The owner of a key is its first occurrence in
the best-ranked document, and the source of every other occurrence.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.phases import PhaseJob
from tokenmill.corpus.shuffle import ShuffleReader, ShuffleWriter
from tokenmill.utils.string_array import Array, HashArray, Int64Array

#: The kinds of record. The first four are the low bits of a key: a chunk of letters, the bytes of
#: a paragraph, the words or letters of a document, and a book number.
CHUNK, PARAGRAPH, CONTENT, BOOK, EXACT_COPY, ID_SUFFIX = range(6)
KEY_KIND_MASK, KIND_MASK = 3, 7
#: Flags of a match. The occurrence is the owner, and others depend on it; many texts have the key;
#: the source is earlier in the same text.
IS_OWNER, IS_COMMON, IS_SAME_TEXT = 8, 16, 32

#: A bucket's hash table fits in a CPU cache, until so many buckets would make the reads too short.
MIN_BUCKET_TEXT_BYTES, MAX_BUCKET_TEXT_BYTES, PREFERRED_MAX_BUCKETS = 4 << 20, 32 << 20, 1024
BUCKET_DOCUMENTS = 1 << 16


@dataclass(frozen=True)
class Channel:
    """A shuffle that `phase` writes and the next phase reads."""

    phase: str
    name: str
    dtype: np.dtype[Any]
    count_buckets: Callable[[Corpus], int]

    def open_writer(self, job: PhaseJob, corpus: Corpus) -> ShuffleWriter:
        return ShuffleWriter(job, self.name, self.dtype, self.count_buckets(corpus))

    def open_reader(self, job: PhaseJob, corpus: Corpus) -> ShuffleReader:
        return ShuffleReader(job, self.phase, self.name, self.dtype, self.count_buckets(corpus))

    def create_records(self, count: int, **fields: Any) -> Array:
        """Return `count` records. Omitted fields are zero."""
        records = np.zeros(count, self.dtype)
        for name, values in fields.items():
            records[name] = values
        return records

    def assign_buckets(self, corpus: Corpus, hashes: HashArray) -> Int64Array:
        """Divide `hashes` evenly by their high bits."""
        buckets = hashes >> np.uint64(32)
        buckets *= np.uint64(self.count_buckets(corpus))
        buckets >>= np.uint64(32)
        return buckets.view(np.int64)


def _count_key_buckets(corpus: Corpus) -> int:
    preferred_count = min(corpus.size // MIN_BUCKET_TEXT_BYTES, PREFERRED_MAX_BUCKETS)
    return 1 + max(preferred_count, corpus.size // MAX_BUCKET_TEXT_BYTES)


def _count_document_buckets(corpus: Corpus) -> int:
    return 1 + corpus.document_count // BUCKET_DOCUMENTS


def _count_batches(corpus: Corpus) -> int:
    return len(corpus.batches)


def _define_record(wide_fields: str, narrow_fields: str) -> np.dtype[Any]:
    """Return a structured type with the named 64-bit and 32-bit unsigned fields."""
    wide = [(name, "<u8") for name in wide_fields.split()]
    return np.dtype(wide + [(name, "<u4") for name in narrow_fields.split()])


_KEY_RECORD = _define_record("key rank", "document position")
#: An occurrence of a key.
KEYS = Channel("sketch", "keys", _KEY_RECORD, _count_key_buckets)
#: The hash of an id without its suffix `~N`; `position` is that N.
IDS = Channel("sketch", "ids", _KEY_RECORD, _count_document_buckets)
#: The 128-bit hash of a text, with the document's id as its string.
TEXTS = Channel("sketch", "texts", _define_record("high low", "document"), _count_document_buckets)
#: An occurrence and its owner. For `EXACT_COPY`, `source` is a copy of `document`, which is kept.
#: For `ID_SUFFIX`, `position` is the number to append to the id.
MATCHES = Channel(
    "match",
    "matches",
    _define_record("", "document position flags source source_position source_letter_count"),
    _count_batches,
)
#: An exact copy, with the id of the document that is kept in its place as its string.
COPIES = Channel("select", "copies", _define_record("", "document"), _count_batches)
#: The location of surviving text: `distance` letters before `position`, a letter that is kept.
LOCATION_FIELDS = ["source", "position", "distance"]
#: A location that the batch `requester` needs as an id and an offset in the output.
REQUESTS = Channel(
    "select", "requests", _define_record("", "source position distance requester"), _count_batches
)
#: That offset, with the id as its string.
REPLIES = Channel(
    "rewrite", "replies", _define_record("", "source position distance offset"), _count_batches
)
