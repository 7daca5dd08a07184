"""A small GPT with rotary positions, RMSNorm, SwiGLU, no biases and a tied output layer."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from tokenmill.embedding.layer import InputLayer
from tokenmill.proxy.settings import HEAD_WIDTH

ROTARY_BASE = 10_000.0
INITIAL_DEVIATION = 0.02


class GPT(nn.Module):
    """Maps ids of shape (batch, time) to logits of shape (batch, time, vocab_size)."""

    def __init__(self, vocab_size: int, layers: int, width: int) -> None:
        super().__init__()
        self.vocab_size, self.width = vocab_size, width
        self.embed = InputLayer(vocab_size, width, context=1, positions="none")
        self.blocks = nn.ModuleList(_Block(width, layers) for _ in range(layers))
        self.norm = nn.RMSNorm(width)

    def forward(self, ids: Tensor) -> Tensor:
        return self.compute_logits(self.compute_hidden_states(ids))

    def compute_hidden_states(self, ids: Tensor) -> Tensor:
        """Return the input of the output layer, of shape (batch, time, width)."""
        hidden, rotation = self.embed(ids), build_rotation(ids.shape[1], ids.device)
        for block in self.blocks:
            hidden = block(hidden, rotation)
        normalized: Tensor = self.norm(hidden)
        return normalized

    def compute_logits(self, hidden: Tensor) -> Tensor:
        return functional.linear(hidden, self.embed.tokens.weight)

    def count_parameters(self) -> int:
        return sum(parameter.numel() for parameter in self.parameters())

    def count_flops_per_token(self, context: int) -> int:
        """Count the matrix products of a forward and a backward pass (arXiv 2204.02311, B)."""
        matrix_size = sum(weight.numel() for weight in self.parameters() if weight.ndim == 2)
        return 6 * matrix_size + 12 * len(self.blocks) * self.width * context


class _Block(nn.Module):
    def __init__(self, width: int, layer_count: int) -> None:
        super().__init__()
        # As in GPT-2, the variance that all blocks add to the residual is independent of depth.
        output_deviation = INITIAL_DEVIATION / math.sqrt(2 * layer_count)
        self.attention_norm, self.mlp_norm = nn.RMSNorm(width), nn.RMSNorm(width)
        self.query_key = _create_linear(width, 2 * width, INITIAL_DEVIATION)
        self.value = _create_linear(width, width, INITIAL_DEVIATION)
        self.attention_output = _create_linear(width, width, output_deviation)
        self.gate = _create_linear(width, 3 * width, INITIAL_DEVIATION)
        self.mlp_input = _create_linear(width, 3 * width, INITIAL_DEVIATION)
        self.mlp_output = _create_linear(3 * width, width, output_deviation)

    def forward(self, hidden: Tensor, rotation: Tensor) -> Tensor:
        hidden = hidden + self._attend_causally(self.attention_norm(hidden), rotation)
        normalized = self.mlp_norm(hidden)
        activations = functional.silu(self.gate(normalized)) * self.mlp_input(normalized)
        update: Tensor = self.mlp_output(activations)
        return hidden + update

    def _attend_causally(self, hidden: Tensor, rotation: Tensor) -> Tensor:
        head_shape = (*hidden.shape[:2], -1, HEAD_WIDTH)
        queries, keys = apply_rotation(self.query_key(hidden).view(head_shape), rotation).chunk(
            2, 2
        )
        values = self.value(hidden).view(head_shape)
        heads = functional.scaled_dot_product_attention(
            queries.transpose(1, 2), keys.transpose(1, 2), values.transpose(1, 2), is_causal=True
        )
        update: Tensor = self.attention_output(heads.transpose(1, 2).flatten(2))
        return update


def _create_linear(input_width: int, output_width: int, deviation: float) -> nn.Linear:
    layer = nn.Linear(input_width, output_width, bias=False)
    nn.init.normal_(layer.weight, std=deviation)
    return layer


def build_rotation(length: int, device: torch.device) -> Tensor:
    """Return the cosines and the signed sines, of shape (2, length, 1, HEAD_WIDTH)."""
    frequencies = ROTARY_BASE ** (-torch.arange(0, HEAD_WIDTH, 2, device=device) / HEAD_WIDTH)
    angles = torch.arange(length, device=device)[:, None, None] * frequencies
    signed_angles = torch.cat([-angles, angles], dim=-1)
    return torch.stack([signed_angles.cos(), signed_angles.sin()])


def apply_rotation(heads: Tensor, rotation: Tensor) -> Tensor:
    """Rotate each pair of columns `i` and `i + HEAD_WIDTH / 2` (arXiv 2104.09864)."""
    cosines, sines = rotation.to(heads.dtype)
    return torch.addcmul(heads * cosines, heads.roll(HEAD_WIDTH // 2, -1), sines)
