"""A kernel that unescapes XML text several times faster than an XML parser."""

import numpy as np

from tokenmill.utils.jit import compile_kernel
from tokenmill.wikitext.markup.elements import parse_code_point, write_character
from tokenmill.wikitext.markup.scanning import (
    ALPHANUMERIC,
    AMPERSAND,
    HASH,
    NEWLINE,
    SEMICOLON,
    SPACE,
    TAB,
    ByteArray,
    copy_until,
    get_byte,
    pack_stop_bytes,
    skip_bytes,
)

_CARRIAGE_RETURN = 13
_STOP_BYTES = pack_stop_bytes(b"&", below=SPACE)
_LT, _GT, _AMP, _QUOT, _APOS = map(int.from_bytes, (b"lt", b"gt", b"amp", b"quot", b"apos"))


def unescape_xml(text: bytes) -> bytes:
    """Decode references and line endings as XML does, and remove forbidden control characters."""
    output_buffer = np.empty(len(text), np.uint8)
    return output_buffer[: _unescape_into(text, output_buffer)].tobytes()


@compile_kernel
def _unescape_into(text: bytes, output_buffer: ByteArray) -> int:
    """Write to `output_buffer`, uint8[len(text)], and return the number of bytes written."""
    read_offset = write_offset = 0
    while True:
        read_offset, write_offset = copy_until(
            text, read_offset, _STOP_BYTES, output_buffer, write_offset
        )
        if read_offset == len(text):
            return write_offset
        if text[read_offset] != AMPERSAND:
            output_buffer[write_offset] = TAB if text[read_offset] == TAB else NEWLINE
            write_offset += text[read_offset] in (TAB, NEWLINE) or (
                text[read_offset] == _CARRIAGE_RETURN and get_byte(text, read_offset + 1) != NEWLINE
            )
            read_offset += 1
            continue
        if get_byte(text, read_offset + 1) == HASH:
            end = skip_bytes(text, read_offset + 2, ALPHANUMERIC)
            code_point = parse_code_point(text, read_offset + 2, end) if end < len(text) else 0
        else:
            name, end = 0, read_offset + 1
            while end < read_offset + 5 and get_byte(text, end) > SEMICOLON:
                name = name << 8 | text[end]
                end += 1
            code_point = 60 * (name == _LT) + 62 * (name == _GT) + 38 * (name == _AMP)
            code_point += 34 * (name == _QUOT) + 39 * (name == _APOS)
        if code_point == 0 or get_byte(text, end) != SEMICOLON:
            code_point, end = AMPERSAND, read_offset
        if code_point != _CARRIAGE_RETURN:
            write_offset = write_character(code_point, output_buffer, write_offset)
        read_offset = end + 1
