"""What a stage read, kept and dropped, by source and reason."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from tokenmill.errors import TokenmillError
from tokenmill.utils.atomic import write_json

STATS_FILE = "_ledger.json"
FORMAT_VERSION = 1
#: The topics of `notes` that count the filter's changes to texts by kind, and their labels.
REWRITE_LABELS = {"repairs": "repaired", "masked": "masked"}


@dataclass(frozen=True)
class Counts:
    """Whole documents, passages removed from kept documents, and the UTF-8 bytes of both."""

    documents: int = 0
    passages: int = 0
    bytes: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.documents + other.documents,
            self.passages + other.passages,
            self.bytes + other.bytes,
        )


@dataclass
class SourceStats:
    """A stage's counters for one source."""

    kept: Counts = Counts()
    dropped: defaultdict[str, Counts] = field(default_factory=lambda: defaultdict(Counts))
    #: The kept documents that are a second or later piece of a document that was read.
    added_pieces: int = 0

    @property
    def read(self) -> Counts:
        return sum(self.dropped.values(), self.kept + Counts(documents=-self.added_pieces))

    def add(self, other: "SourceStats") -> None:
        self.kept += other.kept
        self.added_pieces += other.added_pieces
        for reason, counts in other.dropped.items():
            self.dropped[reason] += counts

    def to_json(self) -> dict[str, Any]:
        return {
            "read": {"documents": self.read.documents, "bytes": self.read.bytes},
            "kept": {"documents": self.kept.documents, "bytes": self.kept.bytes},
            "dropped": {reason: asdict(self.dropped[reason]) for reason in sorted(self.dropped)},
            **({"added_pieces": self.added_pieces} if self.added_pieces else {}),
        }


@dataclass
class StageStats:
    """A stage's counters. `notes` has other counts, as `notes["missing_templates"]["AFI"]`."""

    sources: defaultdict[str, SourceStats] = field(default_factory=lambda: defaultdict(SourceStats))
    notes: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    @classmethod
    def merge_all(cls, all_stats: Iterable["StageStats"]) -> Self:
        total = cls()
        for stats in all_stats:
            for source, source_stats in stats.sources.items():
                total.sources[source].add(source_stats)
            for topic, counts in stats.notes.items():
                total.notes[topic].update(counts)
        return total

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the stats file of a documents directory."""
        path, stats = directory / STATS_FILE, cls()
        try:
            stored = json.loads(path.read_bytes())
            if "format" in stored and stored["format"] > FORMAT_VERSION:
                raise TokenmillError(f"{path}: format {stored['format']} needs a newer tokenmill")
            for source, source_stats in stored["sources"].items():
                stats.sources[source].kept = Counts(**source_stats["kept"])
                stats.sources[source].added_pieces = source_stats.get("added_pieces", 0)
                for reason, counts in source_stats["dropped"].items():
                    stats.sources[source].dropped[reason] = Counts(**counts)
            for topic, counts in stored["notes"].items():
                stats.notes[topic].update(counts)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TokenmillError(f"{path}: damaged ({error!r})") from error
        return stats

    @property
    def total(self) -> SourceStats:
        """The sum over all sources."""
        total = SourceStats()
        for source_stats in self.sources.values():
            total.add(source_stats)
        return total

    def list_rewrites(self) -> dict[str, list[tuple[str, int]]]:
        """Return, by label, each kind of repair or masking and its count, most frequent first."""
        return {
            label: sorted(counts.items(), key=lambda item: (-item[1], item[0]))
            for topic, label in REWRITE_LABELS.items()
            if (counts := self.notes.get(topic))
        }

    def to_json(self) -> dict[str, Any]:
        return {
            "sources": {name: self.sources[name].to_json() for name in sorted(self.sources)},
            "notes": {name: dict(sorted(self.notes[name].items())) for name in sorted(self.notes)},
        }

    def save(self, directory: Path) -> None:
        write_json(directory / STATS_FILE, {"format": FORMAT_VERSION, **self.to_json()})
