"""The code length of a text under a language model."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional


@torch.no_grad()
def count_bits(
    compute_logits: Callable[[Tensor], Tensor],
    ids: Tensor,
    *,
    separator: int,
    context: int,
    batch_size: int,
) -> float:
    """Return the sum of -log2 p over `ids`, a vector that begins with `separator`.

    `ids` is divided into consecutive windows of `context` inputs, as in training, and each id is a
    target once. A separator is context only: it stands for no byte, so it costs no bit.
    """
    padded_ids = functional.pad(ids, (0, -(len(ids) - 1) % context), value=separator)
    input_batches = padded_ids[:-1].view(-1, context).split(batch_size)
    target_batches = padded_ids[1:].split(batch_size * context)
    batch_nats = [
        functional.cross_entropy(
            compute_logits(inputs).flatten(0, 1).float(),
            targets,
            ignore_index=separator,
            reduction="sum",
        )
        for inputs, targets in zip(input_batches, target_batches, strict=True)
    ]
    return math.fsum(torch.stack(batch_nats).tolist()) / math.log(2)
