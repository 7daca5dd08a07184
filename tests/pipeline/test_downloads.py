"""The fetch stage in the workflow, against servers on loopback."""

import bz2
import datetime
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path

import pytest
from loopback import Fault, Server
from ruamel.yaml import YAML
from support import ROOT, load_documents, read_file_tree

from tokenmill import TokenmillError
from tokenmill.cli import app
from tokenmill.fetch.settings import FetchSettings
from tokenmill.pipeline import downloads
from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.paths import STATE
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.staleness import find_outdated_jobs
from tokenmill.pipeline.stamping import run_stamped
from tokenmill.pipeline.triggers import write_trigger
from tokenmill.utils import progress

SAMPLE = ROOT / "workflow/sample"
DUMP = (SAMPLE / "wikipedia/eswiki-sample.xml").read_bytes()
BOOK = (SAMPLE / "books/pg90002.txt").read_bytes()


@pytest.fixture
def site():
    """One server stands for Wikimedia, the Gutenberg mirror and the rest of the web."""
    with Server() as site:
        [site.dump] = site.add_legacy("eswiki", "2026-11-01", {1: bz2.compress(DUMP)})
        site.add_catalog(
            (1, "es", "Autora, Una"), (2, "es", "Autora, Una"), (3, "es", "Autor, Otro")
        )
        for number in range(1, 41):
            site.add_book(number, BOOK + b" " * number)
        site.notes = site.add_file("notas.jsonl", (SAMPLE / "text/notas.jsonl").read_bytes())
        yield site


@pytest.fixture
def demo(empty, site, monkeypatch):
    """A project, and the current directory, that downloads a dump, an author's books and a URL."""
    create_project(empty.directory)
    monkeypatch.chdir(empty.directory)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    empty.environment["no_proxy"] = "127.0.0.1"
    empty.set_param("fetch", {"wikimedia_mirror": site.url, "gutenberg_mirror": site.url})
    empty.set_param("fetch.gutenberg_pause", 0)
    sources = {
        "wiki": {"kind": "wikipedia", "download": {"wiki": "eswiki"}},
        "novels": {"kind": "gutenberg", "download": {"authors": ["Una Autora"]}},
        "notes": {"kind": "text", "download": {"urls": [site.notes]}},
    }
    empty.set_param("sources", sources)
    return empty


def list_outdated(stage):
    jobs = find_outdated_jobs(JobTable(load_params(), online=True))
    return {job.name for job in jobs if job.stage_name == stage and job.has_command}


def run_fetch():
    """Run the fetch stage in this process, which is faster than a driver; return its jobs."""
    table = JobTable(load_params(), online=True)
    jobs = [job for job in find_outdated_jobs(table) if job.stage_name == "fetch"]
    for job in jobs:
        arguments = ["fetch", job.name] if job.has_command else ["finalize", "fetch"]
        write_trigger(STATE / "trigger", job, is_outdated=True, is_forced=True)
        run_stamped(partial(app, arguments, standalone_mode=False), STATE / "trigger", [])
    return {job.label for job in jobs if job.has_command}


def delete_lock_lines(text):
    lines = Path("sources.lock").read_text().splitlines(keepends=True)
    Path("sources.lock").write_text("".join(line for line in lines if text not in line))


