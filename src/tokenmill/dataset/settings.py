"""Settings of the shard stage and of exports."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

from tokenmill.settings import Range, SettingError, Settings, setting

ExportFormat = Literal["megatron", "nanogpt", "llmc"]
Weight = Annotated[float, Range(0, 1000)]
MAX_MB_RANGE = Range(0, 1e9)
AUTO = "auto"


@dataclass(frozen=True, kw_only=True)
class ShardSettings(Settings):
    max_tokens: Annotated[int, Range(1, 2**31 - 1)] = setting(
        100_000_000, "Maximum tokens per shard; a longer document gets its own shard."
    )
    beginning: str | None = setting(
        AUTO,
        "Token that begins a document, or null for none; auto is the one that the tokenizer's "
        "template adds, if any.",
        metavar="TOKEN",
    )
    end_of_text: str | None = setting(
        None, "Token that ends a document, if the tokenizer defines none."
    )
    shuffle: bool = setting(
        True, "Shuffle the documents across sources; weights and size limits require it."
    )
    seed: Annotated[int, Range(0, 2**64 - 1)] = setting(
        0, "Seed of the documents' order, and of the sample that a fractional weight takes."
    )


@dataclass(frozen=True, kw_only=True)
class MixSettings(Settings):
    """By source name. In params.yaml, each source has its own `weight` and `max_mb`."""

    weights: dict[str, Weight] = setting(
        {},
        "Passes over a source: 2.5 repeats it, 0.3 samples it; other sources have 1.",
        flag="--weight",
        metavar="SOURCE=N",
    )
    max_mb: dict[str, Annotated[float, MAX_MB_RANGE]] = setting(
        {}, "Maximum megabytes of a source's text, repeats included.", metavar="SOURCE=N"
    )

    @property
    def source_names(self) -> list[str]:
        return sorted({*self.weights, *self.max_mb})

    def compute_passes(self, source: str, text_bytes: int) -> float:
        """Return the weight of `source`, reduced to fit its `max_mb` if it has `text_bytes`."""
        weight, max_bytes = self.weights.get(source, 1), self.max_mb.get(source, math.inf) * 1e6
        return max_bytes / text_bytes if max_bytes < weight * text_bytes else weight

    def validate_shuffle(self, settings: ShardSettings) -> None:
        if self.source_names and not settings.shuffle:
            problem = f"must be enabled, since {self.source_names[0]!r} has a weight or max_mb"
            raise SettingError("shuffle", problem)
