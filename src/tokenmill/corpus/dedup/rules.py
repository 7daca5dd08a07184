"""The rules that decide which paragraphs of a batch are removed. docs/dedup.md states them."""

from typing import NamedTuple

import numpy as np

from tokenmill.corpus.dedup import channels
from tokenmill.corpus.dedup.boundaries import Boundaries
from tokenmill.corpus.dedup.chunks import LONG_PARAGRAPH_LETTERS
from tokenmill.corpus.dedup.evidence import Evidence
from tokenmill.corpus.dedup.ranges import Mask, expand_ranges, find_runs, sum_ranges
from tokenmill.corpus.dedup.settings import SHORT_DOCUMENT_BYTES, DedupSettings
from tokenmill.utils.string_array import Array, Int64Array, compute_offsets

NEAR_COPY, REPEATED_PASSAGE, SAME_BOOK, EXACT_COPY = range(4)
REASONS = ("near_copy", "repeated_passage", "same_book", "exact_copy")

#: A reworded word leaves about this many words in unmatched chunks.
WORDS_PER_DIFFERENCE = 15
#: A paragraph of any size is kept if it has more new letters than this.
MAX_NEW_LETTERS = 1000
#: Short paragraphs recur by chance, so this fraction of a run must be in matched chunks.
MIN_MATCHED_FRACTION = 1 / 3
#: Another file of a book is dropped if this fraction is duplicate and it is not much longer.
SAME_BOOK_MIN_FRACTION, SAME_BOOK_MAX_GROWTH = 0.5, 1.25
#: It is not dropped if other documents rely on this many consecutive letters, more than a phrase.
MAX_PINNED_LETTERS = 256
#: A paragraph is a document's own if other texts have at most this fraction of its letters.
MAX_SHARED_FRACTION = 0.2
#: A short document loses boilerplate only if this fraction is its own; else it is a variant.
MIN_OWN_FRACTION = 1 / 3


class Selection(NamedTuple):
    #: By paragraph: whether it goes with a run or a whole document, and whether as boilerplate.
    is_in_run: Mask
    is_boilerplate: Mask
    #: By document, an index into `REASONS`.
    reasons: Int64Array


def select_paragraphs(evidence: Evidence, settings: DedupSettings) -> Selection:
    return _Selector(evidence, settings).select_paragraphs()


