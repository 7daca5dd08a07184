from itertools import count
from typing import NamedTuple

import pytest
from support import load_documents, write_documents

from tokenmill.corpus.dedup.settings import DedupSettings
from tokenmill.corpus.dedup.stage import deduplicate_documents
from tokenmill.documents.reader import read_drops


class DedupResult(NamedTuple):
    documents: list
    drops: list

    @property
    def texts(self):
        return [document.text for document in self.documents]

    @property
    def ids(self):
        return [document.id for document in self.documents]

    def get_survivor(self, drop):
        """Return the output text from the location that `drop` records."""
        return self.texts[self.ids.index(drop.duplicate_of)][drop.duplicate_offset :]


@pytest.fixture
def dedup(tmp_path):
    """Deduplicate texts or documents, and assert that kept and dropped counts add up."""
    run_indices = count()

    def run_dedup(texts, **settings):
        directory = tmp_path / str(next(run_indices))
        input_documents = load_documents(write_documents(directory / "in", texts))
        stats = deduplicate_documents(
            [directory / "in"], directory / "out", DedupSettings(**settings), worker_count=1
        )
        result = DedupResult(load_documents(directory / "out"), list(read_drops(directory / "out")))

        read_bytes = sum(len(document.text.encode()) for document in input_documents)
        kept_bytes = sum(len(text.encode()) for text in result.texts)
        assert stats.total.read.documents == len(input_documents)
        assert stats.total.kept.documents == len(set(result.ids)) == len(result.ids)
        assert kept_bytes + sum(drop.bytes for drop in result.drops) == read_bytes
        assert stats.total.read.bytes == read_bytes
        assert {drop.duplicate_of for drop in result.drops} <= set(result.ids)
        return result

    return run_dedup
