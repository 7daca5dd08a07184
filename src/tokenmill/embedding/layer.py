"""The input layer of a language model."""

import sysconfig
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, get_args

import torch
from torch import nn

from tokenmill.embedding import operators
from tokenmill.embedding.hooks import TokenEmbedding, is_plain_lookup
from tokenmill.embedding.settings import Positions
from tokenmill.embedding.verification import is_source_verified
from tokenmill.settings import SettingError, format_invalid_choice
from tokenmill.utils.hardware import has_compiler

Backend = Literal["auto", "torch", "triton"]
#: The oldest CUDA compute capability that Triton supports.
MIN_CUDA_CAPABILITY = 8
#: Whether `auto` may select the kernels. Triton compiles a Python extension to launch them.
AUTO_ALLOWS_TRITON = (
    is_source_verified()
    and find_spec("triton") is not None
    and has_compiler()
    and Path(sysconfig.get_path("include"), "Python.h").exists()
)


class InputLayer(nn.Module):
    """Token embedding plus positions: ids of shape (..., time) to (..., time, dimensions).

    The `triton` backend does both in one kernel, and `auto` selects it on CUDA. If `tokens` has
    hooks or options, or was replaced, every backend calls it as `torch` does.

    With `inplace`, the `torch` backend adds positions into the output of `tokens`, which saves
    allocating a second output. As with `nn.ReLU(inplace=True)`, no hook on `tokens` may then keep
    or wrap that tensor.
    """

    positions: torch.Tensor | None

    def __init__(
        self,
        vocab_size: int,
        dimensions: int,
        context: int,
        positions: Positions = "learned",
        *,
        inplace: bool = False,
        backend: Backend = "auto",
    ) -> None:
        super().__init__()
        if positions not in get_args(Positions):
            raise SettingError("positions", format_invalid_choice(positions, get_args(Positions)))
        if backend not in get_args(Backend):
            raise SettingError("backend", format_invalid_choice(backend, get_args(Backend)))
        self.inplace, self.backend = inplace, backend
        # GPT-2's small initialization suits a tied output layer. Sinusoids would dominate it, so
        # with them tokens are initialized at unit scale.
        deviation = 1.0 if positions == "sinusoidal" else 0.02
        weight = torch.empty(vocab_size, dimensions).normal_(std=deviation)
        self.tokens = TokenEmbedding.from_pretrained(weight, freeze=False)  # type: ignore[no-untyped-call]
        if positions == "learned":
            self.positions = nn.Parameter(torch.empty(context, dimensions).normal_(std=deviation))
        else:
            table = _build_sinusoids(context, dimensions) if positions == "sinusoidal" else None
            self.register_buffer("positions", table, persistent=False)

    def forward(self, ids: torch.Tensor, start: int = 0) -> torch.Tensor:
        """Embed `ids`. `start` is the position of the first id, for decoding with a cache."""
        positions = self.positions
        if positions is not None:
            if (stop := start + ids.shape[-1]) > len(positions):
                raise ValueError(f"{stop} positions do not fit a context of {len(positions)}")
            positions = positions[start:stop]
        if self.select_backend() == "triton":
            return operators.embed_tokens(ids, self.tokens.weight, positions)
        vectors: torch.Tensor = self.tokens(ids)
        if positions is None:
            return vectors
        return vectors.add_(positions) if self.inplace else vectors + positions

    def select_backend(self) -> Backend:
        """Return the backend that a call uses now: `torch` or `triton`."""
        if not is_plain_lookup(self.tokens):
            return "torch"
        if self.backend != "auto":
            return self.backend
        weight = self.tokens.weight
        is_supported = (
            AUTO_ALLOWS_TRITON
            and weight.is_cuda
            and torch.version.hip is None
            and torch.cuda.get_device_properties(weight.device).major >= MIN_CUDA_CAPABILITY
            and weight.dtype in operators.DTYPES
            and (self.positions is None or self.positions.dtype == weight.dtype)
            and not _is_exporting()
        )
        return "triton" if is_supported else "torch"


def _is_exporting() -> bool:
    """Return whether the call is traced into a graph that must load without our operators."""
    if torch.compiler.is_dynamo_compiling():  # there, torch 2.11's `is_exporting` is always true
        return False
    return torch.compiler.is_exporting() or torch.jit.is_tracing()  # type: ignore[attr-defined, no-untyped-call]


def _build_sinusoids(context: int, dimensions: int) -> torch.Tensor:
    """Return sines in the even columns and cosines in the odd (arXiv 1706.03762, section 3.5)."""
    frequencies = 10_000.0 ** (-torch.arange(0, dimensions, 2, dtype=torch.float64) / dimensions)
    angles = torch.arange(context)[:, None] * frequencies
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(1)[:, :dimensions].float()
