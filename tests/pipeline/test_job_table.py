"""What a job's key covers, checked without running anything."""

import ast
import json
import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from loopback import Server
from support import ROOT

from tokenmill import TokenmillError
from tokenmill.pipeline import code_hash, job_table, preflight, resources
from tokenmill.pipeline.arguments import parse_arguments
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.provenance import STAGE_MODULES, get_dataset_settings
from tokenmill.pipeline.raw_inputs import find_raw_input
from tokenmill.pipeline.stamps import hash_raw_inputs


@pytest.fixture(autouse=True)
def _enter_project(tmp_path, monkeypatch):
    create_project(tmp_path)
    monkeypatch.chdir(tmp_path)


def create_table(**overrides):
    return JobTable(load_params(overrides))


def compute_keys(**overrides):
    jobs = create_table(**overrides).jobs.values()
    return {job.label: (job.key, hash_raw_inputs(job)) for job in jobs if job.has_command}


def find_changed(before, after):
    return {label for label in after if before.get(label) != after[label]}


@pytest.mark.parametrize(
    ("overrides", "expected"),
    [
        ({"embed": {"dimensions": 64}}, {"embed", "report"}),
        ({"evaluate": {"probes": ["hola"]}}, {"evaluate", "report"}),
        ({"tokenizers": {"more": {"vocab_size": 300}}}, {"train.more", "evaluate", "report"}),
        ({"shard": {"max_tokens": 5}}, {"shard.train", "shard.validation", "shard.card", "report"}),
        ({"sources": {"books": {"weight": 2.5}}}, {"shard.train", "shard.card", "report"}),
        ({"sources": {"web": {"max_mb": 0}}}, {"shard.train", "shard.card", "report"}),
        ({"fetch": {"retries": 1}, "user": {"rate": 2}, "my_flag": 1}, set()),
    ],
)
@pytest.mark.slow
def test_setting_changes_only_the_keys_of_jobs_that_read_it(overrides, expected):
    assert find_changed(compute_keys(), compute_keys(**overrides)) == expected


def test_source_filter_override_changes_only_that_source():
    overrides = {"sources": {"notes": {"filter": {"min_document_bytes": 7}}}}
    changed = find_changed(compute_keys(), compute_keys(**overrides))
    assert changed == {"filter.notes", "shard.card", "report"}
    table = create_table(**overrides, filter={"min_document_bytes": 9, "min_foreign_bytes": 99})
    notes, books = (set(table.jobs[f"filter.{name}"].arguments) for name in ("notes", "books"))
    assert {"--min-document-bytes=7", "--min-foreign-bytes=99"} <= notes
    assert {"--min-document-bytes=9", "--min-foreign-bytes=99"} <= books
    sources = get_dataset_settings(table.params)["sources"]
    assert sources["notes"]["filter"] == {"min_document_bytes": 7}
    assert "filter" not in sources["books"]


def test_invalid_source_filter_override_error_names_its_key():
    with pytest.raises(TokenmillError, match=r"sources\.web\.filter\.langauges: .*'languages'"):
        create_table(sources={"web": {"filter": {"langauges": ["es"]}}})


def test_choice_of_shard_tokenizer_is_in_the_key():
    before = compute_keys()
    after = compute_keys(shard={"tokenizer": "gpt2"})
    assert {"shard.train", "shard.validation"} <= find_changed(before, after)


def test_download_added_to_a_local_wiki_is_in_the_key():
    after = compute_keys(sources={"wikipedia": {"download": {"wiki": "anwiki"}}})
    assert "extract.wikipedia" in find_changed(compute_keys(), after)


def test_edit_that_keeps_size_and_mtime_is_detected():
    path = Path("workflow/sample/text/notas.jsonl")
    os.utime(path, (0, 0))
    before = compute_keys()
    path.write_bytes(path.read_bytes().replace(b"a", b"e"))
    os.utime(path, (0, 0))
    assert find_changed(before, compute_keys()) == {"extract.notes"}


def test_new_book_changes_only_its_partition(monkeypatch):
    monkeypatch.setattr(job_table, "MAX_PARTITION_BYTES", 10_000)
    for index in range(60):
        Path(f"workflow/sample/books/{index}.txt").write_text("x" * 1000)
    before = compute_keys()
    Path("workflow/sample/books/new.txt").write_text("x")
    assert sum(label.startswith("extract.books.") for label in before) > 6
    assert len(find_changed(before, compute_keys())) == 1


