"""Compressed byte streams: format detection, decompression, and errors that name the file."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, Protocol

import pyarrow as pa

from tokenmill.errors import TokenmillError

#: One tar header, which is the longest signature.
HEAD_BYTES = 512
INPUT_CHUNK_BYTES = 1 << 17

_READ_ERRORS = (
    *(OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(tarfile.TarError, zipfile.BadZipFile),
    *(RuntimeError, ValueError),  # from indexed_bzip2, and from zipfile for invalid fields
)
# `zstd --long=31` writes windows of 2 GB, and the decoder's default limit is 128 MB.
_WINDOW_LOG_MAX = zstd.DecompressionParameter.window_log_max
_ZSTD_OPTIONS: dict[int, int] = {_WINDOW_LOG_MAX: _WINDOW_LOG_MAX.bounds()[1]}


class Readable(Protocol):
    def read(self, size: int, /) -> bytes:
        """Return `size` bytes, or fewer only at the end of the data."""


@contextmanager
def translate_read_errors(label: str) -> Iterator[None]:
    """Raise the errors of decompressors and archive readers as `TokenmillError` with `label`."""
    try:
        yield
    except _READ_ERRORS as error:
        raise TokenmillError(f"{label}: is damaged or truncated ({error})") from error


class InputStream(io.BufferedIOBase):
    """A forward-only stream whose errors name `label`, and whose first bytes are in `head`."""

    def __init__(self, source: Readable, label: str, on_read: Callable[[], None]) -> None:
        self.label = label
        self._source, self._on_read = source, on_read
        self._position = 0
        with translate_read_errors(label):
            self.head = source.read(HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def peek(self, size: int, /) -> bytes:
        """Extend `head` to `size` bytes and return it. Call this before the first `read`."""
        with translate_read_errors(self.label):
            self.head += self._source.read(max(size - len(self.head), 0))
        return self.head

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(partial(self.read, 1 << 20), b""))
        data = self.head[self._position : self._position + size]
        with translate_read_errors(self.label):
            data += self._source.read(size - len(data))
        self._position += len(data)
        self._on_read()
        return data


type _Decompressor = bz2.BZ2Decompressor | lzma.LZMADecompressor | zstd.ZstdDecompressor


class _MultiStreamReader:
    """Decompresses concatenated streams, with optional zero padding between them.

    `bz2.open` and `lzma.open` report a normal end of file at padding or at a stream whose first
    bytes are corrupt, and so lose the remaining data without an error.
    """

    def __init__(self, create_decompressor: Callable[[], _Decompressor], source: Readable) -> None:
        self._create_decompressor, self._source = create_decompressor, source
        self._decompressor: _Decompressor | None = create_decompressor()

    def read(self, size: int, /) -> bytes:
        chunks = []
        while size and self._decompressor:
            data = b""
            if self._decompressor.eof:
                if not (data := self._skip_padding(self._decompressor.unused_data)):
                    self._decompressor = None
                    break
                self._decompressor = self._create_decompressor()
            elif self._decompressor.needs_input:
                data = self._source.read(INPUT_CHUNK_BYTES)
                if not data:
                    raise EOFError("the data ends before the end-of-stream marker")
            chunks.append(self._decompressor.decompress(data, size))
            size -= len(chunks[-1])
        return b"".join(chunks)

    def _skip_padding(self, data: bytes) -> bytes:
        """Return the first bytes of the next stream, or none at the end of the source."""
        while not (data := data.lstrip(b"\0")):
            if not (data := self._source.read(INPUT_CHUNK_BYTES)):
                break
        return data


class Codec(NamedTuple):
    """`signature` is a regular expression for the first bytes, if the format has fixed ones."""

    suffixes: tuple[str, ...]
    signature: bytes | None
    open: Callable[[InputStream], Readable]


BZIP2 = Codec(
    (".bz2", ".bzip2", ".tbz", ".tbz2"),
    rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
    partial(_MultiStreamReader, bz2.BZ2Decompressor),
)
# lz4 and zstd share their skippable frames, with which pzstd starts a file.
_SKIPPABLE_FRAME = re.compile(rb"[\x50-\x5f]\x2a\x4d\x18")
_ZSTD = Codec(
    (".zst", ".zstd", ".tzst"),
    rb"\x28\xb5\x2f\xfd",
    partial(_MultiStreamReader, partial(zstd.ZstdDecompressor, options=_ZSTD_OPTIONS)),
)
_CODECS = (
    BZIP2,
    _ZSTD,
    Codec((".gz", ".gzip", ".bgz", ".tgz"), rb"\x1f\x8b", lambda file: gzip.GzipFile(fileobj=file)),
    Codec(
        (".xz", ".lzma", ".txz"),
        rb"\xfd7zXZ\x00|\x5d\x00\x00",
        partial(_MultiStreamReader, lzma.LZMADecompressor),
    ),
    Codec((".lz4",), rb"\x04\x22\x4d\x18", lambda file: pa.CompressedInputStream(file, "lz4")),
    Codec((".br",), None, lambda file: pa.CompressedInputStream(file, "brotli")),
)
_UNSUPPORTED_FORMATS = {
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"\x1f\x9d": "in the .Z format of `compress`",
    b"LZIP\x01": "in the lzip format",
    b"\x89LZO\x00": "in the lzop format",
    b"\x02\x21\x4c\x18": "in the legacy format of `lz4 -l`",
}


def detect_codec(stream: InputStream, name: str) -> Codec | None:
    """Select by the signature of `stream`, else by the suffix of `name`. None is uncompressed."""
    for signature, description in _UNSUPPORTED_FORMATS.items():
        if stream.head.startswith(signature):
            raise TokenmillError(
                f"{stream.label}: is {description}, which is not supported; unpack it first"
            )
    for codec in _CODECS:
        if codec.signature and re.match(codec.signature, stream.head):
            return codec
    if stream.head.startswith(b"PAR1"):  # in `a.parquet.gzip`, the codec is that of the columns
        return None
    default = _ZSTD if _SKIPPABLE_FRAME.match(stream.head) else None
    codec_by_suffix = next((c for c in _CODECS if name.lower().endswith(c.suffixes)), default)
    if codec_by_suffix and not stream.head:
        raise TokenmillError(f"{stream.label}: is damaged or truncated (it has 0 bytes)")
    return codec_by_suffix
