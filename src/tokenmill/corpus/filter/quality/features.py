"""The quality features of texts. Each is 0 at best, and none needs a word list or spaces."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.filter.quality import line_counts as columns
from tokenmill.corpus.filter.quality.blocks import classify_lines, shift_mask
from tokenmill.corpus.filter.quality.genres import find_line_genres
from tokenmill.corpus.filter.quality.letter_pairs import compute_pair_randomness
from tokenmill.utils.parallel import group_by_size
from tokenmill.utils.string_array import StringArray

FloatArray = NDArray[np.float64]

#: A longer text is judged by its start.
MAX_SCORED_BYTES = 256 << 10
#: A page with this much prose, in width and as a fraction, is judged without its code, tables
#: and verse.
MIN_PROSE_WIDTH, MIN_PROSE_FRACTION = 120, 0.05
MIN_LONG_LINE_WIDTH = 100
#: These features are 0 in a song, a play or a recipe, whose form they would penalize.
LAYOUT_FEATURES = (
    *("unpunctuated_lines", "unpunctuated_text", "short_lines", "short_clauses", "list_text"),
    *("text_per_sentence", "repeated_line_starts", "near_repeats", "far_repeats"),
)


def compute_features(texts: Sequence[bytes]) -> dict[str, FloatArray]:
    """Return, by name, an array with the value of a feature for each of the UTF-8 `texts`."""
    text_groups = [*group_by_size(map(_truncate_text, texts), len, columns.GROUP_BYTES)] or [[]]
    groups = [_compute_group(StringArray.from_items(group)) for group in text_groups]
    return {name: np.concatenate([group[name] for group in groups]) for name in groups[0]}


def _truncate_text(text: bytes) -> bytes:
    if len(text) <= MAX_SCORED_BYTES:
        return text
    return text[:MAX_SCORED_BYTES].decode(errors="ignore").encode()


def _compute_group(texts: StringArray) -> dict[str, FloatArray]:
    lines = columns.count_lines(texts)
    is_blank = columns.find_blank_lines(lines)
    follows_blank = shift_mask(is_blank, lines[:, columns.ROW], -1)[~is_blank]
    lines = lines[~is_blank]
    counts, classes = lines.T, classify_lines(lines)
    rows, widths = counts[columns.ROW].astype(np.intp), counts[columns.WIDTH]

    prose_width = np.bincount(rows, widths * classes.is_prose, len(texts))
    page_width = np.bincount(rows, widths, len(texts))
    has_prose = prose_width >= np.maximum(MIN_PROSE_WIDTH, MIN_PROSE_FRACTION * page_width)
    is_counted = ~(has_prose[rows] & (classes.is_code | classes.is_table | classes.is_verse))

    def sum_lines(values: NDArray[np.integer | np.floating | np.bool]) -> FloatArray:
        return np.bincount(rows, values * is_counted, len(texts)).astype(np.float64)

    def sum_column(column: int) -> FloatArray:
        return sum_lines(counts[column])

    # The constants keep a rate low where there is little evidence for it.
    exact_width = sum_lines(widths)
    width, line_count = exact_width + 100, sum_lines(widths > 0) + 3
    phrase_count = sum_column(columns.PHRASES) + 20
    is_open = ~classes.is_punctuated
    is_short = is_open & (widths < columns.MAX_ITEM_WIDTH)
    list_widths = np.where(is_short & ~classes.is_verse, widths, counts[columns.FRAGMENT_WIDTH])
    # A German sentence capitalizes its nouns, which are under half of its words.
    excess_capitals = counts[columns.CAPITALIZED_WORDS] - 1 - 0.8 * counts[columns.WORDS]
    symbols = sum_column(columns.SYMBOLS) + sum_column(columns.CODE_SIGNS)
    detached_periods = sum_column(columns.DETACHED_PERIODS)
    sentence_count = sum_column(columns.TERMINATORS) + detached_periods
    features = {
        "unpunctuated_lines": sum_lines(is_open) / line_count,
        "unpunctuated_text": sum_lines(widths * (is_open & ~is_short)) / width,
        "truncated_paragraphs": sum_lines(is_open & (widths >= MIN_LONG_LINE_WIDTH)) / line_count,
        "short_lines": sum_lines(is_short) / line_count,
        "short_clauses": sum_column(columns.FRAGMENT_WIDTH) / width,
        "repeated_line_starts": sum_column(columns.REPEATS_PREFIX) / line_count,
        "near_repeats": sum_column(columns.NEAR_REPEATS) / phrase_count,
        "far_repeats": sum_column(columns.FAR_REPEATS) / phrase_count,
        "title_case": sum_lines(excess_capitals.clip(0)) / width,
        "numbers": sum_column(columns.NUMBERS) / width,
        "symbols": symbols / width,
        "inner_capitals": sum_column(columns.INNER_CAPITALS) / width,
        "stray_punctuation": (sum_column(columns.STRAY_PUNCTUATION) + detached_periods) / width,
        "list_text": sum_lines(list_widths) / (exact_width + 10),
        "text_per_sentence": exact_width / (3 * sentence_count + 1),
        "repeated_terms": sum_column(columns.REPEATED_TERMS) / (sum_column(columns.TERMS) + 5),
        "consonants": sum_column(columns.CONSONANTS)
        / (np.maximum(sum_column(columns.CASED_LETTERS), exact_width / 2) + 5),
        "letter_randomness": compute_pair_randomness(texts),
    }
    has_line_genre = find_line_genres(lines, classes, follows_blank, len(texts))
    for name in LAYOUT_FEATURES:
        features[name][has_line_genre] = 0
    return features
