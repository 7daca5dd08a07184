"""Masking of what the report and the card take from before the filter: raw text and file names."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from tokenmill.corpus.filter.repair.repairer import repair_column
from tokenmill.documents.schema import DOCUMENT_SCHEMA, Document, Drop
from tokenmill.documents.stats import StageStats
from tokenmill.masking.columns import mask_column
from tokenmill.masking.tables import mask_table
from tokenmill.report.inputs import Provenance

Languages = tuple[str, ...]


def find_masked_sources(filtered: Iterable[Path], provenance: Provenance) -> dict[str, Languages]:
    """Return the languages of each source that the filter masked."""
    return {
        source: tuple(provenance.get_filter_settings(source)["languages"])
        for stats in map(StageStats.load, filtered)
        if "masked" in stats.notes
        for source in stats.sources
    }


def mask_file_names(provenance: Provenance, masked_sources: dict[str, Languages]) -> Provenance:
    files = list(provenance.files)
    for source, languages in masked_sources.items():
        indices = [index for index, file in enumerate(files) if file.source == source]
        origins = pa.array([files[index].origin for index in indices], pa.string())
        for row, masked in mask_column(origins, languages).items():
            files[indices[row]] = files[indices[row]]._replace(origin=masked.text)
    return replace(provenance, files=files)


def mask_note_names(notes: Mapping[str, Counter[str]], languages: Languages) -> None:
    """Mask, in place, the names of books and templates that the `notes` of a stage count."""
    for counts in notes.values():
        names = list(counts)
        for row, masked in mask_column(pa.array(names, pa.string()), languages).items():
            count = counts.pop(names[row])
            counts[masked.text] += count


def mask_drop(drop: Drop, languages: Languages) -> Drop:
    """Mask a drop record of extraction. It loses its excerpt, which may end within an item."""
    title, origin = (
        mask_raw_text(label or "", languages) or "" for label in (drop.title, drop.origin)
    )
    return drop._replace(id="", title=title, origin=origin, text="")


def has_personal_data(document: Document, languages: Languages) -> bool:
    """Return whether the filter would mask anything in `document`."""
    repaired = document._replace(
        text=_repair_text(document.text), title=_repair_text(document.title)
    )
    counts: Counter[str] = Counter()
    rows = [document._asdict(), repaired._asdict()]
    mask_table(pa.Table.from_pylist(rows, DOCUMENT_SCHEMA), languages, counts)
    return bool(counts)


def mask_raw_text(raw: str, languages: Languages) -> str | None:
    """Return `raw` masked, or None if markup or entities hide an item from the masking."""
    if masked := mask_column(pa.array([raw]), languages):
        raw = masked[0].text
    return None if mask_column(pa.array([_repair_text(raw)]), languages) else raw


def _repair_text(text: str) -> str:
    return repair_column(pa.array([text or ""]), [True], Counter()).get(0, text)
