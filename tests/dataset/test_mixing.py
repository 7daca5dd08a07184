import json
import random
from collections import Counter

import pyarrow.dataset
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prose import SpanishGenerator
from support import read_file_tree, run_tokenmill, write_documents, write_numeral_tokenizer

from tokenmill import TokenmillError
from tokenmill.dataset import mixing, spool
from tokenmill.dataset.settings import MixSettings, ShardSettings
from tokenmill.dataset.write import write_shards
from tokenmill.documents.schema import Document
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.train import train_tokenizer


def generate_documents(source, count, max_length=60):
    """Return documents of numerals, whose lengths vary widely."""
    rng = random.Random(source)
    lengths = [round(max_length ** rng.random()) for _ in range(count)]
    texts = [" ".join(map(str, rng.choices(range(2, 99), k=length))) for length in lengths]
    return [Document(f"{source}:{i}", source, "", "", text) for i, text in enumerate(texts)]


DOCUMENTS = [
    *generate_documents("books", 300),
    *generate_documents("web", 2000),
    *generate_documents("wiki", 900),
]
TEXTS = {document.id: document.text for document in DOCUMENTS}
MIX = MixSettings(weights={"books": 2.5, "web": 0.3})


def read_rows(directory):
    return pyarrow.dataset.dataset(directory, format="arrow").to_table().to_pylist()


def count_tokens(rows):
    counts = Counter()
    for row in rows:
        counts[row["source"]] += len(row["input_ids"])
    return counts


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write_documents(tmp_path_factory.mktemp("corpus"), DOCUMENTS)


@pytest.fixture(scope="module")
def tokenizer(tmp_path_factory):
    return write_numeral_tokenizer(tmp_path_factory.mktemp("tokenizer"), 99)


@pytest.fixture
def mix_rows(corpus, tokenizer, tmp_path, monkeypatch):
    """A function that writes `tmp_path/out` in several blocks, and returns its rows."""
    monkeypatch.setattr(spool, "RUN_BYTES", 1)
    monkeypatch.setattr(mixing, "MIN_BLOCK_BYTES", 20_000)

    def write_rows(mix, inputs=(corpus,), tokenizer=tokenizer, worker_count=None, **options):
        arguments = inputs, tokenizer, tmp_path / "out", ShardSettings(**options)
        write_shards(*arguments, mix=mix, worker_count=worker_count)
        return read_rows(tmp_path / "out")

    return write_rows


def test_weight_gives_whole_passes_and_a_sample(mix_rows):
    rows = mix_rows(MIX)
    assert all(row["input_ids"] == [*map(int, TEXTS[row["id"]].split()), 0] for row in rows)
    copies = Counter(row["id"] for row in rows)
    for source, expected in {"books": {2, 3}, "web": {0, 1}, "wiki": {1}}.items():
        assert {copies[doc.id] for doc in DOCUMENTS if doc.source == source} == expected


@settings(max_examples=25)
@given(
    document_counts=st.tuples(*[st.sampled_from([1, 3, 20, 100])] * 2),
    weights=st.tuples(*[st.floats(0.1, 4)] * 2),
    seed=st.integers(0, 2**64 - 1),
)
def test_shares_match_weights_for_any_document_count(
    tokenizer, tmp_path_factory, document_counts, weights, seed
):
    directory, rng = tmp_path_factory.mktemp("shares"), random.Random(seed)
    documents, expected = [], Counter()
    for source, count, weight in zip("ab", document_counts, weights, strict=True):
        for index in range(count):
            length = rng.randrange(2000, 8000) // count
            documents.append(Document(f"{source}:{index}", source, "", "", "5 " * length))
            expected[source] += weight * (length + 1)
    mix = MixSettings(weights=dict(zip("ab", weights, strict=True)))
    inputs = [write_documents(directory / "in", documents)]
    write_shards(inputs, tokenizer, directory / "out", ShardSettings(seed=seed), mix=mix)
    counts = count_tokens(read_rows(directory / "out"))
    for source in "ab":
        assert counts[source] == pytest.approx(expected[source], rel=0.02)
        share = expected[source] / expected.total()
        assert counts[source] / counts.total() == pytest.approx(share, rel=0.02)


@pytest.mark.parametrize(
    ("weight", "max_passes", "expected_passes"), [(1, 0.4, 0.4), (3, 1.7, 1.7), (2, 5, 2)]
)
def test_max_mb_limits_the_text_with_its_repeats(mix_rows, weight, max_passes, expected_passes):
    size = sum(len(document.text) for document in DOCUMENTS if document.source == "web")
    rows = mix_rows(MixSettings(weights={"web": weight}, max_mb={"web": max_passes * size / 1e6}))
    written = sum(len(TEXTS[row["id"]]) for row in rows if row["source"] == "web")
    assert 0.99 * expected_passes * size < written <= round(expected_passes * size)


