"""Settings of the embedding benchmark."""

from dataclasses import dataclass
from typing import Annotated, Literal

from tokenmill.settings import Range, Settings, setting
from tokenmill.utils.hardware import validate_device_name

Positions = Literal["learned", "sinusoidal", "none"]


@dataclass(frozen=True, kw_only=True)
class EmbedSettings(Settings):
    device: str = setting("auto", "auto (CUDA, then MPS, then CPU), cuda, cuda:N, mps or cpu.")
    dimensions: Annotated[int, Range(1, 65_536)] = setting(768, "Width of an embedding vector.")
    context: Annotated[int, Range(1, 1 << 20)] = setting(512, "Tokens per window.")
    batch_size: Annotated[int | None, Range(1)] = setting(
        None, "Windows per batch; if unset, 1024 on CUDA, 128 on MPS and 22 on a CPU."
    )
    iterations: Annotated[int | None, Range(1, 100_000)] = setting(
        None, "Timed batches per case; if unset, 50 on a GPU, and 2 on a CPU, in float32 only."
    )
    positions: Positions = setting("learned", "Positional encoding to add to the token embedding.")
    compile: bool | None = setting(
        None,
        "Also time torch.compile; if unset, only on CUDA with a compiler and a million tokens or "
        "more.",
    )
    phrase: str = setting(
        "En un lugar de la Mancha",
        "Phrase whose embedding is recorded for the report; needs a tokenizer.",
    )
    seed: Annotated[int, Range(0, 2**63 - 1)] = setting(
        0, "Seed of the weights and of the window order."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_device_name(self.device)