def test_dry_run_download_push_and_pull(demo, site):
    def read_project_files():
        return {
            name: data
            for name, data in read_file_tree(demo.directory).items()
            if name[:5] != ".snak"
        }

    before = read_project_files()
    assert "tokenmill fetch wiki" in demo.run_shell("tokenmill run --dry-run -p")
    assert read_project_files() == before
    assert not (demo / "data").exists()
    demo.run_shell("tokenmill keys && snakemake --dag")
    assert site.requests == []

    names = ("wiki", "novels.gutenberg", "notes.web")
    jobs = {f"{stage}.{name}" for stage in ("fetch", "extract") for name in names}
    assert demo.run_jobs("tokenmill run extract") == jobs
    origins = {
        document.origin for document in load_documents(demo / "data/extracted/novels.gutenberg")
    }
    assert origins == {"pg1.txt", "pg2.txt"}
    assert all(load_documents(demo / "data/extracted" / name) for name in names)

    site.requests.clear()
    assert demo.run_shell("tokenmill run extract").startswith("Nothing to be done")
    assert demo.run_jobs("dvc repro extract") == set()
    demo.run_shell(
        "dvc remote add -d store ../store && git add . && git commit -qm first && dvc push"
    )
    committed = demo.run_shell("git ls-files").splitlines()
    assert "sources.lock" in committed
    assert not [name for name in committed if name.startswith("data/") and "gitignore" not in name]
    clone = "git clone -q . ../clone && cd ../clone && dvc pull -q keys fetch extract"
    assert demo.run_shell(f"{clone} && tokenmill run extract").startswith("Nothing to be done")
    assert read_file_tree(demo / "../clone/data/fetched") == read_file_tree(demo / "data/fetched")
    assert site.requests == []


def test_killed_run_resumes_the_same_dump(demo, site):
    data = os.urandom(300_000)
    [path] = site.add_export("eswiki", "2026-12-01", {1: data})
    site.inject_faults(path, Fault(truncate_at=200_000, stall=True))
    process = demo.start("exec tokenmill run fetch", start_new_session=True)
    while sum(part.stat().st_size for part in Path("data/downloads").glob(".esw*.part")) < 150_000:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    site.add_export("eswiki", "2027-01-01", {1: b"newer"})
    run_fetch()
    assert list(read_file_tree(demo / "data/fetched/wiki").values()) == [data]
    assert [r.sent_bytes for r in site.requests if r.path == path][-1] <= 150_000


def test_concurrent_jobs_print_progress_to_terminal_and_logs(demo, site):
    names = ("one", "two")
    for name in names:
        site.add_file(f"{name}.txt", bytes(3_000_000))
        site.inject_faults(f"{name}.txt", Fault(delay=progress.SILENT_SECONDS))
    downloads = {name: {"urls": [f"{site.url}/{name}.txt"]} for name in names}
    demo.set_param(
        "sources", {name: {"kind": "text", "download": downloads[name]} for name in names}
    )
    demo.set_param("fetch.gutenberg_mirror", f"http://localhost:{site.url.rpartition(':')[2]}")
    pty_master, pty_slave = os.openpty()
    command = ["tokenmill", "run", "fetch", "--cores", "2", "--quiet"]
    subprocess.run(command, env=demo.environment, stdout=pty_slave, stderr=pty_slave, check=True)
    os.close(pty_slave)
    output = b""
    with open(pty_master, "rb", buffering=0) as stream, suppress(OSError):  # Linux ends with EIO
        while chunk := stream.read(4096):
            output += chunk
    for name in names:
        line = rf"(?m)^download \[{name}\.web\]: +\d+% .+/3\.00M \[.+<.+B/s\]\r?$"
        [log] = Path("logs/fetch").glob(f"{name}.web.log")
        assert re.search(line, output.decode())
        assert re.search(line, log.read_text())


@pytest.mark.extended
def test_dvc_copies_a_download_only_into_its_cache(demo, site):
    demo.set_param("sources", {"wiki": {"kind": "wikipedia", "download": {"wiki": "eswiki"}}})
    demo.run_shell("dvc repro fetch")
    copies = [
        path
        for path, data in read_file_tree(demo.directory).items()
        if data == site.files[site.dump]
    ]
    assert sorted(Path(path).parts[1] for path in copies) == ["cache", "fetched"]

    demo.set_param("sources", {"notes": {"kind": "text", "download": {"urls": [site.notes]}}})
    run_fetch()
    assert site.files[site.dump] in read_file_tree(demo / "data/downloads").values()


