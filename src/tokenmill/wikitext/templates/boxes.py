"""Skip the expansion of hidden content: infoboxes, navigation boxes, notices and notes.

An element that is always hidden is removed from its template before compilation. Lua output is
known only after running the function, so it is not handled here.
"""

import re
from collections.abc import Iterator

from tokenmill.wikitext.markup.keywords import HIDDEN_CLASSES
from tokenmill.wikitext.markup.scanning import BLOCK, LESS_THAN, ZERO_WIDTH

#: The marker that replaces each hidden element.
_MARKERS = dict.fromkeys([b"table", b"div"], bytes([BLOCK]))
_MARKERS |= dict.fromkeys([b"span", b"sup", b"small"], bytes([ZERO_WIDTH]))
_TAG = re.compile(rb"<(/?)(%b)\b([^<>]*)" % b"|".join(_MARKERS), re.IGNORECASE)
_CLASS = re.compile(rb"""class *= *["']?([-\w ]*)""")
_HIDDEN_CLASSES = set(HIDDEN_CLASSES.encode().split())


def remove_hidden_elements(segments: list[bytes]) -> list[bytes]:
    """Remove tables and hidden elements from `segments`, the output of `split_calls`."""
    for (first_index, start), (last_index, end), marker in reversed(
        list(_find_hidden_elements(segments))
    ):
        segments[first_index : last_index + 1] = [
            segments[first_index][:start] + marker + segments[last_index][end:]
        ]
    return segments


def _find_hidden_elements(
    segments: list[bytes],
) -> Iterator[tuple[tuple[int, int], tuple[int, int], bytes]]:
    """Yield the (segment index, offset) bounds of each outermost hidden element with calls."""
    element_name, start, depth = b"", (0, 0), 0
    for index in range(0, len(segments), 2):
        for tag in _TAG.finditer(segments[index]) if LESS_THAN in segments[index] else ():
            is_closing, name = tag[1], tag[2].lower()
            if depth and name == element_name:
                depth += -1 if is_closing else 1
                if depth == 0 and index > start[0]:
                    yield start, (index, tag.end() + 1), _MARKERS[element_name]
            elif not depth and not is_closing and (name == b"table" or _has_hidden_class(tag[3])):
                element_name, start, depth = name, (index, tag.start()), 1


def _has_hidden_class(attributes: bytes) -> bool:
    match = _CLASS.search(attributes)
    return bool(match and not _HIDDEN_CLASSES.isdisjoint(match[1].lower().split()))
