import json
import os
import random
import subprocess

import pyarrow.dataset
import pytest
from harness import ensure_peer_python
from support import (
    read_file_tree,
    run_tokenmill,
    write_documents,
    write_numeral_shards,
    write_numeral_tokenizer,
)

from tokenmill import TokenmillError, TokenWindows
from tokenmill.dataset.settings import ShardSettings
from tokenmill.dataset.shards import Shards
from tokenmill.dataset.write import write_shards
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.train import train_tokenizer

EDGE_CASES = [
    "El niño comió\n\n\n  dos  piñas.\t¿Y tú? ",
    "",
    "他用软件工作。 हिन्दी 👩🏽‍🚀 e\u0301\x00",
    "antes <|endoftext|> después<|endoftext|>",
]


def read_rows(directory):
    return pyarrow.dataset.dataset(directory, format="arrow").to_table()["input_ids"].to_pylist()


def train_and_shard(directory, texts, model):
    documents = write_documents(directory / "documents", texts)
    settings = TrainSettings(model=model, vocab_size=400, min_frequency=1)
    train_tokenizer([documents], directory / "tokenizer.json", settings)
    shard_settings = ShardSettings(shuffle=False)
    write_shards([documents], directory / "tokenizer.json", directory / "shards", shard_settings)
    return Encoder(directory), read_rows(directory / "shards")


@pytest.mark.parametrize("model", ["byte-bpe", "superword"])
def test_decoding_restores_documents(tmp_path, model):
    encoder, documents = train_and_shard(tmp_path, EDGE_CASES * 3, model)
    assert [encoder.decode(ids[:-1]) for ids in documents] == EDGE_CASES * 3


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe", "superword", "word"])
def test_end_of_text_id_occurs_only_at_document_end(tmp_path, model):
    encoder, documents = train_and_shard(tmp_path, [*EDGE_CASES, "<|endoftext|>"] * 20, model)
    assert all(ids.index(encoder.end_of_text) == len(ids) - 1 for ids in documents)


@pytest.mark.parametrize(
    ("ids", "dtype"), [([65535], "uint16"), ([65536], "uint32"), ([65535, 65536, 70000], "uint32")]
)
def test_dtype_depends_on_largest_id(tmp_path, ids, dtype):
    directory = write_numeral_shards(tmp_path, [ids])
    assert Shards(directory).manifest.dtype == dtype
    assert read_rows(directory) == [[*ids, 0]]


@pytest.mark.parametrize("max_tokens", [1, 7, 20, 64, 10_000])
def test_shards_are_filled_with_whole_documents(tmp_path, max_tokens):
    rng = random.Random(max_tokens)
    documents = [[rng.randrange(2, 99) for _ in range(rng.randrange(25))] for _ in range(60)]
    expected = [[]]
    for ids in documents:
        if expected[-1] and sum(map(len, expected[-1])) + len(ids) + 1 > max_tokens:
            expected.append([])
        expected[-1].append([*ids, 0])
    shards = Shards(write_numeral_shards(tmp_path, documents, max_tokens=max_tokens), verify=True)
    assert [batch["input_ids"].to_pylist() for batch in shards] == expected


@pytest.mark.slow
def test_output_is_independent_of_worker_count(tmp_path):
    (tmp_path / "text").mkdir()
    for name in range(5):
        (tmp_path / "text" / f"{name}.txt").write_text("2 3 4 5 6 7\n\n" * 80_000 * (name % 3))
    tokenizer = write_numeral_tokenizer(tmp_path, 9)
    for worker_count in (1, 3):
        arguments = ["--tokenizer", tokenizer, "--max-tokens", 1_000_000, "--jobs", worker_count]
        completed = run_tokenmill(
            "shard", tmp_path / "text", *arguments, "-o", tmp_path / f"by{worker_count}"
        )
        assert completed.returncode == 0, completed.stderr
    assert len(Shards(tmp_path / "by1").manifest.shards) > 1
    assert read_file_tree(tmp_path / "by1") == read_file_tree(tmp_path / "by3")


def test_mismatched_tokenizer_is_rejected(tmp_path):
    directory = write_numeral_shards(tmp_path, [[2, 3, 4]])
    assert len(TokenWindows(directory, 2, tokenizer=tmp_path)) == 1
    with pytest.raises(TokenmillError, match="another tokenizer"):
        TokenWindows(directory, 2, tokenizer=write_numeral_tokenizer(tmp_path / "other", 9))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "expected"),
        (lambda path: path.unlink(), "missing"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"M\0X", b"M\0Y")), "checksum"),
    ],
)
def test_corrupt_shard_is_rejected(tmp_path, damage, message):
    directory = write_numeral_shards(tmp_path, [[ord("M"), ord("X")]])
    damage(directory / "shard-00000.arrow")
    with pytest.raises(TokenmillError, match=f"shard-00000.arrow.*{message}"):
        Shards(directory, verify=True)


def test_parent_of_shard_directory_gets_hint(tmp_path):
    write_numeral_shards(tmp_path, [[2]])
    with pytest.raises(TokenmillError, match=r"did you mean .*shards"):
        Shards(tmp_path)


def test_missing_end_of_text_token_requires_setting(tmp_path):
    tokenizer = write_numeral_tokenizer(tmp_path, 9)
    tokenizer.write_text(tokenizer.read_text().replace("<|endoftext|>", "<fin>"))
    documents = write_documents(tmp_path / "documents", ["5 6"])
    with pytest.raises(TokenmillError, match="--end-of-text"):
        write_shards([documents], tokenizer, tmp_path / "out", ShardSettings())
    with pytest.raises(TokenmillError, match="no token '<end>'"):
        write_shards([documents], tokenizer, tmp_path / "out", ShardSettings(end_of_text="<end>"))
    write_shards([documents], tokenizer, tmp_path / "out", ShardSettings(end_of_text="<fin>"))
    assert read_rows(tmp_path / "out") == [[5, 6, 0]]


@pytest.mark.slow
def test_hugging_face_datasets_loads_shards(tmp_path):
    directory = write_numeral_shards(tmp_path, [[2, 3], [4], [5, 6, 7]], max_tokens=5)
    script = (
        "import datasets, sys;"
        "rows = datasets.load_dataset(sys.argv[1], split='train', cache_dir=sys.argv[2]);"
        "print([row['input_ids'] for row in rows])"
    )
    command = [ensure_peer_python("datasets"), "-c", script, directory, tmp_path / "cache"]
    stdout = subprocess.check_output(command, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    assert json.loads(stdout) == [[2, 3, 0], [4, 0], [5, 6, 7, 0]]
