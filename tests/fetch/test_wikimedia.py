import json
import shutil

import pytest
from loopback import Fault, Server

from tokenmill.errors import TokenmillError
from tokenmill.fetch.settings import DumpDownload

PARTS = {1: b"first", 900: b"second", 10_000: b"third"}
LATEST = DumpDownload(wiki="eswiki")
parametrize_layouts = pytest.mark.parametrize("add_dump", [Server.add_export, Server.add_legacy])


@parametrize_layouts
@pytest.mark.parametrize("date", ["latest", "2026-12-01", "20261201"])
def test_each_part_is_downloaded_once_without_indexes_or_recombined_file(
    fetch, server, add_dump, date
):
    paths = add_dump(server, "eswiki", "2026-12-01", PARTS)
    assert list(fetch(DumpDownload(wiki="eswiki", date=date)).values()) == list(PARTS.values())
    assert sorted(server.list_downloads()) == sorted(paths)


def test_small_wiki_has_one_file(fetch, server):
    server.add_legacy("zh_yuewiki", "2026-12-01", {1: b"all"})
    files = fetch(DumpDownload(wiki="zh_yuewiki"))
    assert files == {"zh_yuewiki-20261201-pages-articles-multistream.xml.bz2": b"all"}


@parametrize_layouts
def test_parts_are_ordered_by_page_id_and_date_stays_pinned(fetch, server, add_dump):
    parts = {first: b"page %d" % first for first in range(5, 120, 10)}
    add_dump(server, "eswiki", "2026-11-01", parts)
    assert list(fetch(DumpDownload(wiki="eswiki", parts=2)).values()) == [b"page 5", b"page 15"]
    add_dump(server, "eswiki", "2026-12-01", PARTS)
    assert list(fetch(DumpDownload(wiki="eswiki", parts=3)).values())[2] == b"page 25"
    assert fetch.counts == {"reused": 2, "downloaded": 1}


def test_latest_is_the_newest_complete_run_of_either_layout(fetch, server):
    server.add_legacy("eswiki", "2026-10-20", {1: b"older"})
    server.add_export("eswiki", "2026-11-01", {1: b"newest"})
    server.add_legacy("eswiki", "2026-11-20", {1: b"unfinished"}, complete=False)
    server.add_export("eswiki", "2026-12-01", {1: b"unfinished"}, complete=False)
    assert list(fetch(LATEST).values()) == [b"newest"]
    assert list(fetch(DumpDownload(wiki="eswiki", layout="legacy")).values()) == [b"older"]


def test_legacy_layout_is_preferred_for_equal_dates(fetch, server):
    server.add_export("eswiki", "2026-12-01", {1: b"export"})
    server.add_legacy("eswiki", "2026-12-01", {1: b"legacy"})
    assert list(fetch(LATEST).values()) == [b"legacy"]
    export = DumpDownload(wiki="eswiki", date="2026-12-01", layout="export")
    assert list(fetch(export).values()) == [b"export"]


@parametrize_layouts
def test_latest_is_pinned_in_lock_file(fetch, server, add_dump):
    add_dump(server, "eswiki", "2026-11-01", PARTS)
    first = fetch(LATEST)
    add_dump(server, "eswiki", "2026-12-01", {1: b"newer"})
    server.requests.clear()
    assert fetch(LATEST) == first
    assert server.requests == []
    collaborator = fetch.create_collaborator()
    assert collaborator(LATEST) == first
    assert collaborator.lock_file.read_bytes() == fetch.lock_file.read_bytes()


@parametrize_layouts
def test_resolving_gives_sizes_and_downloads_no_data(fetch, server, add_dump):
    add_dump(server, "eswiki", "2026-12-01", PARTS)
    assert [file.size for file in fetch.resolve_files(LATEST)] == [5, 6, 5]
    assert server.list_downloads() == []


@pytest.mark.parametrize("date", ["2026-01-01", "2026-12-20"], ids=["expired", "unfinished"])
def test_unavailable_date_error_lists_available_dates(fetch, server, date):
    server.add_legacy("eswiki", "2026-11-20", PARTS)
    server.add_legacy("eswiki", "2026-12-01", PARTS)
    server.add_export("eswiki", "2026-12-01", PARTS)
    server.add_legacy("eswiki", "2026-12-20", PARTS, complete=False)
    with pytest.raises(TokenmillError) as error:
        fetch(DumpDownload(wiki="eswiki", date=date))
    assert str(error.value) == (
        f"eswiki has no complete dump of {date}; "
        f"{server.url} offers 2026-12-01 (legacy, export), 2026-11-20 (legacy)"
    )
    assert server.list_downloads() == []


