"""Removal of spans, with the whitespace around them merged."""

from collections.abc import Sequence

#: The start and end of a span, and the least whitespace that must separate its neighbours.
Removal = tuple[int, int, str]


def apply_removals(text: str, removals: Sequence[Removal]) -> str:
    """Remove spans, which are in order. Of the whitespace around them, the widest run remains."""
    if not removals:
        return text
    pieces: list[str] = []
    gap, offset = "", 0
    for start, end, separator in [*removals, (len(text), len(text), "")]:
        piece = text[offset:start]
        content = piece.strip()
        indent = piece[: len(piece) - len(piece.lstrip())]
        gap = _select_wider(gap, indent)
        if content:
            pieces += gap if pieces or not offset else "", content
            gap = piece[len(indent) + len(content) :]
        gap, offset = _select_wider(separator, gap), end
    return "".join(pieces) + ("\n" if pieces and text.endswith("\n") else "")


def _select_wider(first: str, second: str) -> str:
    """Return the run with more line ends, or else `second` unless it is empty."""
    return max(second, first, key=lambda gap: (gap.count("\n"), bool(gap)))
