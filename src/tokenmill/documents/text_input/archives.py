"""The opener that all readers share: a file of any compression, archive format and nesting."""

import re
import shutil
import tarfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, BinaryIO, NamedTuple, Self, cast

from tokenmill.documents.text_input.decompression import (
    BZIP2,
    InputStream,
    Readable,
    detect_codec,
    translate_read_errors,
)
from tokenmill.errors import TokenmillError
from tokenmill.utils.input_files import FileKind, count_suffixes, decode_file_name
from tokenmill.utils.progress import ProgressCallback, skip_progress
from tokenmill.utils.suffixes import COMPRESSION_SUFFIXES, TAR_ABBREVIATIONS

#: Layers of compression and archives. A zip can be constructed to contain itself.
MAX_NESTING_DEPTH = 8
MAX_SPOOL_MEMORY_BYTES = 32 << 20

_ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_TAR_SIGNATURE = re.compile(rb".{257}ustar(?:  )?\x00", re.DOTALL)


class Member(NamedTuple):
    """A decompressed file. `stream` is valid until the next member is requested.

    `name` is the path inside the archives, or else the file's name, without compression suffixes.
    """

    name: str
    stream: InputStream
    in_archive: bool


def read_members(
    path: Path,
    kind: FileKind,
    *,
    skipped: Counter[str] | None = None,
    advance: ProgressCallback = skip_progress,
    bzip2_threads: int = 0,
) -> Iterator[Member]:
    """Yield the content of `path`, or if it is an archive, each member of `kind`.

    Zip members come in name order and tar members in stored order. `skipped` counts the other
    members by suffix, and `advance` receives the bytes of `path` as they are consumed. With
    `bzip2_threads`, a bzip2 file is decompressed by that many threads of indexed_bzip2.
    """
    with path.open("rb") as file:
        reader = _FileReader(file, kind, Counter() if skipped is None else skipped, advance)
        yield from reader.read_file(path, bzip2_threads)


@contextmanager
def spool_stream(stream: InputStream) -> Iterator[IO[bytes]]:
    """Copy `stream` to a seekable temporary file, for formats with their index at the end."""
    with SpooledTemporaryFile(MAX_SPOOL_MEMORY_BYTES) as file:
        shutil.copyfileobj(stream, file)
        file.seek(0)
        yield file


