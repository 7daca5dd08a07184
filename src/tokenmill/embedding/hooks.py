"""Detection of the hooks and options that a fused lookup would bypass."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch
from torch import nn


def _track_hooks(register_hook: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(register_hook)
    def register_tracked_hook(self: "TokenEmbedding", *arguments: Any, **options: Any) -> Any:
        self.has_hooks = True
        return register_hook(self, *arguments, **options)

    return register_tracked_hook


class TokenEmbedding(nn.Embedding):
    """An `nn.Embedding` that records whether it has ever had a hook."""

    has_hooks = False
    register_forward_pre_hook = _track_hooks(nn.Embedding.register_forward_pre_hook)
    register_forward_hook = _track_hooks(nn.Embedding.register_forward_hook)
    register_full_backward_pre_hook = _track_hooks(nn.Embedding.register_full_backward_pre_hook)
    register_full_backward_hook = _track_hooks(nn.Embedding.register_full_backward_hook)
    register_backward_hook = _track_hooks(nn.Embedding.register_backward_hook)


def is_plain_lookup(tokens: nn.Module) -> bool:
    """Return whether calling `tokens(ids)` does nothing but compute `tokens.weight[ids]`."""
    return (
        type(tokens) is TokenEmbedding
        and type(tokens.weight) in (nn.Parameter, torch.Tensor)
        and "forward" not in tokens.__dict__
        and tokens.padding_idx is None
        and tokens.max_norm is None
        and not (tokens.sparse or tokens.scale_grad_by_freq)
        and not tokens.has_hooks
    )
