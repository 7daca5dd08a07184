"""These tests must run on a GPU host that has only torch, numpy, pyarrow, click and pytest."""

import os

import pytest
import torch
from id_shards import write_id_shards

if not (torch.cuda.is_available() or os.environ.get("TRITON_INTERPRET")):
    collect_ignore = ["test_kernels.py"]  # test_triton.py runs it under the interpreter


@pytest.fixture(scope="session")
def shards(tmp_path_factory):
    """Thirty documents of the ids 2 to 299, each ended by a 0."""
    return write_id_shards(tmp_path_factory.mktemp("shards"), [range(2, 300)] * 30)
