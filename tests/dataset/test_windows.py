import pickle
import sys

import numpy as np
import pytest
import tiktoken
from hypothesis import given
from hypothesis import strategies as st
from id_shards import write_id_shards
from torch.utils.data import DataLoader

from tokenmill import TokenmillError, TokenWindows
from tokenmill.dataset.shuffle import permute_positions

DOCUMENTS = [
    list(range(2 + 9 * index, 2 + 9 * index + length))
    for index, length in enumerate([5, 0, 1, 9] * 3)
]
TOKENS = [token_id for ids in DOCUMENTS for token_id in [*ids, 0]]


@pytest.fixture(scope="module")
def shard_directory(tmp_path_factory):
    return write_id_shards(tmp_path_factory.mktemp("windows"), DOCUMENTS, max_tokens=6)


def convert_to_lists(pairs):
    return [(inputs.tolist(), targets.tolist()) for inputs, targets in pairs]


@given(context=st.integers(1, len(TOKENS) - 1), stride=st.integers(1, 70))
@pytest.mark.slow
def test_windows_equal_slices_of_a_list(shard_directory, context, stride):
    assert convert_to_lists(TokenWindows(shard_directory, context, stride)) == [
        (TOKENS[offset : offset + context], TOKENS[offset + 1 : offset + context + 1])
        for offset in range(0, len(TOKENS) - context, stride)
    ]


def test_negative_index_counts_from_end(shard_directory):
    assert TokenWindows(shard_directory, 3, 1)[-1][1].tolist() == TOKENS[-3:]


def test_too_few_tokens_error_names_count_and_context(shard_directory):
    with pytest.raises(TokenmillError, match=f"has {len(TOKENS)} tokens.*context 100"):
        TokenWindows(shard_directory, 100)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="support.py requires Python 3.14")
def test_windows_from_a_string(tmp_path):
    from support import write_numeral_tokenizer

    tokenizer, text = write_numeral_tokenizer(tmp_path, 9), "2 3 <|endoftext|> 4 5"
    allowed = TokenWindows.from_text(text, tokenizer, 2, allowed_special={"<|endoftext|>"})
    assert convert_to_lists(pickle.loads(pickle.dumps(allowed))) == [
        ([2, 3], [3, 0]),
        ([0, 4], [4, 5]),
    ]
    assert convert_to_lists(TokenWindows.from_text(text, str(tokenizer), 4)) == [
        ([2, 3, 1, 4], [3, 1, 4, 5])
    ]


def test_windows_from_a_string_with_tiktoken():
    ranks = {bytes([byte]): byte for byte in range(256)}
    encoding = tiktoken.Encoding(
        "x", pat_str=".", mergeable_ranks=ranks, special_tokens={"<>": 256}
    )
    assert TokenWindows.from_text("a<>", encoding, 2)[0][1].tolist() == [60, 62]
    assert TokenWindows.from_text("a<>", encoding, 1, allowed_special="<>")[0][1].tolist() == [256]


@pytest.mark.slow
def test_torch_data_loader_accepts_windows(shard_directory):
    windows = TokenWindows(shard_directory, 4, 3)
    loader = DataLoader(windows, batch_size=5, num_workers=1, multiprocessing_context="spawn")
    assert convert_to_lists(
        pair for batch in loader for pair in zip(*batch, strict=True)
    ) == convert_to_lists(windows)


@pytest.mark.slow
def test_pickle_size_is_independent_of_window_count(tmp_path):
    windows = TokenWindows(write_id_shards(tmp_path, [[2, 3, 4] * 40_000] * 9), 8, 1)
    assert len(windows) > 1_000_000
    assert len(pickle.dumps(windows)) < 1000


def test_unpickling_rejects_replaced_shards(tmp_path):
    pickled = pickle.dumps(TokenWindows(write_id_shards(tmp_path, [[2, 3, 4]]), 2))
    write_id_shards(tmp_path, [[4, 3, 2]])
    with pytest.raises(TokenmillError, match="changed"):
        pickle.loads(pickled)


@given(size=st.integers(1, 3000), seed=st.integers(), epoch=st.integers(0, 99))
def test_shuffle_is_permutation(size, seed, epoch):
    assert sorted(permute_positions(np.arange(size), size, seed, epoch)) == list(range(size))


def test_shuffle_is_uniform():
    first_pairs = [permute_positions(np.arange(2), 5, seed, 0) for seed in range(1000)]
    counts = np.unique(first_pairs, axis=0, return_counts=True)[1]
    assert len(counts) == 20
    assert ((counts - 50) ** 2 / 50).sum() < 44  # chi-squared, 19 degrees of freedom, p = 0.001
    order = permute_positions(np.arange(10_000), 10**10, 0, 0)
    assert abs(np.corrcoef(order[:-1], order[1:])[0, 1]) < 0.03
    assert np.histogram(order, 10, (0, 10**10))[0].min() > 900


def test_permutation_is_stable_across_versions():
    """Saved loader states depend on it."""
    assert permute_positions(np.arange(8), 1000, 0, 0).tolist() == [
        113,
        654,
        135,
        144,
        87,
        717,
        670,
        372,
    ]
