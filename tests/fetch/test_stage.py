"""Download state that persists between jobs or is shared by them, and settings validation."""

import hashlib
import pickle
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from loopback import Fault

from tokenmill.errors import TokenmillError
from tokenmill.fetch.client import Client
from tokenmill.fetch.remote import make_web_file
from tokenmill.fetch.settings import BookDownload, Download, DumpDownload, FetchSettings
from tokenmill.settings import SettingError

JOB_SCRIPT = """
import pickle, sys
from tokenmill.fetch.stage import fetch_files
fetch_files(*pickle.loads(bytes.fromhex(sys.argv[1])))
"""


def start_job(fetch, download):
    arguments = (
        fetch.resolve_files(download),
        fetch.output_directory,
        fetch.settings,
        fetch.download_paths,
    )
    return subprocess.Popen([sys.executable, "-c", JOB_SCRIPT, pickle.dumps(arguments).hex()])


def test_killed_job_is_resumed(fetch, server):
    data = bytes(range(256)) * 4_000
    [path] = server.add_export("eswiki", "2026-12-01", {1: data})
    server.inject_faults(path, Fault(truncate_at=600_000, stall=True))
    job = start_job(fetch, download := DumpDownload(wiki="eswiki"))
    while sum(part.stat().st_size for part in fetch.download_paths.store.glob(".*.part")) < 500_000:
        assert job.poll() is None
        time.sleep(0.01)
    job.kill()
    assert job.wait() == -signal.SIGKILL
    assert fetch.list_complete_files() == []
    assert list(fetch(download).values()) == [data]
    assert server.requests[-1].sent_bytes <= len(data) - 500_000


@pytest.mark.slow
def test_parallel_jobs_share_the_limits_the_files_and_the_lock_file(fetch, server, mirror):
    server.default_fault = mirror.default_fault = Fault(delay=0.1)
    urls = [server.add_file(f"{index}.txt", b"%d" % index) for index in range(12)]
    for index in range(1, 7):
        mirror.add_book(index, b"book")
    downloads = [Download(urls=tuple(urls[start::2])) for start in (0, 1)]
    downloads += [BookDownload(books=books) for books in [(1, 2, 3), (4, 5, 6)]]
    assert [job.wait() for job in [start_job(fetch, download) for download in downloads]] == [0] * 4
    assert (server.max_concurrency, mirror.max_concurrency) == (2, 1)
    assert len(fetch.lock_file.read_text().splitlines()) == 18


def test_concurrent_jobs_download_shared_dump_once(fetch, server):
    paths = server.add_legacy("eswiki", "2026-12-01", {1: b"first", 20: b"second"})
    for path in paths:
        server.inject_faults(path, Fault(delay=0.5))
    jobs = [start_job(fetch, DumpDownload(wiki="eswiki")) for _ in range(2)]
    assert [job.wait() for job in jobs] == [0, 0]
    assert sorted(server.list_downloads()) == paths


def test_gutenberg_hosts_enforce_minimum_pause(fetch):
    with Client(fetch.settings, fetch.download_paths.state) as client:
        assert client.get_limits(FetchSettings.gutenberg_mirror) == (1, 2)
        assert client.get_limits("https://www.gutenberg.org/x") == (1, 2)
        assert client.get_limits(fetch.settings.gutenberg_mirror) == (1, 0)
        assert client.get_limits(FetchSettings.wikimedia_mirror) == (2, 0)


def test_previous_download_is_reused_unless_corrupt(fetch, server):
    download = Download(urls=(server.add_file("a.txt", b"aaa"), server.add_file("b.txt", b"bbb")))
    first = fetch(download)
    shutil.rmtree(fetch.download_paths.store)
    shutil.move(fetch.output_directory, fetch.directory / "old")
    next((fetch.directory / "old").rglob("b.txt")).write_bytes(b"bob")
    fetch.download_paths = replace(fetch.download_paths, previous_downloads=fetch.directory)
    server.requests.clear()
    assert fetch(download) == first
    assert server.list_downloads() == ["b.txt"]


