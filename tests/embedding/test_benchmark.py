import json
import subprocess
import sys
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
import torch

from tokenmill import InputLayer, TokenmillError, make_loader
from tokenmill.dataset.manifest import Manifest, ShardInfo
from tokenmill.embedding import benchmark
from tokenmill.embedding.benchmark import benchmark_embedding
from tokenmill.embedding.settings import EmbedSettings
from tokenmill.embedding.variants import verify_gradients
from tokenmill.embedding.workload import fit_workload

SMALL_SETTINGS = {"dimensions": 32, "context": 16, "batch_size": 4, "iterations": 3}


def make_workload(token_count, device, free_bytes=80e9, **settings):
    manifest = Manifest("", 50_000, 0, "uint16", (ShardInfo("", 1, token_count, 0, ""),))
    timer = SimpleNamespace(
        device=torch.device(device), name="device", get_free_bytes=lambda: int(free_bytes)
    )
    return fit_workload(EmbedSettings(**settings), manifest, timer)


@pytest.mark.slow
def test_every_case_is_measured_with_minimal_dependencies(shards, tmp_path):
    blocked_modules = [
        "snakemake",
        "dvc",
        "pydantic",
        "numba",
        "tokenizers",
        "ruamel",
        "xxhash",
        "tiktoken",
        "lupa",
    ]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({blocked_modules}));"
        "from tokenmill.cli import main; main()"
    )
    options = [f"--{name.replace('_', '-')}={value}" for name, value in SMALL_SETTINGS.items()]
    command = ["bench-embed", shards, "-o", tmp_path / "out.json", "--device=cpu", *options]
    subprocess.run([sys.executable, "-c", script, *command], check=True)
    result = json.loads((tmp_path / "out.json").read_text())
    assert result["device"]["type"] == "cpu"
    assert result["copy_gb_per_second"] > 0
    assert result["errors"] == {}
    assert result["phrase"]["ids"] == list(range(2, 10))
    assert result["phrase"]["shape"] == [8, 32]
    case_keys = {
        (case["variant"], case["dtype"], case["pass"], case["feed"]) for case in result["cases"]
    }
    assert len(case_keys) == 3 * 2 * 3
    for case in result["cases"]:
        assert case["quartiles_ms"][0] <= case["median_ms"] <= case["quartiles_ms"][1]
        assert case["tokens_per_second"] == pytest.approx(64e3 / case["median_ms"], rel=0.05)
        row_bytes = 32 * {"float32": 4, "bfloat16": 2}[case["dtype"]]
        read_rows, written_rows = (0, 64) if case["pass"] == "forward" else (64, 64 + 300)
        min_nanoseconds = row_bytes * (
            read_rows / result["read_gb_per_second"] + written_rows / result["write_gb_per_second"]
        )
        assert case["ceiling_tokens_per_second"] == pytest.approx(64e9 / min_nanoseconds)
        assert case["speedup"] == 1 or case["variant"] != "eager"


def test_variant_with_wrong_output_is_rejected(shards, tmp_path, monkeypatch):
    monkeypatch.setattr(InputLayer, "forward", lambda self, ids: self.tokens(ids))
    with pytest.raises(TokenmillError, match="in-place path differs"):
        benchmark_embedding(
            shards, tmp_path / "out.json", EmbedSettings(device="cpu", **SMALL_SETTINGS)
        )


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_variant_with_wrong_gradient_is_rejected(dtype):
    layer, ids = InputLayer(10, 6, 3).to(dtype), torch.tensor([[3, 1, 3], [0, 9, 3]])
    verify_gradients("triton", layer, layer, ids)

    def embed_with_scaled_gradient(ids):
        vectors = layer(ids)
        vectors.register_hook(lambda gradient: 1.05 * gradient)
        return vectors

    with pytest.raises(TokenmillError, match="gradient of the triton path differs"):
        verify_gradients("triton", embed_with_scaled_gradient, layer, ids)


def test_missing_device_raises(shards, tmp_path):
    with pytest.raises(TokenmillError, match="cuda:99 is not available"):
        benchmark_embedding(shards, tmp_path / "out.json", EmbedSettings(device="cuda:99"))


@pytest.mark.slow
def test_compile_failure_raises_only_if_compile_is_set(shards, tmp_path, monkeypatch):
    def raise_compile_error(graph, inputs):
        raise RuntimeError("no Triton")

    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=raise_compile_error))
    monkeypatch.setattr(
        benchmark,
        "fit_workload",
        lambda settings, *arguments: replace(
            fit_workload(replace(settings, compile=None), *arguments), compiled=True
        ),
    )
    settings = EmbedSettings(device="cpu", **SMALL_SETTINGS)
    result = benchmark_embedding(shards, tmp_path / "out.json", settings)
    assert (len(result["cases"]), result["workload"]["compiled"]) == (18, False)
    assert "no Triton" in result["errors"]["fused"]
    with pytest.raises(TokenmillError, match=r"torch\.compile failed"):
        benchmark_embedding(shards, tmp_path / "out.json", replace(settings, compile=True))


def test_cuda_default_workload_sizes():
    workload = make_workload(10**8, "cuda")
    assert (workload.dimensions, workload.batch_size, workload.context, workload.iterations) == (
        768,
        1024,
        512,
        50,
    )


def test_cpu_default_omits_bfloat16():
    assert make_workload(10**8, "cpu").dtypes == ["float32"]
    assert make_workload(10**8, "cpu", iterations=5).dtypes == ["float32", "bfloat16"]


def test_small_corpus_overlaps_windows_and_skips_compile():
    assert (make_workload(20_000, "cuda").batch_size, make_workload(20_000, "cuda").stride) == (
        1024,
        1,
    )
    assert not make_workload(20_000, "cuda").compiled
    assert (make_workload(9, "cpu").context, make_workload(9, "cpu").batch_size) == (8, 1)


def test_oversized_batch_error_names_maximum():
    with pytest.raises(TokenmillError, match="a batch of 244 would fit"):
        make_workload(10**8, "cuda", free_bytes=2.005e9, batch_size=245)
    assert make_workload(10**8, "cuda", free_bytes=2.005e9).batch_size == 244


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_compiled_variants_run_on_cuda(shards, tmp_path):
    settings = EmbedSettings(device="cuda", compile=True, **SMALL_SETTINGS)
    result = benchmark_embedding(shards, tmp_path / "out.json", settings)
    variants = [case["variant"] for case in result["cases"]]
    assert (variants.count("fused"), variants.count("triton")) == (6, 6), result["errors"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_batches_equal_cpu_batches(shards):
    options = {"context": 16, "stride": 1, "batch_size": 32, "boundaries": True}
    cuda_batches = list(make_loader(shards, device="cuda", **options))
    for actual, expected in zip(cuda_batches, make_loader(shards, **options), strict=True):
        assert all(
            a.is_cuda and torch.equal(a.cpu(), b) for a, b in zip(actual, expected, strict=True)
        )
