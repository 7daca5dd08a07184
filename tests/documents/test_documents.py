"""The documents directory, its stats, and queries over drop records."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import load_documents, run_tokenmill, write_documents

from tokenmill.documents import writer
from tokenmill.documents.drops import find_drops
from tokenmill.documents.reader import find_parts, read_drops
from tokenmill.documents.schema import DOCUMENT_SCHEMA, Document
from tokenmill.documents.stats import Counts, StageStats
from tokenmill.documents.writer import PartWriter, create_documents_directory
from tokenmill.errors import TokenmillError

PAGE = Document("w:1", "wiki", "dump.xml", "Ñu", "El ñu.", None, "es", "https://x/1", 7, None, "CC")
BOOK = Document("g:2", "books", "2.txt", "Rimas", "Volverán " * 50, "Bécquer", book=2)


def write_stage(directory):
    with create_documents_directory(directory, []) as temporary_directory:
        with PartWriter(temporary_directory, 0) as part:
            part.write_document(PAGE)
            part.drop_document(PAGE, "language", passage="The \x1b[2Jgnu.\u2028\n")
            part.drop_document(BOOK, "near_copy", duplicate_of="g:1")
        part.stats.notes["missing_templates"]["AFI"] += 2
        part.stats.save(temporary_directory)
    return part.stats


def test_directory_opens_as_pyarrow_dataset(tmp_path):
    write_stage(tmp_path / "out")
    assert pq.read_table(tmp_path / "out").to_pylist() == [PAGE._asdict()]


def test_stats_sum_and_round_trip(tmp_path):
    stats = write_stage(tmp_path / "out")
    assert stats.sources["wiki"].read == Counts(documents=1, passages=1, bytes=7 + 16)
    assert stats.total.read.documents == 2
    assert StageStats.load(tmp_path / "out") == stats
    doubled = StageStats.merge_all([stats, stats])
    assert doubled.total.dropped["near_copy"] == Counts(documents=2, bytes=1000)
    assert doubled.notes["missing_templates"] == {"AFI": 4}


def test_drop_record_has_size_and_excerpt(tmp_path):
    write_stage(tmp_path / "out")
    passage, document_drop = read_drops(tmp_path / "out")
    assert (passage.whole, passage.text) == (False, "The \x1b[2Jgnu.\u2028\n")
    assert (document_drop.whole, document_drop.bytes, document_drop.text) == (
        True,
        500,
        BOOK.text[:300],
    )


def test_write_table_matches_write_document(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "ROW_GROUP_BYTES", 2000)
    rows = [PAGE, BOOK] * 10
    with PartWriter(tmp_path, 0) as part:
        part.write_document(BOOK)
        part.write_table(pa.Table.from_pylist([row._asdict() for row in rows], DOCUMENT_SCHEMA))
    assert load_documents(tmp_path) == [BOOK, *rows]
    assert pq.ParquetFile(tmp_path / "part-00000.parquet").num_row_groups > 2
    assert part.stats == StageStats.load(write_documents(tmp_path / "plain", [BOOK, *rows]))


def test_failed_run_preserves_previous_output(tmp_path):
    def interrupt_stage():
        with (
            create_documents_directory(tmp_path / "out", []) as temporary_directory,
            PartWriter(temporary_directory, 0) as part,
        ):
            part.drop_document(PAGE, "short")
            raise KeyboardInterrupt

    write_documents(tmp_path / "out", [BOOK])
    with pytest.raises(KeyboardInterrupt):
        interrupt_stage()
    assert load_documents(tmp_path) == [BOOK]
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_find_parts_requires_documents_directory(tmp_path):
    with pytest.raises(TokenmillError, match="holds no documents"):
        find_parts([tmp_path])
    with pytest.raises(TokenmillError, match="no such directory"):
        find_parts([tmp_path / "missing"])
    write_documents(tmp_path / ".unfinished", [PAGE])
    write_documents(tmp_path / "empty", [])
    assert find_parts([tmp_path]) == []


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ({}, ["w:1", "g:2"]),
        ({"match": "ñU"}, ["w:1"]),
        ({"match": "2.txt"}, ["g:2"]),
        ({"match": "volverán"}, ["g:2"]),
        ({"match": "g:1"}, ["g:2"]),
        ({"reason": "language"}, ["w:1"]),
        ({"reason": "language", "source": "books"}, []),
    ],
)
def test_find_drops_searches_all_nested_directories(tmp_path, query, ids):
    write_stage(tmp_path / "filter")
    write_documents(tmp_path / "dedup", [PAGE])
    drops = list(find_drops([tmp_path, tmp_path / "filter"], **query))
    assert [(directory.name, drop.id) for directory, drop in drops] == [
        ("filter", id) for id in ids
    ]


def test_dropped_command_prints_and_filters_records(tmp_path):
    write_stage(tmp_path / "out")
    output = run_tokenmill("dropped", tmp_path, "--limit", 1).stdout
    assert "dropped a passage (16 bytes) as language" in output
    assert "and 1 more" in output
    assert "\x1b" not in output
    record = json.loads(run_tokenmill("dropped", tmp_path, "--match", "rimas", "--json").stdout)
    assert (record["folder"], record["duplicate_of"]) == (str(tmp_path / "out"), "g:1")
    assert (
        "did you mean 'near_copy'" in run_tokenmill("dropped", tmp_path, "--reason", "near").stderr
    )


@pytest.mark.parametrize("name", ["_dropped-00000.jsonl.zst", "_ledger.json"])
def test_corrupt_file_error_names_the_file(tmp_path, name):
    write_stage(tmp_path / "out")
    path = tmp_path / "out" / name
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(TokenmillError, match=f"{name}: damaged"):
        list(find_drops([tmp_path]))


def test_optional_columns_may_be_absent(tmp_path):
    names = ["text", "title", "origin", "source", "id"]
    pq.write_table(pa.table({name: [name] for name in names}), tmp_path / "mine.parquet")
    assert load_documents(tmp_path) == [Document(*names[::-1])]