class _Selector:
    """Arrays are by paragraph, unless they are named after documents."""

    def __init__(self, evidence: Evidence, settings: DedupSettings) -> None:
        self.evidence, self.settings, outline = evidence, settings, evidence.outline
        self.outline, self.boundaries = outline, Boundaries(outline)
        self.sizes = outline.ends - outline.starts
        self.letter_counts = np.diff(outline.letter_offsets)
        self.document_sizes = np.diff(outline.text_offsets)
        paragraph_counts = np.diff(outline.paragraph_offsets)
        self.rows = np.repeat(np.arange(len(paragraph_counts)), paragraph_counts)
        self.is_short_document = self.document_sizes < SHORT_DOCUMENT_BYTES
        self.is_identical = evidence.mark_paragraphs()
        self.is_common_owner = np.zeros(len(self.sizes), bool)
        self.is_common_owner[evidence.pinned_paragraphs] = True
        self.is_common_owner &= self.sizes >= settings.min_passage_bytes
        # A paragraph's first occurrence in its text stays, so the later ones need not.
        is_repeat = evidence.mark_paragraphs(channels.IS_SAME_TEXT)
        self.is_pinned = (evidence.pinned_letters > 0) & ~is_repeat | self.is_common_owner

    def select_paragraphs(self) -> Selection:
        is_duplicate = self._find_duplicates() & ~self.is_short_document[self.rows]
        near_copy_bytes = self.settings.near_copy_share * self._sum_by_document(self.sizes)
        is_near_copy = self._sum_by_document(self.sizes * is_duplicate) >= near_copy_bytes
        is_duplicate |= self._find_isolated_headings(~is_duplicate & is_near_copy[self.rows])
        is_same_book, is_whole_copy = self._find_same_books(), self._find_whole_copies()
        is_in_run = self._find_long_runs(is_duplicate) | (is_same_book | is_whole_copy)[self.rows]
        reasons = np.select(
            [is_same_book, is_near_copy | is_whole_copy], [SAME_BOOK, NEAR_COPY], REPEATED_PASSAGE
        )
        return Selection(is_in_run, self._find_boilerplate() & ~is_in_run, reasons)

    def _find_duplicates(self) -> Mask:
        """Find the paragraphs whose text survives elsewhere, identical or slightly reworded."""
        matched_letters, max_share = self.evidence.matched_letters, self.settings.max_reworded_share
        reworded_letters = self.evidence.count_reworded_letters() if max_share else 0
        new_letters = self.letter_counts - matched_letters - reworded_letters
        is_long = self.sizes >= SHORT_DOCUMENT_BYTES
        max_new_letters = np.minimum(max_share * self.letter_counts, MAX_NEW_LETTERS)
        is_similar = new_letters <= max_new_letters * is_long
        # Without a matched chunk, a long paragraph may be another text of the same length.
        is_similar &= (matched_letters > 0) | (self.letter_counts < LONG_PARAGRAPH_LETTERS)
        is_duplicate: Mask = self.is_identical | is_similar & ~self.outline.is_block
        return is_duplicate & ~self.is_pinned

    def _find_isolated_headings(self, is_candidate: Mask) -> Mask:
        """Find the headings that would be a piece by themselves."""
        starts, stops = find_runs(is_candidate, self.boundaries.is_edge)
        is_text = ~self.boundaries.is_heading | self.outline.is_block | self.is_pinned
        is_isolated = sum_ranges(self.sizes, starts, stops) < self.settings.min_passage_bytes
        is_isolated &= sum_ranges(is_text, starts, stops) == 0
        return self._mark_ranges(starts[is_isolated], stops[is_isolated])

    def _find_long_runs(self, is_duplicate: Mask) -> Mask:
        is_edge, matched_letters = self.boundaries.is_edge, self.evidence.matched_letters
        starts, stops = self.boundaries.shrink_runs(*find_runs(is_duplicate, is_edge))
        starts, stops = starts[starts < stops], stops[starts < stops]
        sizes = self.outline.ends[stops - 1] - self.outline.starts[starts]
        min_bytes = np.select(
            [is_edge[starts] & is_edge[stops], is_edge[starts] | is_edge[stops]],
            [0, self.settings.min_run_bytes // 2],
            self.settings.min_run_bytes,
        )
        is_long = sizes >= min_bytes.clip(self.settings.min_passage_bytes)

        letter_counts = sum_ranges(self.letter_counts, starts, stops)
        is_long &= sum_ranges(matched_letters, starts, stops) > MIN_MATCHED_FRACTION * letter_counts
        changed_letters = (self.letter_counts - matched_letters) * ~self.is_identical
        max_changed = self.settings.max_reworded_share * WORDS_PER_DIFFERENCE * letter_counts
        is_long &= sum_ranges(changed_letters, starts, stops) <= max_changed
        return self._mark_ranges(starts[is_long], stops[is_long])

    def _find_boilerplate(self) -> Mask:
        """Find the paragraphs that many texts share, and that no neighbor depends on."""
        boundaries, is_block = self.boundaries, self.outline.is_block
        is_common = self.evidence.mark_paragraphs(channels.IS_COMMON) & ~self.is_pinned
        is_common &= self.sizes >= self.settings.min_passage_bytes
        is_common &= ~(is_block | boundaries.is_dialogue)
        is_common &= ~(boundaries.is_marked_heading | boundaries.is_lead_in)
        starts, stops = find_runs(is_common, boundaries.is_edge)

        # A quotation is common too, but it is introduced, or its surroundings are also shared.
        shared_letters = self.evidence.matched_letters + self.evidence.pinned_letters
        is_shared = shared_letters > MAX_SHARED_FRACTION * self.letter_counts
        is_quoted = is_shared & (boundaries.is_dialogue | is_block)
        is_variant = is_shared & ~self.is_identical
        before, after = boundaries.get_previous, boundaries.get_next
        is_bound = before(is_quoted | boundaries.is_lead_in)[starts] | after(is_quoted)[stops]
        is_bound |= before(is_variant)[starts] & after(is_variant)[stops]
        is_free = ~is_bound | boundaries.is_edge[starts] | boundaries.is_edge[stops]

        own_bytes = self._sum_by_document(self.sizes * ~(is_shared | self.is_identical))
        is_original = own_bytes >= MIN_OWN_FRACTION * self.document_sizes
        is_free &= (is_original | ~self.is_short_document)[self.rows[starts]]
        return self._mark_ranges(starts[is_free], stops[is_free])

    def _find_whole_copies(self) -> Mask:
        """Find the documents with another's content, and the short ones that another contains."""
        matches, offsets = self.evidence.paragraphs, self.outline.paragraph_offsets
        shifts = matches.source_positions - matches.starts
        continues = (np.diff(matches.sources) == 0) & (np.diff(shifts) == 0)
        continues &= np.diff(matches.rows) == 0
        continuation_counts = np.bincount(matches.rows[1:][continues], minlength=len(offsets) - 1)
        is_copy = continuation_counts == np.diff(offsets) - 1
        is_copy &= self._sum_by_document(~self.is_identical) == 0
        is_copy &= self.is_short_document
        # The content hash ignores whitespace, which is significant in code and tables.
        rows, _ = self.evidence.get_document_matches(channels.CONTENT)
        is_copy[rows] |= self._sum_by_document(self.outline.is_block)[rows] == 0
        is_copy &= self.document_sizes >= self.settings.min_passage_bytes
        is_copy &= self._sum_by_document(self.evidence.matched_letters) > 0
        is_removable: Mask = is_copy & (self._sum_by_document(self.is_pinned) == 0)
        return is_removable

    def _find_same_books(self) -> Mask:
        """Require shared text too: files with one book number may be volumes, or misnumbered."""
        rows, matches = self.evidence.get_document_matches(channels.BOOK)
        letter_counts = np.diff(self.outline.document_letter_offsets)
        is_same = np.zeros(len(letter_counts), bool)
        is_same[rows] = letter_counts[rows] <= SAME_BOOK_MAX_GROWTH * matches["source_letter_count"]
        matched_letters = self._sum_by_document(self.evidence.matched_letters)
        is_same &= matched_letters > SAME_BOOK_MIN_FRACTION * letter_counts
        is_same &= self._sum_by_document(self.is_common_owner) == 0
        is_relied_on = self.is_pinned & (self.evidence.pinned_letters == self.letter_counts)
        starts, stops = find_runs(is_relied_on, self.boundaries.is_edge)
        is_passage = sum_ranges(self.letter_counts, starts, stops) >= MAX_PINNED_LETTERS
        is_same[self.rows[starts[is_passage]]] = False
        return is_same

    def _sum_by_document(self, values: Array) -> Int64Array:
        return np.diff(compute_offsets(values)[self.outline.paragraph_offsets])

    def _mark_ranges(self, starts: Int64Array, stops: Int64Array) -> Mask:
        mask = np.zeros(len(self.sizes), bool)
        mask[expand_ranges(starts, stops)] = True
        return mask
