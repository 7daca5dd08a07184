"""Searches strings for many short patterns in one pass, with the Shift-And algorithm.

The pass takes less time than RE2 needs for one pattern, and nothing is compiled in each call.
"""

import re
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from numba import uint64
from numpy.typing import NDArray

from tokenmill.utils.code_points import MAX_CODE_POINT, decode_character, match_code_points
from tokenmill.utils.jit import compile_kernel
from tokenmill.utils.string_array import ByteArray, HashArray, Int64Array, StringArray

_ATOM = re.compile(r"(\[(?:\\.|[^\]\\])++\]|\\p\{\w+\}|\\?.)(?:(\*)|\{(\d+)\})?", re.DOTALL)
_ADVANCE, _STAY = range(2)


class Scanner[Key]:
    """A pattern is a regular expression without groups or alternatives.

    Each character or class in it may have `{n}` after it, or `*` if it follows one that does not.
    The distinct patterns may have 64 characters in all, not counting those with `*`.
    """

    def __init__(self, patterns: Mapping[Key, Iterable[str]]) -> None:
        #: By code point, the states that it leads to and the states that it leaves active.
        self._table = np.zeros((MAX_CODE_POINT + 1, 2), np.uint64)
        self._first_states = self._state_count = 0
        add_pattern = cache(self._add_pattern)
        self._last_states = {key: sum(map(add_pattern, each)) for key, each in patterns.items()}

    def scan_strings(self, texts: StringArray) -> dict[Key, NDArray[np.bool]]:
        """Return for each key whether one of its patterns occurs in each of the UTF-8 `texts`."""
        reached = np.empty(len(texts), np.uint64)
        first_states = np.uint64(self._first_states)
        _run_automaton(texts.data, texts.offsets, self._table, first_states, reached)
        return {key: reached & np.uint64(mask) != 0 for key, mask in self._last_states.items()}

    def _add_pattern(self, pattern: str) -> int:
        """Return the bit of the pattern's last state."""
        self._first_states |= 1 << self._state_count
        for atom, star, count in _ATOM.findall(pattern):
            first = self._state_count - 1 if star else self._state_count
            self._state_count = first + int(count or 1)
            if self._state_count > 64:
                raise ValueError(f"pattern {pattern!r} exceeds the scanner's 64 states")
            states = np.uint64((1 << self._state_count) - (1 << first))
            self._table[_find_code_points(atom), _STAY if star else _ADVANCE] |= states
        return 1 << self._state_count - 1


@cache
def _find_code_points(atom: str) -> Int64Array:
    """Without a named class or a negation, `atom` matches nothing above its own characters."""
    is_literal = not re.search(r"\\[A-Za-z]|^\[\^|^\.", atom)
    limit = ord(max(atom)) if is_literal else MAX_CODE_POINT
    return np.flatnonzero(match_code_points(atom, limit + 1))


@compile_kernel
def _run_automaton(
    data: ByteArray,
    offsets: Int64Array,
    table: HashArray,
    first_states: np.uint64,
    reached: HashArray,
) -> None:
    """Set `reached` to the union of the states that each string activates."""
    for row in range(len(reached)):
        offset, end = offsets[row], offsets[row + 1]
        active = union = uint64(0)
        while offset < end:
            code_point, offset = decode_character(data, offset)
            advanced = (active << uint64(1) | first_states) & table[uint64(code_point), _ADVANCE]
            active = advanced | active & table[uint64(code_point), _STAY]
            union |= active
        reached[row] = union
