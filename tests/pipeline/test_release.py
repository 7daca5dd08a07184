"""A project that release 0.1.0 wrote still opens and runs, with its own Snakefile and dvc.yaml.

The archive is the result of that release's `dvc repro` on the sample's notes and one of its books,
which was downloaded from a local mirror that no longer exists.
"""

import tarfile
from pathlib import Path

import pytest
from support import load_documents, read_file_tree

from tokenmill import make_loader
from tokenmill.dataset.shards import Shards
from tokenmill.tokenizer.encoder import Encoder


@pytest.fixture
def released(new_project, tmp_path):
    with tarfile.open(Path(__file__).with_name("release-0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path)
    return new_project(tmp_path / "project")


def test_stored_documents_tokenizer_and_shards_open(released):
    documents = load_documents(released / "data/split/train")
    assert {document.source for document in documents} == {"books", "notes"}
    encoder = Encoder(released / "data/tokenizers/main")
    shards = Shards(released / "data/shards/train", verify=True)
    rows = [row for batch in shards for row in batch.to_pylist()]
    assert [encoder.decode(row["input_ids"][:-1]) for row in rows] == [d.text for d in documents]
    inputs, _ = next(iter(make_loader(released / "data/shards/train", context=8, batch_size=2)))
    assert inputs.shape == (2, 8)
    assert "books" in released.run_shell("tokenmill inspect")
    released.run_shell("tokenmill dedup data/filtered -o again")
    assert load_documents(released / "again") == load_documents(released / "data/deduplicated")


def test_project_reruns_without_downloading_or_setting_files_aside(released):
    lock, downloads = (
        (released / "sources.lock").read_bytes(),
        read_file_tree(released / "data/fetched"),
    )
    released.run_shell("git init -q")
    assert {"extract.notes", "report"} <= released.run_jobs("dvc repro")
    assert "Nothing to be done" in released.run_shell("tokenmill run")
    assert (released / "sources.lock").read_bytes() == lock
    book = "books.gutenberg/pg1.txt"
    assert (released / "data/fetched" / book).read_bytes() == downloads[book]
    assert not (released / "data/set-aside").exists()
    assert {path.suffix for path in released.directory.glob("data/*/.stamps/*")} == {".json"}
