"""Classification of line breaks as hard wraps, which are joined, or intentional, which are kept.

Each break inside a paragraph gets a score of about ten times the log-odds that it is a hard wrap.
The strongest feature is that the next word would not have fitted on the line. The paragraph's
clipped total is then added to each of its breaks, so that one full line does not join a poem and
one short line does not split a sentence.
"""

import unicodedata
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tokenmill.sources.gutenberg.unwrap_kernels import (
    BLANK_LINE,
    BLANK_LINES_BEFORE,
    CAPITALS,
    END,
    FIRST,
    FIRST_WORD,
    GAPS,
    INDENT,
    INITIAL,
    LAST,
    NEWLINE,
    NOTHING,
    SPACE,
    WIDTH,
    Lines,
    join_lines,
    measure_lines,
)
from tokenmill.utils.string_array import ByteArray

BoolArray = NDArray[np.bool_]

#: Gutenberg specifies lines of 60 to 75 columns. This applies if no margin can be estimated.
DEFAULT_MARGIN = 70
#: Verse lines can be up to UNAMBIGUOUS_MARGIN wide, so a narrower margin also requires the
#: punctuation rate of prose.
UNAMBIGUOUS_MARGIN, MIN_MARGIN, MAX_MARGIN = 58, 36, 130
#: Scores by slack: the columns that would remain on a line with the next word appended.
SLACK_THRESHOLDS, SLACK_SCORES = [-1, 3, 8, 16], [40, 20, 8, -15, -40]
MAX_PARAGRAPH_SCORE = 35
#: About 20% of prose lines end in punctuation, and about 67% of verse lines.
MAX_PROSE_PUNCTUATION, MIN_VERSE_PUNCTUATION = 0.36, 0.5
WINDOW_RADIUS = 15

_LOWER, _UPPER, _PAUSE, _STOP, _WIDE, _DASH, _TABLE_BORDER = (1 << bit for bit in range(7))


def unwrap_lines(data: bytes, unwrap: bool) -> ByteArray:
    """Return the text with single spaces, no indents or emphasis, and no repeated blank lines.

    If `unwrap` is set, also join hard-wrapped lines.
    """
    array = np.frombuffer(data, np.uint8)
    bounds = np.concatenate([[-1], np.flatnonzero(array == ord("\n")), [len(array)]])
    lines = np.empty((BLANK_LINES_BEFORE + 1, len(bounds)), np.int32)
    line_count = measure_lines(array, bounds, lines)
    follows_blank_line = lines[BLANK_LINES_BEFORE, :line_count]
    separators = np.where(follows_blank_line, BLANK_LINE, NEWLINE).astype(np.uint8)
    if unwrap and line_count > 1:
        separators[1:] = _LineBreakClassifier(array, lines[:, :line_count]).select_separators()
    output_buffer = np.empty(len(array) + len(bounds), np.uint8)
    return output_buffer[: join_lines(array, lines, separators, output_buffer)]


