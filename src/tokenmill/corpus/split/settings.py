"""Settings of the split stage."""

from dataclasses import dataclass
from typing import Annotated, Literal

from tokenmill.settings import Range, Settings, setting

#: The file that marks a split directory, and records the leakage.
SPLIT_SUMMARY_FILE = "_split.json"
SPLIT_NAMES = ("train", "validation")
PHASE_NAMES = ("measure", "sketch", "count", "assess", "write")


@dataclass(frozen=True, kw_only=True)
class SplitSettings(Settings):
    validation_share: Annotated[float, Range(0, 0.5)] = setting(
        0.01, "Fraction of each source's text to hold out; 0 holds out nothing."
    )
    seed: Annotated[int, Range(0, 2**64 - 1)] = setting(0, "Seed that selects the validation text.")
    hold_out: Literal["auto", "documents", "blocks"] = setting(
        "auto",
        "Hold out whole `documents` or `blocks`; `auto` is the first for a source with many.",
    )
    block_bytes: Annotated[int, Range(1)] = setting(
        16384, "Largest size of a block, which consists of whole paragraphs where it can."
    )
