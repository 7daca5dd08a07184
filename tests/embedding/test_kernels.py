"""The kernels against eager torch: on CUDA, or else under Triton's interpreter.

Without a GPU, test_triton.py runs this file in a process that has TRITON_INTERPRET=1.
"""

import copy
import subprocess
import sys

import pytest
import torch
from torch.nn.parallel import DistributedDataParallel

from tokenmill import InputLayer
from tokenmill.embedding import kernels
from tokenmill.embedding.kernels import CHUNK_ROWS
from tokenmill.embedding.operators import DTYPES

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
needs_cuda = pytest.mark.skipif(DEVICE != "cuda", reason="needs a CUDA device")


@pytest.fixture(autouse=True)
def seed_torch():
    torch.manual_seed(0)


def make_layers(*arguments, dtype=torch.float32):
    """Return a layer of the triton backend, and a copy of the torch backend."""
    layer = InputLayer(*arguments, backend="triton").to(DEVICE, dtype)
    reference = copy.deepcopy(layer)
    reference.backend = "torch"
    return layer, reference


def make_skewed_ids(vocab_size, *shape):
    return (vocab_size ** torch.rand(shape, device=DEVICE) ** 2).long() - 1


def compute_gradients(layer, vectors, gradient):
    return torch.autograd.grad(vectors, list(layer.parameters()), gradient)


def assert_matches_eager(layer, reference, ids, start=0):
    """Sums of small integers are exact in float32, so only the final rounding can differ."""
    actual, expected = layer(ids, start), reference(ids, start)
    # The interpreter truncates to bfloat16, where a GPU rounds to the nearest value.
    rtol = 2**-7 if (DEVICE, actual.dtype) == ("cpu", torch.bfloat16) else 0
    torch.testing.assert_close(actual, expected, rtol=rtol, atol=0)
    gradient = torch.randint_like(actual, -4, 5)
    reference = copy.deepcopy(reference).double()
    for actual_sum, exact_sum in zip(
        compute_gradients(layer, actual, gradient),
        compute_gradients(reference, reference(ids, start), gradient.double()),
        strict=True,
    ):
        torch.testing.assert_close(actual_sum, exact_sum.to(actual_sum.dtype), rtol=rtol, atol=0)


@pytest.mark.parametrize(
    ("dtype", "dimensions"), list(zip(DTYPES, [131, 261, 1], strict=True)), ids=str
)
def test_skewed_ids_with_sizes_that_are_no_multiple_of_a_block(dtype, dimensions):
    ids = make_skewed_ids(11, 17, 37)
    assert ids.flatten().bincount().max() > 2 * CHUNK_ROWS
    assert_matches_eager(*make_layers(11, dimensions, 37, dtype=dtype), ids)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_one_repeated_id_accumulates_in_float32(dtype):
    """A half-precision accumulator would lose each 1 that it adds to 2048."""
    layer, _ = make_layers(3, 5, 1, dtype=dtype)
    vectors = layer(torch.full((3 * CHUNK_ROWS + 16, 1), 2, device=DEVICE))
    gradient = torch.ones_like(vectors)
    gradient[0], gradient[-16] = 4096, -4096
    gradient[1:15] = 0
    positions_gradient, table_gradient = compute_gradients(layer, vectors, gradient)
    assert table_gradient.tolist() == [[0] * 5, [0] * 5, [3 * CHUNK_ROWS] * 5]
    assert positions_gradient.tolist() == [[3 * CHUNK_ROWS] * 5]


@pytest.mark.parametrize(
    "run_lengths",
    [
        [CHUNK_ROWS, 0, CHUNK_ROWS],
        [1, 2 * CHUNK_ROWS - 2, 1],
        [CHUNK_ROWS - 1, CHUNK_ROWS + 1, CHUNK_ROWS + 1],
    ],
)
def test_runs_at_chunk_boundaries(run_lengths):
    ids = torch.repeat_interleave(torch.tensor(run_lengths))
    assert_matches_eager(*make_layers(3, 4, 1, "none"), ids[torch.randperm(len(ids))].to(DEVICE))


