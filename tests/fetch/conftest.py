from dataclasses import replace

import pytest
from loopback import Server

from tokenmill.fetch.lockfile import DownloadPaths
from tokenmill.fetch.resolve import Resolver
from tokenmill.fetch.settings import FetchSettings
from tokenmill.fetch.stage import fetch_files


class Fetcher:
    """A project directory whose Wikimedia and Gutenberg mirrors are loopback servers."""

    def __init__(self, directory, settings):
        self.directory, self.settings, self.output_directory = (
            directory,
            settings,
            directory / "out",
        )
        self.lock_file = directory / "sources.lock"
        self.download_paths = DownloadPaths(
            self.lock_file, directory / "store", directory / "state"
        )

    def update_settings(self, **changes):
        self.settings = replace(self.settings, **changes)

    def resolve_files(self, download):
        resolver = Resolver(self.settings, self.download_paths)
        files = resolver.resolve_files(download)
        resolver.resolved_queries.merge_into(self.download_paths)
        return files

    def __call__(self, download):
        """Fetch, and return the bytes of each file by its name."""
        files = self.resolve_files(download)
        self.counts = fetch_files(files, self.output_directory, self.settings, self.download_paths)
        paths = [self.output_directory / file.name for file in files]
        return {path.name: path.read_bytes() for path in paths if path.exists()}

    def list_complete_files(self):
        """Return the downloads that have been renamed to their final name."""
        directories = (self.output_directory, self.download_paths.store)
        return [
            path for directory in directories for path in directory.rglob("[!.]*") if path.is_file()
        ]

    def create_collaborator(self):
        """Return a `Fetcher` in a new directory that contains only a copy of the lock file."""
        other = Fetcher(self.directory / "collaborator", self.settings)
        other.directory.mkdir()
        other.lock_file.write_bytes(self.lock_file.read_bytes())
        return other


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def mirror():
    with Server() as server:
        yield server


@pytest.fixture
def fetch(tmp_path, server, mirror, monkeypatch):
    """A `Fetcher` with `server` as the Wikimedia mirror and `mirror` as the Gutenberg mirror."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    settings = FetchSettings(
        wikimedia_mirror=server.url,
        huggingface_mirror=server.url,
        gutenberg_mirror=mirror.url,
        gutenberg_pause=0,
        retries=3,
        backoff=0.001,
    )
    return Fetcher(tmp_path, settings)
