"""Repair of a column of texts: one scan, and then RE2, select the suspects of each damage."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tokenmill.corpus.filter.repair import base64, escapes, markup, mojibake, repetition
from tokenmill.corpus.filter.repair.code import is_source_code
from tokenmill.utils.scanner import Scanner
from tokenmill.utils.string_array import StringArray

#: By kind, in order: the patterns for `Scanner`, the prefilter and the function. An entity may
#: spell mojibake or a tag.
_REPAIRS = {
    "entities": (markup.ENTITY_TRIGGERS, markup.ENTITY_PREFILTER, markup.decode_entities),
    "mojibake": (mojibake.TRIGGERS, mojibake.PREFILTER, mojibake.repair_mojibake),
    "base64": (base64.TRIGGERS, base64.PREFILTER, base64.remove_base64),
    "markup": (markup.MARKUP_TRIGGERS, markup.MARKUP_PREFILTER, markup.remove_markup),
}
_ESCAPES = "escape_sequences"


def repair_column(
    column: pa.Array | pa.ChunkedArray, is_web: Sequence[bool], counts: Counter[str]
) -> dict[int, str]:
    """Return, by row, the texts that were repaired, and add the repairs to `counts` by kind."""
    texts = StringArray.from_arrow(column)
    repaired: dict[int, str] = {}
    rows = enumerate(zip(texts.to_list(), _find_suspects(texts).tolist(), strict=True))
    for row, (data, flags) in rows:
        if not (any(flags) or repetition.has_repetition(data, is_web=is_web[row])):
            continue
        # Escape sequences go from code too, since normalization would leave parts of them.
        original, escape_count = escapes.remove_escape_sequences(data.decode())
        if escape_count:
            repaired[row], flags = original, [True] * len(flags)
            counts[_ESCAPES] += escape_count
        text, text_counts = _repair_text(original, flags[: len(_REPAIRS)], is_web=is_web[row])
        if text_counts and not is_source_code(markup.strip_elements(original)):
            repaired[row] = text
            counts.update(text_counts)
    return repaired


@cache
def _get_scanner() -> Scanner[str]:
    triggers = {kind: patterns for kind, (patterns, _, _) in _REPAIRS.items()}
    return Scanner({**triggers, _ESCAPES: [escapes.ESCAPE]})


def _find_suspects(texts: StringArray) -> NDArray[np.bool]:
    """Return a row for each text, with a flag for each of `_REPAIRS` and one for escapes."""
    triggers = _get_scanner().scan_strings(texts)
    for kind, (_, prefilter, _) in _REPAIRS.items():
        if (flags := triggers[kind]).any():
            flags[flags] = pc.match_substring_regex(texts.to_arrow().filter(flags), prefilter)
    return np.column_stack([*triggers.values()])


def _repair_text(text: str, is_suspect: list[bool], *, is_web: bool) -> tuple[str, Counter[str]]:
    counts: Counter[str] = Counter()
    for (kind, (_, _, repair_damage)), flag in zip(_REPAIRS.items(), is_suspect, strict=True):
        if flag or counts.total():
            text, counts[kind] = repair_damage(text, is_web=is_web)
    if repetition.has_repetition(text.encode(), is_web=is_web):
        text, counts["repeated_lines"] = repetition.remove_repetition(text, is_web=is_web)
    return text, +counts
