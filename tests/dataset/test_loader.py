import json
import os
import subprocess
import sys
import tracemalloc
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from id_shards import write_id_shards

from tokenmill import CausalLMDataset, TokenmillError, TokenWindows, make_loader
from tokenmill.dataset import sampler as sampler_module
from tokenmill.dataset.stream import TokenStream

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def make_windows(tmp_path_factory):
    """A factory of `count` windows of one token; window `i` holds the id `i + 2`."""
    cache = {}

    def get_windows(count):
        if count not in cache:
            directory = write_id_shards(tmp_path_factory.mktemp("count"), [range(2, count + 2)])
            cache[count] = TokenWindows(directory, 1)
        return cache[count]

    return get_windows


def get_batch_indices(batches):
    return [(batch[0][:, 0] - 2).tolist() for batch in batches]


def get_window_indices(batches):
    return [index for batch in get_batch_indices(batches) for index in batch]


def test_batches_are_contiguous_shifted_and_independent(tmp_path):
    directory = write_id_shards(tmp_path, [range(2, 12)])
    [(inputs, targets)] = make_loader(directory, context=4, stride=3, batch_size=9, shuffle=False)
    assert inputs.tolist() == [[2, 3, 4, 5], [5, 6, 7, 8], [8, 9, 10, 11]]
    assert targets.view(-1).tolist() == [3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 0]
    targets[:] = -100
    assert inputs.dtype == torch.int64
    assert inputs.min() == 2


def test_each_epoch_is_new_seeded_permutation(make_windows):
    loader = make_loader(make_windows(40), batch_size=7, seed=5)
    first, second = get_window_indices(loader), get_window_indices(loader)
    assert sorted(first) == sorted(second) == list(range(40))
    assert first != second
    assert first == get_window_indices(make_loader(make_windows(40), batch_size=3, seed=5))
    assert first != get_window_indices(make_loader(make_windows(40), batch_size=7, seed=6))
    loader.set_epoch(1)
    assert get_window_indices(loader) == second


@given(
    batch_size=st.integers(1, 9),
    world_size=st.integers(1, 4),
    drop_last=st.booleans(),
    stop=st.integers(1, 40),
    block=st.integers(1, 20),
)
def test_rank_partition_and_resume_match_reference(
    make_windows, batch_size, world_size, drop_last, stop, block
):
    order = get_window_indices(make_loader(make_windows(37), batch_size=37))
    options = {"batch_size": batch_size, "drop_last": drop_last, "world_size": world_size}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampler_module, "SHUFFLE_BLOCK", block)
        for rank in range(world_size):
            rank_order = order[: 37 - 37 % world_size][rank::world_size]
            rank_batches = [
                rank_order[offset : offset + batch_size]
                for offset in range(0, len(rank_order), batch_size)
            ]
            expected = [
                batch for batch in rank_batches if len(batch) == batch_size or not drop_last
            ]
            loader, resumed = (
                make_loader(make_windows(37), rank=rank, **options) for _ in range(2)
            )
            assert len(loader) == len(expected)
            assert get_batch_indices(islice(loader, stop)) == expected[:stop]
            resumed.load_state_dict(loader.state_dict())
            assert get_batch_indices(resumed) == (expected[stop:] or get_batch_indices(loader))


@pytest.mark.parametrize("worker_count", [0, 1, 2])
def test_resume_ignores_prefetched_batches(make_windows, worker_count):
    expected = get_batch_indices(make_loader(make_windows(40), batch_size=4))
    loader = make_loader(make_windows(40), batch_size=4, num_workers=2)
    assert get_batch_indices(islice(loader, 3)) == expected[:3]
    resumed = make_loader(make_windows(40), batch_size=4, num_workers=worker_count)
    resumed.load_state_dict(json.loads(json.dumps(loader.state_dict())))
    random_state = torch.get_rng_state()
    assert get_batch_indices(resumed) == expected[3:]
    assert torch.equal(random_state, torch.get_rng_state())


def test_resumed_epoch_completes_and_next_is_full(make_windows):
    loader, resumed = make_loader(make_windows(8)), make_loader(make_windows(8))
    seen = get_window_indices(islice(loader, 6))
    resumed.load_state_dict(loader.state_dict())
    resumed.set_epoch(0)
    assert sorted(seen + get_window_indices(resumed)) == list(range(8))
    assert get_window_indices(resumed) == get_window_indices(loader)


@pytest.mark.parametrize("saved_after", range(1, 9))
def test_set_epoch_loop_resumes_from_any_step(make_windows, saved_after):
    def iterate_steps(loader, first_epoch):
        for epoch in range(first_epoch, 2):
            loader.set_epoch(epoch)
            yield from (
                (epoch, *get_batch_indices([batch]), loader.state_dict()) for batch in loader
            )

    all_steps = list(iterate_steps(make_loader(make_windows(8), batch_size=2), 0))
    epoch, _, state = all_steps[saved_after - 1]
    resumed = make_loader(make_windows(8), batch_size=2)
    resumed.load_state_dict(state)
    assert list(iterate_steps(resumed, epoch)) == all_steps[saved_after:]


def test_state_has_plain_values_with_numpy_arguments(tmp_path):
    directory = write_id_shards(tmp_path, [range(2, 30)])
    arguments = {"context": 2, "stride": 1, "batch_size": 3, "seed": 5, "rank": 1, "world_size": 2}
    states = []
    for to_integer, to_bool in [(int, bool), (np.int64, np.bool)]:
        converted = {name: to_integer(value) for name, value in arguments.items()}
        loader = make_loader(directory, shuffle=to_bool(True), **converted)
        loader.set_epoch(to_integer(4))
        batch = next(iter(loader))
        states.append(json.dumps([loader.state_dict(), batch[0].tolist()]))
    assert states[0] == states[1]


