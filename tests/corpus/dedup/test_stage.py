"""The dedup stage's output files, ids and command."""

import shutil
from itertools import product

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from prose import SpanishGenerator, join_paragraphs
from support import load_documents, read_file_tree, run_tokenmill, write_documents

from tokenmill.corpus import shuffle
from tokenmill.corpus.dedup import channels, owners, stage
from tokenmill.corpus.dedup.settings import PHASE_NAMES, DedupSettings
from tokenmill.corpus.dedup.stage import deduplicate_documents
from tokenmill.corpus.execution import Execution
from tokenmill.documents import batches, writer
from tokenmill.documents.schema import Document
from tokenmill.errors import TokenmillError


def run_dedup(inputs, output_path, worker_count=1):
    return deduplicate_documents(inputs, output_path, DedupSettings(), worker_count=worker_count)


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """Two directories of many batches, with overlapping texts, exact copies and equal ids."""
    monkeypatch.setattr(writer, "ROW_GROUP_BYTES", 20_000)
    monkeypatch.setattr(batches, "BATCH_BYTES", 20_000)
    generator = SpanishGenerator()
    pool = generator.make_paragraphs(300)
    for name in "ab":
        starts = generator.random.choices(range(290), k=40)
        texts = [join_paragraphs(*pool[start : start + 8], pool[0]) for start in starts]
        write_documents(tmp_path / name, texts)
    return [tmp_path / "a", tmp_path / "b"]


def run_partition(inputs, directory, phase, index, count, **settings):
    execution = Execution(
        work_directory=directory / "work", phase=phase, partition_index=index, partition_count=count
    )
    return stage.run_dedup(inputs, directory / "out", DedupSettings(**settings), execution)


def test_output_is_independent_of_workers_input_order_and_paths(inputs, tmp_path):
    stats = run_dedup(inputs, tmp_path / "first")
    copy = shutil.copytree(inputs[0], tmp_path / "z")
    run_dedup([inputs[1], copy], tmp_path / "second", worker_count=4)
    assert len(stats.total.dropped) == 3
    assert len(read_file_tree(tmp_path / "first")) > 20
    assert read_file_tree(tmp_path / "first") == read_file_tree(tmp_path / "second")


@pytest.mark.parametrize("partition_count", [3, 17])
def test_output_is_independent_of_partitions_and_buffers(
    inputs, tmp_path, monkeypatch, partition_count
):
    run_dedup(inputs, tmp_path / "single")
    for module, name, value in [
        (channels, "MIN_BUCKET_TEXT_BYTES", 30_000),
        (channels, "BUCKET_DOCUMENTS", 20),
        (owners, "BLOCK_BYTES", 1000),
        (owners, "INITIAL_MAX_KEYS", 64),
        (shuffle, "MEMORY_RUNS", 1 << 20),
    ]:
        monkeypatch.setattr(module, name, value)
    for phase, index in product(PHASE_NAMES, range(partition_count)):
        run_partition(inputs, tmp_path, phase, index, partition_count)
    run_partition(inputs, tmp_path, "merge", 0, partition_count)
    assert read_file_tree(tmp_path / "out") == read_file_tree(tmp_path / "single")


def test_phase_rejects_missing_or_foreign_earlier_phase(inputs, tmp_path):
    run_partition(inputs, tmp_path, "sketch", 0, 2)
    with pytest.raises(TokenmillError, match=r"sketch\.2-of-2: missing"):
        run_partition(inputs, tmp_path, "match", 0, 2)
    run_partition(inputs, tmp_path, "sketch", 1, 2, min_run_bytes=500)
    with pytest.raises(TokenmillError, match=r"sketch\.2-of-2: was written with other inputs"):
        run_partition(inputs, tmp_path, "match", 0, 2)


