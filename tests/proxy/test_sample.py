import random
from collections import Counter

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.dataset.settings import MixSettings
from tokenmill.errors import TokenmillError
from tokenmill.proxy.sample import count_bytes, sample_passages, split_passages

PASSAGE_BYTES = 60


def sample_sources(sizes, max_bytes, **mix):
    """Sample sources with `sizes` documents, each of which is one passage and holds its index."""
    rows = [
        {"source": source, "text": f"{index:0{random.Random(index).randint(20, PASSAGE_BYTES)}}"}
        for source, size in sizes.items()
        for index in range(size)
    ]
    table = pa.Table.from_pylist(rows)
    return sample_passages(lambda: [table], max_bytes, MixSettings(**mix), max_length=PASSAGE_BYTES)


@given(st.text("ab ñ中\n", max_size=200), st.integers(1, 40))
def test_passages_are_bounded_and_lose_only_whitespace(text, max_length):
    passages = list(split_passages(text, max_length))
    assert all(0 < len(passage) <= max_length for passage in passages)
    assert all(passage in text for passage in passages)
    assert "".join("".join(passages).split()) == "".join(text.split())


def test_passages_end_at_a_line_end_before_a_space():
    assert list(split_passages("uno dos tres\ncuatro y cinco seis siete ocho", 21)) == [
        *("uno dos tres", "cuatro y cinco seis", "siete ocho")
    ]


def test_sample_is_proportional_evenly_spaced_and_has_every_source():
    sample = sample_sources({"large": 3000, "small": 1000, "tiny": 1}, 16_000)
    assert count_bytes(sample["large"]) == pytest.approx(12_000, abs=100)
    assert count_bytes(sample["small"]) == pytest.approx(4000, abs=100)
    assert len(sample["tiny"]) == 1
    counts_by_third = Counter(int(passage) // 1000 for passage in sample["large"])
    assert list(counts_by_third.values()) == pytest.approx([100] * 3, abs=10)


def test_small_corpus_is_used_once():
    assert list(map(int, sample_sources({"a": 200}, 1e6)["a"])) == list(range(200))


def test_weights_repeat_sample_and_omit_sources():
    sizes, passes = dict.fromkeys("abc", 1000), {"a": 2.5, "b": 0.5, "c": 0}
    source_bytes = count_bytes(sample_sources({"a": 1000}, 1e6)["a"])
    for max_bytes, scale in ((1e6, 1), (0.3 * source_bytes, 0.1)):
        sample = sample_sources(sizes, max_bytes, weights=passes)
        expected = {source: scale * passes[source] * source_bytes for source in "ab"}
        actual = {source: count_bytes(passages) for source, passages in sample.items()}
        assert actual == pytest.approx(expected, abs=PASSAGE_BYTES)


def test_size_limit_applies_and_a_misspelled_source_is_rejected():
    sample = sample_sources({"books": 1000}, 1e6, max_mb={"books": 0.005})
    assert count_bytes(sample["books"]) == pytest.approx(5000, abs=PASSAGE_BYTES)
    with pytest.raises(TokenmillError, match="did you mean 'books'"):
        sample_sources({"books": 10}, 1e6, weights={"book": 2})