def test_state_with_different_data_or_seed_is_rejected(make_windows):
    state = make_loader(make_windows(8)).state_dict()
    with pytest.raises(TokenmillError, match="seed 0; this loader has 1"):
        make_loader(make_windows(8), seed=1).load_state_dict(state)
    with pytest.raises(TokenmillError, match="data"):
        make_loader(make_windows(13)).load_state_dict(state)


@pytest.mark.slow
def test_two_real_ranks_of_two_workers_read_disjoint_data(tmp_path):
    directory = write_id_shards(tmp_path, [range(2, 15)])
    script = """
import sys, torch.distributed, tokenmill
directory, store, rank = sys.argv[1:]
torch.distributed.init_process_group("gloo", f"file://{store}", rank=int(rank), world_size=2)
loader = tokenmill.make_loader(directory, 1, batch_size=2, num_workers=2)
print([inputs[:, 0].tolist() for inputs, _ in loader])
torch.distributed.barrier()
torch.distributed.destroy_process_group()
"""
    command = [sys.executable, "-c", script, directory, tmp_path / "store"]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
    ranks = [
        subprocess.Popen([*command, rank], stdout=subprocess.PIPE, env=environment) for rank in "01"
    ]
    first, second = (json.loads(rank.communicate(timeout=200)[0]) for rank in ranks)
    assert len(first) == len(second) == 3
    assert len({token_id for batch in first + second for token_id in batch}) == 12


def test_shuffle_allocates_no_memory_per_window(tmp_path):
    windows = TokenWindows(write_id_shards(tmp_path, [[2, 3, 4] * 40_000] * 9), 8, 1)
    tracemalloc.start()
    assert sum(1 for _ in islice(make_loader(windows, batch_size=64), 500)) == 500
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(windows)


def test_boundaries_give_document_indices_per_row(tmp_path):
    directory = write_id_shards(tmp_path, [[2, 3], [4], [5, 6, 7]])
    [(inputs, _, documents)] = make_loader(directory, 7, boundaries=True)
    assert inputs.tolist() == [[2, 3, 0, 4, 0, 5, 6]]
    assert documents.tolist() == [[0, 0, 0, 1, 1, 2, 2]]


@given(
    lengths=st.lists(st.integers(1, 6), min_size=5, max_size=9),
    beginning=st.sampled_from([None, 0, 1]),
    context=st.integers(1, 9),
    device=st.sampled_from(["cpu", "auto"]),
)
def test_boundary_tensors_match_the_document_lengths(lengths, beginning, context, device):
    rows = [[beginning] * (beginning is not None) + [7] * length + [0] for length in lengths]
    tokens = np.concatenate(rows).astype(np.uint16)
    owners = [index for index, row in enumerate(rows) for _ in row]
    windows = TokenWindows(TokenStream([tokens], 0, "", beginning), context, stride=1)
    options = {"boundaries": True, "position_ids": True, "cu_seqlens": True, "device": device}
    [batch] = make_loader(windows, batch_size=99, shuffle=False, **options)
    documents, positions, offsets = batch[2:]
    spans = [owners[start : start + context] for start in range(len(windows))]
    assert documents.tolist() == [[owner - span[0] for owner in span] for span in spans]
    assert positions.tolist() == [[i - span.index(o) for i, o in enumerate(span)] for span in spans]
    sizes = [span.count(owner) for span in spans for owner in sorted(set(span))]
    assert offsets.tolist() == [0, *accumulate(sizes)]
    assert (positions.dtype, offsets.dtype) == (torch.int64, torch.int32)
    assert len({tensor.device for tensor in batch}) == 1


def test_causal_lm_items_have_no_label_at_a_document_start(tmp_path):
    directory = write_id_shards(tmp_path, [[2, 3], [4], [5, 6, 7]])
    [item] = CausalLMDataset(directory, 7, position_ids=True)
    assert item.pop("attention_mask") is None
    assert {name: tensor.tolist() for name, tensor in item.items()} == {
        "input_ids": [2, 3, 0, 4, 0, 5, 6],
        "labels": [-100, 3, 0, -100, 0, -100, 6],
        "position_ids": [0, 1, 2, 0, 1, 0, 1],
    }


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"batch_size": 9, "drop_last": True}, "8 windows, but one step requires 9"),
        ({"batch_size": 0}, "batch_size"),
        ({"rank": 2, "world_size": 2}, "rank"),
        ({"device": "cuda:99"}, "cuda:99 is not available"),
        ({"device": "gpu"}, "did you mean"),
    ],
)
def test_invalid_options_are_rejected(make_windows, options, message):
    with pytest.raises(TokenmillError, match=message):
        make_loader(make_windows(8), **options)


@pytest.mark.slow
def test_example_gpt_reduces_loss(tmp_path):
    directory = write_id_shards(tmp_path, [range(2, 40)] * 60)
    script = [sys.executable, ROOT / "examples/tiny_gpt.py", directory, "--steps", "40"]
    lines = subprocess.check_output(script, text=True).splitlines()
    first, last = (float(line.split()[-1]) for line in (lines[0], lines[-1]))
    assert last < first / 2


@pytest.mark.slow
def test_workers_start_from_a_script_without_a_main_guard(tmp_path):
    directory = write_id_shards(tmp_path, [range(2, 6)])
    (tmp_path / "train.py").write_text(
        "import sys, tokenmill\n"
        "loader = tokenmill.make_loader(sys.argv[1], 1, shuffle=False, num_workers=2)\n"
        "print([inputs.item() for inputs, _ in loader])"
    )
    command = [sys.executable, "-W", "always", tmp_path / "train.py", directory]
    completed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert completed.stdout == "[2, 3, 4, 5]\n"
    assert "fork" not in completed.stderr
