"""Repair the punctuation around the gaps of missing templates, such as "( ; )" or " ,"."""

from functools import lru_cache

from tokenmill.wikitext.markup.scanning import GAP

_GAP = bytes([GAP])
_SEPARATORS = " ,;:，、；："
_PAIRS = dict(zip('([（「『《«“„"', ')]）」』》»”“"', strict=True))
_OPENING, _CLOSING = tuple("([（"), tuple(")]）")
_TRAILING_PUNCTUATION = tuple(".,;:!?。，、；：！？")
_CONNECTORS = f"{_SEPARATORS}/–—-"
_PUNCTUATION = "".join(
    [_SEPARATORS, *_PAIRS, *_PAIRS.values(), *_TRAILING_PUNCTUATION, "\n"]
).encode()
_CONTEXT_BYTES = 16  # on each side of a gap


def close_gaps(text: bytes) -> bytes:
    """Remove each GAP marker, and the brackets, quotes and separators that become redundant."""
    if GAP not in text:
        return text
    left, *segments = (b"\n%b\n" % text).split(_GAP)
    output = []
    for right in segments:
        if len(right) < 8 and _is_connector(right):
            continue  # merge two gaps that have only a separator between them
        tail, head = left[-_CONTEXT_BYTES:], right[:_CONTEXT_BYTES]
        before = tail[len(tail.rstrip(_PUNCTUATION)) :]
        after = head[: len(head) - len(head.lstrip(_PUNCTUATION))]
        output.append(left[: len(left) - len(before)])
        left = _join_punctuation(before, after) + right[len(after) :]
    return b"".join([*output, left])


def _is_connector(text: bytes) -> bool:
    return not text.decode(errors="replace").strip(_CONNECTORS)


@lru_cache(1 << 12)
def _join_punctuation(before: bytes, after: bytes) -> bytes:
    """Join the punctuation on both sides of a gap. Either may contain a partial character."""
    left, right = (side.decode(errors="surrogateescape") for side in (before, after))
    return "".join(_trim_punctuation(left, right)).encode(errors="surrogateescape")


def _trim_punctuation(left: str, right: str) -> tuple[str, str]:
    before, after = left.rstrip(_SEPARATORS), right.lstrip(_SEPARATORS)
    while before and after and _PAIRS.get(before[-1]) == after[0]:
        left, right = before[:-1], after[1:]
        before, after = left.rstrip(_SEPARATORS), right.lstrip(_SEPARATORS)
    if before.endswith("\n"):
        after = after.lstrip(".。 ") if after.lstrip(".。 ").startswith("\n") else after
        newlines = after[: len(after) - len(after.lstrip("\n"))]
        return before + "\n" * (len(newlines) > 1 and not before.endswith("\n\n")), after.lstrip(
            "\n"
        )
    if before.endswith(_OPENING) or after.startswith(_CLOSING):
        return before, after
    right_text = right.lstrip(" ")
    if right_text.startswith(_TRAILING_PUNCTUATION):
        return before, right_text
    if right_text.startswith("\n"):
        return left.rstrip(" "), right_text
    return left, right_text if left.endswith(" ") else right
