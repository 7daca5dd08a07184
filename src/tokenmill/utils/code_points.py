"""What kernels need to look up characters in a table: a UTF-8 decoder, and masks of code points."""

from functools import cache

import numpy as np
import regex
from numba import int64, uint64
from numpy.typing import NDArray

from tokenmill.utils.jit import compile_inline
from tokenmill.utils.string_array import ByteArray

#: Kernels treat a higher code point as this one, a Han character.
MAX_CODE_POINT = 0x20000


def match_code_points(character_class: str, count: int = MAX_CODE_POINT + 1) -> NDArray[np.bool]:
    """Return whether each of the first `count` code points matches a pattern of `regex`."""
    mask = np.zeros(count, bool)
    for match in regex.finditer(f"(?V1)(?:{character_class})++", _get_characters(), endpos=count):
        mask[match.start() : match.end()] = True
    return mask


@compile_inline
def decode_character(data: ByteArray, offset: int) -> tuple[int, int]:
    """Return the code point at `offset`, at most `MAX_CODE_POINT`, and the next offset."""
    code_point = int64(data[uint64(offset)])
    if code_point < 0x80:
        return code_point, offset + 1
    if code_point < 0xE0:
        return (code_point & 0x1F) << 6 | data[uint64(offset + 1)] & 0x3F, offset + 2
    length = 3 + (code_point >= 0xF0)
    code_point &= 0x7F >> length
    for index in range(offset + 1, offset + length):
        code_point = code_point << 6 | data[uint64(index)] & 0x3F
    return min(code_point, MAX_CODE_POINT), offset + length


@cache
def _get_characters() -> str:
    return np.arange(MAX_CODE_POINT + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
