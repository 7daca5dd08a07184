"""A text file of any size, encoding and line ends, as a stream of UTF-8 blocks."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

import numpy as np

from tokenmill.documents.text_input.decoding import detect_encoding, is_utf8, normalize_newlines
from tokenmill.documents.text_input.decompression import InputStream
from tokenmill.errors import TokenmillError

CHUNK_BYTES = 4 << 20
MAX_LINE_BYTES = 1 << 28
#: In GBK or Big5, a few percent of very short lines are valid UTF-8 by chance.
MIN_UTF8_LINE_FRACTION, MAX_VALIDATED_LINES = 0.1, 10_000
_PARAGRAPH_END = re.compile(rb".*\n[ \t]*\n(?=[^\n])", re.DOTALL)


def read_paragraphs(stream: InputStream, encoding: str | None, limit: int) -> Iterator[bytes]:
    """Yield one or more blocks of at most `limit` bytes, whose concatenation is the text."""
    remainder = b""
    for chunk in _read_utf8(stream, encoding):
        remainder, start = remainder + chunk, 0
        while len(remainder) - start > limit:
            end = _find_split_offset(remainder, start + limit // 2, start + limit)
            yield remainder[start:end]
            start = end
        remainder = remainder[start:]
    yield remainder


def read_lines(stream: InputStream, encoding: str | None) -> Iterator[bytes]:
    """Yield blocks of whole lines."""
    pending: list[bytes | memoryview] = []
    for chunk in _read_utf8(stream, encoding):
        if end := chunk.rfind(b"\n") + 1:
            yield b"".join([*pending, memoryview(chunk)[:end]])
            pending = []
        pending.append(chunk[end:])
        if sum(map(len, pending)) > MAX_LINE_BYTES:
            raise TokenmillError(f"{stream.label}: has a line of over {MAX_LINE_BYTES >> 20} MB")
    yield b"".join(pending)


def number_blocks(blocks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Yield each block with the one-based number of its first line."""
    line = 1
    for block in blocks:
        yield line, block
        line += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def convert_sample(head: bytes, encoding: str | None) -> bytes:
    """Prepare the start of a file for format detection, which examines only ASCII characters."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in head[:512]:
        with suppress(TokenmillError):  # a binary file, which `_read_utf8` reports
            head = head.decode(encoding or detect_encoding(head, ""), errors="replace").encode()
    return normalize_newlines(head.removeprefix(codecs.BOM_UTF8))


def _is_partly_utf8(data: bytes) -> bool:
    """Return whether too many non-ASCII lines are valid UTF-8 for a file in a legacy encoding.

    Such a file mixes encodings. Reading it as UTF-8 reports the first invalid line.
    """
    if b"\0" in data:
        return False
    lines = (line for line in data.splitlines() if not line.isascii())
    validity = list(map(is_utf8, islice(lines, MAX_VALIDATED_LINES)))
    return all(validity[:3]) or sum(validity) >= MIN_UTF8_LINE_FRACTION * len(validity)


def _find_split_offset(data: bytes, low: int, high: int) -> int:
    """Return the last paragraph boundary in the range, else line, word or character boundary."""
    if paragraph := _PARAGRAPH_END.match(data, low, high + 1):
        return paragraph.end()
    for separator in (b"\n", "。".encode(), b" "):
        if (offset := data.rfind(separator, low, high)) >= 0:
            return offset + len(separator)
    return _find_character_start(data, high)


def _find_character_start(data: bytes, offset: int) -> int:
    return next(
        (i for i in range(offset, max(offset - 4, -1), -1) if data[i] & 0xC0 != 0x80), offset
    )


def _read_utf8(stream: InputStream, encoding: str | None) -> Iterator[bytes]:
    """Yield chunks without byte-order mark or carriage returns. UTF-8 input is not validated."""
    chunks = iter(partial(stream.read, CHUNK_BYTES), b"")
    head = next(chunks, b"")
    sample = head if len(head) < CHUNK_BYTES else head[: _find_character_start(head, len(head) - 1)]
    if not encoding and not is_utf8(sample) and _is_partly_utf8(sample):
        encoding = "utf-8"
    encoding = codecs.lookup(encoding or detect_encoding(sample, stream.label)).name
    chunks = chain([head], chunks)
    if encoding != "utf-8":
        chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding))
    try:
        first_chunk = next(chunks, b"").removeprefix(codecs.BOM_UTF8)
        yield from _normalize_chunk_newlines(chain([first_chunk], chunks))
    except UnicodeError as error:
        raise TokenmillError(
            f"{stream.label}: is not {encoding} throughout; "
            "repair it, or set the encoding (--encoding)"
        ) from error


def _normalize_chunk_newlines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Normalize newlines. A trailing CR is deferred, as the next chunk may start with LF."""
    pending = b""
    for chunk in chunks:
        chunk = pending + chunk
        stripped = chunk.rstrip(b"\r")
        pending = chunk[len(stripped) :]
        yield normalize_newlines(stripped)
    yield normalize_newlines(pending)
