"""The sampled drops, each with the text around it and, for a duplicate, the surviving text."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tokenmill.documents.excerpts import find_common_excerpt
from tokenmill.documents.schema import EXCERPT_CHARACTERS, Document, Drop
from tokenmill.report.diff import MarkedText, mark_differences
from tokenmill.report.examples import normalize_line_ends
from tokenmill.report.inputs import DatasetPaths, Extraction, ReportInputs
from tokenmill.report.privacy import Languages, has_personal_data, mask_drop
from tokenmill.report.sampling import read_documents_by_id, sample_drops
from tokenmill.sources.gutenberg.settings import GutenbergSettings
from tokenmill.sources.raw_lookup import read_raw_texts

CONTEXT_CHARACTERS = 120
#: A drop's size may include a blank line on either side of its text.
_MAX_SEPARATOR_BYTES = 4


class Context(NamedTuple):
    before: str = ""
    after: str = ""


class Survivor(NamedTuple):
    """The document that keeps a duplicate. The texts are excerpts that the two have in common."""

    document: Document
    #: Whether `document` has the drop's excerpt verbatim. The texts are then empty.
    is_verbatim: bool
    dropped: MarkedText
    kept: MarkedText


class DropExample(NamedTuple):
    stage: str
    drop: Drop
    context: Context
    survivor: Survivor | None


def collect_drop_examples(
    report_inputs: ReportInputs,
    masked_sources: Mapping[str, Languages],
    worker_count: int | None = None,
) -> list[DropExample]:
    dataset = report_inputs.dataset
    directories_by_stage = dataset.directories_by_stage | {"split": dataset.split_directories}
    sample = sample_drops(directories_by_stage)
    texts_by_stage, input_directories = dict[str, dict[str, str]](), None
    for stage, directories in directories_by_stage.items():
        passages = [drop for _, name, drop in sample if name == stage and not drop.whole]
        if input_directories is None:
            passages = [drop for drop in passages if drop.source not in masked_sources]
            texts_by_stage[stage] = _read_raw_books(passages, report_inputs.extractions)
        else:
            ids = {drop.id for drop in passages}
            documents = read_documents_by_id(ids, input_directories, worker_count).values()
            unmasked_sources = masked_sources if stage == "filter" else {}
            texts_by_stage[stage] = {
                document.id: document.text
                for document in documents
                if document.source not in unmasked_sources
                or not has_personal_data(document, unmasked_sources[document.source])
            }
        input_directories = directories
    duplicates = [drop for _, stage, drop in sample if stage == "dedup"]
    survivors = find_survivors(duplicates, dataset, worker_count)

    def create_example(stage: str, drop: Drop) -> DropExample:
        if stage == "extract" and drop.source in masked_sources:
            drop = mask_drop(drop, masked_sources[drop.source])
        text = "" if drop.whole else texts_by_stage[stage].get(drop.id, "")
        return DropExample(stage, drop, find_context(drop, text), survivors.get(drop))

    return [create_example(stage, drop) for _, stage, drop in sample]


def find_context(drop: Drop, text: str) -> Context:
    """Return the text around `drop` in `text`, its stage's input, unless it is not unique there."""
    start = text.find(excerpt := drop.text.strip())
    if not excerpt or start < 0 or text.find(excerpt, start + 1) >= 0:
        return Context()
    before = text[max(0, start - CONTEXT_CHARACTERS) : start]
    if start > CONTEXT_CHARACTERS:
        before = "…" + re.sub(r"^\S{1,20}\s", "", before)
    remainder = text[start : start + drop.bytes + 2 * CONTEXT_CHARACTERS].encode()
    if len(drop.text.encode()) == drop.bytes:
        end = len(excerpt.encode())
    else:
        window = max(0, drop.bytes - _MAX_SEPARATOR_BYTES), drop.bytes + 1
        if (end := remainder.find(b"\n", *window)) < 0:
            return Context(before)
    after = remainder[end:].decode(errors="ignore")
    return Context(before, after[:CONTEXT_CHARACTERS] + "…" * (len(after) > CONTEXT_CHARACTERS))


def find_survivors(
    drops: Sequence[Drop], dataset: DatasetPaths, worker_count: int | None = None
) -> dict[Drop, Survivor]:
    """Compare each of dedup's `drops` with the text at the offset that dedup recorded."""
    ids = {drop.duplicate_of for drop in drops if drop.duplicate_of}
    documents = read_documents_by_id(ids, [dataset.deduplicated], worker_count)
    originals = {
        drop: documents[drop.duplicate_of] for drop in drops if drop.duplicate_of in documents
    }
    verbatim_drops = {
        drop
        for drop, original in originals.items()
        if original.text.startswith(drop.text.strip(), drop.duplicate_offset or 0)
    }
    # A near copy may begin with other text, so more than its excerpt is needed.
    ids = {drop.id for drop in originals if drop.whole and drop not in verbatim_drops}
    copies = read_documents_by_id(ids, dataset.filtered, worker_count)

    def compare_texts(drop: Drop, original: Document) -> tuple[MarkedText, MarkedText]:
        if drop in verbatim_drops or drop.duplicate_offset is None:
            return [], []
        text = (copies[drop.id].text if drop.whole else drop.text).strip()
        starts = find_common_excerpt(text, original.text, EXCERPT_CHARACTERS, drop.duplicate_offset)
        if not starts:
            return [], []
        excerpt = text[starts[0] : starts[0] + EXCERPT_CHARACTERS]
        kept_text = original.text[starts[1] : starts[1] + len(excerpt) + 20]
        dropped, kept = mark_differences(excerpt, kept_text)
        if dropped[1:] and dropped[-1][1] and len(dropped[-1][0]) < 20:
            del dropped[-1], kept[-1]  # the excerpt ends within a word, or before `kept_text` does
        return [("…" * bool(starts[0]), False), *dropped], kept

    return {
        drop: Survivor(
            original._replace(text=""), drop in verbatim_drops, *compare_texts(drop, original)
        )
        for drop, original in originals.items()
    }


def _read_raw_books(drops: Sequence[Drop], extractions: Mapping[str, Extraction]) -> dict[str, str]:
    """Return the books of `drops` by id. Other raw formats differ too much from their passages."""
    texts: dict[str, str] = {}
    for source, extraction in extractions.items():
        documents = {Document(*drop[:4], "") for drop in drops if drop.source == source}
        if documents and isinstance(extraction.settings, GutenbergSettings):
            texts |= read_raw_texts(extraction.inputs, extraction.settings, list(documents))
    return {document_id: normalize_line_ends(text) for document_id, text in texts.items()}