def test_duplicate_input_directory_is_kept_once(tmp_path):
    generator = SpanishGenerator()
    directory = write_documents(tmp_path / "a", [generator.make_text(), generator.make_text()])
    shutil.copytree(directory, tmp_path / "b")
    run_dedup([directory, directory, tmp_path / "b"], tmp_path / "out")
    assert load_documents(tmp_path / "out") == load_documents(directory)


def test_colliding_ids_get_suffixes(dedup):
    names = ["a", "a", "a~2", "a"]
    result = dedup(
        [Document(name, "s", "o", "", f"texto {index}") for index, name in enumerate(names)]
    )
    assert sorted(result.ids) == ["a", "a~2", "a~3", "a~4"]


def test_exact_copy_refers_to_the_suffixed_id(dedup):
    labels = [("b", "uno"), ("a", "uno"), ("a", "un texto más largo")]
    result = dedup([Document(name, "s", "o", "", text) for name, text in labels])
    assert (result.ids, result.drops[0].duplicate_of) == (["a~2", "a"], "a~2")


def test_trimmed_document_keeps_attribution(dedup):
    generator = SpanishGenerator()
    shared, unique_text = generator.make_text(), generator.make_text()
    page = Document(
        "id",
        "wiki",
        "dump.xml",
        "Título",
        join_paragraphs(unique_text, shared),
        "yo",
        "es",
        "u",
        7,
        3,
        "CC",
    )
    assert dedup([join_paragraphs(generator.make_text(20), shared), page]).documents[
        1
    ] == page._replace(text=unique_text)


@pytest.mark.parametrize("texts", [[], [""], ["", ""], ["\n\n"]])
def test_empty_and_blank_inputs(dedup, texts):
    assert dedup(texts).texts == texts[:1]


@pytest.mark.parametrize("unit", ["a", "ja ", "人", "[1]", " "])
def test_highly_repetitive_paragraph_stays_whole(dedup, unit):
    texts = [f"1 {unit * 100_000} 2", f"3 {unit * 90_000} 4"]
    assert dedup(texts).texts in (texts, texts[:1])


def test_external_parquet_is_accepted(tmp_path):
    (tmp_path / "in").mkdir()
    columns = {name: ["a", "b", "c"] for name in ("id", "source", "origin")}
    text = pa.array(["uno", "dos", "uno"], pa.large_string())
    pq.write_table(
        pa.table({**columns, "title": [None] * 3, "text": text}), tmp_path / "in/x.parquet"
    )
    run_dedup([tmp_path / "in"], tmp_path / "out")
    assert [document.text for document in load_documents(tmp_path / "out")] == ["uno", "dos"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": ["uno"]}, "no column 'id'"),
        ({**dict.fromkeys(Document._fields[:4], ("a",)), "text": [None]}, "'text' is null"),
        ({**dict.fromkeys(Document._fields[:4], ("a",)), "text": [b"\xff"]}, "damaged"),
    ],
)
def test_invalid_parquet_error_names_file(tmp_path, columns, message):
    (tmp_path / "in").mkdir()
    pq.write_table(pa.table(columns), tmp_path / "in/x.parquet")
    with pytest.raises(TokenmillError, match=f"x.parquet: .*{message}"):
        run_dedup([tmp_path / "in"], tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.slow
def test_command_prints_counts_and_preserves_files_on_error(tmp_path):
    directory = write_documents(tmp_path / "in", ["uno", "uno", "dos"])
    completed = run_tokenmill("dedup", directory, "-o", tmp_path / "out", "--jobs", 2)
    assert "read 3 documents, kept 2" in completed.stdout

    before = read_file_tree(directory)
    assert "contains the input" in run_tokenmill("dedup", directory, "-o", directory).stderr
    assert read_file_tree(directory) == before

    part = directory / "part-00000.parquet"
    part.write_bytes(part.read_bytes()[:-20])
    failed = run_tokenmill("dedup", directory, "-o", tmp_path / "out")
    assert failed.returncode == 1
    assert failed.stderr.startswith(f"error: {part}: damaged")
    assert len(load_documents(tmp_path / "out")) == 2
