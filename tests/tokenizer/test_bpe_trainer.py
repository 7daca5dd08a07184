import json
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.tokenizer.bpe_trainer import UNLIMITED, learn_merges, pack_words
from tokenmill.utils.string_array import StringArray

BYTES = [bytes([byte]) for byte in range(256)]


def learn_with_kernel(counts, size, **limits):
    words = StringArray.from_items(counts)
    word_cells = pack_words(words.data, words.offsets, np.array([*counts.values()], np.int64), size)
    return learn_merges(word_cells, BYTES, **limits)


def learn_with_reference(counts, size, min_frequency, max_length, max_words):
    tokens, merges = list(BYTES), []
    words = [(list(word), count) for word, count in counts.items()]
    while len(tokens) < size:
        pairs = Counter()
        for word, count in words:
            for left, right in pairwise(word):
                joined = tokens[left] + tokens[right]
                if len(joined) <= max_length and len(joined.split()) <= max_words:
                    pairs[left, right] += count
        best_pair = min(pairs, key=lambda pair: (-pairs[pair], pair), default=None)
        if best_pair is None or pairs[best_pair] < min_frequency:
            break
        for word, _ in words:
            for offset in range(len(word)):
                if tuple(word[offset : offset + 2]) == best_pair:
                    word[offset : offset + 2] = [len(tokens)]
        tokens.append(tokens[best_pair[0]] + tokens[best_pair[1]])
        merges.append([*best_pair, pairs[best_pair]])
    return merges


@given(
    counts=st.dictionaries(
        st.text("aab ", min_size=1, max_size=90).map(str.encode), st.integers(1, 5)
    ),
    size=st.integers(256, 300),
    min_frequency=st.integers(0, 4),
    max_length=st.sampled_from([UNLIMITED, 1, 5]),
    max_words=st.sampled_from([UNLIMITED, 1, 2]),
)
def test_merges_match_reference(counts, size, **limits):
    assert learn_with_kernel(counts, size, **limits) == learn_with_reference(counts, size, **limits)


@pytest.mark.parametrize("max_length", [UNLIMITED, 2])
def test_merges_match_reference_with_more_words_than_entries(max_length):
    rng = random.Random(6)
    words = [bytes(rng.choices(b"abcdefgh", k=3)) for _ in range(1000)]
    counts = dict.fromkeys(words, 100) | {bytes([0, index]): 3 for index in range(50)}
    limits = {"min_frequency": 2, "max_length": max_length, "max_words": UNLIMITED}
    assert learn_with_kernel(counts, 350, **limits) == learn_with_reference(counts, 350, **limits)


def test_counts_have_64_bits():
    merges = learn_with_kernel(
        {b"la": 5, b"de": 3_000_000_000, b"des": 3_000_000_000}, 257, min_frequency=2
    )
    assert merges == [[ord("d"), ord("e"), 6_000_000_000]]


def assert_matches_library(oracle, path, texts, **options):
    actual = json.loads(path.read_bytes())["model"]
    expected = oracle("train_bpe", path=path, texts=texts, **options)
    assert len(actual["merges"]) > 100
    assert actual["merges"] == expected["merges"]
    assert actual["vocab"] == expected["vocab"]


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe"])
@pytest.mark.parametrize("split", ["default", "gpt2"])
@pytest.mark.parametrize(("vocab_size", "min_frequency"), [(400, 2), (50_000, 0), (50_000, 3)])
def test_generated_text_matches_library(
    model, split, vocab_size, min_frequency, train, prose, edge_cases, oracle
):
    texts = [*prose, *edge_cases[:3000], "a" * 1000, " " * 777, "ab" * 301, "!\n/" * 40]
    options = {"vocab_size": vocab_size, "min_frequency": min_frequency}
    path = train(texts, model=model, split=split, **options)
    assert_matches_library(oracle, path, texts, **options)


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe"])
def test_max_token_length_matches_library(model, train, prose, oracle):
    path = train(prose, model=model, max_token_length=4)
    assert (
        max(
            map(
                len,
                json.loads(path.read_bytes())["model"]["vocab"].keys() - {"<|endoftext|>", "<unk>"},
            )
        )
        == 4
    )
    # The library's bound is exclusive.
    assert_matches_library(
        oracle, path, prose, vocab_size=50_000, min_frequency=2, max_token_length=5
    )


def test_ids_above_16_bits_match_library(train, oracle):
    rng = random.Random(3)
    texts = [" ".join("".join(rng.choices("abcdefghijklmnop", k=12)) for _ in range(25_000))]
    path = train(texts, vocab_size=70_000, min_frequency=1)
    assert len(json.loads(path.read_bytes())["model"]["vocab"]) == 70_000
    assert_matches_library(oracle, path, texts, vocab_size=70_000, min_frequency=1)


@pytest.mark.parametrize("language", ["es", "en", "zh"])
@pytest.mark.parametrize(
    ("model", "split"), [("byte-bpe", "default"), ("byte-bpe", "gpt2"), ("char-bpe", "default")]
)
def test_real_books_match_library(language, model, split, real_data, train, oracle):
    books = sorted((real_data / "gutenberg" / language).glob("*.txt"))[::2][:25]
    texts = [book.read_bytes()[20_000:50_000].decode(errors="ignore") for book in books]
    path = train(texts, model=model, split=split, vocab_size=8000)
    assert_matches_library(oracle, path, texts, vocab_size=8000, min_frequency=2)
