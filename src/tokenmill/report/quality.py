"""The distribution of the quality score, and the documents next to its threshold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tokenmill.documents.reader import find_parts, read_drop_tables, read_tables
from tokenmill.documents.schema import EXCERPT_CHARACTERS, Drop
from tokenmill.report.inputs import Provenance
from tokenmill.report.sampling import KeptExcerpt, read_documents_by_id

BIN_COUNT = 20
NEAREST_COUNT = 3
#: The report says what each of these offsets from the threshold would drop.
THRESHOLD_OFFSETS = (-0.2, -0.1, 0, 0.1, 0.2)


class _Candidate(NamedTuple):
    distance: float
    id: str
    directory: Path
    record: dict[str, Any]


@dataclass
class QualityProfile:
    """The scores of the sources that share one `threshold`."""

    threshold: float
    sources: set[str] = field(default_factory=set)
    bin_counts: NDArray[np.int64] = field(default_factory=lambda: np.zeros(BIN_COUNT, np.int64))
    #: By threshold, the number of documents with a lower score.
    counts_below: dict[float, int] = field(default_factory=lambda: defaultdict(int))
    #: The documents nearest to `threshold`, the nearest first.
    dropped: list[Drop] = field(default_factory=list)
    kept: list[KeptExcerpt] = field(default_factory=list)

    @property
    def document_count(self) -> int:
        return int(self.bin_counts.sum())

    def add_scores(self, scores: NDArray[np.float32]) -> None:
        """The comparisons are in float32, as the filter's is."""
        edges = np.linspace(0, 1, BIN_COUNT + 1).astype(np.float32)
        self.bin_counts += np.histogram(scores, edges)[0]
        for offset in THRESHOLD_OFFSETS:
            if (
                0
                <= (threshold := round(self.threshold + offset, 6) if offset else self.threshold)
                <= 1
            ):
                self.counts_below[threshold] += int((scores < np.float32(threshold)).sum())


def profile_quality(
    filtered: Sequence[Path], provenance: Provenance, worker_count: int | None = None
) -> list[QualityProfile]:
    """Return a profile for each threshold that some scored source has."""
    profiles: dict[float, QualityProfile] = {}
    nearest = defaultdict[tuple[float, bool], list[_Candidate]](list)
    for directory in filtered:
        for source, table in _read_scored_tables(directory):
            threshold = provenance.get_filter_settings(source)["min_quality"]
            profile = profiles.setdefault(threshold, QualityProfile(threshold))
            scores = table["quality"].to_numpy().astype(np.float32)
            profile.sources.add(source)
            profile.add_scores(scores)
            is_kept = "reason" not in table.column_names
            # A plugin's filter may drop a document whose score is above the threshold.
            rows = np.flatnonzero((scores >= np.float32(threshold)) == is_kept)
            distances = np.abs(scores - threshold)
            rows = rows[np.argsort(distances[rows], kind="stable")[:NEAREST_COUNT]]
            candidates = nearest[threshold, is_kept]
            for row, record in zip(rows, table.take(rows).to_pylist(), strict=True):
                candidates.append(_Candidate(distances[row], record["id"], directory, record))
            candidates[:] = sorted(candidates, key=lambda each: each[:2])[:NEAREST_COUNT]
    for threshold, profile in profiles.items():
        profile.dropped = [Drop(**candidate.record) for candidate in nearest[threshold, False]]
        profile.kept = _read_beginnings(nearest[threshold, True], worker_count)
    return [profiles[threshold] for threshold in sorted(profiles)]


def _read_scored_tables(directory: Path) -> Iterator[tuple[str, pa.Table]]:
    """Yield the scored documents, without their texts, and the scored drop records, by source."""
    parts = find_parts([directory])
    documents = (
        table for part in parts for table in read_tables(part, ["id", "source", "quality"])
    )
    drops = (table.filter(table["whole"]) for table in read_drop_tables(directory))
    for tables in (documents, drops):
        for table in tables:
            scored = table.filter(table["quality"].is_valid())
            for source in scored["source"].unique().to_pylist():
                yield source, scored.filter(pc.equal(scored["source"], source))


def _read_beginnings(candidates: list[_Candidate], worker_count: int | None) -> list[KeptExcerpt]:
    directories = sorted({candidate.directory for candidate in candidates})
    documents = read_documents_by_id({each.id for each in candidates}, directories, worker_count)
    return [
        KeptExcerpt(
            document._replace(text=document.text[:EXCERPT_CHARACTERS]),
            len(document.text.encode()),
            is_start=True,
            is_end=len(document.text) <= EXCERPT_CHARACTERS,
        )
        for document in (documents[candidate.id] for candidate in candidates)
    ]
