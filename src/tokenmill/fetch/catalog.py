"""Queries of Project Gutenberg's catalog by author and language."""

import csv
import gzip
import hashlib
import io
import re
import time
import unicodedata
import zlib
from collections import defaultdict
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.fetch.client import Client, NotFoundError, redact_url
from tokenmill.fetch.lockfile import CatalogResult
from tokenmill.fetch.remote import join_url
from tokenmill.settings import format_invalid_choice
from tokenmill.utils.atomic import create_atomic_file

CATALOG_PATH = "cache/epub/feeds/pg_catalog.csv"
#: The catalog changes weekly. Caching it keeps dry runs from downloading it again.
CACHE_TTL_SECONDS = 24 * 3600


class Catalog:
    def __init__(self, data: bytes) -> None:
        text = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode("utf-8-sig")
        self._by_language: dict[str, set[int]] = defaultdict(set)
        self._by_person: dict[str, set[int]] = defaultdict(set)
        for row in csv.DictReader(io.StringIO(text, newline=""), strict=True):
            if row["Type"] == "Text":
                book_number = int(row["Text#"])
                for code in row["Language"].split(";"):
                    self._by_language[code.strip()].add(book_number)
                for person in row["Authors"].split(";"):
                    # A role in brackets marks a translator, an editor or an illustrator.
                    if not person.rstrip().endswith("]"):
                        self._by_person[person.strip()].add(book_number)
        if not self._by_language:
            raise ValueError("no books")

    def find_books(self, author: str | None, language: str | None) -> CatalogResult:
        """Return the books by `author` in `language`; None matches any value."""
        if language and language not in self._by_language:
            choices = format_invalid_choice(language, sorted(self._by_language))
            raise TokenmillError(f"Project Gutenberg's catalog: the language {choices}")
        if not author:
            return CatalogResult([], sorted(self._by_language[str(language)]))
        people = self._match_authors(author)
        books = set[int]().union(*(self._by_person[person] for person in people))
        return CatalogResult(
            people, sorted(books & self._by_language[language] if language else books)
        )

    def _match_authors(self, author: str) -> list[str]:
        """Return the entries, such as "Baroja, Pío, 1872-1956", with every word of `author`."""
        query_words = _normalize_name(author)
        entries = {person: _normalize_name(person) for person in self._by_person}
        if people := sorted(person for person, words in entries.items() if query_words <= words):
            return people
        names = {_make_comparison_key(words): person for person, words in entries.items()}
        nearest = [
            names[name]
            for name in get_close_matches(_make_comparison_key(query_words), names, cutoff=0.5)
        ]
        hint = f"; closest matches: {'; '.join(nearest)}" if nearest else ""
        raise TokenmillError(f"Project Gutenberg's catalog has no author {author!r}{hint}")


def load_catalog(client: Client) -> Catalog:
    mirror_url = join_url(client.settings.gutenberg_mirror, CATALOG_PATH)
    configured_url = client.settings.gutenberg_catalog
    for url in [configured_url] if configured_url else [f"{mirror_url}.gz", mirror_url]:
        cache_path = (
            client.state_directory / f"catalog-{hashlib.sha256(url.encode()).hexdigest()[:12]}"
        )
        if cache_path.exists() and time.time() - cache_path.stat().st_mtime < CACHE_TTL_SECONDS:
            with suppress(TokenmillError):
                return _parse_catalog(url, cache_path.read_bytes())
        with suppress(NotFoundError):
            return _download_catalog(client, url, cache_path)
    raise TokenmillError(
        f"{redact_url(url)}: catalog not found; set fetch.gutenberg_catalog in params.yaml, "
        f"for example to https://www.gutenberg.org/{CATALOG_PATH}.gz"
    )


def _download_catalog(client: Client, url: str, cache_path: Path) -> Catalog:
    data = client.fetch_bytes(url)
    catalog = _parse_catalog(url, data)
    with create_atomic_file(cache_path) as temporary_path:
        temporary_path.write_bytes(data)
    return catalog


def _parse_catalog(url: str, data: bytes) -> Catalog:
    try:
        return Catalog(data)
    except ValueError, KeyError, AttributeError, EOFError, OSError, csv.Error, zlib.error:
        raise TokenmillError(
            f"{redact_url(url)}: is not a valid Project Gutenberg catalog"
        ) from None


def _normalize_name(name: str) -> frozenset[str]:
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return frozenset(re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", decomposed)))


def _make_comparison_key(words: frozenset[str]) -> str:
    return " ".join(sorted(word for word in words if not word.isdigit()))