def test_file_is_copied_if_hard_link_fails(fetch, server, monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError

    monkeypatch.setattr("os.link", raise_permission_error)
    assert fetch(Download(urls=(server.add_file("a.txt", b"aaa"),))) == {"a.txt": b"aaa"}


def test_books_downloaded_before_failure_are_reused(fetch, mirror):
    mirror.add_book(1, b"one")
    mirror.inject_faults(mirror.add_book(2, b"two"), Fault(status=403))
    with pytest.raises(TokenmillError, match="403"):
        fetch(BookDownload(books=(1, 2)))
    fetch(BookDownload(books=(1, 2)))
    assert fetch.counts == {"reused": 1, "downloaded": 1}


def test_url_checksum_overrides_lock_file(fetch, server):
    url = server.add_file("a.txt", b"old")
    fetch(Download(urls=(f"{url}?token=secret",)))
    server.add_file("a.txt", b"new")
    for text, outcome in [(b"old", "reused"), (b"new", "downloaded")]:
        checksum_url = f"{url}?token=secret#MD5={hashlib.md5(text).hexdigest().upper()}"
        assert fetch(Download(urls=(checksum_url,))) == {"a.txt": text}
        assert fetch.counts == {outcome: 1}
    assert "secret" not in fetch.lock_file.read_text()


def test_url_file_names_are_distinct_and_sanitized():
    url_paths = [
        "a/x.txt",
        "b/x.txt",
        "b/x.txt?v=2",
        "%2E%2E%2F.x",
        "",
        "a%C3%B1o%20uno.txt",
        "ñ" * 300,
    ]
    directories, names = zip(
        *(make_web_file(f"http://h/{path}").name.split("/") for path in url_paths), strict=True
    )
    assert len(set(directories)) == len(url_paths)
    assert names == (*["x.txt"] * 3, "x", "download", "año_uno.txt", "ñ" * 75)


def test_lock_file_accepts_bom_and_crlf_and_rejects_conflict_markers(fetch, server):
    download = Download(urls=(server.add_file("a.txt", b"aaa"),))
    fetch(download)
    line = fetch.lock_file.read_bytes().strip()
    fetch.lock_file.write_text(f"{line.decode()}\r\n\r\n", "utf-8-sig")
    fetch(download)
    assert fetch.counts == {"reused": 1}
    fetch.lock_file.write_bytes(line + b"\n<<<<<<< HEAD\n")
    with pytest.raises(TokenmillError, match=r"sources\.lock: line 2 is not a valid entry"):
        fetch(download)


def test_progress_total_covers_all_dump_parts(fetch, server, monkeypatch, capsys):
    monkeypatch.setattr("tokenmill.utils.progress.SILENT_SECONDS", 0)
    paths = server.add_export("eswiki", "2026-12-01", {1: bytes(3_000), 20: bytes(1_000)})
    server.inject_faults(paths[0], Fault(truncate_at=2_000), Fault(ignore_range=True))
    fetch(DumpDownload(wiki="eswiki"))
    lines = capsys.readouterr().err.splitlines()
    assert "/4.00k [" in lines[0]
    assert lines[0].endswith("B/s]")
    assert lines[-1].startswith("download: 4.0 kB in ")


@pytest.mark.parametrize(
    ("settings", "values", "message"),
    [
        (FetchSettings, {"gutenberg_mirror": "https://www.gutenberg.org"}, "blocks robots"),
        (FetchSettings, {"wikimedia_mirror": "dumps.example.org"}, "is not an http"),
        (FetchSettings, {"contact": "año@example.org"}, "one line of ASCII"),
        (Download, {"urls": ("file:///a.txt",)}, "is not an http"),
        (Download, {"urls": ("http://h:port/a.txt",)}, "is not an http"),
        (Download, {"urls": ("http://h/a.txt#sha256=abc",)}, "is not a valid sha256"),
        (DumpDownload, {"wiki": "es"}, "such as eswiki"),
        (DumpDownload, {"wiki": "es.wikipedia.org"}, "such as eswiki"),
        (DumpDownload, {"wiki": "eswiki", "date": "01/12/2026"}, "such as 20261201"),
        (DumpDownload, {"parts": 1}, "wiki: missing"),
        (BookDownload, {"books": (0,)}, "not a valid book number"),
        (BookDownload, {"authors": (" ",)}, "not a name"),
    ],
)
def test_invalid_settings_are_rejected(settings, values, message):
    with pytest.raises(SettingError, match=message):
        settings(**values)
