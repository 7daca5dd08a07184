"""Server faults: every download ends in the correct file or in a clear error."""

import gzip
import hashlib
import os
import random
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from email.utils import formatdate
from itertools import pairwise
from types import SimpleNamespace

import pytest
from loopback import Fault, Server

from tokenmill import __version__
from tokenmill.errors import TokenmillError
from tokenmill.fetch import stage
from tokenmill.fetch.client import Client
from tokenmill.fetch.settings import Download, DumpDownload

DATA = random.Random(0).randbytes(100_000)
OTHER_DATA = random.Random(1).randbytes(100_000)
CHECKSUM = f"#sha256={hashlib.sha256(DATA).hexdigest()}"
NO_LENGTH, NO_ETAG = {"Content-Length": None}, {"ETag": None}


@pytest.fixture
def download_file(fetch, server):
    """A function that injects `faults` into the server and downloads a.txt."""
    url = server.add_file("a.txt", DATA)

    def download_file(*faults, checksum=""):
        server.inject_faults("a.txt", *faults)
        return fetch(Download(urls=(url + checksum,)))["a.txt"]

    return download_file


def list_sent_bytes(server):
    return [request.sent_bytes for request in server.requests]


def test_user_agent_contains_version_and_contact(download_file, fetch, server):
    fetch.update_settings(contact="ana@example.org")
    assert download_file() == DATA
    agents = [request.headers["User-Agent"] for request in server.requests]
    assert agents == [f"tokenmill/{__version__} (ana@example.org)"]


@pytest.mark.parametrize("checksum", ["", CHECKSUM], ids=["unchecked", "checked"])
def test_dropped_connection_resumes_at_next_byte(download_file, server, checksum):
    assert download_file(Fault(truncate_at=30_000), Fault(truncate_at=1), checksum=checksum) == DATA
    assert list_sent_bytes(server) == [30_000, 1, 69_999]


def test_failures_that_transfer_new_bytes_consume_no_retries(download_file, fetch, server):
    fetch.update_settings(retries=0)
    assert download_file(*[Fault(truncate_at=5_000)] * 20) == DATA
    assert sum(list_sent_bytes(server)) == len(DATA)


def test_stalled_response_times_out_and_resumes(download_file, fetch, server):
    fetch.update_settings(timeout=1)
    assert download_file(Fault(truncate_at=100, stall=True)) == DATA
    assert sum(list_sent_bytes(server)) == len(DATA)


def test_partial_file_of_failed_run_is_resumed(download_file, fetch, server):
    with pytest.raises(
        TokenmillError, match=r"a\.txt: the response was truncated; failed after 4 attempts"
    ):
        download_file(Fault(truncate_at=60_000), *[Fault(truncate_at=0)] * 4)
    assert fetch.list_complete_files() == []
    assert download_file() == DATA
    assert list_sent_bytes(server)[-1] == 40_000
    assert list(fetch.download_paths.store.rglob(".*")) == []


def test_file_with_checksum_resumes_from_another_mirror(fetch, server):
    [path] = server.add_export("eswiki", "2026-12-01", {1: DATA})
    server.inject_faults(path, Fault(truncate_at=60_000), Fault(status=403))
    with pytest.raises(TokenmillError, match="403"):
        fetch(DumpDownload(wiki="eswiki"))
    with Server() as second:
        second.add_file(f"pub/wikimedia/{path}", DATA)
        fetch.update_settings(wikimedia_mirror=f"{second.url}/pub/wikimedia/")
        assert list(fetch(DumpDownload(wiki="eswiki")).values()) == [DATA]
        assert list_sent_bytes(second) == [40_000]


@pytest.mark.parametrize("checksum", ["", CHECKSUM], ids=["unchecked", "checked"])
@pytest.mark.parametrize(
    "second",
    [Fault(ignore_range=True), Fault(range_shift=10), Fault(short_range=10), Fault(status=416)],
    ids=["ignored", "misplaced", "short", "refused"],
)
def test_invalid_range_response_still_gives_correct_file(download_file, second, checksum):
    assert download_file(Fault(truncate_at=30_000), second, checksum=checksum) == DATA


def test_repeated_truncation_without_range_support_exhausts_retries(download_file, fetch, server):
    server.default_fault = Fault(truncate_at=30_000, ignore_range=True)
    with pytest.raises(TokenmillError, match="the response was truncated; failed after"):
        download_file()
    assert fetch.list_complete_files() == []


