"""The input of dedup. A document is identified by its index in the concatenated batches."""

from collections.abc import Sequence

import numpy as np

from tokenmill.corpus.dedup.settings import DedupSettings
from tokenmill.documents.batches import Batch
from tokenmill.errors import TokenmillError
from tokenmill.utils.string_array import Array, Int64Array, compute_offsets

MAX_DOCUMENTS = 2**32 - 1


class Corpus:
    """The batches and the settings, which all jobs of one run share."""

    def __init__(self, batches: Sequence[Batch], settings: DedupSettings) -> None:
        self.batches, self.settings = batches, settings
        self.size = sum(batch.size for batch in batches)
        #: Batch `i` has the documents `document_offsets[i] : document_offsets[i + 1]`.
        self.document_offsets = compute_offsets(np.array([b.row_count for b in batches], np.int64))
        self.document_count = int(self.document_offsets[-1])
        if self.document_count > MAX_DOCUMENTS:
            raise TokenmillError(
                f"the input has {self.document_count:,} documents; dedup takes {MAX_DOCUMENTS:,}"
            )

    def find_batch_indices(self, documents: Array) -> Int64Array:
        return np.searchsorted(self.document_offsets, documents, side="right") - 1

    def get_rows(self, batch_index: int, documents: Array) -> Int64Array:
        """Convert the indices of documents to rows of their batch."""
        rows: Int64Array = documents.astype(np.int64) - self.document_offsets[batch_index]
        return rows
