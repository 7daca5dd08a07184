"""The first pass: group the input files by wiki, and write all pages to the page store."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from tokenmill.sources.wikipedia.dump import DumpHeader, Page, read_dump
from tokenmill.sources.wikipedia.licenses import DEFAULT_LICENSE, get_wikinews_license
from tokenmill.sources.wikipedia.page_store import PageStoreWriter, WorkUnit
from tokenmill.utils.input_files import InputFile
from tokenmill.utils.progress import Progress
from tokenmill.wikitext.language import list_language_codes
from tokenmill.wikitext.site import MAIN, Site, Title, encode_url_title
from tokenmill.wikitext.wikimedia import derive_database

#: The current time for a dump without timestamps: the date of Wikipedia's launch.
DEFAULT_TIMESTAMP = datetime(2001, 1, 15, tzinfo=UTC)

_USER_NAMESPACE = 2
#: A header has only the local names of Wikisource's namespaces, so use the content model.
_PROOFREAD_NAMESPACES = {"proofread-page": "page", "proofread-index": "index"}
_PROJECTS = "wiki(?:pedia|books|news|quote|source|versity|voyage|media)|wiktionary"
_WIKIMEDIA_HOST = re.compile(rf"(?:.+\.)?(?:{_PROJECTS})\.org")
_WIKIMEDIA_DATABASE = re.compile(rf"(\w+?)(?:wiki|{_PROJECTS})")


@dataclass
class Wiki:
    """One wiki of the input. `latest_timestamp` serves as the date of the dump."""

    header: DumpHeader
    latest_timestamp: str = ""

    @cached_property
    def site(self) -> Site:
        header = self.header
        return Site(
            self.language,
            dict(header.namespaces),
            name=header.name or "Wikipedia",
            server=f"//{header.host}" if header.host else "",
            database=header.database or derive_database(header.host),
            case_sensitive=header.case_sensitive,
        )

    @cached_property
    def language(self) -> str | None:
        return (self.header.language or "").lower() or self._database_language

    def get_license(self, timestamp: str) -> str | None:
        """Return the licence of a revision saved at `timestamp`; None outside Wikimedia."""
        header = self.header
        if header.host.endswith(".wikinews.org") or header.database.endswith("wikinews"):
            return get_wikinews_license(self.language or "", timestamp)
        is_wikimedia = _WIKIMEDIA_HOST.fullmatch(header.host) or header.name == "Wikipedia"
        return DEFAULT_LICENSE if is_wikimedia or self._database_language else None

    @property
    def now(self) -> datetime:
        with suppress(ValueError):
            return datetime.fromisoformat(self.latest_timestamp).replace(tzinfo=UTC, microsecond=0)
        return DEFAULT_TIMESTAMP

    def build_url(self, full_name: str) -> str | None:
        """Return the URL of the page `full_name`, derived from the header's main page URL."""
        if not self.header.host:
            return None
        return self._article_path + encode_url_title(full_name)

    def parse_title(self, page: Page) -> Title:
        """Return the title of `page`. Only known prefixes count: "Rocky: la saga" is an article."""
        prefix, colon, name = page.title.partition(":")
        namespace = page.namespace
        if namespace is None:
            namespace = self.site.namespace_numbers.get(prefix.lower(), MAIN) if colon else MAIN
        if namespace == MAIN or not colon:
            return Title(namespace, page.title)
        self.site.namespace_names.setdefault(namespace, prefix)
        if canonical_name := _PROOFREAD_NAMESPACES.get(page.revision.model):
            self.site.namespace_numbers.setdefault(canonical_name, namespace)
        return Title(namespace, name)

    @cached_property
    def _article_path(self) -> str:
        base = self.header.base
        match = re.match(r".*?(?:/wiki/|[?&]title=|\.php/)|.*//.*/", base)
        return match[0] if match else f"{base}/wiki/"

    @cached_property
    def _database_language(self) -> str | None:
        match = _WIKIMEDIA_DATABASE.fullmatch(self.header.database)
        code = match[1].replace("_", "-") if match else None
        return code if code in list_language_codes() else None


def index_pages(
    files: Sequence[InputFile],
    directory: Path,
    namespaces: Sequence[int],
    thread_count: int,
) -> tuple[list[Wiki], list[WorkUnit], Counter[str]]:
    """Store the pages in `directory`. Return the wikis, work units and skipped members."""
    skipped: Counter[str] = Counter()
    wikis: list[Wiki] = []
    wiki_indices: dict[tuple[object, ...], int] = {}
    total_bytes = sum(file.path.stat().st_size for file in files)
    with (
        closing(PageStoreWriter(directory)) as store,
        Progress("read dumps", total_bytes) as progress,
    ):
        for file_index, file in enumerate(files):
            for item in read_dump(file.path, thread_count, progress.add_completed, skipped):
                if isinstance(item, DumpHeader):
                    wiki_index = wiki_indices.setdefault(
                        (item.language, item.host or item.database), len(wikis)
                    )
                    if wiki_index == len(wikis):
                        wikis.append(Wiki(item))
                    wiki = wikis[wiki_index]
                    continue
                title = wiki.parse_title(item)
                wiki.latest_timestamp = max(wiki.latest_timestamp, item.revision.timestamp)
                # Articles can transclude any page, but in practice never talk or user pages.
                is_talk = title.namespace % 2 == 1 or title.namespace == _USER_NAMESPACE
                with_text = title.namespace in namespaces or not is_talk
                store.add_page(wiki_index, file_index, title, item, with_text=with_text)
        return wikis, store.build_index(), skipped