@pytest.mark.parametrize(
    "fault_options",
    [
        {},
        {"ignore_if_range": True},
        {"headers": NO_ETAG},
        {"headers": {"ETag": 'W/"same"'}},
    ],
    ids=["etag", "if-range ignored", "no validator", "weak etag"],
)
def test_two_versions_of_a_file_are_never_spliced(download_file, fault_options):
    assert (
        download_file(
            Fault(body=OTHER_DATA, truncate_at=30_000, **fault_options), Fault(**fault_options)
        )
        == DATA
    )


def test_last_modified_also_allows_a_resume(download_file, server):
    headers = NO_ETAG | {"Last-Modified": formatdate(0, usegmt=True)}
    assert download_file(Fault(truncate_at=30_000, headers=headers), Fault(headers=headers)) == DATA
    assert list_sent_bytes(server) == [30_000, 70_000]


@pytest.mark.parametrize("checksum", ["", CHECKSUM], ids=["unchecked", "checked"])
@pytest.mark.parametrize("headers", [NO_LENGTH, NO_LENGTH | NO_ETAG], ids=["etag", "no etag"])
def test_truncated_body_without_content_length_is_detected(
    download_file, server, headers, checksum
):
    server.default_fault = Fault(headers=headers)
    assert download_file(Fault(headers=headers, truncate_at=30_000), checksum=checksum) == DATA


def test_truncated_chunked_body_is_resumed(download_file, server):
    assert download_file(Fault(chunked=True, truncate_at=30_000)) == DATA
    assert len(server.requests) == 2


def test_unrequested_content_encoding_is_decoded(download_file, server):
    compressed = {"body": gzip.compress(DATA), "headers": {"Content-Encoding": "gzip"}}
    assert download_file(Fault(truncate_at=30_000, **compressed), Fault(**compressed)) == DATA
    assert "Range" not in server.requests[1].headers


def test_gz_file_stays_compressed(fetch, server):
    url = server.add_file("a.jsonl.gz", compressed := gzip.compress(DATA))
    server.default_fault = Fault(headers={"Content-Encoding": "gzip"})
    assert fetch(Download(urls=(url,))) == {"a.jsonl.gz": compressed}


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_honoured(download_file, server, form, capsys):
    retry_time = time.time() + 1 if form == "seconds" else int(time.time()) + 2
    retry_after = "1" if form == "seconds" else formatdate(retry_time, usegmt=True)
    assert download_file(Fault(status=429, headers={"Retry-After": retry_after})) == DATA
    assert time.time() > retry_time - 0.05
    assert "429 Too Many Requests; retrying in " in capsys.readouterr().err


def test_retry_after_applies_to_next_job(download_file, fetch, server):
    fetch.update_settings(retries=0)
    with pytest.raises(TokenmillError, match="429 Too Many Requests; failed after"):
        download_file(Fault(status=429, headers={"Retry-After": "1"}))
    assert download_file() == DATA
    assert server.requests[1].time - server.requests[0].time > 0.95


def test_retry_after_over_limit_fails_the_run(download_file, server):
    with pytest.raises(TokenmillError, match="Retry-After of 2 h 0 min; retry later"):
        download_file(Fault(status=503, headers={"Retry-After": "7200"}))
    assert len(server.requests) == 1


def test_backoff_is_exponential(download_file, fetch, server):
    fetch.update_settings(backoff=0.05)
    faults = Fault(status=503, headers={"Retry-After": "soon"}), Fault(disconnect=True)
    assert download_file(*faults, Fault(status=500)) == DATA
    gaps = [second.time - first.time for first, second in pairwise(server.requests)]
    assert all(gap >= minimum for gap, minimum in zip(gaps, [0.05, 0.1, 0.2], strict=True))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault(status=403), "403 Forbidden.*set contact"),
        (Fault(status=404), "404 Not Found"),
        (Fault(status=204), "204 No Content"),
        (Fault(body=b"<html>Log in", headers={"Content-Type": "text/html"}), "a web page"),
    ],
)
def test_permanent_error_is_not_retried(download_file, fetch, server, fault, message):
    with pytest.raises(TokenmillError, match=rf"{server.url}/a\.txt: .*{message}"):
        download_file(fault)
    assert len(server.requests) == 1
    assert fetch.list_complete_files() == []


def test_checksum_mismatch_leaves_no_partial_file(download_file, fetch):
    with pytest.raises(TokenmillError, match=f"does not match {CHECKSUM[1:]}, which its publisher"):
        download_file(Fault(body=OTHER_DATA), checksum=CHECKSUM)
    assert not [path for path in fetch.download_paths.store.rglob("*") if path.is_file()]
    assert not fetch.lock_file.exists()
    assert download_file(checksum=CHECKSUM) == DATA


