"""Which backend `InputLayer` selects."""

import copy
import json
import pickle
import shutil

import pytest
import torch
from torch import nn

from tokenmill import InputLayer, TokenmillError
from tokenmill.embedding import layer as layer_module
from tokenmill.embedding import verification

IDS = torch.tensor([[3, 1, 3], [0, 9, 3]])
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def ignore_arguments(*_):
    return None


@pytest.mark.parametrize("name", verification.SOURCE_NAMES)
def test_only_the_recorded_source_is_verified(name, tmp_path, monkeypatch):
    for source_name in verification.SOURCE_NAMES:
        shutil.copy(verification.RECORD_PATH.with_name(source_name), tmp_path)
    monkeypatch.setattr(verification, "RECORD_PATH", record_path := tmp_path / "verified.json")
    assert not verification.is_source_verified()
    record_path.write_text("<<<<<<< HEAD")
    assert not verification.is_source_verified()
    record_path.write_text(json.dumps({"sha256": verification.compute_source_hash()}))
    source = (tmp_path / name).read_text()
    (tmp_path / name).write_text(source, newline="\r\n")
    assert verification.is_source_verified()
    (tmp_path / name).write_text(f"{source}CHANGED = True\n")
    assert not verification.is_source_verified()


def test_auto_selects_torch_on_a_cpu(monkeypatch):
    monkeypatch.setattr(layer_module, "AUTO_ALLOWS_TRITON", True)
    assert InputLayer(10, 6, 3).select_backend() == "torch"


@needs_cuda
def test_auto_selects_triton_on_cuda_only_if_verified(monkeypatch):
    layer, ids = InputLayer(10, 6, 3).cuda(), IDS.cuda()
    monkeypatch.setattr(layer_module, "AUTO_ALLOWS_TRITON", False)
    assert layer.select_backend() == "torch"
    expected = layer(ids)
    monkeypatch.setattr(layer_module, "AUTO_ALLOWS_TRITON", True)
    assert layer.select_backend() == "triton"
    graphs = []

    def record_graph(graph, inputs):
        graphs.append(graph.print_readable(print_output=False))
        return graph

    assert torch.equal(torch.compile(layer, fullgraph=True, backend=record_graph)(ids), expected)
    assert "tokenmill.embed_tokens" in graphs[0]
    assert "ops.tokenmill" not in torch.export.export(layer, (ids,)).graph_module.code
    assert layer.double().select_backend() == "torch"


@pytest.mark.parametrize(
    "customize",
    [
        lambda layer: layer.tokens.register_forward_hook(ignore_arguments),
        lambda layer: layer.tokens.register_forward_pre_hook(ignore_arguments, with_kwargs=True),
        lambda layer: layer.tokens.register_full_backward_hook(ignore_arguments),
        lambda layer: layer.tokens.register_full_backward_pre_hook(ignore_arguments),
        lambda layer: setattr(layer.tokens, "padding_idx", 0),
        lambda layer: setattr(layer.tokens, "sparse", True),
        lambda layer: setattr(layer.tokens, "forward", layer.tokens.forward),
        lambda layer: setattr(layer, "tokens", nn.Sequential(layer.tokens, nn.Dropout())),
    ],
)
def test_customized_lookup_is_never_bypassed(customize):
    layer = InputLayer(10, 6, 3, backend="triton")
    assert pickle.loads(pickle.dumps(layer)).select_backend() == "triton"
    customize(layer)
    assert layer.select_backend() == copy.deepcopy(layer).select_backend() == "torch"


def test_unknown_backend_raises():
    with pytest.raises(TokenmillError, match=r"backend: .*did you mean 'triton'"):
        InputLayer(10, 6, 3, backend="trition")


@pytest.mark.slow
def test_triton_backend_names_an_unsupported_input(monkeypatch):
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    layer = InputLayer(10, 6, 3, backend="triton")
    with pytest.raises(RuntimeError, match="needs CUDA tensors or TRITON_INTERPRET=1"):
        layer(IDS)
    with pytest.raises(TypeError, match="ids must be int64 or int32"):
        layer(IDS.float())
    with pytest.raises(TypeError, match=r"table is torch\.float64"):
        layer.double()(IDS)
