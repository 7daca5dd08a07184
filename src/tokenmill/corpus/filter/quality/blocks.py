"""Classifies lines as prose, code, table or verse, from their counts."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.filter.quality import characters as kinds
from tokenmill.corpus.filter.quality import line_counts as columns
from tokenmill.corpus.filter.quality.line_counts import LineCounts

Mask = NDArray[np.bool]

_SENTENCE_ENDS = [kinds.PERIOD, kinds.TERMINATOR, kinds.NO_FULL_STOP]
_CLAUSE_ENDS = [kinds.COMMA, kinds.COLON, kinds.SEMICOLON]
#: The narrowest line that counts as a paragraph, or as a part of a hard-wrapped one.
MIN_PARAGRAPH_WIDTH = 50
MAX_WRAPPED_WIDTH = 100
MIN_VERSE_WIDTH, MAX_VERSE_WIDTH = 12, 75
MIN_VERSE_LINES = 4
MIN_TABLE_ROWS = 3


class LineClasses(NamedTuple):
    """Masks of lines. A line may be in several."""

    ends_sentence: Mask
    #: Ends with a punctuation mark, or continues on the next line.
    is_punctuated: Mask
    is_prose: Mask
    is_fenced: Mask
    is_code: Mask
    is_table: Mask
    #: Could be a line of verse: a few words, without numbers, symbols or title case.
    is_plain: Mask
    is_verse: Mask


def classify_lines(lines: LineCounts) -> LineClasses:
    """Classify `lines`, none of which is blank."""
    counts = lines.T
    rows, widths = counts[columns.ROW], counts[columns.WIDTH]
    first_kinds, last_kinds = counts[columns.FIRST_KIND], counts[columns.LAST_KIND]
    capitalized_words, numbers = counts[columns.CAPITALIZED_WORDS], counts[columns.NUMBERS]
    words = counts[columns.WORDS] + capitalized_words
    separators, code_signs = counts[columns.CELL_SEPARATORS], counts[columns.CODE_SIGNS]

    ends_sentence = np.isin(last_kinds, _SENTENCE_ENDS)
    is_wide = widths >= MIN_PARAGRAPH_WIDTH
    # Thai has no full stop, and its short lines are as often menus as any others.
    ends_sentence &= is_wide | (last_kinds != kinds.NO_FULL_STOP)
    precedes_lowercase = shift_mask(first_kinds == kinds.LOWER, rows, 1)
    is_wrapped = is_wide & (widths <= MAX_WRAPPED_WIDTH) & precedes_lowercase
    is_punctuated = ends_sentence | np.isin(last_kinds, _CLAUSE_ENDS) | is_wrapped

    is_fence = (first_kinds == kinds.BACKTICK) & (counts[columns.BACKTICKS] == 3)
    fences_before = np.cumsum(is_fence) - is_fence
    is_fenced = is_fence | ((fences_before - fences_before[np.searchsorted(rows, rows)]) % 2 == 1)
    is_indented = np.isin(first_kinds, [kinds.SPACE, kinds.CELL_SEPARATOR])
    is_statement = (code_signs > 0) | is_indented | (last_kinds == kinds.SEMICOLON)
    is_statement &= ~ends_sentence
    # Such lines as `import os` and `else` are code by their neighbours.
    statement_count = sum(
        shift_mask(is_statement, rows, step).view(np.int8) for step in range(-3, 4)
    )
    is_code = is_fenced | ((statement_count >= 2) & ~ends_sentence)

    is_table_row = (separators > 0) | ((numbers >= 2) & (numbers >= words))
    is_table = _sum_runs(is_table_row, rows) >= MIN_TABLE_ROWS
    # Some extractors put each cell on its own line. Unlike a menu, such a table has many numbers.
    is_cell = ~is_punctuated & (widths < columns.MAX_ITEM_WIDTH) & (first_kinds != kinds.DASH)
    cell_counts = _sum_runs(is_cell, rows)
    has_numbers = 3 * _sum_runs(is_cell, rows, numbers > 0) >= cell_counts
    is_table |= (cell_counts >= 2 * MIN_TABLE_ROWS) & has_numbers

    is_plain = (numbers + separators + code_signs + counts[columns.SYMBOLS] == 0) & (words > 0)
    is_plain &= (first_kinds < kinds.DASH) & (2 * (capitalized_words - 1) < words)
    is_plain &= ((widths >= MIN_VERSE_WIDTH) & (words >= 2)) | (first_kinds == kinds.LOWER)
    is_plain &= widths <= MAX_VERSE_WIDTH
    is_verse = _sum_runs(is_plain, rows) >= MIN_VERSE_LINES

    is_prose = is_punctuated & is_wide & ~(is_code | is_table | is_verse)
    return LineClasses(
        ends_sentence, is_punctuated, is_prose, is_fenced, is_code, is_table, is_plain, is_verse
    )


def shift_mask(mask: Mask, rows: NDArray[np.int32], step: int) -> Mask:
    """Return `mask` of the line `step` lines further on; False if the text has no such line."""
    indices = np.arange(len(mask)) + step
    is_inside = (indices >= 0) & (indices < len(mask)) & (rows.take(indices, mode="clip") == rows)
    return np.where(is_inside, mask.take(indices, mode="clip"), False)


def _sum_runs(mask: Mask, rows: NDArray[np.int32], values: Mask | None = None) -> NDArray[np.int64]:
    """Return for each line the sum of `values`, or the length, of its run of `mask`; 0 outside."""
    run_indices = np.cumsum(~(mask & shift_mask(mask, rows, -1)))
    return np.where(mask, np.bincount(run_indices, values)[run_indices], 0).astype(np.int64)