class _StrictTarInfo(tarfile.TarInfo):
    """By default tarfile treats a corrupt or partial header as the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError) as error:  # type: ignore[attr-defined]
            raise tarfile.ReadError(f"tar: {error}") from error


class _FileReader:
    """Removes the layers of one file recursively, and reports the progress through it."""

    def __init__(
        self, file: BinaryIO, kind: FileKind, skipped: Counter[str], advance: ProgressCallback
    ) -> None:
        self._file, self._kind, self._skipped, self._advance = file, kind, skipped, advance
        self._get_position: Callable[[], int] = file.tell if file.seekable() else lambda: 0
        self._reported_bytes = 0

    def read_file(self, path: Path, bzip2_threads: int) -> Iterator[Member]:
        member = self._create_member(decode_file_name(path.name), self._file, str(path), False)
        if bzip2_threads and self._file.seekable() and detect_codec(member.stream, "") is BZIP2:
            import indexed_bzip2

            with translate_read_errors(str(path)):
                source = indexed_bzip2.open(str(path), parallelization=bzip2_threads)
            with source:
                self._get_position = lambda: source.tell_compressed() // 8
                yield from self._unpack(self._replace_source(member, source), 1)
        else:
            yield from self._unpack(member, 0)
        self._report_position(path.stat().st_size)

    def _unpack(self, member: Member, depth: int) -> Iterator[Member]:
        stream, name = member.stream, member.name.lower()
        if depth > MAX_NESTING_DEPTH:
            raise TokenmillError(
                f"{stream.label}: has over {MAX_NESTING_DEPTH} nested compression or archive layers"
            )
        if _TAR_SIGNATURE.match(stream.head):
            yield from self._read_tar(member, depth)
        elif stream.head.startswith(_ZIP_SIGNATURES):
            yield from self._read_zip(member, depth)
        elif codec := detect_codec(stream, name):
            yield from self._unpack(self._replace_source(member, codec.open(stream)), depth + 1)
        elif name.endswith(".tar"):
            yield from self._read_tar(member, depth)
        elif name.endswith(".zip"):
            yield from self._read_zip(member, depth)
        else:
            yield member

    def _read_tar(self, parent: Member, depth: int) -> Iterator[Member]:
        """`ignore_zeros` reads concatenated archives, and reaches the compression's checksum."""
        with (
            translate_read_errors(parent.stream.label),
            tarfile.open(  # type: ignore[call-overload]  # the stubs lack `stream`
                fileobj=cast(IO[bytes], parent.stream),
                mode="r|",
                bufsize=1 << 16,
                tarinfo=_StrictTarInfo,
                ignore_zeros=True,
                encoding="utf-8",
                errors="backslashreplace",
                stream=True,
            ) as archive,
        ):
            end_offset = 0
            while info := archive.next():
                end_offset = archive.offset
                if info.isfile() and self._select_member(info.name):
                    source = cast(IO[bytes], archive.extractfile(info))
                    yield from self._unpack_entry(parent, info.name, source, depth)
            if parent.stream.tell() <= end_offset:
                raise EOFError("tar: no end-of-archive marker")

    def _read_zip(self, parent: Member, depth: int) -> Iterator[Member]:
        if depth == 0 and self._file.seekable():
            yield from self._read_seekable_zip(parent, self._file, depth)
        else:
            with spool_stream(parent.stream) as file:
                yield from self._read_seekable_zip(parent, file, depth)

    def _read_seekable_zip(self, parent: Member, file: IO[bytes], depth: int) -> Iterator[Member]:
        try:
            with zipfile.ZipFile(file) as archive:
                for info in sorted(archive.infolist(), key=lambda info: info.filename):
                    if not info.is_dir() and self._select_member(info.filename):
                        with archive.open(info.filename) as source:
                            yield from self._unpack_entry(parent, info.filename, source, depth)
        # RuntimeError covers encryption and unsupported methods such as Deflate64.
        except (zipfile.BadZipFile, RuntimeError, ValueError, OSError) as error:
            raise TokenmillError(
                f"{parent.stream.label}: cannot be read as a zip file ({error})"
            ) from error

    def _select_member(self, name: str) -> bool:
        """Apply the rules for directories: omit hidden files, and count those of other kinds."""
        path = PurePosixPath(name)
        if any(part.startswith(".") and part != ".." for part in path.parts):
            return False
        if not (is_selected := self._kind.matches(path.name.lower())):
            self._skipped.update(count_suffixes([path.name]))
        return is_selected

    def _unpack_entry(
        self, parent: Member, name: str, source: Readable, depth: int
    ) -> Iterator[Member]:
        name = name.removeprefix("./")
        label = f"{parent.stream.label}: {name}"
        full_name = f"{parent.name}/{name}" if parent.in_archive else name
        return self._unpack(self._create_member(full_name, source, label, True), depth + 1)

    def _replace_source(self, member: Member, decompressed: Readable) -> Member:
        """Return `member` without its outer compression layer and the suffix for that."""
        stem, dot, suffix = member.name.rpartition(".")
        name = member.name
        if dot + suffix.lower() in COMPRESSION_SUFFIXES:
            name = stem
        elif dot + suffix.lower() in TAR_ABBREVIATIONS:
            name = f"{stem}.tar"
        return self._create_member(name, decompressed, member.stream.label, member.in_archive)

    def _create_member(self, name: str, source: Readable, label: str, in_archive: bool) -> Member:
        return Member(name, InputStream(source, label, self._report_progress), in_archive)

    def _report_progress(self) -> None:
        self._report_position(self._get_position())

    def _report_position(self, position: int) -> None:
        if position > self._reported_bytes:
            self._advance(position - self._reported_bytes)
            self._reported_bytes = position
