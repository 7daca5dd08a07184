import struct
import tarfile

import numpy as np
import pytest
from support import ROOT, run_tokenmill, write_numeral_shards

from tokenmill import CausalLMDataset, TokenmillError
from tokenmill.dataset import export
from tokenmill.dataset.export import export_shards
from tokenmill.dataset.shards import Shards

UINT16_DOCUMENTS, UINT32_DOCUMENTS = [[2, 3, 4], [], [65535, 5]], [[2, 3, 4], [], [70000, 5]]


def concatenate_tokens(documents):
    return [token_id for ids in documents for token_id in [*ids, 0]]


@pytest.mark.parametrize(
    ("documents", "dtype_code", "dtype"),
    [(UINT16_DOCUMENTS, 8, "<u2"), (UINT32_DOCUMENTS, 4, "<i4")],
)
def test_megatron_index_locates_every_document(tmp_path, documents, dtype_code, dtype):
    export_shards(
        write_numeral_shards(tmp_path, documents, max_tokens=5), tmp_path / "out", "megatron"
    )
    index, data = ((tmp_path / f"out/train.{suffix}").read_bytes() for suffix in ("idx", "bin"))
    header, body = struct.unpack("<9sQBQQ", index[:34]), struct.unpack("<3i3q4q", index[34:])
    assert header == (b"MMIDIDX\0\0", 1, dtype_code, 3, 4)
    lengths, offsets, boundaries = body[:3], body[3:6], body[6:]
    assert boundaries == (0, 1, 2, 3)
    actual = [
        np.frombuffer(data, dtype, *span).tolist() for span in zip(lengths, offsets, strict=True)
    ]
    assert actual == [[*ids, 0] for ids in documents]


@pytest.mark.parametrize(
    ("documents", "header", "dtype"),
    [(UINT16_DOCUMENTS, [20240520, 1], "<u2"), (UINT32_DOCUMENTS, [20240801, 7], "<u4")],
)
def test_llmc_files_are_of_equal_size(tmp_path, monkeypatch, documents, header, dtype):
    monkeypatch.setattr(export, "LLMC_FILE_TOKENS", 7)
    monkeypatch.setattr(export, "CHUNK_TOKENS", 3)
    files = export_shards(
        write_numeral_shards(tmp_path, documents, max_tokens=5), tmp_path / "out", "llmc"
    )
    assert [np.fromfile(file, "<i4", 3).tolist() for file in files] == [[*header, 4]] * 2
    actual = np.concatenate([np.fromfile(file, dtype, offset=1024) for file in files])
    assert actual.tolist() == concatenate_tokens(documents)


def test_nanogpt_exports_both_splits(tmp_path):
    (tmp_path / "both").mkdir()
    for split_name, documents in (("train", UINT16_DOCUMENTS), ("validation", [[7]])):
        write_numeral_shards(tmp_path, documents, vocab_size=65536).rename(
            tmp_path / "both" / split_name
        )
    for _ in range(2):  # an earlier export is replaced
        completed = run_tokenmill(
            "export", tmp_path / "both", "--format", "nanogpt", "-o", tmp_path / "out"
        )
        assert completed.returncode == 0, completed.stderr
    assert np.memmap(tmp_path / "out/train.bin", np.uint16, "r").tolist() == concatenate_tokens(
        UINT16_DOCUMENTS
    )
    assert np.memmap(tmp_path / "out/val.bin", np.uint16, "r").tolist() == [7, 0]


def test_nanogpt_rejects_uint32_ids(tmp_path):
    with pytest.raises(TokenmillError, match="70,001"):
        export_shards(write_numeral_shards(tmp_path, UINT32_DOCUMENTS), tmp_path / "out", "nanogpt")
    assert not (tmp_path / "out").exists()


def test_export_does_not_replace_other_split(tmp_path):
    export_shards(write_numeral_shards(tmp_path, UINT16_DOCUMENTS), tmp_path / "out", "nanogpt")
    validation = write_numeral_shards(tmp_path, [[7]]).rename(tmp_path / "validation")
    with pytest.raises(TokenmillError, match=r"contains train\.bin"):
        export_shards(validation, tmp_path / "out", "nanogpt")


def test_shards_of_format_1_export_and_load(tmp_path):
    with tarfile.open(ROOT / "tests/pipeline/release-0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path)
    root = tmp_path / "project/data/shards"
    shards = Shards(root / "train")
    assert (shards.manifest.beginning, shards.manifest.sources) == (None, {})
    expected = [token for batch in shards for token in batch["input_ids"].values.to_pylist()]
    for name, header_bytes in {"megatron": 0, "nanogpt": 0, "llmc": 1024}.items():
        train_file, *_ = export_shards(root, tmp_path / name, name)
        assert np.fromfile(train_file, "<u2", offset=header_bytes).tolist() == expected
    item = CausalLMDataset(root / "train", 8, position_ids=True)[0]
    assert item["input_ids"].tolist() == expected[:8]
