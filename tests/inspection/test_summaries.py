import json
import shutil
from pathlib import Path

import pytest
from support import load_documents, write_documents

from tokenmill.dataset.manifest import Manifest
from tokenmill.tokenizer.encoder import Encoder


def split_table(output):
    return [line.split() for line in output.splitlines()]


def test_project_summary_lists_completed_and_missing_stages(project, inspect):
    output = inspect()
    labels = [line.split()[0] for line in output.splitlines()[1:] if line[:1].strip()]
    assert labels == ["extract", "filter", "dedup", "split", "train", "shard", "to"]
    kept, read = (len(load_documents(project / "data" / s)) for s in ("deduplicated", "filtered"))
    assert f"kept {kept} of {read} documents" in output
    assert "evaluate, embed, report" in output
    assert inspect("data") == inspect("params.yaml") == output


def test_project_summary_includes_evaluation_and_benchmark(project_copy, inspect):
    metrics = {"tokens": 9, "bytes_per_token": 4.512, "tokens_per_word": 1.35, "change": -0.25}
    evaluation = {"baseline": "gpt2", "tokenizers": {"main": {"overall": metrics}}}
    for name, record in {
        "data/evaluation/evaluation.json": evaluation,
        "data/benchmark/embedding.json": {},
        "results/metrics.json": {"embedding": {"tokens_per_second": 2.5e6, "device": "M4 (mps)"}},
    }.items():
        Path(name).parent.mkdir()
        Path(name).write_text(json.dumps(record))
    assert ["main", "4.51", "1.35", "-25.0%"] in split_table(inspect())
    assert "2.50 M tokens/s on M4 (mps)" in inspect()


@pytest.mark.parametrize("path", ["data/extracted", "data/filtered/books", "data/split"])
def test_document_counts_match_the_stored_parts(project, inspect, path):
    documents = load_documents(project / path)
    size = sum(len(document.text.encode()) for document in documents)
    assert f"documents {len(documents)}, with {size / 1e3:.1f} kB of text" in inspect(path)
    assert documents[0].title in inspect(path)


def test_single_part_and_shard_files_need_no_metadata(project, inspect, tmp_path):
    part = shutil.copy("data/extracted/books/part-00000.parquet", tmp_path / "BOOKS.PARQUET")
    assert "documents 5, with about" in inspect(part)
    manifest = Manifest.load(project / "data/shards/train")
    output = inspect(shutil.copy("data/shards/train/shard-00000.arrow", tmp_path))
    assert f" {manifest.token_count:,} " in output
    assert "pass --tokenizer" in output
    assert "pass --" not in inspect(tmp_path / "shard-00000.arrow", "-t", "data/tokenizers/main")


def test_shard_summary_shows_both_splits_and_the_tokenizer(project, inspect):
    output = inspect("data/shards")
    for split_name in ("train", "validation"):
        manifest = Manifest.load(project / "data/shards" / split_name)
        row = [split_name, str(manifest.document_count), f"{manifest.token_count:,}"]
        assert row in [line[:3] for line in split_table(output)]
    books = Manifest.load(project / "data/shards/train").sources["books"]
    row = ["books", str(books.documents), f"{books.tokens:,}"]
    assert row in [line[:3] for line in split_table(output)]
    assert "encoded with data/tokenizers/main/tokenizer.json" in output


def test_tokenizer_entries_are_listed_only_with_all(project, inspect):
    size = Encoder(project / "data/tokenizers/main").size
    summary = inspect("data/tokenizers/main")
    assert f"byte-bpe, {size:,} entries" in summary
    assert "could not fill the 50,000" in summary
    assert ["special", "0", "<|endoftext|>", "end", "of", "text"] in split_table(summary)
    assert len(summary.splitlines()) < 25
    entries = split_table(inspect("data/tokenizers/main/tokenizer.json", "--all"))[-size:]
    assert [int(entry[-2]) for entry in entries] == list(range(size))


def test_outputs_of_separate_commands_are_not_merged(inspect, tmp_path):
    write_documents(tmp_path / "raw", ["uno", "dos", "tres"])
    write_documents(tmp_path / "unique", ["uno", "dos"])
    assert "raw       kept 3 of 3" in inspect(tmp_path)
    assert "unique    kept 2 of 2" in inspect(tmp_path)


def test_empty_documents_directory_is_summarized(inspect, tmp_path):
    assert "documents 0, with 0 B" in inspect(write_documents(tmp_path / "none", []))
    assert inspect(tmp_path / "none", "a") == "error: no document is named 'a'"


@pytest.mark.parametrize(
    ("file", "path", "message"),
    [
        (None, "data/absent", "data/absent: no such file or directory"),
        (None, "workflow", "workflow: is not a project, documents, a tokenizer or shards"),
        (None, "Snakefile", "Snakefile: is not a project"),
        (None, "data/split/train/../../tokenizers/main/tokenizer_config.json", "not a tokenizer"),
        ("a.parquet", "a.parquet", "a.parquet: damaged, or not a Parquet file"),
        ("a.arrow", "a.arrow", "a.arrow: damaged, or not a shard"),
        ("data/shards/train/shard-00000.arrow", ".", "shard-00000.arrow: has 2 bytes"),
        ("data/split/_split.json", "data/split", "_split.json: damaged"),
        ("data/tokenizers/main/tokenizer.training.json", ".", "training.json: damaged"),
    ],
)
def test_invalid_artifact_prints_only_an_error(project_copy, inspect, file, path, message):
    if file:
        Path(file).write_text("{}")
    assert inspect(path).startswith("error: ")
    assert message in inspect(path)
