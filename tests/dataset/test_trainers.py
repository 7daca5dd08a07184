"""The shards under the real Hugging Face Trainer, Lightning and torchrun."""

import json
import os
import subprocess
import sys
from itertools import chain
from pathlib import Path

import pytest
from id_shards import write_id_shards

from tokenmill import make_loader

ENVIRONMENT = {
    "GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0",
    "HF_HUB_OFFLINE": "1",
    "OMP_NUM_THREADS": "1",
}
TORCHRUN = [
    *("-m", "torch.distributed.run", "--nproc-per-node=2"),
    *("--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"),
]


def run_script(launcher, name, *arguments):
    command = [*launcher, Path(__file__).with_name(name), *arguments]
    subprocess.run(command, env=os.environ | ENVIRONMENT, check=True, timeout=600)


@pytest.fixture(scope="module")
def trainer_results(transformers_python, tmp_path_factory):
    documents = [range(2, 5 + index % 7) for index in range(80)]
    shards = write_id_shards(tmp_path_factory.mktemp("shards"), documents)
    directory = tmp_path_factory.mktemp("runs")
    run_script([transformers_python], "transformers_runs.py", shards, directory)
    return json.loads((directory / "results.json").read_text())


def test_trainer_reduces_loss_without_a_collator(trainer_results):
    losses = trainer_results["losses"]
    assert all(values[-1] < 0.7 * values[0] for values in losses.values())
    assert losses["windows"] == losses["plain"] == pytest.approx(losses["tokenizer"], rel=1e-4)
    evaluation_losses = trainer_results["evaluation_losses"]
    assert evaluation_losses["windows"] == evaluation_losses["plain"] < losses["plain"][0]


def test_trainer_resumes_with_the_same_losses(trainer_results):
    losses = trainer_results["losses"]
    assert losses["resumed"] == pytest.approx(losses["plain"], rel=1e-5)


def test_position_ids_mask_attention_between_documents(trainer_results):
    errors = trainer_results["masking_errors"]
    assert max(errors["masked"], errors["masked_tokenizer"]) < 1e-5 < 1e-2 < errors["plain"]


def test_padding_collator_cannot_disable_the_masking(trainer_results):
    assert "`attention_mask`" in trainer_results["padding_error"]


@pytest.mark.parametrize("world_size", [1, 2], ids=["single_process", "torchrun"])
def test_lightning_resumes_from_every_checkpoint(transformers_python, tmp_path, world_size):
    window_count = 7 * world_size  # four steps per epoch; the last batch is not full
    shards = write_id_shards(tmp_path, [range(2, 2 + window_count)])
    launcher = [transformers_python, *(TORCHRUN if world_size > 1 else [])]
    run_script(launcher, "lightning_runs.py", shards, tmp_path)
    for rank in range(world_size):
        loader = make_loader(shards, 1, batch_size=2, seed=7, rank=rank, world_size=world_size)
        expected = [inputs[:, 0].tolist() for inputs, _ in chain(loader, loader, loader)]
        runs = json.loads((tmp_path / f"rank-{rank}.json").read_text())
        assert {"epoch_end 4", "validation_end 8", "step 5", "max_steps 6"} <= runs.keys()
        assert runs == {
            name: expected if name.startswith("whole") else expected[int(name.split()[1]) :]
            for name in runs
        }
