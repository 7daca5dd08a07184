"""The shuffle against a plain grouping of its records."""

import numpy as np
import pyarrow as pa
import pytest

from tokenmill.corpus import shuffle
from tokenmill.corpus.execution import Execution
from tokenmill.corpus.phases import PhaseJob
from tokenmill.errors import TokenmillError
from tokenmill.utils.parallel import map_threads

RECORD = np.dtype([("value", "<u8"), ("bucket", "<u4")])
PARTITION_COUNT, BUCKET_COUNT = 3, 7


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """A reader of the values 0 to 2,999, which threads wrote in many runs; bucket 6 is empty."""
    monkeypatch.setattr(shuffle, "MEMORY_RUNS", 1 << 20)
    records = np.array([(value, value * value % 6) for value in range(3000)], RECORD)
    for index, share in enumerate(np.split(records, PARTITION_COUNT)):
        directory = tmp_path / f"send.{index + 1}-of-{PARTITION_COUNT}"
        directory.mkdir()
        job = PhaseJob(directory, tmp_path, Execution(partition_count=PARTITION_COUNT))
        with shuffle.ShuffleWriter(job, "values", RECORD, BUCKET_COUNT) as writer:

            def send_block(block):
                strings = pa.array(f"ñ{value}" for value in block["value"])
                writer.add_records(block, block["bucket"], strings)

            list(map_threads(send_block, np.split(share, 40), 4))
    return shuffle.ShuffleReader(job, "send", "values", RECORD, BUCKET_COUNT)


def test_each_bucket_has_its_records_and_their_strings(reader):
    for bucket in range(BUCKET_COUNT):
        values = reader.read_bucket(bucket)["value"].tolist()
        assert sorted(values) == [value for value in range(3000) if value * value % 6 == bucket]
        assert reader.read_strings(bucket).to_pylist() == [f"ñ{value}" for value in values]
        blocks = list(reader.iter_blocks(bucket, 100))
        assert [value for block in blocks for value in block["value"]] == values
        assert all(block.nbytes <= 100 for block in blocks)


def test_truncated_file_is_an_error(reader, tmp_path):
    (tmp_path / "send.2-of-3/values.records").write_bytes(b"")
    with pytest.raises(TokenmillError, match=r"values\.records: truncated"):
        reader.read_bucket(1)