@pytest.mark.parametrize("positions", ["learned", "sinusoidal", "none"])
def test_any_shape_and_layout_of_ids(positions):
    layers, ids = make_layers(5, 3, 9, positions), make_skewed_ids(5, 2, 3, 4)
    for variant in (ids, ids[0, 0].int(), ids[0].T, ids[..., :1], ids[:0], ids[..., :0]):
        assert_matches_eager(*layers, variant, start=2)


def test_mixed_dtypes_are_promoted():
    layers = make_layers(5, 3, 4)
    for layer in layers:
        layer.tokens.half()
    assert_matches_eager(*layers, make_skewed_ids(5, 2, 4))


def test_frozen_table_gets_no_gradient():
    layer, _ = make_layers(5, 3, 4)
    layer.tokens.requires_grad_(False)
    layer(make_skewed_ids(5, 2, 4)).sum().backward()
    assert layer.tokens.weight.grad is None
    assert layer.positions.grad.tolist() == [[2] * 3] * 4


def test_tied_weights_under_autocast():
    ids, layers = make_skewed_ids(7, 3, 4), make_layers(7, 8, 4)
    for layer in layers:
        with torch.autocast(DEVICE, torch.bfloat16):
            vectors = layer(ids)
            logits = vectors.mul_(2) @ layer.tokens.weight.T
        assert (vectors.dtype, logits.dtype) == (torch.float32, torch.bfloat16)
        logits.sum().backward()
    torch.testing.assert_close(*([weight.grad for weight in x.parameters()] for x in layers))


@pytest.mark.filterwarnings("ignore:.*implemented the batching rule")
def test_second_derivatives_and_per_sample_gradients():
    ids = make_skewed_ids(5, 2, 4)

    def compute_derivatives(layer):
        weights = dict(layer.named_parameters())

        def compute_loss(weights, ids):
            return torch.func.functional_call(layer, weights, ids).exp().sum()

        table = layer.tokens.weight
        [gradient] = torch.autograd.grad(compute_loss(weights, ids), table, create_graph=True)
        per_sample = torch.func.vmap(torch.func.grad(compute_loss), (None, 0))(weights, ids)
        return torch.autograd.grad(gradient.square().sum(), table), per_sample

    torch.testing.assert_close(*map(compute_derivatives, make_layers(5, 3, 4)))


@pytest.mark.parametrize("positions", ["learned", "none"])
def test_compiles_into_one_graph_with_dynamic_shapes(positions):
    layer, reference = make_layers(5, 3, 6, positions)
    # Inductor would spend most of its time on the C++ of the positions' gradient.
    backend = "inductor" if DEVICE == "cuda" else "aot_eager"
    layer.compile(fullgraph=True, dynamic=True, backend=backend)
    for shape in [(2, 4), (7, 5)]:
        assert_matches_eager(layer, reference, make_skewed_ids(5, *shape))


