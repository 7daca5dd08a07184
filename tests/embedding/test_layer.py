import math

import pytest
import torch
from torch.nn.modules.module import register_module_forward_hook

from tokenmill import InputLayer
from tokenmill.utils.hardware import has_compiler

IDS = torch.tensor([[3, 1, 3], [0, 9, 3]])
needs_compiler = pytest.mark.skipif(not has_compiler(), reason="needs a C++ compiler")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.mark.parametrize(
    ("device", "wrap"),
    [
        ("cpu", lambda layer: layer),
        pytest.param("cpu", torch.compile, marks=needs_compiler),
        pytest.param("cuda", lambda layer: layer, marks=needs_cuda),
        pytest.param("cuda", torch.compile, marks=[needs_compiler, needs_cuda]),
    ],
)
@pytest.mark.parametrize("inplace", [False, True])
@pytest.mark.slow
def test_outputs_and_gradients_match_reference(device, wrap, inplace):
    torch.manual_seed(0)
    layer, ids = InputLayer(10, 6, 4, inplace=inplace).to(device), IDS.to(device)
    weights, gradient = list(layer.parameters()), torch.randn(2, 3, 6, device=device)
    actual, expected = wrap(layer)(ids), layer.tokens.weight[ids] + layer.positions[:3]
    assert torch.equal(actual, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(y, weights, gradient) for y in (actual, expected))
    )


def test_sinusoids_follow_the_formula_and_are_not_trained():
    layer = InputLayer(10, 5, 7, "sinusoidal")
    wave = [math.sin, math.cos]
    expected = [[wave[i % 2](t / 1e4 ** (i // 2 * 2 / 5)) for i in range(5)] for t in range(7)]
    torch.testing.assert_close(layer.positions, torch.tensor(expected))
    assert list(layer.state_dict()) == ["tokens.weight"]


def test_layer_without_positions_equals_lookup():
    layer = InputLayer(10, 6, 1, "none")
    assert torch.equal(layer(IDS), layer.tokens.weight[IDS])


def test_decoding_can_start_at_a_later_position():
    layer = InputLayer(10, 6, 3)
    assert torch.equal(layer(IDS[:, 2:], start=2), layer(IDS)[:, 2:])
    with pytest.raises(ValueError, match="4 positions do not fit a context of 3"):
        layer(IDS, start=1)


def test_forward_hook_receives_lookup_without_positions():
    layer, outputs = InputLayer(10, 6, 3), []
    layer.tokens.register_forward_hook(lambda module, ids, vectors: outputs.append(vectors))
    layer(IDS)
    assert torch.equal(outputs[0], layer.tokens.weight[IDS])


def test_global_forward_hook_keeps_the_lookup_without_positions():
    layer, outputs = InputLayer(10, 6, 3), {}

    def store_output(module, _, output):
        outputs[module] = output.detach()

    with register_module_forward_hook(store_output):
        layer(IDS)
    assert torch.equal(outputs[layer.tokens], layer.tokens.weight[IDS])


def test_tensor_returned_by_a_hook_is_used_and_not_modified():
    layer, replacement = InputLayer(10, 6, 3), torch.ones(2, 3, 6)
    layer.tokens.register_forward_hook(lambda *_: replacement)
    assert torch.equal(layer(IDS), (1 + layer.positions).expand(2, 3, 6))
    assert torch.equal(replacement, torch.ones(2, 3, 6))


@pytest.mark.filterwarnings("ignore:Full backward hook is firing")
def test_backward_hook_receives_the_output_gradient():
    layer, gradients = InputLayer(10, 6, 3), []
    layer.tokens.register_full_backward_hook(lambda _, __, outputs: gradients.extend(outputs))
    (3 * layer(IDS)).sum().backward()
    assert torch.equal(gradients[0], torch.full((2, 3, 6), 3.0))
