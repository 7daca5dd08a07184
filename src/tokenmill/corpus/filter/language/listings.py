"""Finds code that has no fence. Its keywords and comments would be identified as English."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.corpus.filter.language.paragraphs import Span
from tokenmill.utils.string_array import StringArray, find_newlines

#: A listing has this many statements, which are this fraction of its lines, comments aside.
MIN_STATEMENTS, MIN_STATEMENT_FRACTION = 2, 0.25

# These RE2 patterns match the bytes of one line. Indentation is no evidence of code, since books
# indent verse and quotations.
_STATEMENT = (
    r"[a-z][a-zA-Z0-9]\((?:[^s]|s[^)])|[a-z]_[a-z]{2}|[\w\]] (?:[-+:=!<>]?=) [\w\"'\[({$-]"
    r"|\w=[\"'$\w]|(?:^|[ )])[{}][;,]?\s*$|[)\]\"'];\s*$|</[a-z]+>|^\s*(?:\$|>>>) "
    r"|[a-z] -[a-zA-Z]{1,3} | --[a-z]+[-=][a-z]| \.?/[a-z]+/|^\s+(?:- )?\"?[a-z-]+\"?:(?: \S+)?\s*$"
    r"|^\s*(?:import|#include|sudo|git|pip|npm|apt|docker|SELECT|FROM|WHERE|JOIN|ORDER BY) "
)
_BLANK = r"^\s*$"
_COMMENT = r"^\s*(?:#|//|/\*|\*/|\* |-- )"
_INDENTED = r"^(?:  |\t)"
_SENTENCE = r"^[A-Z]?[^A-Z\s]*(?: [A-Za-z\x80-\xff]+,?){4}[ .:]|[.?!]\s*$|^.{120}"


def find_listings(texts: Sequence[bytes], blocks: Sequence[list[Span]]) -> list[list[Span]]:
    """Return for each of `texts` the spans of code within its `blocks`, as whole lines."""
    listings: list[list[Span]] = [[] for _ in texts]
    pieces = [(row, start, end) for row, spans in enumerate(blocks) for start, end in spans]
    if not pieces:
        return listings
    piece_array = StringArray.from_items(texts[row][start:end] for row, start, end in pieces)
    line_ends = find_newlines(piece_array.data) + 1
    lines = StringArray(piece_array.data, np.union1d(piece_array.offsets, line_ends))
    line_pieces = np.searchsorted(piece_array.offsets, lines.offsets[:-1], side="right") - 1
    is_statement, is_comment, is_blank, is_indented, is_sentence = (
        np.asarray(pc.match_substring_regex(lines.to_arrow(pa.binary()), pattern))
        for pattern in (_STATEMENT, _COMMENT, _BLANK, _INDENTED, _SENTENCE)
    )
    # A blank line belongs to the line above it.
    filled_indices = np.maximum.accumulate(np.arange(len(lines)) * ~is_blank)
    is_prose = (is_sentence & ~(is_comment | is_indented))[filled_indices]
    firsts = np.flatnonzero(np.diff(2 * line_pieces + is_prose, prepend=-1))
    statement_counts = np.add.reduceat(is_statement & ~is_prose, firsts)
    line_counts = np.add.reduceat(is_statement | ~(is_comment | is_blank), firsts)
    is_listing = statement_counts >= np.maximum(
        MIN_STATEMENTS, MIN_STATEMENT_FRACTION * line_counts
    )
    run_offsets = lines.offsets[np.append(firsts, len(lines))].tolist()
    for index in np.flatnonzero(is_listing).tolist():
        piece_index = line_pieces[firsts[index]]
        row, start, _ = pieces[piece_index]
        shift = start - int(piece_array.offsets[piece_index])
        listings[row].append((run_offsets[index] + shift, run_offsets[index + 1] + shift))
    return listings
