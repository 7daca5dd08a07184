"""Settings for the download servers, and for the files of each source kind."""

import datetime
import re
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

from tokenmill.settings import Range, SettingError, Settings, setting

#: The delay between requests that Project Gutenberg's robot policy specifies.
GUTENBERG_PAUSE_SECONDS = 2.0
CHECKSUM_FRAGMENT = re.compile(r"md5=[0-9a-f]{32}|sha1=[0-9a-f]{40}|sha256=[0-9a-f]{64}")


@dataclass(frozen=True, kw_only=True)
class FetchSettings(Settings):
    """Server and retry settings. They do not affect the downloaded bytes."""

    wikimedia_mirror: str = setting(
        "https://dumps.wikimedia.org", "Server with the directory layout of dumps.wikimedia.org."
    )
    gutenberg_mirror: str = setting(
        "https://gutenberg.pglaf.org", "Project Gutenberg mirror; the main site blocks robots."
    )
    gutenberg_catalog: str | None = setting(
        None, "URL of pg_catalog.csv or pg_catalog.csv.gz; if unset, the mirror's."
    )
    gutenberg_pause: Annotated[float, Range(0, 3600)] = setting(
        GUTENBERG_PAUSE_SECONDS,
        "Seconds between requests to the Gutenberg mirror; below 2 only for your own mirror.",
    )
    huggingface_mirror: str = setting(
        "https://huggingface.co", "Server with the API of the Hugging Face Hub, for datasets."
    )
    contact: str | None = setting(
        None, "Your e-mail address or URL. Wikimedia requires it; other sites do not receive it."
    )
    retries: Annotated[int, Range(0, 100)] = setting(
        6, "Maximum retries after consecutive failures that transferred no new bytes."
    )
    backoff: Annotated[float, Range(0, 120)] = setting(
        1.0, "Seconds before the first retry; the delay doubles each time, up to two minutes."
    )
    timeout: Annotated[float, Range(0.1, 3600)] = setting(
        60.0, "Seconds without data after which a connection fails."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        _parse_host("wikimedia_mirror", self.wikimedia_mirror)
        _parse_host("huggingface_mirror", self.huggingface_mirror)
        if (
            _parse_host("gutenberg_mirror", self.gutenberg_mirror).removeprefix("www.")
            == "gutenberg.org"
        ):
            message = "the main site blocks robots; use a mirror, such as the default"
            raise SettingError("gutenberg_mirror", f"{message} {FetchSettings.gutenberg_mirror}")
        if self.gutenberg_catalog:
            _parse_host("gutenberg_catalog", self.gutenberg_catalog)
        if self.contact and not (self.contact.isascii() and self.contact.isprintable()):
            raise SettingError(
                "contact", "must be one line of ASCII, because it is sent in an HTTP header"
            )


@dataclass(frozen=True, kw_only=True)
class Download(Settings):
    urls: tuple[str, ...] = setting(
        (),
        "Files to download; a URL that ends in #sha256=HEX (or sha1, md5) is verified.",
        flag="--url",
        metavar="URL",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for url in self.urls:
            _parse_host("urls", url)
            fragment = urlsplit(url).fragment.lower()
            if re.match(r"(sha|md)-?\d", fragment) and not CHECKSUM_FRAGMENT.fullmatch(fragment):
                raise SettingError(
                    "urls", f"#{fragment} is not a valid sha256=, sha1= or md5= checksum"
                )

    def __bool__(self) -> bool:
        return bool(self.urls)


@dataclass(frozen=True, kw_only=True)
class DatasetDownload(Download):
    dataset: str | None = setting(None, "Public Hugging Face dataset, as OWNER/NAME.")
    files: tuple[str, ...] = setting(
        (), "Glob patterns of the dataset's files, such as data/ast_Latn/train/*.parquet."
    )
    revision: str = setting(
        "main", "Branch, tag or commit; it is resolved once and recorded in sources.lock."
    )
    max_files: Annotated[int | None, Range(1)] = setting(
        None, "Download only the first files of each pattern, in name order; if unset, all."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dataset is None:
            for name in ("files", "revision", "max_files"):
                if getattr(self, name) != getattr(DatasetDownload, name):
                    raise SettingError("dataset", f"missing, though {name} is set")
        elif not re.fullmatch(r"(?:\w[\w.-]*/)?\w[\w.-]*", self.dataset, re.ASCII):
            raise SettingError("dataset", f"{self.dataset!r} is not a name such as OWNER/NAME")
        elif not self.files:
            raise SettingError("files", "missing; a dataset can have terabytes, so select files")

    def __bool__(self) -> bool:
        return bool(self.urls or self.dataset)


@dataclass(frozen=True, kw_only=True)
class DumpDownload(Download):
    wiki: str | None = setting(None, "Database name of the wiki, such as eswiki or ptwikisource.")
    date: str = setting(
        "latest",
        "Dump date, such as 20261201; latest is resolved once and recorded in sources.lock.",
    )
    layout: Literal["any", "export", "legacy"] = setting(
        "any", "export (content exports), legacy (pages-articles dumps), or any that has the date."
    )
    parts: Annotated[int | None, Range(1)] = setting(
        None, "Download only this many of the dump's files, oldest pages first; if unset, all."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.wiki is None:
            for name in ("date", "layout", "parts"):
                if getattr(self, name) != getattr(DumpDownload, name):
                    raise SettingError("wiki", f"missing, though {name} is set")
        elif not re.fullmatch(r"[a-z0-9_]*wik[a-z]+", self.wiki):
            raise SettingError("wiki", f"{self.wiki!r} is not a database name, such as eswiki")
        if self.date != "latest":
            try:
                object.__setattr__(self, "date", str(datetime.date.fromisoformat(self.date)))
            except ValueError:
                message = f"{self.date!r} is neither latest nor a date such as 20261201"
                raise SettingError("date", message) from None

    def __bool__(self) -> bool:
        return bool(self.urls or self.wiki)


@dataclass(frozen=True, kw_only=True)
class BookDownload(Download):
    books: tuple[int, ...] = setting(
        (), "Project Gutenberg book numbers.", flag="--book", metavar="NUMBER"
    )
    authors: tuple[str, ...] = setting(
        (),
        "Also every book by these authors, as in Pérez Galdós; word order, case and accents are "
        "ignored.",
        flag="--author",
        metavar="NAME",
    )
    languages: tuple[str, ...] = setting(
        (),
        "Only the authors' books in these languages; without authors, every book in them.",
        flag="--language",
        metavar="CODE",
    )
    exclude: tuple[int, ...] = setting((), "Book numbers to exclude.", metavar="NUMBER")

    def __post_init__(self) -> None:
        super().__post_init__()
        for book_number in self.books:
            if book_number < 1:
                raise SettingError("books", f"{book_number} is not a valid book number")
        for author in self.authors:
            if not re.search(r"\w", author):
                raise SettingError("authors", f"{author!r} is not a name")

    def __bool__(self) -> bool:
        return bool(self.urls or self.books or self.authors or self.languages)


def _parse_host(setting_name: str, url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise SettingError(setting_name, f"{url!r} is not an http:// or https:// URL")
