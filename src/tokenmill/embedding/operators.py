"""The Triton kernels as differentiable torch operators. Triton is imported at the first call.

After any edit of this file, `backend="auto"` selects torch until `make gpu-check` passes.
"""

import os
from typing import Any

import torch
from torch import Tensor

DTYPES = (torch.float32, torch.bfloat16, torch.float16)


def embed_tokens(ids: Tensor, table: Tensor, positions: Tensor | None) -> Tensor:
    """Return `table[ids] + positions`, where `positions` has a row for each id of a window."""
    if ids.dtype not in (torch.int64, torch.int32):
        raise TypeError(f"ids must be int64 or int32, not {ids.dtype}")
    for name, weights in (("table", table), ("positions", positions)):
        if weights is not None and weights.dtype not in DTYPES:
            raise TypeError(f"backend='triton' supports {DTYPES}; {name} is {weights.dtype}")
        if weights is not None and weights.device != ids.device:
            raise RuntimeError(f"ids are on {ids.device}, but {name} is on {weights.device}")
    if positions is not None and positions.shape != (ids.shape[-1], table.shape[1]):
        raise ValueError(f"positions {positions.shape} do not match ids {ids.shape} and the table")
    vectors: Tensor = _Embed.apply(ids, table, positions)
    return vectors


def _allocate_vectors(ids: Tensor, table: Tensor, positions: Tensor | None) -> Tensor:
    dtype = table.dtype if positions is None else torch.promote_types(table.dtype, positions.dtype)
    return table.new_empty(*ids.shape, table.shape[1], dtype=dtype)


def _allocate_table(ids: Tensor, gradient: Tensor, vocab_size: int) -> Tensor:
    return gradient.new_empty(vocab_size, gradient.shape[-1])


@torch.library.custom_op("tokenmill::embed_tokens", mutates_args=())
def _embed_tokens(ids: Tensor, table: Tensor, positions: Tensor | None) -> Tensor:
    if not ids.is_cuda:
        _check_interpreter_inputs(ids, len(table))
    from tokenmill.embedding.kernels import launch_embed

    output = _allocate_vectors(ids, table, positions)
    if output.numel():
        positions = None if positions is None else positions.contiguous()
        with torch.cuda.device_of(ids):
            launch_embed(ids.contiguous(), table.contiguous(), positions, output)
    return output


@torch.library.custom_op("tokenmill::sum_by_id", mutates_args=())
def _sum_by_id(ids: Tensor, gradient: Tensor, vocab_size: int) -> Tensor:
    from tokenmill.embedding.kernels import launch_sum_by_id

    output = _allocate_table(ids, gradient, vocab_size)
    with torch.cuda.device_of(ids):
        launch_sum_by_id(ids, gradient.contiguous(), output)
    return output


_embed_tokens.register_fake(_allocate_vectors)
_sum_by_id.register_fake(_allocate_table)


def _check_interpreter_inputs(ids: Tensor, vocab_size: int) -> None:
    """Triton's interpreter runs the kernels without a GPU, but ignores their assertions."""
    if os.environ.get("TRITON_INTERPRET", "0") in ("", "0"):
        raise RuntimeError(
            f"backend='triton' needs CUDA tensors or TRITON_INTERPRET=1; ids are on {ids.device}"
        )
    if len(invalid_ids := ids[(ids < 0) | (ids >= vocab_size)]):
        raise IndexError(f"id {int(invalid_ids[0])} is out of range for vocab_size={vocab_size}")


# `torch.func` transforms accept these classes, but not a custom operator's `register_autograd`.
class _Embed(torch.autograd.Function):
    generate_vmap_rule = True

    @staticmethod
    def forward(ids: Tensor, table: Tensor, positions: Tensor | None) -> Any:
        return _embed_tokens(ids, table, positions)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ids, table, _ = inputs
        ctx.save_for_backward(ids)
        ctx.vocab_size = table.shape[0]

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        table_gradient = positions_gradient = None
        if ctx.needs_input_grad[1]:
            table_gradient = _SumById.apply(ctx.saved_tensors[0], gradient, ctx.vocab_size)
        if ctx.needs_input_grad[2]:
            positions_gradient = gradient.sum_to_size(gradient.shape[-2:])
        return None, table_gradient, positions_gradient


class _SumById(torch.autograd.Function):
    """The transpose of the lookup. Its own gradient is a lookup, for second derivatives."""

    generate_vmap_rule = True

    @staticmethod
    def forward(ids: Tensor, gradient: Tensor, vocab_size: int) -> Any:
        return _sum_by_id(ids, gradient, vocab_size)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        ctx.save_for_backward(inputs[0])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        return None, _Embed.apply(ctx.saved_tensors[0], gradient, None), None
