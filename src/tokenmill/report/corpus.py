"""Corpus statistics that the report and the dataset card share."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from tokenmill.corpus.decontamination.settings import list_test_set_counts
from tokenmill.corpus.split.settings import SPLIT_SUMMARY_FILE
from tokenmill.dataset.manifest import Manifest
from tokenmill.documents.reader import find_parts, read_tables
from tokenmill.documents.stats import Counts, StageStats
from tokenmill.report.inputs import DatasetPaths
from tokenmill.report.reasons import Reason, get_reason


@dataclass
class Credit:
    """The document count of one source and licence, in total and by author."""

    document_count: int = 0
    authors: Counter[str] = field(default_factory=Counter)


class Loss(NamedTuple):
    """What one stage dropped under the reason `name`."""

    stage: str
    name: str
    counts: Counts

    @property
    def reason(self) -> Reason:
        return get_reason(self.stage, self.name)


@dataclass(frozen=True)
class CorpusStats:
    stages: dict[str, StageStats]
    splits: dict[str, StageStats]
    validation_in_train: float
    shards: dict[str, Manifest]
    #: By source and licence, which is "" where none is stated.
    credits: dict[tuple[str, str], Credit]
    #: The notes of extraction and of the filter, whose directories have one source each.
    notes_by_source: dict[str, defaultdict[str, Counter[str]]]

    @classmethod
    def load(cls, dataset: DatasetPaths) -> Self:
        split_summary = json.loads((dataset.split / SPLIT_SUMMARY_FILE).read_bytes())
        return cls(
            stages={
                stage: StageStats.merge_all(map(StageStats.load, directories))
                for stage, directories in dataset.directories_by_stage.items()
            },
            splits={
                split_name: StageStats.load(dataset.split / split_name)
                for split_name in dataset.shards
            },
            validation_in_train=split_summary["validation_in_train"],
            shards={
                split_name: Manifest.load(directory)
                for split_name, directory in dataset.shards.items()
            },
            credits=_count_credits(dataset.decontaminated or dataset.deduplicated),
            notes_by_source=_read_notes([*dataset.extracted, *dataset.filtered]),
        )

    @property
    def final(self) -> StageStats:
        """The stats of the stage that the split reads."""
        return list(self.stages.values())[-1]

    @property
    def test_sets(self) -> list[tuple[str, int, int]]:
        return list_test_set_counts(self.final.notes)

    @property
    def read_bytes(self) -> int:
        """The extracted text, and the text that extraction dropped. Markup is not text."""
        return self.stages["extract"].total.read.bytes

    def sum_notes(self, topic: str) -> Counter[str]:
        """Return the counts of one topic over all sources, the largest first."""
        counts = sum((notes[topic] for notes in self.notes_by_source.values()), Counter[str]())
        return Counter(dict(counts.most_common()))

    def list_losses(self, source: str | None = None) -> list[Loss]:
        """Return the drop reasons of `source`, or of all sources, the largest first."""
        stages = self.stages | {"split": StageStats.merge_all(self.splits.values())}
        losses = [
            Loss(stage, name, counts)
            for stage, stats in stages.items()
            if source is None or source in stats.sources
            for name, counts in (stats.sources[source] if source else stats.total).dropped.items()
        ]
        return sorted(losses, key=lambda loss: (-loss.counts.bytes, loss.name))


def _read_notes(directories: list[Path]) -> dict[str, defaultdict[str, Counter[str]]]:
    stats_by_source = defaultdict[str, list[StageStats]](list)
    for directory in directories:
        stats = StageStats.load(directory)
        # A partition without documents has only its name, SOURCE.PARTITION, to go by.
        source = min(stats.sources, default=directory.name.partition(".")[0])
        stats_by_source[source].append(stats)
    return {source: StageStats.merge_all(stats).notes for source, stats in stats_by_source.items()}


def _count_credits(documents_directory: Path) -> dict[tuple[str, str], Credit]:
    row_counts = Counter[tuple[str, str | None, str | None]]()
    for part in find_parts([documents_directory]):
        for table in read_tables(part, ["source", "license", "author"]):
            row_counts.update(zip(*(column.to_pylist() for column in table.columns), strict=True))
    credits = defaultdict[tuple[str, str], Credit](Credit)
    for (source, license_text, author), document_count in row_counts.items():
        credit = credits[source, license_text or ""]
        credit.document_count += document_count
        if author:
            credit.authors[author] += document_count
    return dict(sorted(credits.items()))
