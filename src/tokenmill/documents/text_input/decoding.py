"""Encodings and line ends, shared by the readers of books and text."""

import re
from itertools import islice

import numpy as np
import pyarrow as pa

from tokenmill.errors import TokenmillError
from tokenmill.utils.string_array import wrap_as_arrow_string

SAMPLE_LINES = 500
# Rare encodings that can outscore Windows-1252 on a short sample.
_RARE_ENCODINGS = ["iso8859-3", "iso8859-4", "iso8859-10", "iso8859-14", "iso8859-16", "hp-roman8"]
_RETURN, _NEWLINE = b"\r\n"
_RETURNS_AND_NEWLINE = re.compile(rb"(?<!\r)\r+\n")


def detect_encoding(data: bytes, name: object, declared: str | None = None) -> str:
    """Return UTF-8 if `data` is UTF-8, else the `declared` encoding, else chardet's result."""
    has_null_byte = b"\0" in data
    if not has_null_byte:
        if _is_mostly_utf8(data):
            return "utf-8"
        if declared:
            return declared
        # In mostly ASCII input, chardet misdetects a few lines of Big5 as Latin text.
        non_ascii_lines = (line for line in data.splitlines(keepends=True) if not line.isascii())
        data = b"".join(islice(non_ascii_lines, SAMPLE_LINES))
    import chardet

    # MacRoman can outscore Windows-1252 on a whole paragraph, and reads its `ó` as `Û`.
    eras = chardet.EncodingEra.ALL & ~chardet.EncodingEra.LEGACY_MAC
    detection = chardet.detect(
        data, prefer_superset=True, exclude_encodings=_RARE_ENCODINGS, encoding_era=eras
    )
    if detection["encoding"] is None:
        raise TokenmillError(f"{name}: is not text (it looks like {detection['mime_type']})")
    return detection["encoding"]


def normalize_newlines(data: bytes) -> bytes:
    """Replace CR LF, CR and CR CR LF (from a file that was converted twice) with LF."""
    if b"\r" not in data:
        return data
    array = np.frombuffer(data, np.uint8)
    after_return = array.take(np.flatnonzero(array == _RETURN) + 1, mode="clip")
    if data.endswith(b"\r") or ((after_return != _RETURN) & (after_return != _NEWLINE)).any():
        return _RETURNS_AND_NEWLINE.sub(b"\n", data).replace(b"\r", b"\n")
    return data.replace(b"\r", b"")


def is_utf8(data: bytes) -> bool:
    try:
        wrap_as_arrow_string(data)
    except pa.ArrowInvalid:
        return False
    return True


def _is_mostly_utf8(data: bytes) -> bool:
    """Tolerate a few invalid bytes, for which chardet would select a Latin encoding."""
    if is_utf8(data):
        return True
    valid = data.decode(errors="ignore")
    multibyte_count = len(valid) - len(valid.encode("ascii", "ignore"))
    return multibyte_count > len(data) - len(valid.encode())
