"""Settings of the decontamination stage, and the file names that it reads test sets from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from tokenmill.documents.text_input.settings import TEXT_FILES, validate_encoding
from tokenmill.settings import Range, Settings, setting
from tokenmill.utils.input_files import FileKind

PHASE_NAMES = ("remove",)
#: The drop reason. The record's `duplicate_of` names the test item, as `FILE#NUMBER`.
CONTAMINATED = "contaminated"
#: The topics of the stage's notes, which count by test set.
ITEMS_TOPIC, HITS_TOPIC = "test_set_items", "test_set_hits"

TEST_SET_FILES = FileKind(
    ".txt, .md, .json, .jsonl, .csv, .tsv, .parquet or .arrow files",
    lambda name: name.endswith(".json") or TEXT_FILES.matches(name),
    TEXT_FILES.matches_content,
)


@dataclass(frozen=True, kw_only=True)
class DecontaminateSettings(Settings):
    fields: tuple[str, ...] = setting(
        (),
        "JSON fields or columns of the test sets to read, such as `question` or `answers.text`; "
        "by default every string.",
        flag="--field",
        metavar="NAME",
    )
    encoding: str | None = setting(
        None, "Encoding of the test sets; if unset, detected per file.", metavar="NAME"
    )
    ngram_letters: Annotated[int, Range(24, 72)] = setting(
        50, "Letters in a row that a paragraph must share with a test item; 50 are about 11 words."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        validate_encoding(self.encoding)


def list_test_set_counts(notes: Mapping[str, Mapping[str, int]]) -> list[tuple[str, int, int]]:
    """Return each test set's name, items and removed paragraphs, those with most removals first."""
    hit_counts = notes.get(HITS_TOPIC, {})
    rows = [(name, count, hit_counts[name]) for name, count in notes.get(ITEMS_TOPIC, {}).items()]
    return sorted(rows, key=lambda row: (-row[2], row[0]))