def test_http_error_is_the_last_line_of_the_run(demo, site):
    site.inject_faults(site.dump, Fault(status=403))
    output = demo.run_shell("tokenmill run fetch", fails=True)
    assert output.splitlines()[-1].startswith(f"error: {site.url}/{site.dump}: the server returned")
    assert "Traceback" not in output
    assert not (demo / "data/fetched/wiki").exists()


def test_adding_a_book_downloads_it_alone_and_changes_one_group(demo, site, monkeypatch):
    monkeypatch.setitem(downloads.MAX_FILES_PER_JOB, "gutenberg", 4)
    books = {"kind": "gutenberg", "paths": [str(SAMPLE / "books")], "download": {"books": []}}
    demo.set_param("sources", {"novels": books})
    groups = []
    for last in range(8, 14):
        demo.set_param("sources.novels.download.books", list(range(1, last + 1)))
        site.requests.clear()
        fetched = run_fetch()
        groups.append(len(list(Path("data/fetched").glob("novels.*"))))
        if last > 8:
            assert len(site.requests) == 1
            assert len(fetched) == 1 + groups[-1] - groups[-2]
        assert len(list(Path("data/fetched").rglob("pg*.txt"))) == last
    assert groups[-1] > groups[0] > 1
    assert len(list_outdated("extract")) == groups[-1] + 1


def test_settings_and_upgrades_redo_no_download(demo, site, monkeypatch):
    run_fetch()
    site.requests.clear()
    demo.set_param(
        "fetch", {"wikimedia_mirror": f"{site.url}/a", "gutenberg_mirror": f"{site.url}/b"}
    )
    demo.set_param("sources.wiki.namespaces", [0, 104])
    monkeypatch.setattr("tokenmill.pipeline.job_table.hash_code", lambda *modules: "upgraded")
    assert list_outdated("fetch") == set()
    assert site.requests == []


def test_source_renamed_or_restored_needs_no_request(demo, site):
    run_fetch()
    wiki = {"kind": "wikipedia", "download": {"wiki": "eswiki", "date": datetime.date(2026, 11, 1)}}
    site.requests.clear()
    demo.set_param("sources.wiki", None)
    run_fetch()
    assert not (demo / "data/fetched/wiki").exists()
    demo.set_param("sources.back", wiki)
    assert run_fetch() == {"fetch.back"}
    shutil.rmtree("data/downloads")
    demo.set_param("sources", {"renamed": wiki})
    assert run_fetch() == {"fetch.renamed"}
    assert list(read_file_tree(demo / "data/fetched/renamed").values()) == [site.files[site.dump]]
    assert site.requests == []


@pytest.mark.extended
def test_lock_file_pins_the_downloaded_bytes(demo, site):
    demo.set_param("sources.wiki", None)
    demo.run_shell("tokenmill run extract")
    old = Path("sources.lock").read_bytes()
    site.add_file("notas.jsonl", json.dumps({"text": "Otra nota."}).encode())
    assert demo.run_jobs("tokenmill run extract") == set()

    delete_lock_lines("notas.jsonl")
    assert demo.run_jobs("dvc repro extract") == {"fetch.notes.web", "extract.notes.web"}
    assert [note.text for note in load_documents(demo / "data/extracted/notes.web")] == [
        "Otra nota."
    ]

    Path("sources.lock").write_bytes(old)
    with pytest.raises(TokenmillError, match=r"has changed since sources\.lock was written"):
        run_fetch()


@pytest.mark.extended
def test_card_names_a_download_whose_new_bytes_give_the_same_documents(demo, site):
    for name in ("sources.wiki", "sources.novels", "tokenizers.gpt2"):
        demo.set_param(name, None)
    demo.set_param("tokenizers.main.vocab_size", 300)
    demo.set_param("evaluate.baseline", "main")
    demo.run_shell("tokenmill run shard")
    site.add_file("notas.jsonl", new := (SAMPLE / "text/notas.jsonl").read_bytes() + b"\n")
    delete_lock_lines("notas.jsonl")
    demo.run_shell("tokenmill run shard")
    assert hashlib.sha256(new).hexdigest() in Path("data/shards/README.md").read_text()