@parametrize_layouts
def test_expired_date_uses_cached_file_or_fails(fetch, server, add_dump):
    add_dump(server, "eswiki", "2026-01-01", PARTS)
    first = fetch(LATEST)
    server.files.clear()
    add_dump(server, "eswiki", "2026-12-01", {1: b"newer"})
    shutil.rmtree(fetch.output_directory)
    assert fetch(DumpDownload(wiki="eswiki", date="2026-01-01")) == first
    collaborator = fetch.create_collaborator()
    with pytest.raises(TokenmillError, match=r"404 Not Found.*offers 2026-12-01 \(.*dvc pull"):
        collaborator(LATEST)
    assert collaborator.list_complete_files() == []


@parametrize_layouts
@pytest.mark.parametrize(
    ("body", "message"), [(b"FIRST", "does not match sha"), (b"fir", "has 3 bytes, not 5")]
)
def test_part_must_match_published_size_and_checksum(fetch, server, add_dump, body, message):
    [path] = add_dump(server, "eswiki", "2026-12-01", {1: b"first"})
    server.inject_faults(path, Fault(body=body))
    with pytest.raises(TokenmillError, match=f"{path}: .*{message}.*publisher"):
        fetch(LATEST)
    assert fetch.list_complete_files() == []


def test_server_error_does_not_select_older_dump(fetch, server):
    server.add_legacy("eswiki", "2026-11-01", {1: b"older"})
    server.add_legacy("eswiki", "2026-12-01", {1: b"newest"})
    server.inject_faults(
        "eswiki/20261201/dumpstatus.json", *[Fault(status=503)] * 4, Fault(truncate_at=9)
    )
    with pytest.raises(TokenmillError, match=r"dumpstatus\.json: the server returned 503"):
        fetch(LATEST)
    assert list(fetch(LATEST).values()) == [b"newest"]


@parametrize_layouts
def test_invalid_manifest_is_rejected(fetch, server, add_dump):
    add_dump(server, "eswiki", "2026-12-01", PARTS)
    [path] = [path for path in server.files if path.endswith(("SUMS", ".json"))]
    server.files[path] = server.files[path][:130]
    with pytest.raises(TokenmillError, match=f"{path}: is not a valid dump manifest"):
        fetch(LATEST)


def test_unknown_wiki_is_an_error(fetch):
    with pytest.raises(TokenmillError, match=r"xxwiki has no complete dump;.*check the wiki name"):
        fetch(DumpDownload(wiki="xxwiki"))


@pytest.mark.parametrize("extra", [0, 70], ids=["at a line's end", "within a name"])
def test_truncated_manifest_without_content_length_is_detected(fetch, server, extra):
    server.add_export("eswiki", "2026-12-01", PARTS)
    [path] = (path for path in server.files if path.endswith("SHA256SUMS"))
    truncate_at = server.files[path].index(b"\n") + 1 + extra
    server.inject_faults(path, Fault(headers={"Content-Length": None}, truncate_at=truncate_at))
    assert list(fetch(LATEST).values()) == list(PARTS.values())


@pytest.mark.parametrize(
    "entry", [{"size": 6}, {"sha1": "0" * 40}, {"size": 6, "sha1": None}, {}, None], ids=str
)
def test_done_job_without_size_or_checksum_is_incomplete(fetch, server, entry):
    server.add_legacy("eswiki", "2026-11-01", {1: b"complete"})
    paths = server.add_legacy("eswiki", "2026-12-01", PARTS)
    status = json.loads(server.files["eswiki/20261201/dumpstatus.json"])
    status["jobs"]["articlesmultistreamdump"]["files"][paths[1].rpartition("/")[2]] = entry
    server.add_file("eswiki/20261201/dumpstatus.json", json.dumps(status).encode())
    assert list(fetch(LATEST).values()) == [b"complete"]
    with pytest.raises(TokenmillError, match=r"no complete dump of 2026-12-01;.* 2026-11-01 \("):
        fetch(DumpDownload(wiki="eswiki", date="2026-12-01"))
