"""Finds the runs of paragraphs that are in another language.

The n-gram models first score segments of about `min_foreign_bytes`. Around a segment that is not a
clear match, the identifier classifies each paragraph, and then each run of suspect paragraphs.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.filter.language.identifier import (
    MATCH_WORD_SCORE,
    LanguageIdentifier,
    Verdict,
)
from tokenmill.corpus.filter.language.listings import find_listings
from tokenmill.corpus.filter.language.paragraphs import Paragraphs, Span, split_paragraphs
from tokenmill.corpus.filter.repair.code import FENCED_BLOCK
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.utils.string_array import compute_offsets

#: A heading this short, such as "Article 5", does not interrupt a run of foreign paragraphs.
MAX_HEADING_BYTES = 20
#: CLD2 is unreliable on a shorter paragraph.
MIN_CLD2_BYTES = 100
#: A paragraph with a lower score a word has too little of a target language for CLD2 to find.
MIN_MIXED_WORD_SCORE = -3.5
#: A run ends with a paragraph that scores less than this a word; the second is for a short one.
MAX_EDGE_WORD_SCORE, MAX_SHORT_EDGE_WORD_SCORE = -0.4, -1.5
#: A mismatching document is kept if this fraction of its bytes is in clearly matching segments.
MIN_MATCHING_SHARE = 0.3
#: A remainder under this size, and under this ratio to the removed passages, is dropped with them.
MAX_RESIDUE_BYTES, MAX_RESIDUE_RATIO = 2000, 0.1

# One short line, which has no final punctuation or no lowercase letter.
_HEADING = re.compile(rb"(?:[^\n]{1,60}(?<![.,;:?! ])|[^\na-z]{1,60}) *\n(?:[ \t]*\n)+")
_FENCED_BLOCK = re.compile(FENCED_BLOCK.pattern.encode() + rb"(?:[ \t]*+\n)*+", re.MULTILINE)


class Passage(NamedTuple):
    """Byte offsets that include the line ends after the passage."""

    start: int
    end: int
    language: str


class _Paragraph(NamedTuple):
    start: int
    end: int
    word_score: float

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def can_end_run(self) -> bool:
        if self.size >= MIN_CLD2_BYTES:
            return self.word_score < MAX_EDGE_WORD_SCORE
        return self.size > MAX_HEADING_BYTES and self.word_score < MAX_SHORT_EDGE_WORD_SCORE


def find_foreign_passages(
    texts: Sequence[bytes], identifier: LanguageIdentifier, settings: FilterSettings
) -> Iterator[tuple[int, list[Passage]]]:
    """Yield the index and the passages of each text that has any.

    The passages of a document that is to be dropped cover all of it.
    """
    blocks = list(map(_find_prose_spans, texts))
    results = _check_texts(texts, blocks, identifier, settings)
    indices = [index for index, passages in enumerate(results) if passages]
    # Code without a fence is costly to find, so only these texts are judged again without it.
    all_listings = find_listings([texts[index] for index in indices], [blocks[i] for i in indices])
    for index, listings in zip(indices, all_listings, strict=True):
        data, passages = texts[index], results[index]
        prose_blocks = _subtract_spans(blocks[index], listings)
        prose = b"".join(data[start:end] for start, end in prose_blocks) if listings else b""
        if len(prose.strip()) >= settings.min_document_bytes:
            [passages] = _check_texts([data], [prose_blocks], identifier, settings)
        if passages:
            yield index, passages


def _check_texts(
    texts: Sequence[bytes],
    blocks_by_text: list[list[Span]],
    identifier: LanguageIdentifier,
    settings: FilterSettings,
) -> list[list[Passage]]:
    """Return the passages of each text. Its blocks are the spans between its pieces of code."""
    data, text_starts = b"".join(texts), compute_offsets(np.array([*map(len, texts)], np.int64))
    block_rows = np.repeat(np.arange(len(texts)), np.array([*map(len, blocks_by_text)], np.int64))
    blocks = np.array([*chain.from_iterable(blocks_by_text)], np.int64).reshape(-1, 2)
    blocks += text_starts[block_rows, None]
    paragraphs = split_paragraphs(data, blocks, settings.min_foreign_bytes)
    is_match, is_checked = _match_segments(data, paragraphs, identifier)
    rows, sizes = block_rows[paragraphs.block_indices], np.diff(paragraphs.spans)[:, 0]

    word_scores = np.zeros(len(sizes))
    word_scores[is_checked] = identifier.score_spans(data, paragraphs.spans[is_checked])
    is_suspect = is_checked & ((word_scores <= 0) | (sizes <= MAX_HEADING_BYTES))
    passages_by_text: list[list[Passage]] = [[] for _ in texts]
    for first, last in _find_long_runs(is_suspect, paragraphs, settings.min_foreign_bytes):
        row = rows[first]
        starts, ends = (paragraphs.spans[first:last] - text_starts[row]).T.tolist()
        run = list(map(_Paragraph, starts, ends, word_scores[first:last].tolist(), strict=True))
        passages_by_text[row] += _find_runs(texts[row], run, identifier, settings.min_foreign_bytes)

    matching_sizes = np.bincount(rows, sizes * is_match, len(texts)).astype(np.int64).tolist()
    documents = zip(texts, blocks_by_text, passages_by_text, matching_sizes, strict=True)
    return [_check_document(*document, identifier, settings) for document in documents]


def _match_segments(
    data: bytes, paragraphs: Paragraphs, identifier: LanguageIdentifier
) -> tuple[NDArray[np.bool], NDArray[np.bool]]:
    """Return for each paragraph whether its segment matches, and whether it needs a check.

    It needs one if its segment, or an adjacent one in the same block, is not a clear match.
    """
    spans, block_indices, starts_segment = paragraphs
    segments = np.column_stack([spans[starts_segment, 0], spans[np.roll(starts_segment, -1), 1]])
    is_match = identifier.score_spans(data, segments) > MATCH_WORD_SCORE
    is_adjacent = np.diff(block_indices[starts_segment]) == 0
    is_checked = ~is_match
    is_checked[1:] |= is_adjacent & ~is_match[:-1]
    is_checked[:-1] |= is_adjacent & ~is_match[1:]
    segment_indices = np.cumsum(starts_segment) - 1
    return is_match[segment_indices], is_checked[segment_indices]


def _find_long_runs(mask: NDArray[np.bool], paragraphs: Paragraphs, min_bytes: int) -> list[Span]:
    """Return the index ranges of the runs of `mask` within a block that have `min_bytes`."""
    continues_run = mask & np.roll(mask, 1) & (np.diff(paragraphs.block_indices, prepend=-1) == 0)
    firsts = np.flatnonzero(mask & ~continues_run)
    lasts = np.flatnonzero(mask & ~np.roll(continues_run, -1))
    is_long = paragraphs.spans[lasts, 1] - paragraphs.spans[firsts, 0] >= min_bytes
    return list(zip(firsts[is_long].tolist(), (lasts[is_long] + 1).tolist(), strict=True))


def _check_document(
    data: bytes,
    blocks: list[Span],
    passages: list[Passage],
    matching_bytes: int,
    identifier: LanguageIdentifier,
    settings: FilterSettings,
) -> list[Passage]:
    """Return `passages`, extended to all of `data` if the document is to be dropped.

    `matching_bytes` is the size of the segments that are clear matches.
    """
    prose_spans = _subtract_spans(blocks, passages) if passages else blocks
    prose_bytes = sum(end - start for start, end in prose_spans)
    removed_bytes = sum(end - start for start, end, _ in passages)
    is_residue = bool(passages) and (
        prose_bytes < settings.min_document_bytes
        or prose_bytes < min(MAX_RESIDUE_BYTES, MAX_RESIDUE_RATIO * removed_bytes)
    )
    if not is_residue and matching_bytes >= MIN_MATCHING_SHARE * prose_bytes:
        return passages
    detection = identifier.detect_language(b"".join(data[start:end] for start, end in prose_spans))
    if prose_bytes < removed_bytes:
        max_verdict = Verdict.MATCH  # what remains may be only headings
    else:
        max_verdict = Verdict.NAMES if matching_bytes else Verdict.UNDECIDED
    if not is_residue and detection.verdict <= max_verdict:
        return passages
    language = (max(passages, key=lambda p: p.end - p.start) if passages else detection).language
    gaps = _subtract_spans([(0, len(data))], passages)
    return sorted([*passages, *(Passage(start, end, language) for start, end in gaps)])


def remove_passages(data: bytes, passages: list[Passage]) -> bytes:
    spans = _subtract_spans([(0, len(data))], passages)
    return b"".join(data[start:end] for start, end in spans)


def _subtract_spans(spans: list[Span], removed: Sequence[Span | Passage]) -> list[Span]:
    """Each of `removed` lies within one of `spans`."""
    offsets = sorted(offset for span in (*spans, *removed) for offset in span[:2])
    return [span for span in zip(offsets[::2], offsets[1::2], strict=True) if span[0] < span[1]]


def _find_prose_spans(data: bytes) -> list[Span]:
    """Return the spans outside closed Markdown code fences, or all of `data` if those are blank."""
    offsets = [0]
    for block in _FENCED_BLOCK.finditer(data) if b"`" in data or b"~" in data else ():
        if block["fence"] in block[0].partition(b"\n")[2]:
            offsets += block.span()
    spans = zip(offsets[::2], [*offsets[1::2], len(data)], strict=True)
    return [span for span in spans if data[span[0] : span[1]].strip()] or [(0, len(data))]


def _find_runs(
    data: bytes, suspects: list[_Paragraph], identifier: LanguageIdentifier, min_bytes: int
) -> Iterator[Passage]:
    """Yield the foreign runs of at least `min_bytes` among the consecutive `suspects`."""

    def is_unmixed(paragraph: _Paragraph) -> bool:
        if paragraph.size < MIN_CLD2_BYTES or paragraph.word_score < MIN_MIXED_WORD_SCORE:
            return True
        return not identifier.is_mixed(data[paragraph.start : paragraph.end])

    for is_candidate, group in groupby(_trim_run(suspects, min_bytes), is_unmixed):
        if is_candidate and (run := _trim_run(list(group), min_bytes)):
            start, end = run[0].start, run[-1].end
            detection = identifier.detect_language(data[start:end])
            if detection.verdict == Verdict.FOREIGN:
                yield Passage(_include_heading(data, suspects, start, end), end, detection.language)


def _include_heading(data: bytes, suspects: list[_Paragraph], start: int, end: int) -> int:
    """Return the start of the suspect heading whose section is `data[start:end]`, or `start`."""
    index = bisect_left(suspects, (start,))
    if index and (end == len(data) or _HEADING.match(data, end)):
        heading = suspects[index - 1]
        if _HEADING.fullmatch(data, heading.start, heading.end):
            return heading.start
    return start


def _trim_run(run: list[_Paragraph], min_bytes: int) -> list[_Paragraph]:
    """Return `run` without doubtful paragraphs at its ends, if `min_bytes` of it remain."""
    indices = [index for index, paragraph in enumerate(run) if paragraph.can_end_run]
    if indices and run[indices[-1]].end - run[indices[0]].start >= min_bytes:
        return run[indices[0] : indices[-1] + 1]
    return []
