import json

import pytest
from support import load_documents, write_documents

from tokenmill.corpus.decontamination.items import find_test_sets
from tokenmill.corpus.decontamination.settings import DecontaminateSettings
from tokenmill.corpus.decontamination.stage import decontaminate_documents
from tokenmill.corpus.execution import Execution


@pytest.fixture
def decontaminate(tmp_path):
    """Return a function of texts and test sets, which returns the texts that remain.

    A test set is the content of a file, or a list of values for JSON Lines.
    """

    def run_stage(texts, test_sets, **values):
        files = test_sets if isinstance(test_sets, dict) else {"test.jsonl": test_sets}
        for name, content in files.items():
            if isinstance(content, list):
                content = "".join(f"{json.dumps(value)}\n" for value in content)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        settings, inputs = (
            DecontaminateSettings(**values),
            [write_documents(tmp_path / "in", texts)],
        )
        held_out = find_test_sets([tmp_path / name for name in files], settings)
        stats = decontaminate_documents(inputs, held_out, tmp_path / "out", settings, Execution())
        read = stats.total.read
        assert (read.documents, read.bytes) == (len(texts), len("".join(texts).encode()))
        return [document.text for document in load_documents(tmp_path / "out")]

    return run_stage
