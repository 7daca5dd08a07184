"""Resolution from sources.lock alone."""

import pytest
from loopback import Fault

from tokenmill.fetch.resolve import Resolver
from tokenmill.fetch.settings import BookDownload, Download, DumpDownload


def resolve_offline(fetch, download):
    return Resolver(fetch.settings, fetch.download_paths).resolve_offline(download)


@pytest.fixture
def downloads(server, mirror):
    server.add_legacy("eswiki", "2026-12-01", {1: b"first", 20: b"second"})
    server.add_export("euwiki", "2026-12-01", {1: b"export"})
    mirror.add_catalog((7, "es", "Baroja, Pío"), (8, "es", "Alas, Leopoldo"))
    mirror.add_book(7, b"novel")
    return {
        "legacy": DumpDownload(wiki="eswiki"),
        "export": DumpDownload(wiki="euwiki", date="2026-12-01"),
        "dump_url": DumpDownload(urls=(server.add_file("wiki.xml.bz2", b"12345678"),)),
        "author": BookDownload(authors=("Baroja",)),
        "book": BookDownload(books=(7,)),
        "url": Download(urls=(server.add_file("notes.txt", b"notes!"),)),
    }


@pytest.mark.parametrize(
    ("name", "expected_sizes"),
    [("legacy", [5, 6]), ("export", [6]), ("dump_url", [8]), ("author", [None])],
)
def test_offline_resolution_needs_a_lock_entry(
    fetch, server, mirror, downloads, name, expected_sizes
):
    assert resolve_offline(fetch, downloads[name]) is None
    assert server.requests == mirror.requests == []
    assert not fetch.lock_file.exists()

    online_files = fetch.resolve_files(downloads[name])
    request_count = len(server.requests + mirror.requests)
    assert resolve_offline(fetch.create_collaborator(), downloads[name]) == online_files
    assert [file.size for file in online_files] == expected_sizes
    assert len(server.requests + mirror.requests) == request_count


@pytest.mark.parametrize(("name", "expected_size"), [("book", 5), ("url", 6)])
def test_explicit_files_need_no_lock_entry_and_get_the_pinned_size(
    fetch, downloads, name, expected_size
):
    assert [file.size for file in resolve_offline(fetch, downloads[name])] == [None]
    fetch(downloads[name])
    assert [file.size for file in resolve_offline(fetch, downloads[name])] == [expected_size]


def test_cached_catalog_is_not_used_offline(fetch, downloads):
    fetch.resolve_files(downloads["author"])
    assert resolve_offline(fetch, BookDownload(authors=("Alas",))) is None


def test_unknown_dump_size_is_recorded_and_stable_after_download(fetch, server, downloads):
    server.default_fault = Fault(status=405)
    files = fetch.resolve_files(downloads["dump_url"])
    server.default_fault = Fault()
    fetch(downloads["dump_url"])
    assert resolve_offline(fetch, downloads["dump_url"]) == files
    assert files[0].size is None


def test_recorded_url_size_does_not_reject_unpinned_file(fetch, server, downloads):
    fetch.resolve_files(downloads["dump_url"])
    server.add_file("wiki.xml.bz2", b"a longer revision")
    assert list(fetch(downloads["dump_url"]).values()) == [b"a longer revision"]