def test_corrupt_resumed_download_restarts_once(download_file, server):
    assert download_file(Fault(body=OTHER_DATA, truncate_at=30_000), checksum=CHECKSUM) == DATA
    assert list_sent_bytes(server) == [30_000, 70_000, 100_000]


def test_redirect_is_followed_and_redirect_loop_fails(download_file, fetch, server):
    moved = server.add_file("moved.txt", OTHER_DATA)
    assert download_file(Fault(status=302, headers={"Location": moved})) == OTHER_DATA
    server.default_fault = Fault(status=302, headers={"Location": moved})
    with pytest.raises(TokenmillError, match="redirects"):
        fetch(Download(urls=(moved,)))


def test_connection_error_redacts_url_credentials(fetch, capsys):
    with socket.socket() as bound_socket:
        bound_socket.bind(("127.0.0.1", 0))
        location = f"127.0.0.1:{bound_socket.getsockname()[1]}/a.txt"
        fetch.update_settings(timeout=0.2)
        with pytest.raises(
            TokenmillError, match=rf"http://{location}\?\.\.\.: .*failed after"
        ) as error:
            fetch(Download(urls=(f"http://ana:secret@{location}?token=secret",)))
    assert "secret" not in str(error.value) + capsys.readouterr().err


def test_insufficient_disk_space_fails_before_download(download_file, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=2_000))
    with pytest.raises(TokenmillError, match=r"needs 100\.0 kB more, and the disk has 2\.0 kB"):
        download_file()


def test_download_resumes_after_enospc(download_file, fetch, server, monkeypatch):
    def fail_with_enospc(descriptor):
        os.ftruncate(descriptor, 25_000)
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", fail_with_enospc)
        with pytest.raises(TokenmillError, match=r"a\.txt\.part: No space left on device"):
            download_file()
    assert fetch.list_complete_files() == []
    assert download_file() == DATA
    assert list_sent_bytes(server)[-1] == 75_000


@pytest.mark.parametrize("checksum", ["", CHECKSUM], ids=["unchecked", "checked"])
@pytest.mark.slow
def test_random_fault_sequences_give_correct_file(fetch, server, checksum):
    rng = random.Random(7)
    fetch.update_settings(retries=1, backoff=0)

    def make_random_fault():
        return Fault(
            status=rng.choice([None] * 8 + [403, 429, 503]),
            headers=rng.choice([{}, {}, NO_LENGTH, NO_ETAG, NO_LENGTH | NO_ETAG]),
            truncate_at=rng.choice([None, rng.randrange(len(DATA)), rng.randrange(1000)]),
            ignore_range=rng.random() < 0.2,
            range_shift=rng.choice([0, 0, 0, 1]),
            short_range=rng.choice([None, None, 5_000]),
            disconnect=rng.random() < 0.1,
        )

    for index in range(60):
        download = Download(urls=(server.add_file(f"{index}.txt", DATA) + checksum,))
        server.inject_faults(f"{index}.txt", *(make_random_fault() for _ in range(6)))
        for _ in range(7):
            with suppress(TokenmillError):
                fetch(download)
                break
    files = fetch.list_complete_files()
    assert len(files) == 2 * 60
    assert all(path.read_bytes() == DATA for path in files)


def test_empty_response_is_rejected(download_file, fetch):
    with pytest.raises(TokenmillError, match="sent an empty file"):
        download_file(Fault(body=b""))
    assert fetch.list_complete_files() == []
    assert download_file() == DATA


def test_long_retry_after_from_earlier_run_is_logged(download_file, fetch, monkeypatch, capsys):
    fetch.update_settings(retries=0)
    with pytest.raises(TokenmillError):
        download_file(Fault(status=429, headers={"Retry-After": "600"}))
    monkeypatch.setattr(Client, "sleep", lambda *_: None)
    assert download_file() == DATA
    assert " s, as required by Retry-After" in capsys.readouterr().err


def test_large_file_is_pinned_before_next_download_ends(fetch, server, monkeypatch):
    """Without a published checksum, only the pin lets a killed job reuse the file."""
    monkeypatch.setattr(stage, "SAVE_THRESHOLD_BYTES", len(DATA))
    urls = server.add_file("a.txt", DATA), server.add_file("b.txt", OTHER_DATA)
    server.inject_faults("b.txt", Fault(truncate_at=10, stall=True))
    fetch.update_settings(retries=0, timeout=5)
    with ThreadPoolExecutor() as pool:
        future = pool.submit(fetch, Download(urls=urls))
        while not fetch.lock_file.exists():
            time.sleep(0.01)
        assert "b.txt" not in fetch.lock_file.read_text()
        server.release_connections()
        assert future.result()["b.txt"] == OTHER_DATA
