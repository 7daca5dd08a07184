"""The proxy stage: small models trained on the same bytes, scored in bits per byte."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import torch

from tokenmill.dataset.settings import MixSettings
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.proxy.encoding import encode_passages, ensure_training_shards, find_lossy_text
from tokenmill.proxy.ranking import Json, find_ties, summarize_seeds
from tokenmill.proxy.sample import Texts, count_bytes, read_texts
from tokenmill.proxy.settings import Budget, ProxySettings, resolve_budget
from tokenmill.proxy.training import Run, RunResult, execute_run
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.utils.atomic import compute_sha256, write_json
from tokenmill.utils.devices import select_device
from tokenmill.utils.hardware import get_cpu_name
from tokenmill.utils.parallel import resolve_worker_count
from tokenmill.utils.workers import map_spawned

#: The text is divided into this many steps, unless a step's bytes would be outside the range.
TARGET_STEPS = 2000
MIN_STEP_BYTES, MAX_STEP_BYTES = 1 << 10, 1 << 17
#: The subdirectories of the work directory, one per tokenizer, are named by a SHA-256 digest.
_KEY_PATTERN = "proxy-" + "[0-9a-f]" * 64


def compare_models(
    split_directory: Path,
    tokenizers: Mapping[str, Path],
    output_path: Path,
    settings: ProxySettings,
    *,
    files: Sequence[Path] = (),
    text: TextSettings | None = None,
    mix: MixSettings | None = None,
    allow_absent: bool = False,
    work_directory: Path | None = None,
    worker_count: int | None = None,
) -> Json:
    """Train `settings.seeds` models per tokenizer, and write their scores to `output_path`.

    `files` are scored besides the validation split, and read with the settings `text`. `mix` and
    `allow_absent` are as in `write_shards`. Shards and checkpoints stay in `work_directory` until
    the result is written, so a repeated call resumes.
    """
    if output_path.is_dir():
        raise TokenmillError(f"{output_path}: is a directory; expected the path of an output file")
    work_directory = work_directory or output_path.with_name(f".{output_path.name}.work")
    device = select_device(settings.device)
    budget = resolve_budget(settings, device.type)
    text, mix = text or TextSettings(), mix or MixSettings()
    texts = read_texts(split_directory, files, budget, text, mix, allow_absent=allow_absent)
    source_bytes = {source: count_bytes(passages) for source, passages in texts.train.items()}
    if (train_bytes := sum(source_bytes.values())) < 2 * budget.context_bytes:
        raise TokenmillError(
            f"{split_directory}: {train_bytes:,} bytes of training text are less than two windows "
            f"of context_bytes {budget.context_bytes:,}; add text or raise train_mb"
        )
    encoders, exclusions = _load_encoders(tokenizers, texts, worker_count)
    inputs_digest = _hash_inputs(texts, budget, device)
    runs: list[Run] = []
    for name, encoder in encoders.items():
        key = hashlib.sha256(f"{inputs_digest} {encoder.sha256} {name!a}".encode()).hexdigest()
        directory = work_directory / f"proxy-{key}"
        runs += _prepare_runs(name, encoder, texts, directory, device, budget, settings.seeds)
    results = _execute_runs(runs, device, worker_count)
    scores = {
        run.tokenizer_name: _summarize_runs(run, results[index : index + settings.seeds], texts)
        for index, run in enumerate(runs)
        if run.seed == 0
    }
    device_name = torch.cuda.get_device_name(device) if device.type == "cuda" else get_cpu_name()
    result = {
        "device": {"type": device.type, "name": device_name, "torch": str(torch.__version__)},
        "budget": asdict(budget)
        | {"seeds": settings.seeds, "train_bytes": train_bytes, "sources": source_bytes},
        "tokenizers": [
            {"name": name, **score, "tied_with": find_ties(name, scores)}
            for name, score in scores.items()
        ],
        "excluded": [{"name": name, "reason": reason} for name, reason in exclusions.items()],
    }
    write_json(output_path, result)
    _remove_work_files(work_directory)
    return result


def _load_encoders(
    tokenizers: Mapping[str, Path], texts: Texts, worker_count: int | None
) -> tuple[dict[str, Encoder], dict[str, str]]:
    """Return the tokenizers that can be scored, and the reason for excluding each other one."""
    encoders, exclusions = {}, {}
    for name, path in tokenizers.items():
        if (path / "unavailable.json").exists():
            exclusions[name] = "it could not be downloaded"
        elif (text_name := find_lossy_text(encoder := Encoder(path, worker_count), texts)) is None:
            encoders[name] = encoder
        else:
            exclusions[name] = f"it is lossy: text of {text_name} does not decode to itself"
    if not encoders:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in exclusions.items())
        raise TokenmillError(f"no tokenizer can be scored in bits per byte ({reasons})")
    return encoders, exclusions


def _hash_inputs(texts: Texts, budget: Budget, device: torch.device) -> str:
    """Hash what determines a run besides its tokenizer and seed, so that no stale one resumes."""
    code = sorted(map(compute_sha256, Path(__file__).parent.glob("*.py")))
    digest = hashlib.sha256(repr([budget, device.type, torch.__version__, code]).encode())
    for name, passages in chain(texts.train.items(), texts.scored.items()):
        digest.update(json.dumps([name, list(map(len, passages))]).encode())
        for passage in passages:
            digest.update(passage.encode())
    return digest.hexdigest()


def _prepare_runs(
    name: str,
    encoder: Encoder,
    texts: Texts,
    directory: Path,
    device: torch.device,
    budget: Budget,
    seed_count: int,
) -> list[Run]:
    """Encode the texts, and size a window and a step in bytes, alike for all tokenizers."""
    passages = list(chain.from_iterable(texts.train.values()))
    manifest = ensure_training_shards(encoder, passages, directory / "shards")
    train_bytes = count_bytes(passages)
    context = max(1, round(budget.context_bytes * manifest.token_count / train_bytes))
    step_bytes = min(max(train_bytes / TARGET_STEPS, MIN_STEP_BYTES), MAX_STEP_BYTES)
    batch_size = max(1, round(step_bytes / budget.context_bytes))
    scored_ids = [encode_passages(encoder, text).tokens for text in texts.scored.values()]
    return [
        Run(name, seed, directory, device, budget, encoder.size, context, batch_size, scored_ids)
        for seed in range(seed_count)
    ]


def _execute_runs(
    runs: list[Run], device: torch.device, worker_count: int | None
) -> list[RunResult]:
    """Execute `runs` in order on a GPU, and on a CPU in one process per core."""
    process_count = min(resolve_worker_count(worker_count), len(runs))
    if device.type == "cpu" and process_count > 1:
        return list(map_spawned(execute_run, runs, process_count))
    return list(map(execute_run, runs))


def _summarize_runs(run: Run, results: list[RunResult], texts: Texts) -> Json:
    """Summarize the `results` of all seeds of the tokenizer of `run`."""
    sections: dict[str, Json] = {"sources": {}, "files": {}}
    for index, ((section, name), passages) in enumerate(texts.scored.items()):
        bits_by_seed = [result.bits[index] for result in results]
        sections[section][name] = summarize_seeds(bits_by_seed, count_bytes(passages))
    validation_bits = [sum(result.bits[: len(texts.validation)]) for result in results]
    validation_bytes = sum(map(count_bytes, texts.validation.values()))
    token_count = sum(
        int((ids != run.separator).sum()) for ids in run.scored_ids[: len(texts.validation)]
    )
    return {
        **summarize_seeds(validation_bits, validation_bytes),
        "size": run.separator,
        "bytes_per_token": round(validation_bytes / token_count, 3),
        "context_tokens": run.context,
        **{key: getattr(results[0], key) for key in ("steps", "parameters", "flops")},
        **sections,
    }


def _remove_work_files(work_directory: Path) -> None:
    """Delete the files of this command and of interrupted ones, and no other file."""
    for directory in work_directory.glob(_KEY_PATTERN):
        shutil.rmtree(directory)
    with suppress(OSError):
        work_directory.rmdir()
