"""The lineage of documents: which stages kept them, and which passages each stage dropped."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tokenmill.documents.ids import get_piece_numbers
from tokenmill.documents.reader import read_drop_tables
from tokenmill.documents.rows import (
    RowLocation,
    find_rows,
    find_rows_in_tables,
    match_ids,
    read_rows,
)
from tokenmill.documents.schema import Document, Drop
from tokenmill.documents.stats import StageStats
from tokenmill.inspection.discovery import Artifacts, StageOutput
from tokenmill.inspection.readers import list_shard_files, map_shard


@dataclass
class StageRecord:
    """A document at one stage. Each of its pieces has one of `rows`."""

    stage: StageOutput
    rows: list[RowLocation] = field(default_factory=list)
    drops: list[Drop] = field(default_factory=list)

    @cached_property
    def pieces(self) -> list[tuple[RowLocation, Document]]:
        """The document's rows, in text order."""
        located_pieces = zip(self.rows, read_rows(self.rows), strict=True)
        return sorted(located_pieces, key=lambda piece: get_piece_numbers(piece[1].id))

    @property
    def text(self) -> str:
        return "\n\n".join(document.text for _, document in self.pieces)

    @property
    def document_drop(self) -> Drop | None:
        """The drop record, if this stage dropped the entire document."""
        return None if self.rows else next((drop for drop in self.drops if drop.whole), None)


@dataclass
class Lineage:
    """A document's record at each stage that read it, and its shard rows by piece id."""

    id: str
    records: list[StageRecord] = field(default_factory=list)
    shard_rows: dict[str, RowLocation] = field(default_factory=dict)

    @property
    def document(self) -> Document:
        """The document as first stored, or only its labels if no stage kept it."""
        for record in self.records:
            if record.rows:
                return record.pieces[0][1]
            return Document(*record.drops[0][:4], text="")
        return Document(self.id, "", "", "", "")


def trace_lineage(artifacts: Artifacts, ids: Collection[str]) -> list[Lineage]:
    """Return the lineage of each of `ids`, in one pass over each stage's id column."""
    lineages = {document_id: Lineage(document_id) for document_id in ids}

    def get_lineage(document_id: str) -> Lineage:
        while document_id not in lineages:
            document_id = document_id[: max(map(document_id.rfind, "#~"))]
        return lineages[document_id]

    def get_record(document_id: str, stage: StageOutput) -> StageRecord:
        records = get_lineage(document_id).records
        if not records or records[-1].stage is not stage:
            records.append(StageRecord(stage))
        return records[-1]

    for stage in artifacts.stages:
        for document_id, row in find_rows(ids, stage.parts):
            get_record(document_id, stage).rows.append(row)
        # For kept documents, skip directories without passage drops: they may contain millions of
        # redirects.
        all_kept = all(
            lineage.records and lineage.records[-1].stage is stage for lineage in lineages.values()
        )
        for directory in (
            filter(_has_dropped_passages, stage.directories) if all_kept else stage.directories
        ):
            for table in read_drop_tables(directory):
                for drop in table.filter(match_ids(table["id"], ids)).to_pylist():
                    get_record(drop["id"], stage).drops.append(Drop(**drop))
    for file in list_shard_files(artifacts.shards):
        for document_id, row in find_rows_in_tables(ids, file, [map_shard(file)]):
            get_lineage(document_id).shard_rows[document_id] = row
    return list(lineages.values())


def _has_dropped_passages(directory: Path) -> bool:
    return bool(StageStats.load(directory).total.read.passages)
