"""The embedding stage: the input layer's throughput on real token ids."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import chain, cycle, islice, repeat
from operator import itemgetter
from pathlib import Path
from textwrap import shorten
from typing import Any

import torch

from tokenmill.dataset.loader import make_loader
from tokenmill.dataset.shards import Shards
from tokenmill.dataset.stream import ShardStream
from tokenmill.dataset.windows import TokenWindows
from tokenmill.embedding.ceiling import Bandwidth, Traffic
from tokenmill.embedding.layer import InputLayer
from tokenmill.embedding.settings import EmbedSettings
from tokenmill.embedding.timing import DeviceTimer
from tokenmill.embedding.variants import (
    OPTIONAL_VARIANTS,
    Variant,
    build_variants,
    verify_gradients,
    verify_output,
)
from tokenmill.embedding.workload import Workload, fit_workload
from tokenmill.errors import TokenmillError
from tokenmill.settings import SettingError
from tokenmill.utils.atomic import write_json
from tokenmill.utils.devices import select_device

#: Device-resident batches used in rotation, so that one batch's rows do not stay in the cache.
RESIDENT_BATCHES = 8


def benchmark_embedding(
    shards: Path,
    output_path: Path,
    settings: EmbedSettings,
    *,
    tokenizer: Path | None = None,
    worker_count: int | None = None,
) -> dict[str, Any]:
    """Write the results to the JSON file `output_path`, and return them.

    Without a `tokenizer` to encode `settings.phrase`, the first tokens of the shards are used.
    """
    opened_shards = Shards(shards, tokenizer=tokenizer, verify=True)
    if opened_shards.manifest.token_count < 2:
        raise TokenmillError(
            f"{shards}: has {opened_shards.manifest.token_count} tokens; a window requires 2"
        )
    if worker_count is not None:
        torch.set_num_threads(worker_count)
    timer = DeviceTimer(select_device(settings.device))
    workload = fit_workload(settings, opened_shards.manifest, timer)
    windows = TokenWindows(ShardStream(opened_shards), workload.context, workload.stride)
    loader = make_loader(
        windows,
        batch_size=workload.batch_size,
        drop_last=True,
        seed=settings.seed,
        device=timer.device,
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        layer = InputLayer(
            workload.vocab_size,
            workload.dimensions,
            workload.context,
            settings.positions,
            inplace=True,
            backend="torch",
        )
    phrase = _embed_phrase(layer, windows, settings.phrase, tokenizer)
    batches = (batch[0] for batch in chain.from_iterable(repeat(loader)))
    try:
        run = _Run(layer, batches, timer, workload, Bandwidth.measure_device(timer, workload))
        for dtype_name in workload.dtypes:
            run.measure_variants(getattr(torch, dtype_name))
            if settings.compile and "fused" in run.errors:
                raise SettingError("compile", f"torch.compile failed: {run.errors['fused']}")
    except RuntimeError as error:
        if not _is_out_of_memory(error):
            raise
        batch_size = workload.batch_size
        problem = (
            f"{timer.name} ran out of memory at a batch of {batch_size}; try {batch_size // 2}"
        )
        raise SettingError("batch_size", problem) from None
    layer.backend = "auto"
    result = {
        "device": {
            "type": timer.device.type,
            "name": timer.name,
            "threads": torch.get_num_threads(),
            "torch": torch.__version__,
            "auto_backend": layer.select_backend(),
        },
        "workload": asdict(run.workload),
        "phrase": phrase,
        **asdict(run.bandwidth),
        "errors": run.errors,
        "cases": _add_speedups(run.cases),
    }
    write_json(output_path, result)
    return result


@dataclass
class _Run:
    """The measurements so far. `errors` has the cause of each optional variant that failed."""

    layer: InputLayer
    loader_batches: Iterator[torch.Tensor]
    timer: DeviceTimer
    workload: Workload
    bandwidth: Bandwidth
    cases: list[dict[str, Any]] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)

    def measure_variants(self, dtype: torch.dtype) -> None:
        self.layer.to(self.timer.device, dtype)
        for name, variant in build_variants(self.layer, self.workload).items():
            try:
                self.cases += list(self._measure_cases(name, variant, dtype))
            except TokenmillError:
                raise
            except Exception as error:  # the compilers' errors have no common base class
                if name not in OPTIONAL_VARIANTS or _is_out_of_memory(error):
                    raise
                self.errors[name] = shorten(f"{type(error).__name__}: {error}", width=300)
        if "fused" in self.errors:
            self.workload = replace(self.workload, compiled=False)

    def _measure_cases(
        self, name: str, variant: Variant, dtype: torch.dtype
    ) -> Iterator[dict[str, Any]]:
        resident_batches = cycle(list(islice(self.loader_batches, RESIDENT_BATCHES)))
        if name not in ("lookup", "eager"):
            verify_output(name, variant, self.layer, next(resident_batches))
        if name == "triton":
            verify_gradients(name, variant, self.layer, next(resident_batches))
        for backward, feed in ((False, "resident"), (False, "loader"), (True, "resident")):
            ids = resident_batches if feed == "resident" else self.loader_batches
            with torch.set_grad_enabled(backward):
                measurement = self.timer.measure_step(
                    _make_step(self.layer, variant, ids, backward), self.workload.iterations
                )
            traffic = Traffic.from_workload(self.workload, dtype, backward=backward)
            seconds, min_seconds = measurement.median, self.bandwidth.compute_min_seconds(traffic)
            yield {
                "variant": name,
                "dtype": str(dtype).removeprefix("torch."),
                "pass": "forward+backward" if backward else "forward",
                "feed": feed,
                "tokens_per_second": round(self.workload.tokens / seconds),
                "ceiling_tokens_per_second": round(self.workload.tokens / min_seconds),
                "ceiling_fraction": round(min_seconds / seconds, 4),
                "gb_per_second": round(traffic.total_bytes / seconds / 1e9, 2),
                "median_ms": round(seconds * 1e3, 4),
                "quartiles_ms": [
                    round(measurement.lower_quartile * 1e3, 4),
                    round(measurement.upper_quartile * 1e3, 4),
                ],
                "peak_mb": measurement.peak_bytes and round(measurement.peak_bytes / 1e6),
            }


def _is_out_of_memory(error: Exception) -> bool:
    return "out of memory" in str(error)  # MPS has no exception class for it


def _make_step(
    layer: InputLayer, variant: Variant, ids: Iterator[torch.Tensor], backward: bool
) -> Callable[[], object]:
    if not backward:
        return lambda: variant(next(ids))
    weight = layer.tokens.weight
    gradient = weight.new_ones(*next(ids).shape, weight.shape[1])

    def run_step() -> None:
        variant(next(ids)).backward(gradient)
        layer.zero_grad()

    return run_step


def _add_speedups(cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return `cases`, each with its throughput relative to the same case of the eager variant."""
    get_key = itemgetter("dtype", "pass", "feed")
    eager_rates = {
        get_key(case): case["tokens_per_second"] for case in cases if case["variant"] == "eager"
    }
    return [
        case | {"speedup": round(case["tokens_per_second"] / max(eager_rates[get_key(case)], 1), 3)}
        for case in cases
    ]


@torch.no_grad()
def _embed_phrase(
    layer: InputLayer, windows: TokenWindows, phrase: str, tokenizer: Path | None
) -> dict[str, Any]:
    text, ids = None, windows[0][0][:8]
    if tokenizer is not None:
        from tokenmill.tokenizer.encoder import Encoder

        if encoded := Encoder(tokenizer).encode(phrase).tolist():
            text, ids = phrase, torch.tensor(encoded[: windows.context])
    vectors = layer(ids)
    return {
        "text": text,
        "ids": ids.tolist(),
        "shape": list(vectors.shape),
        "norms": [round(norm, 4) for norm in vectors.norm(dim=1).tolist()],
        "mean": round(vectors.mean().item(), 6),
        "deviation": round(vectors.std(correction=0).item(), 6),
    }
