"""Descriptions of remote files, with local names that are independent of the mirror."""

import hashlib
import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import unquote, urldefrag, urlsplit

from tokenmill.fetch.settings import CHECKSUM_FRAGMENT, FetchSettings


@dataclass(frozen=True)
class RemoteFile:
    """A file to download from the first of `paths` that exists, to the relative path `name`.

    `checksum` ("sha1=HEX") is the published checksum. An `optional` file may be missing, because
    the catalog lists books that have no plain text.
    """

    name: str
    server: Literal["wikimedia", "gutenberg", "huggingface", "web"]
    paths: tuple[str, ...]
    size: int | None = None
    checksum: str = ""
    optional: bool = False

    def build_url(self, path: str, settings: FetchSettings) -> str:
        if self.server == "web":
            return path
        mirrors = {
            "wikimedia": settings.wikimedia_mirror,
            "gutenberg": settings.gutenberg_mirror,
            "huggingface": settings.huggingface_mirror,
        }
        return join_url(mirrors[self.server], path)


def join_url(mirror: str, path: str) -> str:
    return f"{mirror.rstrip('/')}/{path}"


def make_dump_file(path: str, size: int | None, checksum: str) -> RemoteFile:
    return RemoteFile(_sanitize_file_name(path), "wikimedia", (path,), size, checksum)


def make_dataset_file(path: str, size: int | None, checksum: str) -> RemoteFile:
    """`path` includes the commit, so each revision of a file has its own name and pin."""
    return RemoteFile(make_web_file(path).name, "huggingface", (path,), size, checksum)


def make_book_file(book_number: int, optional: bool = False) -> RemoteFile:
    """Prefer the UTF-8 edition, then 8-bit, then ASCII, which may lack accents.

    The generated edition is last: it is rebuilt monthly, which invalidates its pinned hash.
    """
    stem = "/".join([*(str(book_number)[:-1] or "0"), str(book_number), str(book_number)])
    paths = (
        f"{stem}-0.txt",
        f"{stem}-8.txt",
        f"{stem}.txt",
        f"cache/epub/{book_number}/pg{book_number}.txt",
    )
    return RemoteFile(f"pg{book_number}.txt", "gutenberg", paths, optional=optional)


def make_web_file(url: str) -> RemoteFile:
    """Keep the file name of `url`, in a directory named after the hash of the URL."""
    base_url, fragment = urldefrag(url)
    directory = hashlib.sha256(base_url.encode()).hexdigest()[:10]
    checksum = fragment.lower() if CHECKSUM_FRAGMENT.fullmatch(fragment.lower()) else ""
    name = _sanitize_file_name(unquote(urlsplit(base_url).path))
    return RemoteFile(f"{directory}/{name}", "web", (base_url,), checksum=checksum)


def _sanitize_file_name(path: str) -> str:
    """Return the last component of `path` as a portable file name without a leading dot."""
    name = re.sub(r"[^\w.+-]", "_", path.rpartition("/")[2])
    return name.encode()[-150:].decode(errors="ignore").lstrip(".") or "download"