class _LineBreakClassifier:
    """The features of a book's line breaks. Each array has one entry per break."""

    def __init__(self, data: ByteArray, lines: Lines) -> None:
        self.data, self.lines = data, lines
        classes = _build_class_table()
        self.width = lines[WIDTH, :-1]
        self.first_class = classes[lines[FIRST]]
        self.last_class = classes[lines[LAST, :-1]]
        self.next_class = classes[lines[INITIAL, 1:]] & (_LOWER | _UPPER) | self.first_class[1:]
        self.is_punctuated = self.last_class & (_PAUSE | _STOP) > 0
        self.is_cjk = (self.last_class | self.next_class) & _WIDE > 0
        #: The width that the line would have with the next word.
        self.extended_width = self.width + 1 + lines[FIRST_WORD, 1:]
        self.in_paragraph = lines[BLANK_LINES_BEFORE, 1:] <= self._is_double_spaced()
        is_boundary = ~self.in_paragraph
        self.paragraph_index: NDArray[np.intp] = np.cumsum(is_boundary) - bool(is_boundary[0])
        self.paragraph_starts = np.flatnonzero(np.diff(self.paragraph_index, prepend=-1))
        self.break_count: NDArray[Any] = self._sum_by_paragraph(self.in_paragraph)
        self.margin: int = self._estimate_margin()
        #: Lines too long to have been wrapped. If punctuated, they are complete paragraphs.
        self.is_overlong: BoolArray = self.width > self._estimate_max_wrapped_width()
        self.indent_increases: BoolArray = lines[INDENT, 1:] > lines[INDENT, :-1]

    def select_separators(self) -> NDArray[Any]:
        is_joined = self._classify_spaced_breaks()
        if self.is_cjk.any():
            is_joined = np.where(self.is_cjk, self._classify_cjk_breaks(), is_joined)
        is_joined &= self.in_paragraph & ~(self.is_overlong & self.is_punctuated)
        # Insert a blank line where only an indent or a short line marks a paragraph boundary.
        follows_wrap = np.append(False, is_joined[:-1])
        ends_prose = (follows_wrap | self.is_overlong) & ~is_joined & self.is_punctuated
        ends_paragraph = ~self.in_paragraph | ends_prose & (self.is_cjk | self.indent_increases)
        last, before_last = self.lines[LAST, :-1], self.data[self.lines[END, :-1] - 2]
        is_hyphenated = (last == ord("-")) & (before_last >= ord("A"))
        return np.select(
            [ends_paragraph, ~is_joined, self.is_cjk | is_hyphenated],
            [BLANK_LINE, NEWLINE, NOTHING],
            SPACE,
        )

    def _classify_spaced_breaks(self) -> BoolArray:
        is_lower, is_upper = self.next_class & _LOWER > 0, self.next_class & _UPPER > 0
        slack = self.margin - self.extended_width
        score = np.array(SLACK_SCORES)[np.searchsorted(SLACK_THRESHOLDS, slack)]
        score += np.where(self.is_punctuated, -11, 8) + 6 * is_lower - 13 * is_upper
        punctuation_rate = self._compute_punctuation_rate()
        score += 25 * (self._is_in_narrow_block() & (punctuation_rate <= MAX_PROSE_PUNCTUATION))
        score -= 15 * (punctuation_rate > MIN_VERSE_PUNCTUATION)
        is_capitalized = self._sum_by_paragraph(is_upper) > 0.8 * self.break_count
        score -= 40 * ((self.break_count >= 3) & is_capitalized)  # verse
        is_row = (self.lines[GAPS] > 0) | (self.first_class & _TABLE_BORDER > 0)
        score -= 30 * is_row[:-1] + 30 * (is_row[:-1] & is_row[1:])
        score += self._sum_by_paragraph(score).clip(-MAX_PARAGRAPH_SCORE, MAX_PARAGRAPH_SCORE)
        # After punctuation, an indent or a speaker's name starts a new item even if the line is
        # full. A dash does so only in a paragraph with other kept breaks, because it can also start
        # a parenthetical.
        is_dialogue = (self.next_class & _DASH > 0) & (self._sum_by_paragraph(score <= 0) > 0)
        names_speaker = self.lines[CAPITALS, 1:] >= 3
        starts_item = self._starts_entry() | names_speaker | is_dialogue
        return np.asarray((score > 0) & ~(self.is_punctuated & ~is_lower & starts_item))

    def _classify_cjk_breaks(self) -> BoolArray:
        """Return which breaks to join by width: CJK has no case, and wraps at any character."""
        is_full = self.width >= self.margin - 4
        is_unfinished = (self.last_class & _STOP == 0) & (self.width >= MIN_MARGIN + 8)
        return np.where(
            self.indent_increases, is_full & ~self.is_punctuated, is_full | is_unfinished
        )

    def _sum_by_paragraph(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return, for each break, the sum of `values` over the breaks inside its paragraph."""
        sums = np.add.reduceat(values * self.in_paragraph, self.paragraph_starts, dtype=np.int64)
        return sums[self.paragraph_index]

    def _estimate_margin(self) -> int:
        """Estimate the right margin from the widths of the lines that end in mid-sentence."""
        is_wrappable = (
            self.in_paragraph & (self.width >= MIN_MARGIN - 8) & (self.width <= MAX_MARGIN)
        )
        widths = np.sort(self.width[is_wrappable & ~self.is_punctuated])
        if not len(widths):
            return DEFAULT_MARGIN
        margin = int(widths[len(widths) * 4 // 5])
        continues_sentence = (self.next_class[is_wrappable] & (_LOWER | _WIDE) > 0).mean() > 0.7
        is_prose = (
            continues_sentence
            and self.is_punctuated[is_wrappable].mean() <= MAX_PROSE_PUNCTUATION
            and len(widths) >= 20
        )
        return (
            margin if margin >= (MIN_MARGIN if is_prose else UNAMBIGUOUS_MARGIN) else DEFAULT_MARGIN
        )

    def _estimate_max_wrapped_width(self) -> int:
        """Return the maximum width of a wrapped line; `MIN_MARGIN` if the book is not wrapped."""
        is_unwrapped = 3 * (self.width > MAX_MARGIN).sum() > (self.width > self.margin - 8).sum()
        return MIN_MARGIN if is_unwrapped else self.margin + 20

    def _compute_punctuation_rate(self) -> NDArray[np.float64]:
        """Return the fraction of punctuated breaks within `WINDOW_RADIUS`, across paragraphs."""
        totals = np.cumsum(np.append(0, self.is_punctuated[self.in_paragraph]))
        position = np.cumsum(self.in_paragraph, dtype=np.intp)
        window_start = np.maximum(position - WINDOW_RADIUS, 0)
        window_end = np.minimum(position + WINDOW_RADIUS, len(totals) - 1)
        return np.asarray(
            (totals[window_end] - totals[window_start]) / np.maximum(window_end - window_start, 1)
        )

    def _is_in_narrow_block(self) -> BoolArray:
        """Return which breaks are in a paragraph with a narrower margin, such as a quotation."""
        max_widths = np.maximum.reduceat(self.width * self.in_paragraph, self.paragraph_starts)
        block_margin = max_widths[self.paragraph_index]
        # Lines copied from the printed page vary more, so more slack requires more lines.
        slack = np.where(self.break_count >= 5, 6, 1)
        is_filled = (
            self.in_paragraph & (self.extended_width >= block_margin - slack) & (block_margin >= 48)
        )
        is_filled &= self.width - self.lines[INDENT, :-1] >= MIN_MARGIN
        is_block = (self.break_count >= 2) & (
            self._sum_by_paragraph(is_filled) >= 0.8 * self.break_count
        )
        is_block &= (
            self._sum_by_paragraph(self.is_punctuated) <= MIN_VERSE_PUNCTUATION * self.break_count
        )
        return np.asarray(is_filled & is_block)

    def _is_double_spaced(self) -> bool:
        """Return whether a blank line follows every line, even those that end in mid-sentence."""
        blank_line_counts = self.lines[BLANK_LINES_BEFORE, 1:]
        if len(blank_line_counts) < 10 or (blank_line_counts > 0).mean() < 0.95:
            return False
        is_full = (self.width >= UNAMBIGUOUS_MARGIN) & (self.width <= MAX_MARGIN)
        continues_sentence = ~self.is_punctuated & (self.next_class & (_LOWER | _WIDE) > 0)
        return bool(((blank_line_counts == 1) & is_full & continues_sentence).mean() > 0.25)

    def _starts_entry(self) -> BoolArray:
        """Return whether the next line is indented, or outdented if the indent is hanging."""
        indent = self.lines[INDENT]
        first_lines = self.paragraph_starts + ~self.in_paragraph[self.paragraph_starts]
        first_indent = indent[first_lines][self.paragraph_index]
        has_hanging_indent = (
            2 * self._sum_by_paragraph(indent[1:] > first_indent) > self.break_count
        )
        return np.where(has_hanging_indent, indent[1:] < indent[:-1], self.indent_increases)


@cache
def _build_class_table() -> ByteArray:
    """Return the character class flags of each code point up to U+FFFF."""
    table = np.zeros(0x10000, np.uint8)
    by_category = {"Ll": _LOWER, "Lu": _UPPER, "Pd": _DASH}
    table[:0x2100] = [by_category.get(unicodedata.category(chr(code)), 0) for code in range(0x2100)]
    table[0x3000:0xAC00] = table[0xF900:0xFB00] = table[0xFE30:0xFFF0] = _WIDE  # Hangul has spaces
    for characters, flag in (
        (",;，、；﹔", _PAUSE),
        (".:!?…\"'»”’)]}。：！？」』）】》︰﹖﹗．", _STOP),
        ("|+│", _TABLE_BORDER),
    ):
        table[[ord(character) for character in characters]] |= flag
    return table
