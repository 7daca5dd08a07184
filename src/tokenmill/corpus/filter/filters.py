"""The filters that the registry names. Each removes documents or passages from a batch."""

import json
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pyarrow as pa

from tokenmill.corpus.filter.character_counts import (
    count_characters,
    has_prose_lines,
    normalize_text,
)
from tokenmill.corpus.filter.language.identifier import LanguageIdentifier
from tokenmill.corpus.filter.language.passages import find_foreign_passages, remove_passages
from tokenmill.corpus.filter.quality.lookup_tables import LookupTables
from tokenmill.corpus.filter.registry import FilterKind
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.documents.schema import Document
from tokenmill.documents.writer import PartWriter
from tokenmill.extension import document as plugin_document
from tokenmill.extension.loader import PLUGIN_EXCEPTIONS, PluginError, load_plugins
from tokenmill.utils.string_array import StringArray


@dataclass
class FilterBatch:
    """One row group. Texts stay bytes: only a dropped document or passage becomes a `Document`."""

    table: pa.Table
    writer: PartWriter
    #: None if every language is kept.
    identifier: LanguageIdentifier | None
    lookup_tables: LookupTables
    #: By row, the normalised text of each document that has passed the filters so far.
    texts: dict[int, bytes] = field(default_factory=dict)

    def __post_init__(self) -> None:
        #: As extracted, since masking may change the column in `table`.
        self.input_urls = self.table["url"]

    def drop_row(self, row: int, reason: str) -> None:
        """Drop a document with its current text, since its removed passages are already counted."""
        document = self.get_document(row)._replace(text=self.texts.pop(row).decode())
        self.writer.drop_document(document, reason)

    def get_document(self, row: int) -> Document:
        """Return the document as it is after repair and masking."""
        return Document._make(column[row].as_py() for column in self.table.columns)


def apply_text_quality_filter(batch: FilterBatch, settings: FilterSettings, _: FilterKind) -> None:
    """Normalise the texts into `batch.texts`, except those that are not text or too short."""
    texts = StringArray.from_arrow(batch.table["text"])
    view = texts.data.data
    spans = zip(pairwise(texts.offsets.tolist()), count_characters(texts), strict=True)
    for row, ((start, end), character_counts) in enumerate(spans):
        text = normalize_text(bytes(view[start:end]), character_counts)
        if not (
            character_counts.is_text(settings) or _has_prose_beside_tables(batch, row, settings)
        ):
            batch.writer.drop_document(batch.get_document(row), "not_text")
        elif len(text.strip()) < settings.min_document_bytes:
            batch.writer.drop_document(batch.get_document(row), "too_short")
        else:
            batch.texts[row] = text


def _has_prose_beside_tables(batch: FilterBatch, row: int, settings: FilterSettings) -> bool:
    """Return whether a document of the user's own is prose with tables of figures."""
    document = batch.get_document(row)
    return document.kind in ("text", "web") and has_prose_lines(document.text, settings)


def apply_language_filter(batch: FilterBatch, settings: FilterSettings, kind: FilterKind) -> None:
    """Remove passages in other languages, and documents that are not in a target language."""
    if not batch.identifier:
        return
    rows, texts = list(batch.texts), list(batch.texts.values())
    for index, passages in find_foreign_passages(texts, batch.identifier, settings):
        row, text = rows[index], texts[index]
        document = batch.get_document(row)
        for start, end, language in passages:
            batch.writer.stats.notes["foreign_bytes"][language] += end - start
        if remainder := remove_passages(text, passages):
            for start, end, language in passages:
                batch.writer.drop_document(
                    document,
                    kind.name,
                    passage=text[start:end].decode(),
                    detected_language=language,
                )
            batch.texts[row] = remainder
        else:
            language = max(passages, key=lambda passage: passage.end - passage.start).language
            batch.writer.drop_document(document, kind.name, detected_language=language)
            del batch.texts[row]


def apply_plugin_filter(batch: FilterBatch, settings: FilterSettings, kind: FilterKind) -> None:
    """Call the plugin's `should_keep` with each document as the earlier filters left it."""
    assert kind.filter_class
    assert kind.plugin_file
    document_filter = kind.filter_class(**settings.extra[kind.name])
    records = batch.table.select(
        [name for name in plugin_document.FIELD_NAMES if name != "text"]
    ).to_pylist()
    for row, data in list(batch.texts.items()):
        metadata = json.loads(records[row].pop("metadata") or "{}")
        document = plugin_document.Document(data.decode(), metadata=metadata, **records[row])
        try:
            should_keep = document_filter.should_keep(document)
            if not isinstance(should_keep, bool | np.bool_):
                raise PluginError(f"should_keep must return True or False, not {should_keep!r:.80}")
        except PLUGIN_EXCEPTIONS as error:
            [plugin] = load_plugins([kind.plugin_file])
            action = f"filter {kind.name!r} failed on document {document.id}"
            raise plugin.create_error(action, error, kind.filter_class.should_keep) from error
        if not should_keep:
            batch.drop_row(row, kind.name)
