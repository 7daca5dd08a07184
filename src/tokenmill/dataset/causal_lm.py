"""Windows as the keyword arguments of a Hugging Face causal language model."""

import torch
from torch.utils.data import Dataset

from tokenmill.dataset.boundaries import compute_position_ids, find_document_starts
from tokenmill.dataset.shards import PathLike
from tokenmill.dataset.windows import TokenWindows

#: The label that transformers' loss functions skip.
IGNORED_LABEL = -100

Item = dict[str, torch.Tensor | None]


class CausalLMDataset(Dataset[Item]):
    """The inputs of `TokenWindows` as `input_ids` and as `labels`, which the model shifts.

    With `position_ids`, positions restart at each document. transformers then masks attention
    between documents, so a document's first token has no context and gets no label.
    """

    def __init__(
        self,
        source: PathLike,
        context: int,
        stride: int | None = None,
        *,
        position_ids: bool = False,
        tokenizer: PathLike | None = None,
        verify: bool = False,
    ) -> None:
        self.windows = TokenWindows(source, context, stride, tokenizer=tokenizer, verify=verify)
        self._has_position_ids = position_ids

    def __len__(self) -> int:
        return len(self.windows)

    def __getitem__(self, index: int) -> Item:
        inputs, _ = self.windows[index]
        if not self._has_position_ids:
            return {"input_ids": inputs, "labels": inputs.clone()}
        is_start = find_document_starts(inputs, self.windows.stream)
        return {
            "input_ids": inputs,
            "labels": inputs.masked_fill(is_start, IGNORED_LABEL),
            "position_ids": compute_position_ids(is_start),
            # Any mask disables the masking between documents. `default_data_collator` omits None,
            # and a padding collator raises on it instead of adding a mask of ones.
            "attention_mask": None,
        }
