"""The byte encoding of tokenizer.json: GPT-2's alphabet of 256 printable characters."""

from codecs import charmap_decode, charmap_encode

_PRINTABLE = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
_UNPRINTABLE = [byte for byte in range(256) if byte not in _PRINTABLE]

#: The bytes in the order of their characters, which is the order of their ids.
BYTE_ORDER = bytes(_PRINTABLE + _UNPRINTABLE)
#: The index of each byte in `BYTE_ORDER`.
BYTE_IDS = bytes(map(BYTE_ORDER.index, range(256)))
#: The character of each byte. Printable bytes map to themselves, and the rest to U+0100 onward.
BYTE_ALPHABET = "".join(
    chr(byte if byte in _PRINTABLE else 256 + _UNPRINTABLE.index(byte)) for byte in range(256)
)
_BYTE_BY_CODE_POINT = {ord(character): byte for byte, character in enumerate(BYTE_ALPHABET)}


def bytes_to_token(data: bytes) -> str:
    return charmap_decode(data, "strict", BYTE_ALPHABET)[0]


def token_to_bytes(token: str) -> bytes:
    """Return the bytes of `token`; its UTF-8 if it is outside the alphabet, as in `tokenizers`."""
    try:
        return charmap_encode(token, "strict", _BYTE_BY_CODE_POINT)[0]
    except UnicodeEncodeError:
        return token.encode()


def format_token(token: bytes | str) -> str:
    r"""Return `token` for display. The bytes of a partial character are escaped, as in `\xc3`."""
    return token if isinstance(token, str) else token.decode(errors="backslashreplace")
