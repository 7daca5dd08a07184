"""Document boundaries within windows, in the forms that attention implementations take.

`is_start` is a boolean tensor of shape (..., context), as `find_document_starts` returns it.
"""

import torch

from tokenmill.dataset.stream import TokenStream


def find_document_starts(inputs: torch.Tensor, stream: TokenStream) -> torch.Tensor:
    """Mark the first position of each row, and each position after the end of a document."""
    is_start = torch.ones_like(inputs, dtype=torch.bool)
    is_start[..., 1:] = inputs[..., :-1] == stream.end_of_text
    if stream.beginning is not None:  # some tokenizers use one id for both roles
        is_start[..., 1:] &= inputs[..., 1:] == stream.beginning
    return is_start


def compute_document_indices(is_start: torch.Tensor) -> torch.Tensor:
    return is_start.cumsum(-1) - 1


def compute_position_ids(is_start: torch.Tensor) -> torch.Tensor:
    """Return each position's distance from the latest start."""
    positions = torch.arange(is_start.shape[-1], device=is_start.device)
    return positions - (positions * is_start).cummax(-1).values


def compute_cu_seqlens(is_start: torch.Tensor) -> torch.Tensor:
    """Return the int32 offsets of the starts in the flattened batch, followed by its size."""
    return torch.cat([is_start.flatten(), is_start.new_ones(1)]).nonzero().flatten().int()