def test_distributed_data_parallel(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    layer, reference = make_layers(5, 3, 4)
    torch.distributed.init_process_group(
        "gloo", f"file://{tmp_path / 'store'}", rank=0, world_size=1
    )
    try:
        wrapped = DistributedDataParallel(layer)
        for _ in range(2):
            ids = make_skewed_ids(5, 2, 4)
            wrapped(ids).square().sum().backward()
            reference(ids).square().sum().backward()
    finally:
        torch.distributed.destroy_process_group()
    torch.testing.assert_close(layer.tokens.weight.grad, reference.tokens.weight.grad)
    torch.testing.assert_close(layer.positions.grad, reference.positions.grad)


def test_gradients_repeat_bit_for_bit():
    vocab_size, dimensions, *shape = (5000, 768, 256, 512) if DEVICE == "cuda" else (4, 8, 30, 10)
    layer, reference = make_layers(vocab_size, dimensions, shape[1])
    ids = make_skewed_ids(vocab_size, *shape)
    gradient = torch.randn(*shape, dimensions, device=DEVICE)
    first, second = (compute_gradients(layer, layer(ids), gradient) for _ in range(2))
    assert all(map(torch.equal, first, second))
    exact = compute_gradients(reference.double(), reference(ids), gradient.double())
    assert all((a - b).norm() < 1e-6 * b.norm() for a, b in zip(first, exact, strict=True))


@pytest.mark.parametrize("invalid_id", [-1, 5, 2**32])
def test_id_out_of_range_is_an_error(invalid_id):
    if DEVICE == "cpu":
        with pytest.raises(IndexError, match=f"id {invalid_id} is out of range"):
            make_layers(5, 3, 4)[0](torch.tensor([0, invalid_id]))
        return
    # A failed device assertion invalidates the CUDA context of its process.
    script = (
        "import torch, tokenmill; layer = tokenmill.InputLayer(5, 3, 4, backend='triton').cuda();"
        f"layer(torch.tensor([0, {invalid_id}]).cuda()).cpu()"
    )
    completed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert completed.returncode != 0
    assert "an id is outside the range" in completed.stdout + completed.stderr


@needs_cuda
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_full_size_batch(dtype):
    assert_matches_eager(
        *make_layers(50_257, 768, 512, dtype=dtype), make_skewed_ids(50_257, 129, 511)
    )


@pytest.mark.skipif(DEVICE == "cuda", reason="the next test covers whole tensors")
def test_offsets_past_2_to_the_31_elements(tmp_path, monkeypatch):
    """The tensors are sparse files, and only the programs of the first column block run."""

    class FirstColumnBlock:
        def __init__(self, kernel):
            self.kernel = kernel

        def __getitem__(self, grid):
            return self.kernel[grid[0], 1]

    for name in ("embed_kernel", "sum_chunks_kernel", "sum_runs_kernel"):
        monkeypatch.setattr(kernels, name, FirstColumnBlock(getattr(kernels, name)))
    row_count, dimensions = 34, 2**26
    table, output, table_gradient = (
        torch.from_file(str(tmp_path / name), True, row_count * dimensions, dtype=torch.half).view(
            row_count, dimensions
        )
        for name in ("table", "output", "table_gradient")
    )
    table[:, :8] = torch.randn(row_count, 8)
    ids = torch.arange(row_count, dtype=torch.int32).roll(1)
    kernels.launch_embed(ids, table, None, output)
    kernels.launch_sum_by_id(ids, output, table_gradient)
    assert torch.equal(output[:, :8], table[:, :8][ids])
    assert torch.equal(table_gradient[:, :8], table[:, :8])


@needs_cuda
def test_output_and_table_past_2_to_the_31_elements():
    if torch.cuda.mem_get_info()[0] < 20e9:
        pytest.skip("needs 20 GB of GPU memory")
    row_count, dimensions = 2**21 + 512, 1024
    layer, _ = make_layers(1, dimensions, 512, dtype=torch.bfloat16)
    table = torch.randn(row_count, dimensions, dtype=torch.bfloat16, device=DEVICE)
    layer.tokens.weight = torch.nn.Parameter(table)
    ids = torch.randperm(row_count, device=DEVICE).view(-1, 512)
    vectors = layer(ids)
    [table_gradient] = torch.autograd.grad(vectors, layer.tokens.weight, vectors.detach())
    for window_ids, window_vectors in zip(ids.split(256), vectors.split(256), strict=True):
        assert torch.equal(window_vectors, table[window_ids] + layer.positions)
        assert torch.equal(table_gradient[window_ids], window_vectors)


@needs_cuda
def test_forward_and_backward_run_in_a_cuda_graph():
    """Capture fails if either pass synchronizes with the host."""
    layer, reference = make_layers(50, 16, 8)
    ids = make_skewed_ids(50, 4, 8)
    graphed = torch.cuda.make_graphed_callables(lambda *inputs: layer(ids), (*layer.parameters(),))
    ids.copy_(make_skewed_ids(50, 4, 8))
    graphed(*layer.parameters()).square().sum().backward()
    reference(ids).square().sum().backward()
    torch.testing.assert_close(layer.tokens.weight.grad, reference.tokens.weight.grad)
