"""Sliding windows over a token stream, as a torch Dataset."""

import hashlib
import operator
import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch.utils.data import Dataset

from tokenmill.dataset.shards import PathLike, Shards
from tokenmill.dataset.stream import Ids, ShardStream, TokenStream
from tokenmill.errors import TokenmillError
from tokenmill.settings import Range

if TYPE_CHECKING:
    from tokenmill.tokenizer.encoder import Encoder


class Window(tuple[torch.Tensor, torch.Tensor]):
    """An (inputs, targets) pair. Hugging Face's default collator batches its attributes instead."""

    def __init__(self, pair: tuple[torch.Tensor, torch.Tensor]) -> None:
        self.input_ids = self.labels = pair[0]  # a transformers model shifts `labels` itself


class TokenWindows(Dataset[Window]):
    """(input, target) pairs of `context` int64 ids, the target shifted by one.

    A window starts every `stride` tokens (by default `context`, so that none overlap) and runs
    across the ends of documents and shards. `tokenizer` and `verify` are as in `Shards`.
    """

    def __init__(
        self,
        source: PathLike | TokenStream,
        context: int,
        stride: int | None = None,
        *,
        tokenizer: PathLike | None = None,
        verify: bool = False,
    ) -> None:
        self.context = operator.index(context)
        self.stride = self.context if stride is None else operator.index(stride)
        Range(1).check_value("context", self.context)
        Range(1).check_value("stride", self.stride)
        if isinstance(source, TokenStream):
            self.stream, name = source, "the text"
        else:
            self.stream = ShardStream(Shards(source, tokenizer=tokenizer, verify=verify))
            name = os.fspath(source)
        if len(self.stream) <= context:
            raise TokenmillError(
                f"{name} has {len(self.stream)} tokens, "
                f"but one window of context {context} requires {context + 1}"
            )

    @classmethod
    def from_text(
        cls,
        text: str,
        tokenizer: "PathLike | Encoder",
        context: int,
        stride: int | None = None,
        *,
        allowed_special: Collection[str] = (),
    ) -> Self:
        """Return windows over `text`, using a tokenizer.json, an `Encoder` or a tiktoken encoding.

        Only the `allowed_special` tokens (or "all") count as special in the text.
        """
        if isinstance(allowed_special, str) and allowed_special != "all":
            allowed_special = {allowed_special}
        ids, end_of_text = _encode_text(text, tokenizer, allowed_special)
        stream = TokenStream([ids], end_of_text, hashlib.sha256(ids.data).hexdigest())
        return cls(stream, context, stride)

    def __len__(self) -> int:
        return (len(self.stream) - self.context - 1) // self.stride + 1

    def __getitem__(self, index: int) -> Window:
        if not -len(self) <= index < len(self):
            raise IndexError(f"index {index} is out of range for {len(self)} windows")
        [row] = self.gather_windows(np.array([int(index) % len(self)]))
        return Window(make_input_target_pair(row))

    def gather_windows(self, indices: NDArray[np.int64]) -> Ids:
        """Return the windows at `indices` as rows of `context + 1` ids, in their stored dtype."""
        return self.stream.gather_windows(indices * self.stride, self.context + 1)


def make_input_target_pair(rows: Ids) -> tuple[torch.Tensor, torch.Tensor]:
    """Return inputs and targets as contiguous copies, since training code views and masks them."""
    inputs, targets = rows[..., :-1].astype(np.int64), rows[..., 1:].astype(np.int64)
    return torch.from_numpy(inputs), torch.from_numpy(targets)


def _encode_text(
    text: str, tokenizer: Any, allowed_special: Collection[str]
) -> tuple[Ids, int | None]:
    """Return the ids of `text`, and the tokenizer's end-of-text id."""
    from tokenmill.tokenizer.encoder import Encoder

    if isinstance(tokenizer, str | os.PathLike):
        tokenizer = Encoder(Path(tokenizer))
    if isinstance(tokenizer, Encoder):
        return tokenizer.encode(text, allowed_special).astype(np.uint32), tokenizer.end_of_text
    if not hasattr(tokenizer, "special_tokens_set"):
        raise TypeError("tokenizer must be a tokenizer.json, an Encoder or a tiktoken encoding")
    allowed_special = allowed_special if allowed_special == "all" else set(allowed_special)
    ids = tokenizer.encode(text, allowed_special=allowed_special, disallowed_special=())
    has_end_of_text = "<|endoftext|>" in tokenizer.special_tokens_set
    return np.array(ids, np.uint32), tokenizer.eot_token if has_end_of_text else None
