import pytest
import torch
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from tokenmill.proxy import training
from tokenmill.proxy.model import GPT, apply_rotation, build_rotation


@pytest.fixture
def model():
    torch.manual_seed(0)
    return GPT(vocab_size=50, layers=2, width=128)


@pytest.fixture
def ids():
    return torch.randint(50, (3, 11), generator=torch.Generator().manual_seed(1))


def test_logits_depend_only_on_earlier_ids(model, ids):
    changed_ids = ids.clone()
    changed_ids[0, 6] = (ids[0, 6] + 1) % 50
    is_changed = (model(ids) != model(changed_ids)).any(-1)
    assert is_changed.nonzero().tolist() == [[0, position] for position in range(6, 11)]


def test_rotation_equals_complex_multiplication():
    heads = torch.randn(2, 40, 3, 64, generator=torch.Generator().manual_seed(0))
    angles = torch.arange(40)[:, None, None] * 10_000 ** (-torch.arange(32) / 32)
    expected = torch.complex(*heads.chunk(2, -1)) * torch.exp(1j * angles)
    actual = apply_rotation(heads, build_rotation(40, heads.device))
    torch.testing.assert_close(torch.complex(*actual.chunk(2, -1)), expected)


def test_flop_count_equals_that_of_torch(model, ids):
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        model(ids).sum().backward()
    assert model.count_flops_per_token(11) * ids.numel() == counter.get_total_flops()


@pytest.mark.parametrize(("use_bfloat16", "tolerance"), [(False, 1e-5), (True, 0.03)])
def test_chunked_gradients_equal_those_of_the_whole_batch(
    model, ids, monkeypatch, use_bfloat16, tolerance
):
    inputs, targets = ids[:, :-1], ids[:, 1:]
    loss = functional.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
    expected = torch.autograd.grad(loss, list(model.parameters()))
    monkeypatch.setattr(training, "MAX_CPU_LOGITS", 7 * 50)
    monkeypatch.setattr(training, "has_bfloat16", lambda device: use_bfloat16)
    training.accumulate_gradients(model, inputs, targets)
    for parameter, gradient in zip(model.parameters(), expected, strict=True):
        assert (parameter.grad - gradient).norm() < tolerance * gradient.norm()