def test_resolving_latest_again_downloads_only_a_new_dump(demo, site):
    run_fetch()
    recorded = Path("sources.lock").read_bytes()
    delete_lock_lines("eswiki latest")
    assert run_fetch() == set()
    assert Path("sources.lock").read_bytes() == recorded
    site.add_export("eswiki", "2026-12-01", {1: b"newer"})
    delete_lock_lines("eswiki latest")
    run_fetch()
    assert list(read_file_tree(demo / "data/fetched/wiki").values()) == [b"newer"]


def test_damaged_download_is_fetched_again(demo, site):
    run_fetch()
    expected_files = read_file_tree(demo / "data/fetched")
    Path("data/fetched/novels.gutenberg/pg1.txt").write_bytes(b"x" * (len(BOOK) + 1))
    site.requests.clear()
    assert run_fetch() == {"fetch.novels.gutenberg"}
    assert site.list_downloads() == ["0/1/1-0.txt"]
    assert read_file_tree(demo / "data/fetched") == expected_files


@pytest.mark.parametrize(("head", "slices"), [(Fault(), 3), (Fault(status=403), 1)])
def test_dump_from_a_url_is_sliced_the_same_before_and_after_its_download(demo, site, head, slices):
    download = {"urls": [site.add_file("wiki.xml", DUMP)]}
    wiki = {"kind": "wikipedia", "download": download, "slice_mb": len(DUMP) / 3.5e6}
    demo.set_param("sources", {"wiki": wiki})
    site.default_fault = head
    site.inject_faults("wiki.xml", Fault())
    before = list_outdated("extract")
    run_fetch()
    site.requests.clear()
    assert list_outdated("extract") == before
    assert (len(before), site.requests) == (slices, [])


def test_dump_size_is_known_before_the_download(demo, site):
    jobs = JobTable(load_params(), online=True).jobs
    assert jobs["fetch.wiki"].raw_bytes == len(site.files[site.dump])
    assert site.list_downloads() == []


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("wiki.download.date", "2020-01-01", "wiki.download: .*offers 2026-11-01"),
        ("wiki.download.books", [1], "wiki.download.books: the key 'books' is not valid"),
        ("novels.download.exclude", [1, 2], "novels.download: every book is excluded"),
        ("notes.download", {}, "notes.paths: needs at least one"),
    ],
)
def test_invalid_download_fails_before_any_job(demo, key, value, message):
    demo.set_param(f"sources.{key}", value)
    with pytest.raises(TokenmillError, match=f"params.yaml: sources.{message}"):
        list_outdated("fetch")


def test_invalid_date_is_rejected(tmp_path):
    text = (ROOT / "params.yaml").read_text().replace("date: latest", "date: 2026-13-01")
    (tmp_path / "p.yaml").write_text(text)
    with pytest.raises(TokenmillError, match=r"p\.yaml: month"):
        load_params(path=tmp_path / "p.yaml")


def test_params_yaml_lists_every_download_setting_with_its_default():
    list_written_jobs = YAML(typ="safe").load(ROOT / "params.yaml")
    params = load_params(path=ROOT / "params.yaml")
    assert params.fetch == FetchSettings()
    assert set(list_written_jobs["fetch"]) == {field.name for field in fields(FetchSettings)}
    for name, source in params.sources.items():
        assert source.download == type(source.download)()
        assert set(list_written_jobs["sources"][name]["download"]) == set(vars(source.download))


@pytest.mark.slow
def test_sample_is_planned_without_an_http_library(tmp_path):
    create_project(tmp_path)
    script = (
        "import sys; from tokenmill.pipeline import job_table, params;"
        "table = job_table.JobTable(params.load_params(), online=True);"
        "print(table.get_members('fetch'), 'urllib3' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == "[] False\n"
