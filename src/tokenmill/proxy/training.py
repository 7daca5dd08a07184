"""One run: a model trained for one epoch on one tokenizer's shards, and then scored."""

import json
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tokenmill.dataset.loader import Loader, make_loader
from tokenmill.dataset.stream import Ids
from tokenmill.errors import TokenmillError
from tokenmill.proxy.checkpoints import Stateful, load_checkpoint, save_checkpoint
from tokenmill.proxy.model import GPT
from tokenmill.proxy.scoring import count_bits
from tokenmill.proxy.settings import Budget
from tokenmill.utils.atomic import write_json
from tokenmill.utils.progress import Progress

CHECKPOINT_INTERVAL_SECONDS = 30.0
#: The peak learning rate is this divided by the square root of the model's width.
LEARNING_RATE_SCALE = 0.04
#: The fractions of the steps in which the learning rate rises from zero, and falls to zero.
WARMUP_FRACTION, DECAY_FRACTION = 0.05, 0.6
#: Logits held at once. On a CPU, a tensor of 32 MB or more is mapped anew on every allocation.
MAX_CUDA_LOGITS, MAX_CPU_LOGITS = 1 << 28, 7 << 20
#: Tensor cores are several times slower on a vocabulary whose size is not aligned.
VOCAB_ALIGNMENT = 64


@dataclass(frozen=True)
class Run:
    """`directory` has the training `shards`, and receives the checkpoint and the result."""

    tokenizer_name: str
    seed: int
    directory: Path
    device: torch.device
    budget: Budget
    #: The id between passages, which is the largest.
    separator: int
    #: Tokens per window, and windows per step.
    context: int
    batch_size: int
    scored_ids: list[Ids]

    @property
    def label(self) -> str:
        return f"{self.tokenizer_name}, seed {self.seed}"


@dataclass(frozen=True)
class RunResult:
    #: For each of `Run.scored_ids`.
    bits: list[float]
    parameters: int
    steps: int
    flops: int


def execute_run(run: Run) -> RunResult:
    """Train and score a model. A run that was interrupted continues from its files."""
    result_path = run.directory / f"seed-{run.seed}.json"
    if not result_path.exists():
        with _configure_torch(run):
            result = _train_and_score(run, checkpoint_path := result_path.with_suffix(".pt"))
        write_json(result_path, asdict(result))
        checkpoint_path.unlink(missing_ok=True)
    return RunResult(**json.loads(result_path.read_bytes()))


def train_model(model: GPT, loader: Loader, checkpoint_path: Path, label: str) -> None:
    """Train for one epoch of `loader`, from the checkpoint if there is one."""
    matrices = [parameter for parameter in model.parameters() if parameter.ndim == 2]
    gains = [parameter for parameter in model.parameters() if parameter.ndim != 2]
    groups = [{"params": matrices, "weight_decay": 0.1}, {"params": gains, "weight_decay": 0.0}]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.95), fused=True)
    components: dict[str, Stateful] = {"model": model, "optimizer": optimizer, "loader": loader}
    first_step, step_count = load_checkpoint(checkpoint_path, components), len(loader)
    checkpoint_time = time.monotonic()
    with Progress(label, step_count, unit="steps") as progress:
        progress.add_skipped(first_step)
        for step, batch in enumerate(islice(loader, step_count - first_step), first_step):
            for group in optimizer.param_groups:
                group["lr"] = compute_learning_rate(model.width, (step + 0.5) / step_count)
            optimizer.zero_grad()
            accumulate_gradients(model, *batch)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            progress.add_completed()
            if time.monotonic() - checkpoint_time >= CHECKPOINT_INTERVAL_SECONDS:
                save_checkpoint(checkpoint_path, components, step + 1)
                checkpoint_time = time.monotonic()


def compute_learning_rate(width: int, completed_fraction: float) -> float:
    factor = min(completed_fraction / WARMUP_FRACTION, 1, (1 - completed_fraction) / DECAY_FRACTION)
    return factor * LEARNING_RATE_SCALE / math.sqrt(width)


def accumulate_gradients(model: GPT, inputs: Tensor, targets: Tensor) -> None:
    """Backpropagate the mean cross-entropy, in chunks of rows: the logits dominate the memory."""
    with _enable_autocast(inputs.device):
        hidden = model.compute_hidden_states(inputs).flatten(0, 1)
    row_count = _count_logit_rows(model, inputs.device)
    chunks = [chunk.requires_grad_() for chunk in hidden.detach().split(row_count)]
    for chunk, chunk_targets in zip(chunks, targets.flatten().split(row_count), strict=True):
        with _enable_autocast(inputs.device):
            logits = model.compute_logits(chunk)
        # Outside autocast, which would double the memory traffic with a float32 copy of the logits.
        loss = functional.cross_entropy(logits, chunk_targets, reduction="sum")
        (loss.float() / targets.numel()).backward()
    hidden.backward(torch.cat([chunk.grad for chunk in chunks if chunk.grad is not None]))


def _train_and_score(run: Run, checkpoint_path: Path) -> RunResult:
    vocab_size = math.ceil((run.separator + 1) / VOCAB_ALIGNMENT) * VOCAB_ALIGNMENT
    model = GPT(vocab_size, run.budget.layers, run.budget.width).to(run.device)
    loader = make_loader(
        run.directory / "shards",
        run.context,
        batch_size=run.batch_size,
        seed=run.seed,
        device=run.device,
        world_size=1,
    )
    train_model(model, loader, checkpoint_path, run.label)
    with _enable_autocast(run.device):
        bits = [
            count_bits(
                model,
                torch.from_numpy(ids.astype(np.int64)).to(run.device),
                separator=run.separator,
                context=run.context,
                batch_size=max(1, _count_logit_rows(model, run.device) // run.context),
            )
            for ids in run.scored_ids
        ]
    if not all(map(math.isfinite, bits)):
        raise TokenmillError(f"{run.label}: training diverged; reduce layers or width")
    flops = model.count_flops_per_token(run.context) * run.context * len(loader.windows)
    return RunResult(bits, model.count_parameters(), len(loader), flops)


@contextmanager
def _configure_torch(run: Run) -> Iterator[None]:
    """Seed torch, and use one thread, since the thread count changes the order of float sums."""
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(run.seed)
            yield
    except torch.OutOfMemoryError as error:
        raise TokenmillError(
            f"{run.label}: {run.device} ran out of memory; reduce layers, width or context_bytes"
        ) from error
    finally:
        torch.set_num_threads(thread_count)


def has_bfloat16(device: torch.device) -> bool:
    """Return whether `device` is a GPU with bfloat16 in hardware. Any other trains in float32."""
    return device.type == "cuda" and torch.cuda.get_device_capability(device) >= (8, 0)


def _enable_autocast(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def _count_logit_rows(model: GPT, device: torch.device) -> int:
    return (MAX_CUDA_LOGITS if device.type == "cuda" else MAX_CPU_LOGITS) // model.vocab_size
