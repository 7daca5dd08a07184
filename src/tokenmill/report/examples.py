"""Examples of raw text next to the clean text that was extracted from it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tokenmill.documents.excerpts import find_excerpt_end, find_excerpt_start
from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.schema import Document
from tokenmill.report.diff import MarkedText, mark_differences
from tokenmill.report.inputs import Extraction
from tokenmill.report.privacy import Languages, has_personal_data, mask_raw_text
from tokenmill.sources.raw_lookup import read_raw_texts

#: The most documents that are searched for one without personal data.
MAX_SCANNED_DOCUMENTS = 50
CLEAN_CHARACTERS, RAW_HEAD_CHARACTERS, RAW_TAIL_CHARACTERS = 600, 200, 2500


class CleaningExample(NamedTuple):
    """A document's start. `skipped_count` characters are omitted between the parts of `raw`."""

    document: Document
    raw: tuple[MarkedText, MarkedText]
    skipped_count: int
    #: None if cleaning did not change the raw text.
    clean_text: str | None


def find_cleaning_example(
    extraction: Extraction, masked_languages: Languages | None = None
) -> Iterator[CleaningExample]:
    """Yield an example among the first documents, so only the start of a dump is read.

    If the source is masked, for `masked_languages`, documents with personal data are skipped.
    """
    documents: Iterator[Document]
    documents = islice(read_documents(find_parts([extraction.documents])), MAX_SCANNED_DOCUMENTS)
    if masked_languages is not None:
        documents = (d for d in documents if not has_personal_data(d, masked_languages))
    candidates = list(islice(documents, 10))
    if not candidates:
        return
    document = max(candidates, key=lambda document: min(len(document.text), CLEAN_CHARACTERS))
    raw = read_raw_texts(extraction.inputs, extraction.settings, [document]).get(document.id)
    if raw and masked_languages is not None:  # a page has more than its main text
        raw = mask_raw_text(raw, masked_languages)
    if raw:
        clean = document.text[:CLEAN_CHARACTERS]
        raw = normalize_line_ends(raw)
        if raw == document.text:
            yield CleaningExample(
                document, ([], [(clean, False), ("…" * (clean != raw), False)]), 0, None
            )
            return
        end = find_excerpt_end(clean, raw) or min(len(raw), RAW_TAIL_CHARACTERS)
        start = max(
            (find_excerpt_start(clean, raw[:end]) or 0) - RAW_HEAD_CHARACTERS // 2,
            end - RAW_TAIL_CHARACTERS,
        )
        start = start if start > 2 * RAW_HEAD_CHARACTERS else 0
        head, tail = (
            raw[: min(start, RAW_HEAD_CHARACTERS)],
            mark_differences(raw[start:end], clean)[0],
        )
        yield CleaningExample(document, ([(head, True)], tail), start - len(head), clean)


def normalize_line_ends(raw: str) -> str:
    return re.sub(r"\r*\n|\r", "\n", raw) if "\r" in raw else raw
