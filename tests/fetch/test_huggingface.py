"""Dataset downloads from a loopback server with the API of the Hugging Face Hub."""

import hashlib
import json
from dataclasses import replace

import pytest
from huggingface_hub import HfApi, hf_hub_url
from loopback import Fault

from tokenmill.errors import TokenmillError
from tokenmill.fetch.settings import DatasetDownload

COMMIT = "c0ffee" * 6 + "0123"
API = "api/datasets/owner/corpus"
FILES = {"data/ast/año 1.parquet": b"uno", "data/ast/b.parquet": b"dos", "data/ast/c.md": b"tres"}
DOWNLOAD = DatasetDownload(dataset="owner/corpus", files=("data/ast/*.parquet",))


@pytest.fixture(autouse=True)
def _add_dataset(server):
    """Serve the listing in two pages. Only the Parquet files are in LFS."""
    entries = [{"type": "directory", "oid": "0", "size": 0, "path": "data/ast/d.parquet"}]
    for path, data in FILES.items():
        server.add_file(f"datasets/owner/corpus/resolve/{COMMIT}/{path}", data)
        lfs = {"oid": hashlib.sha256(data).hexdigest(), "size": len(data), "pointerSize": 130}
        entries.append({"type": "file", "oid": "0", "size": len(data), "path": path})
        entries[-1] |= {"lfs": lfs} if path.endswith(".parquet") else {}
    server.add_file(f"{API}/revision/main", json.dumps({"id": "a", "sha": COMMIT}).encode())
    tree_path = f"{API}/tree/{COMMIT}/data/ast"
    server.add_file(tree_path, json.dumps(entries[:2]).encode())
    next_url = server.add_file("page2", json.dumps(entries[2:]).encode())
    server.inject_faults(tree_path, *[Fault(headers={"Link": f'<{next_url}>; rel="next"'})] * 2)


def test_matching_files_of_all_pages_are_downloaded(fetch):
    assert fetch(DOWNLOAD) == {"año_1.parquet": b"uno", "b.parquet": b"dos"}
    assert fetch(replace(DOWNLOAD, max_files=1)) == {"año_1.parquet": b"uno"}
    assert fetch(replace(DOWNLOAD, files=("data/ast/c.md",))) == {"c.md": b"tres"}


def test_listing_and_urls_match_huggingface_hub(fetch, server):
    api = HfApi(server.url, token=False, headers={"user-agent": "test/1.0 (loopback)"})
    commit = api.dataset_info("owner/corpus", revision="main").sha
    options = {"repo_type": "dataset", "revision": commit}
    expected = [
        (hf_hub_url("owner/corpus", file.path, endpoint=server.url, **options), file.lfs.sha256)
        for file in api.list_repo_tree("owner/corpus", "data/ast", recursive=True, **options)
        if getattr(file, "lfs", None)
    ]
    assert expected == [
        (file.build_url(file.paths[0], fetch.settings), file.checksum.removeprefix("sha256="))
        for file in fetch.resolve_files(DOWNLOAD)
    ]


def test_lock_file_pins_the_commit(fetch, server):
    expected = fetch(DOWNLOAD)
    server.remove_files("api/")
    assert fetch.create_collaborator()(DOWNLOAD) == expected


def test_file_that_differs_from_its_listed_checksum_is_rejected(fetch, server):
    server.add_file(f"datasets/owner/corpus/resolve/{COMMIT}/data/ast/b.parquet", b"DOS")
    with pytest.raises(TokenmillError, match="does not match sha256="):
        fetch(DOWNLOAD)


@pytest.mark.parametrize(
    ("changes", "fault", "message"),
    [
        ({"files": ("data/ast/*.csv",)}, Fault(), "no file that matches .*'data/ast/b.parquet'"),
        ({"revision": "v9"}, Fault(), "404.*check `dataset`, `revision` and `files`"),
        ({}, Fault(status=401), "does not exist, or requires a login"),
        ({}, Fault(body=b"[]"), "unexpected response"),
        ({"files": ()}, Fault(), "files: missing"),
        ({"dataset": "../x"}, Fault(), "is not a name"),
    ],
)
def test_errors_name_the_cause(fetch, server, changes, fault, message):
    server.inject_faults(f"{API}/revision/main", fault)
    with pytest.raises(TokenmillError, match=message):
        fetch(replace(DOWNLOAD, **changes))
