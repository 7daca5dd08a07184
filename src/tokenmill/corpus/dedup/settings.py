"""Settings of the dedup stage."""

from dataclasses import dataclass
from typing import Annotated

from tokenmill.settings import Range, Settings, setting

PHASE_NAMES = ("sketch", "match", "select", "rewrite", "record")
#: A shorter document is another document if it differs in any word, figure or symbol.
SHORT_DOCUMENT_BYTES = 2000
#: A paragraph that this many different texts share is boilerplate.
BOILERPLATE_TEXT_COUNT = 5


@dataclass(frozen=True, kw_only=True)
class DedupSettings(Settings):
    min_passage_bytes: Annotated[int, Range(64)] = setting(
        120,
        "Shortest duplicate text to remove, such as a notice that many documents share; shorter "
        "documents are removed only as exact copies.",
    )
    min_run_bytes: Annotated[int, Range(64)] = setting(
        1000,
        "Shortest run of duplicate paragraphs to remove from the middle of a document; half of it "
        "suffices at the start or end.",
    )
    near_copy_share: Annotated[float, Range(0.5, 1)] = setting(
        0.8,
        "Fraction of duplicate text that makes a document a near copy, which loses its isolated "
        "headings too.",
    )
    max_reworded_share: Annotated[float, Range(0, 0.2)] = setting(
        0.04, "Fraction of the words of a duplicate run that may differ from the surviving text."
    )