def test_every_part_of_the_order_has_the_overall_shares(mix_rows):
    rows = mix_rows(MIX)
    shares = Counter(row["source"] for row in rows)
    for part in (rows[: len(rows) // 3], rows[-len(rows) // 3 :]):
        counts = Counter(row["source"] for row in part)
        for name, count in shares.items():
            assert counts[name] / len(part) == pytest.approx(count / len(rows), abs=0.05)
        book_ids = [row["id"] for row in part if row["source"] == "books"]
        assert len(set(book_ids)) > 0.9 * len(book_ids)


def test_seed_selects_the_order_and_a_larger_sample_contains_a_smaller_one(mix_rows):
    def list_ids(weight, seed):
        return [row["id"] for row in mix_rows(MixSettings(weights={"web": weight}), seed=seed)]

    first, second, smaller = list_ids(1, 0), list_ids(1, 1), set(list_ids(0.3, 0))
    assert sorted(first) == sorted(second) == sorted(TEXTS)
    assert len({tuple(first), tuple(second), tuple(TEXTS)}) == 3
    assert smaller < set(list_ids(0.5, 0))
    assert smaller != set(list_ids(0.3, 1))


def test_bytes_do_not_depend_on_workers_partitions_or_input_order(mix_rows, tmp_path):
    mix_rows(MIX, worker_count=1, max_tokens=9000)
    expected = read_file_tree(tmp_path / "out")
    assert len(expected) > 3
    shuffled = random.Random(0).sample(DOCUMENTS, len(DOCUMENTS))
    inputs = [write_documents(tmp_path / f"in{i}", shuffled[i::5]) for i in range(5)]
    mix_rows(MIX, inputs, worker_count=3, max_tokens=9000)
    assert read_file_tree(tmp_path / "out") == expected


def test_identical_documents_are_sampled_individually(mix_rows, tmp_path):
    inputs = [write_documents(tmp_path / "in", [Document("same", "web", "", "", "2 3")] * 100)]
    assert len(mix_rows(MixSettings(weights={"web": 1.3}), inputs)) == 130


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        (SpanishGenerator().make_text(600), "\n"),
        (SpanishGenerator().make_text(100).replace("\n", " "), " "),
        ("".join(map(chr, range(0x4E00, 0x5E00))), ""),
    ],
    ids=["lines", "words", "characters"],
)
def test_long_document_is_truncated_at_a_boundary(mix_rows, tmp_path, text, separator):
    inputs, path = [write_documents(tmp_path / "in", [text])], tmp_path / "tokenizer.json"
    train_tokenizer(inputs, path, TrainSettings(vocab_size=300), jobs=1)
    encoder, max_bytes = Encoder(path), len(text.encode()) // 2
    for mix in (MixSettings(weights={"test": 0.5}), MixSettings(max_mb={"test": max_bytes / 1e6})):
        [row] = mix_rows(mix, inputs, path, beginning="<|endoftext|>")
        first, *ids, last = row["input_ids"]
        prefix = encoder.decode(ids)
        assert first == last == encoder.end_of_text
        assert text.startswith(prefix)
        assert separator in text[len(prefix) - 1 : len(prefix) + 1]
        if mix.max_mb:
            assert 0.98 * max_bytes < len(prefix.encode()) <= max_bytes
        else:
            assert len(ids) == pytest.approx(len(encoder.encode(text)) / 2, rel=0.02)


def test_command_reports_tokens_and_passes_by_source(corpus, tokenizer, tmp_path):
    options = ["--weight", "books=2", "--weight", "web=0", "--max-mb", "absent=1", "--allow-absent"]
    completed = run_tokenmill("shard", corpus, "-t", tokenizer, *options, "-o", tmp_path)
    assert completed.returncode == 0, completed.stderr
    assert sorted(read_file_tree(tmp_path)) == ["_manifest.json", "shard-00000.arrow"]
    counts = count_tokens(read_rows(tmp_path))
    sources = json.loads((tmp_path / "_manifest.json").read_text())["sources"]
    assert {name: (s["documents"], s["tokens"], s["passes"]) for name, s in sources.items()} == {
        "books": (600, counts["books"], 2),
        "web": (0, 0, 0),
        "wiki": (900, counts["wiki"], 1),
    }
    assert f"books: {counts['books']:,} tokens" in completed.stdout


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        ({"boks": 2}, {}, "'boks' is not valid; did you mean 'books'"),
        ({"web": -1}, {}, "smallest valid is 0"),
        ({"web": float("nan")}, {}, "smallest valid is 0"),
        ({"web": 1e6}, {}, "largest valid is 1000"),
        ({"web": 2}, {"shuffle": False}, "shuffle: must be enabled, since 'web'"),
        ({"books": 0, "web": 0, "wiki": 0}, {}, "select no text"),
    ],
)
def test_invalid_mix_is_rejected_and_writes_nothing(mix_rows, tmp_path, weights, options, message):
    with pytest.raises(TokenmillError, match=message):
        mix_rows(MixSettings(weights=weights), **options)
    assert not list(tmp_path.iterdir())


def test_unknown_source_of_a_text_file_is_rejected(mix_rows, tmp_path):
    (tmp_path / "a.txt").write_text("2 3")
    with pytest.raises(TokenmillError, match="did you mean 'text'"):
        mix_rows(MixSettings(weights={"a": 2}), [tmp_path / "a.txt"])
