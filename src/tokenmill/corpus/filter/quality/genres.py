"""Recognizes songs, plays and recipes, whose short and repeated lines resemble those of a menu."""

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.filter.quality import characters as kinds
from tokenmill.corpus.filter.quality import line_counts as columns
from tokenmill.corpus.filter.quality.blocks import (
    MIN_PARAGRAPH_WIDTH,
    LineClasses,
    Mask,
    shift_mask,
)
from tokenmill.corpus.filter.quality.line_counts import LineCounts

#: The mean line of a song is longer than a menu's item, and shorter than a headline.
MIN_SONG_WIDTH, MAX_SONG_WIDTH, MIN_SONG_WORDS = 15, 45, 3
#: Articles, pronouns and prepositions are short words, which a list of keywords lacks.
MIN_SHORT_WORD_FRACTION = 0.25
MIN_SONG_LINES = 4
MIN_TURNS = 2
MIN_INSTRUCTION_WIDTH = 60
#: A recipe may have a temperature or two, but no prices.
MAX_RECIPE_SYMBOLS = 2
#: A play or a recipe with longer lines is scored as prose.
MAX_MEAN_WIDTH = 60


def find_line_genres(
    lines: LineCounts, classes: LineClasses, follows_blank: Mask, text_count: int
) -> Mask:
    """Return for each text whether it is a song, a play or a recipe. No line is blank."""
    counts = lines.T
    rows, widths = counts[columns.ROW], counts[columns.WIDTH]
    first_kinds, numbers = counts[columns.FIRST_KIND], counts[columns.NUMBERS]
    words, capitalized_words = counts[columns.WORDS], counts[columns.CAPITALIZED_WORDS]

    def sum_lines(values: NDArray[np.integer | np.bool]) -> NDArray[np.float64]:
        return np.bincount(rows, values, text_count).astype(np.float64)

    line_count, width = sum_lines(widths > 0), sum_lines(widths)
    sentence_width = sum_lines(widths * classes.ends_sentence)

    # A menu has no stanzas, and its items are distinct, capitalized and unpunctuated.
    stanza_count = sum_lines(follows_blank)
    is_lyrical = (
        (first_kinds == kinds.LOWER) | classes.is_punctuated | (counts[columns.REPEATS_PREFIX] > 0)
    )
    has_song_marks = (sum_lines(is_lyrical) >= line_count / 4) | (
        (stanza_count > 0) & (stanza_count < line_count / 3)
    )
    # Without spaces, words have no length.
    long_word_count = sum_lines(counts[columns.TERMS] * (first_kinds > kinds.NO_FULL_STOP))
    is_song = (
        has_song_marks
        & (line_count >= MIN_SONG_LINES)
        & (sum_lines(counts[columns.REPEATS_LABEL]) < line_count / 2)
        & (sum_lines(widths * classes.is_plain) >= 0.6 * width)
        & (width >= MIN_SONG_WIDTH * line_count)
        & (width <= MAX_SONG_WIDTH * line_count)
        & (sum_lines(words + capitalized_words) >= MIN_SONG_WORDS * line_count)
        & (sum_lines(capitalized_words) <= 1.5 * line_count)
        & (long_word_count <= (1 - MIN_SHORT_WORD_FRACTION) * sum_lines(counts[columns.PHRASES]))
    )

    # A turn starts with a dash or a speaker's name, which may be a line of its own.
    is_speaker = (counts[columns.REPEATS_PREFIX] > 0) & (words == 0) & (capitalized_words > 0)
    has_speaker = (counts[columns.REPEATS_LABEL] > 0) | (first_kinds == kinds.DASH)
    is_turn = (is_speaker | (has_speaker & classes.ends_sentence)) & (numbers == 0)
    is_play = (
        (sum_lines(is_turn) >= np.maximum(MIN_TURNS, line_count / 5))
        & (sum_lines(widths * (is_turn | classes.is_punctuated)) >= 0.6 * width)
        & (sum_lines(numbers) <= line_count / 4)
    )

    # An ingredient has a quantity and lowercase words, unlike a product's name and its price.
    is_ingredient = (numbers > 0) & (numbers <= np.minimum(words, 2)) & (capitalized_words <= 1)
    is_ingredient &= (widths < MIN_PARAGRAPH_WIDTH) & ~classes.ends_sentence
    is_listed = is_ingredient & shift_mask(is_ingredient, rows, -1)
    is_recipe = (
        (sum_lines(is_listed) >= np.maximum(1, line_count / 12))
        & (sentence_width >= np.maximum(MIN_INSTRUCTION_WIDTH, width / 4))
        & (sum_lines(counts[columns.SYMBOLS]) <= MAX_RECIPE_SYMBOLS)
    )
    return np.asarray(is_song | ((is_play | is_recipe) & (width <= MAX_MEAN_WIDTH * line_count)))
