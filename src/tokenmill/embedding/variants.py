"""The implementations of the input layer that the benchmark times, and their checks."""

import copy
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

import torch
from torch import Tensor

from tokenmill.embedding.layer import InputLayer
from tokenmill.embedding.workload import Workload
from tokenmill.errors import TokenmillError

Variant = Callable[[Tensor], Tensor]
#: Variants that need a compiler, so a failure of theirs does not invalidate the other results.
OPTIONAL_VARIANTS = ("fused", "triton", "liger")
#: The relative error that a different order of float32 additions can cause.
SUMMATION_TOLERANCE = 1e-5


def build_variants(layer: InputLayer, workload: Workload) -> dict[str, Variant]:
    """Return the variants by name. They share the weights of `layer`, whose backend is torch."""
    variants: dict[str, Variant] = {
        "lookup": layer.tokens,
        "eager": partial(_embed_eagerly, layer),
        "in-place": layer,
    }
    if workload.compiled:
        torch.compiler.reset()  # repeated benchmarks would otherwise reach the recompilation limit
        variants["fused"] = torch.compile(layer, fullgraph=True, dynamic=False)
    if layer.tokens.weight.is_cuda:
        variants["triton"] = triton_layer = copy.copy(layer)
        triton_layer.backend = "triton"
        # Liger's offsets are int32.
        if find_spec("liger_kernel") and workload.tokens * workload.dimensions < 2**31:
            variants["liger"] = partial(_embed_with_liger, layer)
    return variants


def _add_positions(layer: InputLayer, vectors: Tensor) -> Tensor:
    return vectors if layer.positions is None else vectors + layer.positions


def _embed_eagerly(layer: InputLayer, ids: Tensor) -> Tensor:
    return _add_positions(layer, layer.tokens(ids))


def _embed_with_liger(layer: InputLayer, ids: Tensor) -> Tensor:
    from liger_kernel.ops import LigerEmbeddingFunction

    return _add_positions(layer, LigerEmbeddingFunction.apply(layer.tokens.weight, ids))


@torch.no_grad()
def verify_output(name: str, variant: Variant, layer: InputLayer, ids: Tensor) -> None:
    """Compare with the eager output one window at a time, to avoid raising peak memory."""
    for actual, window in zip(variant(ids).split(1), ids.split(1), strict=True):
        if not torch.equal(actual, _embed_eagerly(layer, window)):
            raise TokenmillError(f"the {name} path differs from the eager one on {ids.device}")


def verify_gradients(name: str, variant: Variant, layer: InputLayer, ids: Tensor) -> None:
    """Compare with the gradients of eager torch in float32, for a random output gradient."""
    vectors = variant(ids)
    gradient = torch.randn_like(vectors)
    actual_gradients = torch.autograd.grad(vectors, list(layer.parameters()), gradient)
    tolerance = max(torch.finfo(vectors.dtype).eps, SUMMATION_TOLERANCE)
    del vectors
    reference = layer if gradient.dtype == torch.float32 else copy.deepcopy(layer).float()
    expected_gradients = torch.autograd.grad(
        _embed_eagerly(reference, ids), list(reference.parameters()), gradient.float()
    )
    for actual, expected in zip(actual_gradients, expected_gradients, strict=True):
        max_error = tolerance * expected.norm()
        if not expected.sub_(actual).norm() <= max_error:
            raise TokenmillError(
                f"the gradient of the {name} path differs from the eager one on {ids.device}"
            )
