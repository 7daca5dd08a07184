"""Resolution of `download` settings to files. Only queries missing from the lock file are sent.

The network modules are imported lazily, because they take 0.1 s to load.
"""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from tokenmill.errors import TokenmillError
from tokenmill.fetch.contact import MissingContactError
from tokenmill.fetch.lockfile import CatalogResult, DownloadPaths, Dump, Lockfile, PinnedFile
from tokenmill.fetch.remote import (
    RemoteFile,
    make_book_file,
    make_dataset_file,
    make_dump_file,
    make_web_file,
)
from tokenmill.fetch.settings import (
    BookDownload,
    DatasetDownload,
    Download,
    DumpDownload,
    FetchSettings,
)

if TYPE_CHECKING:
    from tokenmill.fetch.catalog import Catalog
    from tokenmill.fetch.client import Client


class Resolver:
    """Resolves downloads by reading server indexes. It writes neither data nor the lock file.

    The caller saves `resolved_queries`, except in a dry run.
    """

    def __init__(self, settings: FetchSettings, download_paths: DownloadPaths) -> None:
        self._settings, self._download_paths = settings, download_paths
        self.resolved_queries = Lockfile()

    @cached_property
    def lock(self) -> Lockfile:
        return Lockfile.read(self._download_paths.lock_file)

    def resolve_files(self, download: Download) -> list[RemoteFile]:
        """Return the files of `download`, with their sizes where those are known.

        The sizes of a `DumpDownload` determine its slices, so they are requested from the server
        and do not change after the download. Other files have a size once they are pinned.
        """
        files = [make_web_file(url) for url in download.urls]
        if isinstance(download, BookDownload):
            files += self._resolve_books(download)
        if isinstance(download, DumpDownload):
            files = [replace(file, size=self.fetch_size(file)) for file in files]
            if download.wiki:
                files += [
                    make_dump_file(*part)
                    for part in self._resolve_dump(download).parts[: download.parts]
                ]
        else:
            files = [
                replace(file, size=(self.lock.get_pin(file) or PinnedFile()).bytes)
                for file in files
            ]
        if isinstance(download, DatasetDownload):
            files += self._resolve_dataset(download)
        return list({file.name: file for file in files}.values())

    def resolve_offline(self, download: Download) -> list[RemoteFile] | None:
        """Resolve `download` from the lock file alone; return None if that needs a request."""
        try:
            return _OfflineResolver(self._settings, self._download_paths).resolve_files(download)
        except _NetworkRequiredError:
            return None

    def fetch_size(self, file: RemoteFile) -> int | None:
        """Return the size of `file` if the server reports it. A download does not change it."""
        if file.server != "web":
            return file.size
        if file.name not in self.lock.sizes:
            pin = self.lock.get_pin(file)
            self.lock.sizes[file.name] = pin.bytes if pin else self._request_size(file)
        return self.resolved_queries.sizes.setdefault(file.name, self.lock.sizes[file.name])

    def _create_client(self, settings: FetchSettings) -> Client:
        from tokenmill.fetch.client import Client

        return Client(settings, self._download_paths.state)

    def _request_size(self, file: RemoteFile) -> int | None:
        # A signed URL may allow only GET. The download reports any other error.
        no_retry_settings = replace(self._settings, retries=0)
        try:
            with self._create_client(no_retry_settings) as client:
                return client.fetch_size(file.paths[0])
        except MissingContactError:
            raise  # no request was sent, so an unknown size must not be recorded
        except TokenmillError:
            return None

    def _resolve_dump(self, download: DumpDownload) -> Dump:
        query = f"{download.wiki} {download.date} {download.layout}"
        if query not in self.lock.dumps:
            self.lock.dumps[query] = self._find_dump(download)
        return self.resolved_queries.dumps.setdefault(query, self.lock.dumps[query])

    def _find_dump(self, download: DumpDownload) -> Dump:
        # Replacing "latest" with the date that it resolved to must select the same files.
        for dump in self.lock.dumps.values():
            is_same_run = (dump.wiki, dump.date) == (download.wiki, download.date)
            if is_same_run and download.layout in ("any", dump.layout):
                return dump

        with self._create_client(self._settings) as client:
            from tokenmill.fetch.wikimedia import find_dump

            return find_dump(client, download)

    def _resolve_dataset(self, download: DatasetDownload) -> list[RemoteFile]:
        parts = []
        for pattern in download.files:
            query = f"{download.dataset} {download.revision} {pattern}"
            if query not in self.lock.datasets:
                with self._create_client(self._settings) as client:
                    from tokenmill.fetch.huggingface import find_dataset_files

                    self.lock.datasets[query] = find_dataset_files(
                        client, str(download.dataset), download.revision, pattern
                    )
            self.resolved_queries.datasets[query] = self.lock.datasets[query]
            parts += self.lock.datasets[query][: download.max_files]
        return [make_dataset_file(*part) for part in parts]

    def _resolve_books(self, download: BookDownload) -> list[RemoteFile]:
        catalog_books: set[int] = set()
        if download.authors or download.languages:
            # One entry per (author, language), so that a new author does not change other results.
            for author in download.authors or [None]:
                results = [
                    self._query_catalog(author, code) for code in download.languages or [None]
                ]
                if not any(result.books for result in results):
                    languages = " or ".join(download.languages)
                    raise TokenmillError(
                        f"Project Gutenberg's catalog has no book by {author!r} in {languages}"
                    )
                catalog_books.update(*(result.books for result in results))
        book_numbers = catalog_books.union(download.books).difference(download.exclude)
        return [
            make_book_file(book_number, optional=book_number not in download.books)
            for book_number in sorted(book_numbers)
        ]

    def _query_catalog(self, author: str | None, language: str | None) -> CatalogResult:
        query = f"by {author or 'anyone'} in {language or 'any language'}"
        if query not in self.lock.catalog_results:
            self.lock.catalog_results[query] = self._catalog.find_books(author, language)
        return self.resolved_queries.catalog_results.setdefault(
            query, self.lock.catalog_results[query]
        )

    @cached_property
    def _catalog(self) -> Catalog:
        with self._create_client(self._settings) as client:
            from tokenmill.fetch.catalog import load_catalog

            return load_catalog(client)


class _NetworkRequiredError(Exception):
    """The lock file has no entry for a query."""


class _OfflineResolver(Resolver):
    def _create_client(self, settings: FetchSettings) -> Client:
        raise _NetworkRequiredError
