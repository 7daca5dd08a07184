"""Reading of the books in a file or archive, as UTF-8 bytes with LF line endings."""

import codecs
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from tokenmill.documents.text_input.archives import read_members
from tokenmill.documents.text_input.decoding import detect_encoding, normalize_newlines
from tokenmill.documents.text_input.decompression import InputStream
from tokenmill.errors import TokenmillError
from tokenmill.sources.gutenberg.settings import BOOK_FILES
from tokenmill.utils.input_files import InputFile
from tokenmill.utils.progress import ProgressCallback, skip_progress

MAX_BOOK_BYTES = 128 << 20
_ENCODING_DECLARATION = re.compile(
    rb"^Cha\w+ set(?: encoding)?: *(?:ISO[ -](?=Latin))?([\w -]+)", re.I | re.M
)
# Files that declare a key often contain curly quotes or rare characters of its superset.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "big5": "cp950",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
}


class RawBook(NamedTuple):
    """A book in UTF-8. `name` is the name of the file or archive member."""

    name: str
    data: bytes


class EncodedBook(NamedTuple):
    """A decompressed book in its own encoding. `data` is None if it is over `MAX_BOOK_BYTES`.

    `id_path` names the book in document ids, and `label` in errors.
    """

    origin: str
    id_path: str
    name: str
    label: str
    in_archive: bool
    data: bytes | None


def read_books(
    file: InputFile, skipped: Counter[str] | None = None, advance: ProgressCallback = skip_progress
) -> Iterator[EncodedBook]:
    """Yield the file itself, or each text file in it. `skipped` counts the other members."""
    members = read_members(file.path, BOOK_FILES, skipped=skipped, advance=advance)
    for index, (name, stream, in_archive) in enumerate(members):
        id_path = _make_id_path(file.origin, index, name)
        yield EncodedBook(
            file.origin, id_path, name, stream.label, in_archive, _read_limited(stream)
        )


def decode_book(book: EncodedBook) -> RawBook:
    """Raise `TokenmillError` if `book` is too large or binary. UTF-8 input is not validated."""
    if (data := book.data) is None:
        raise TokenmillError(
            f"{book.label}: is over the limit of {MAX_BOOK_BYTES >> 20} MB per book; "
            "`tokenmill extract text` reads files of any size"
        )
    encoding = detect_encoding(data, book.label, _parse_declared_encoding(data))
    if encoding != "utf-8":
        data = data.decode(encoding, "replace").encode()
    return RawBook(book.name, normalize_newlines(data.removeprefix(codecs.BOM_UTF8)))


def _make_id_path(origin: str, index: int, name: str) -> str:
    """Return the path for the id of the book at `index`. Members after the first include `name`."""
    return f"{origin}/{name}" if index else origin


def _read_limited(stream: InputStream) -> bytes | None:
    chunks = []
    while chunk := stream.read(4 << 20):
        if stream.tell() > MAX_BOOK_BYTES:
            return None
        chunks.append(chunk)
    return b"".join(chunks)


def _parse_declared_encoding(data: bytes) -> str | None:
    """Return the header's encoding, or None if it is missing, unknown, ASCII or a UTF.

    The declaration is used only for bytes that are not valid in those encodings.
    """
    if not (declaration := _ENCODING_DECLARATION.search(data, 0, 8000)):
        return None
    label = re.sub(r"(?i)(latin|big|cp)[ -]", r"\1", declaration[1].decode().strip())
    try:
        "".encode(label)
    except LookupError, UnicodeError:
        return None
    name = codecs.lookup(label).name
    return None if name.startswith(("ascii", "utf")) else _SUPERSETS.get(name, name)