@pytest.mark.parametrize(("name", "slice_count"), [("a.xml", 1), ("a.xml.xz", 6)])
def test_wiki_is_sliced_by_its_uncompressed_size(name, slice_count):
    Path(name).write_bytes(bytes(1_200_000))
    wiki = {"paths": name, "slice_mb": 1}
    table = create_table(sources={"wikipedia": wiki, "books": None, "notes": None, "web": None})
    sizes = [job.raw_bytes for job in table.get_members("filter")]
    assert sizes == [1_200_000 // slice_count] * slice_count
    assert table.jobs["dedup"].raw_bytes == 1_200_000
    assert ("pages.wikipedia" in table.jobs) == (slice_count > 1)


def test_glob_gives_the_same_keys_as_its_directory():
    assert (
        compute_keys(sources={"books": {"paths": "workflow/sample/books/*.txt"}}) == compute_keys()
    )


@pytest.mark.parametrize(
    ("path", "message"),
    [("nowhere/*.txt", "no such file"), (".", "overlaps"), ("data/split/a", "overlaps")],
)
def test_raw_files_must_exist_outside_the_outputs(path, message):
    with pytest.raises(TokenmillError, match=f"sources.books.paths: .*{message}"):
        create_table(sources={"books": {"paths": path}})


def test_missing_tokenizer_file_is_not_treated_as_a_name():
    with pytest.raises(TokenmillError, match=r"gpt2\.pretrained: .*no such file"):
        create_table(tokenizers={"gpt2": {"pretrained": "./mine/"}})


@pytest.mark.parametrize(
    ("pattern", "rule_output", "expected"),
    [
        ("raw/new.txt", "raw/new.txt", ["raw/new.txt"]),
        ("{root}/raw/new.txt", "raw/new.txt", ["raw/new.txt"]),
        ("raw", "raw/new.txt", ["raw/new.txt"]),
        ("raw/*.txt", "raw/new.txt", ["raw/new.txt"]),
        ("raw/*.txt", "raw/new.log", []),
        ("clean/*.txt", "clean", ["clean"]),
        ("raw/new.txt", "raw/{name}.txt", ["raw/new.txt"]),
        ("raw", r"raw/{name,\w{3}}.txt", ["raw/old.txt"]),
        ("raw", "./raw/new.txt", ["./raw/new.txt"]),
        ("raw", "./raw/{name}.txt", ["./raw/old.txt"]),
        ("raw", "rawer/new.txt", []),
    ],
)
def test_outputs_of_user_rules_are_matched_to_a_source(tmp_path, pattern, rule_output, expected):
    Path("raw").mkdir()
    Path("raw/old.txt").write_text("hola")
    raw_input = find_raw_input("paths", [pattern.format(root=tmp_path)], "text", [rule_output])
    assert raw_input.generated == expected


def test_job_survives_serialization():
    for job in create_table(evaluate={"files": "workflow/sample/text"}).jobs.values():
        copy = Job.from_json(json.loads(json.dumps(job.to_json())))
        assert (copy.key, copy.outputs) == (job.key, job.outputs)
        assert hash_raw_inputs(copy) == hash_raw_inputs(job)


def test_import_regex_finds_what_the_parser_finds():
    for path in code_hash.PACKAGE.rglob("*.py"):
        names = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                names |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        assert names <= set(code_hash.find_imports(path)), path


@pytest.mark.parametrize(
    ("old", "new", "is_same_hash"),
    [
        ("Module docstring", "Reworded", True),
        ('"""Function docstring."""', "# A comment.", True),
        ("Description", "Reworded", True),
        ("invalid", "not valid", True),
        ("label", "reworded", True),
        ("setting(1,", "setting(2,", False),
        ("< 0", "< 1", False),
        ("suffix", "other", False),
    ],
)
def test_code_hash_ignores_only_documentation_and_messages(old, new, is_same_hash):
    source = '''"""Module docstring."""
limit = setting(1, "Description.")
def read(items):
    """Function docstring."""
    if limit < 0:
        raise TokenmillError(f"{limit} is invalid")
    return [item + "suffix" for item in report_progress("label", items)]
'''
    hashes = []
    for name, text in {"before": source, "after": source.replace(old, new)}.items():
        path = Path(f"{name}.py").absolute()
        path.write_text(text)
        hashes.append(code_hash._hash_source(path))
    assert (hashes[0] == hashes[1]) == is_same_hash


def test_stages_do_not_hash_each_others_code():
    """Otherwise a change to one stage would rerun another, for hours on a real corpus."""
    entry_points = [modules[0] for stage, modules in STAGE_MODULES.items() if stage != "extract"]
    entry_points += STAGE_MODULES["extract"]
    sources = {module: code_hash.find_sources(module) for module in entry_points}
    for module in entry_points:
        path = ROOT / "src" / f"{module.replace('.', '/')}.py"
        assert [other for other in sources if path in sources[other]] == [module]
    assert any(path.suffix == ".html" for path in sources[STAGE_MODULES["report"][0]])


def test_library_versions_follow_the_imports():
    def list_libraries(stage):
        return code_hash.get_library_versions(code_hash.find_sources(*STAGE_MODULES[stage]))

    assert {"pyarrow", "pycld2", "babel"} <= list_libraries("filter").keys()
    assert {"tokenizers", "chardet"} <= list_libraries("shard").keys()
    assert "torch" not in list_libraries("report")


@pytest.mark.parametrize("slice_mb", [1000, 100])
def test_compressed_dump_is_estimated_by_its_text(slice_mb):
    with open("workflow/sample/wikipedia/big.xml.bz2", "wb") as file:
        file.truncate(50_000_000)
    table = create_table(sources={"wikipedia": {"slice_mb": slice_mb}})
    dedup, params = table.jobs["dedup"], table.params
    assert resources.estimate_output_mb(dedup) == pytest.approx(50 * 1.7 * 0.47, abs=2)
    expected_mb = pytest.approx(1000 + 50 * 1.7, abs=2)
    assert resources.estimate_memory_mb(dedup, params, 2) == expected_mb
    temporary_mb = [resources.estimate_temporary_mb(job, params) for job in table.jobs.values()]
    assert max(temporary_mb) >= 2 * 50 * 1.7


def test_resources_count_each_raw_file_once(monkeypatch, capsys):
    with open("workflow/sample/text/big.txt", "wb") as file:
        file.truncate(50_000_000)
    table = create_table(embed={"device": "cuda"})
    jobs = table.jobs
    assert resources.estimate_output_mb(jobs["extract.notes"]) == 25
    assert resources.estimate_temporary_mb(jobs["dedup"], table.params) == 40
    labels = ("extract.books", "extract.notes", "dedup", "shard.validation", "shard.card")
    thread_counts = [resources.estimate_threads(jobs[label], table.params) for label in labels]
    assert thread_counts == [1, 8, 15, 1, 1]
    assert resources.count_gpus(table.params.embed.device) == 1
    preflight.warn_if_disk_too_small(jobs.values(), table.params)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    preflight.warn_if_disk_too_small(jobs.values(), table.params)
    assert "has 1.0 MB free" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command_line", "is_read_only", "is_forced", "forced_names"),
    [
        ("dedup --cores 4 -c4 --config a=n", False, False, []),
        ("-npR train embed --cores 2", True, True, ["train", "embed"]),
        ("--forcerun=train --quiet all", False, True, ["train"]),
        ("-pF", False, True, []),
        ("--dag", True, False, []),
        ("--list-rules", True, False, []),
        ("--local-cores 2 --latency-wait 5 -call --nolock", False, False, []),
    ],
)
def test_snakemake_arguments_are_classified(command_line, is_read_only, is_forced, forced_names):
    parsed = parse_arguments(command_line.split())
    assert (parsed.is_read_only, parsed.is_forced) == (is_read_only, is_forced)
    assert parsed.forced_names == forced_names


def test_dataset_download_becomes_fetch_and_extraction_jobs(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    download = {"dataset": "owner/corpus", "files": ["*.jsonl"]}
    with Server() as server:
        server.add_file("api/datasets/owner/corpus/revision/main", b'{"sha": "abc"}')
        listing = b'[{"type": "file", "path": "a.jsonl", "size": 7}]'
        server.add_file("api/datasets/owner/corpus/tree/abc", listing)
        sources = {"web": {"paths": [], "download": download}}
        params = load_params({"fetch": {"huggingface_mirror": server.url}, "sources": sources})
        JobTable(params, online=True)
    jobs = JobTable(params).jobs  # offline, from sources.lock
    assert {label: job.raw_bytes for label, job in jobs.items() if ".web" in label} == {
        "fetch.web.huggingface": 7,
        "extract.web.huggingface": 7,
        "filter.web": 7,
    }
