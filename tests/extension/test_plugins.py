"""Plugins: registration, the filter and extract commands, params.yaml, and error messages."""

import importlib
import re
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner
from support import load_documents, read_file_tree, run_tokenmill, write_documents

from tokenmill.cli import app
from tokenmill.documents.reader import read_drops
from tokenmill.documents.stats import StageStats
from tokenmill.errors import TokenmillError
from tokenmill.pipeline.params import load_params
from tokenmill.plugins import Document, PluginError, load_plugins
from tokenmill.report.examples import find_cleaning_example
from tokenmill.report.inputs import Extraction
from tokenmill.report.sampling import sample_drops
from tokenmill.settings import format_options
from tokenmill.sources import plugin as plugin_source
from tokenmill.utils import parallel

HEADER = "from typing import Annotated; from tokenmill.plugins import *\n"
FILTER = """\
@register_filter("blocked_word")
class BlockedWord(DocumentFilter):
    words: list[str] = setting(["gato"], "Words to block.")
    limit: Annotated[int, Range(0, 9)] = 0

    def should_keep(self, document):
        return sum(map(document.text.count, self.words)) <= self.limit
"""
SOURCE = """\
class RecordSettings(Settings):
    separator: str = "|"

@register_source("records", suffixes=[".REC"])
def read_records(file, settings: RecordSettings):
    for text in file.path.read_text().split(settings.separator):
        yield Document(text.removeprefix("> "), url="u", license="CC0")
"""
CAT = "El gato duerme toda la tarde junto a la ventana de la cocina."
DOG = "El perro espera cada mañana en la puerta de la casa del vecino."
PARAMS = "plugins: [mine.py]\nsources: {notes: {kind: records, paths: raw}}\n"


@pytest.fixture(autouse=True)
def isolate_plugins(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_plugins([], exclusive=True)
    yield
    load_plugins([], exclusive=True)


def write_file(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def write_plugin(code, name="mine.py"):
    write_file(name, HEADER + dedent(code))


def run_command(command_line, *arguments):
    result = CliRunner().invoke(app, [*command_line.split(), *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def list_texts(directory):
    return [document.text for document in load_documents(Path(directory))]


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ("{}", [DOG]),
        ("{blocked_word: true}", [DOG]),
        ("{blocked_word: false}", [CAT, DOG]),
        ("{blocked_word: {limit: 1}}", [CAT, DOG]),
        ("{blocked_word: {words: perro}}", [CAT]),
    ],
)
def test_filter_uses_settings_from_params_yaml(section, expected):
    write_plugin(FILTER + SOURCE)
    write_file("params.yaml", f"{PARAMS}filter: {{extra: {section}}}")
    write_documents(Path("in"), [CAT, DOG])
    params = load_params()
    assert params.plugins == (Path("mine.py"),)
    run_command("filter in -o out --plugin mine.py", *format_options(params.filter))
    assert list_texts("out") == expected


def test_loaded_filter_runs_only_if_its_plugin_is_passed():
    write_plugin(FILTER)
    load_plugins(["mine.py"])
    write_documents(Path("in"), [CAT])
    run_command("filter in -o out")
    assert list_texts("out") == [CAT]


def test_removed_passage_is_counted_once_if_plugin_drops_the_document():
    write_plugin(FILTER)
    english = "The people who would have written this were always with their friends. " * 8
    text = "\n\n".join([CAT * 9, english, DOG * 9])
    write_documents(Path("in"), [text])
    run_command("filter in -o out --plugin mine.py")
    assert [drop.reason for drop in read_drops(Path("out"))] == ["other_language", "blocked_word"]
    assert StageStats.load(Path("out")).total.read.bytes == len(text.encode())


def test_filter_preserves_part_numbers_of_a_single_input():
    for name, text in ("a", CAT), ("b", DOG):
        (write_documents(Path(name), [text, "x"]) / "part-00000.parquet").rename(
            f"{name}/part-00007.parquet"
        )
    run_command("filter a -o one")
    run_command("filter a b -o two")
    assert set(read_file_tree(Path("one"))) == {
        "part-00007.parquet",
        "_dropped-00007.jsonl.zst",
        "_ledger.json",
    }
    assert list_texts("two") == [CAT, DOG]


def test_plugin_source_gets_options_ids_and_counters():
    write_plugin(SOURCE)
    write_file("raw/a.rec", f"{CAT}-- --{CAT}")
    write_file("raw/b.txt", DOG)
    run_command("extract records --separator=-- raw -o out --source notes --plugin mine.py")
    first, second = load_documents(Path("out"))
    assert re.fullmatch(r"notes:a\.rec#1:[0-9a-f]{8}", first.id)
    assert second.id == first.id.replace("#1", "#3")
    assert (first.title, first.text, first.url, first.license) == ("a", CAT, "u", "CC0")
    assert [drop.reason for drop in read_drops(Path("out"))] == ["empty"]


def test_inspect_dropped_and_the_report_show_plugin_kinds_and_reasons():
    write_plugin(FILTER + SOURCE)
    write_file("params.yaml", PARAMS)
    write_file("Snakefile", "")
    write_file("raw/cat.rec", f"> {CAT}")
    write_file("raw/dogs.rec", f"{DOG}|{DOG}")
    run_command("extract records raw -o data/extracted/notes --source notes --plugin mine.py")
    run_command("filter data/extracted/notes -o data/filtered/notes --plugin mine.py")
    assert "as blocked_word" in run_command("dropped --reason blocked_word")
    cat, dog, _ = load_documents(Path("data/extracted/notes"))
    output = run_command("inspect .", cat.id)
    assert "dropped as blocked_word" in output
    assert "> El gato" in output
    assert "has a raw form only" in run_command("inspect .", dog.id)
    sample = sample_drops({"filter": [Path("data/filtered/notes")]})
    assert {(drop.source, drop.reason) for *_, drop in sample} == {("notes", "blocked_word")}
    run_command("extract records raw/cat.rec -o cats --source notes --plugin mine.py")
    settings = load_params().sources["notes"].settings
    [example] = find_cleaning_example(Extraction(Path("cats"), [Path("raw")], settings))
    assert example.clean_text == CAT


@pytest.mark.slow
def test_spawned_workers_write_the_same_bytes_as_one_process(monkeypatch):
    monkeypatch.setattr(parallel, "is_fork_safe", lambda: False)
    write_plugin(FILTER + SOURCE, "lib/json.py")  # the standard library shadows this module name
    for index in range(3):
        write_file(f"raw/{index}.rec", f"{CAT};{DOG}")
    monkeypatch.setattr(plugin_source, "PART_BYTES", 1)
    for worker_count in 1, 2:
        common_options = f"--plugin lib/json.py -j {worker_count}"
        run_command(
            f"extract records raw -o {worker_count}/extracted --separator ; {common_options}"
        )
        run_command(f"filter {worker_count}/extracted -o {worker_count}/filtered {common_options}")
    assert list_texts("2/filtered") == [DOG] * 3
    assert read_file_tree(Path("1")) == read_file_tree(Path("2"))


def test_each_plugin_lists_its_registrations_and_local_files():
    write_plugin("import numpy, shared\n" + FILTER.replace('word")', 'word", data_files=["w"])'))
    write_plugin("import shared\ndef f():\n    from pkg import late\n" + SOURCE, "other.py")
    write_file("pkg/late.py", "from . import sibling")
    for name in "shared.py", "pkg/__init__.py", "pkg/sibling.py", "unused.py", "w":
        write_file(name, "")
    actual = [
        (
            plugin.filters,
            plugin.source_kinds,
            {str(path.relative_to(Path.cwd())) for path in plugin.local_files},
        )
        for plugin in load_plugins(["mine.py", "other.py", "./mine.py"])
    ]
    package = {"pkg/__init__.py", "pkg/late.py", "pkg/sibling.py"}
    assert actual == [
        (["blocked_word"], [], {"mine.py", "shared.py", "w"}),
        ([], ["records"], {"other.py", "shared.py", *package}),
    ]


def test_plugin_can_import_another_listed_plugin():
    write_plugin(FILTER)
    write_plugin("import mine", "other.py")
    plugins = load_plugins(["other.py", "mine.py"])
    assert [name for plugin in plugins for name in plugin.filters] == ["blocked_word"]


def test_two_projects_may_use_the_same_names_in_one_process():
    for project, limit in ("a", 1), ("b", 2):
        write_plugin(FILTER.replace("= 0", f"= {limit}") + SOURCE, f"{project}/mine.py")
        write_file(f"{project}/params.yaml", PARAMS)
        params = load_params(path=Path(project, "params.yaml"))
        assert params.filter.extra["blocked_word"]["limit"] == limit


def test_filter_is_testable_after_plain_import(monkeypatch):
    write_plugin(FILTER, "plain.py")
    monkeypatch.syspath_prepend(".")
    module = importlib.import_module("plain")
    del sys.modules["plain"]
    assert module.BlockedWord(limit=1).should_keep(Document(CAT))
    assert not module.BlockedWord().should_keep(Document(CAT))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = (", r"mine.py:2: .*SyntaxError"),
        ("\nimport absent", r"mine.py:3: .*No module named 'absent'"),
        ("raise SystemExit(0)", r"mine.py:2: .*SystemExit"),
        (FILTER * 2, r"mine.py:9: .*'blocked_word' is already registered by mine.py"),
        (FILTER.replace("blocked_word", "too_short"), "'too_short' is already built in"),
        (SOURCE.replace('"records"', '"text"'), "'text' is already built in"),
        (FILTER.replace('("blocked_word")', ""), "needs a name"),
        (FILTER.replace("blocked_word", "a b"), "'a b' must be a letter"),
        (FILTER.replace("(DocumentFilter)", ""), "subclass of DocumentFilter"),
        (FILTER.replace("should_keep", "keep"), "must define should_keep"),
        (FILTER.replace(" = 0", ""), "BlockedWord.limit needs a default"),
        (FILTER.replace(" = 0", " = 10"), "limit: 10 is too large"),
        (FILTER.replace("list[str]", "set[str]"), "BlockedWord.words has an unsupported type"),
        (FILTER.replace('word")', 'word", data_files=["w"])'), "no such file: w"),
        (SOURCE.replace(": RecordSettings", ""), "subclass of Settings"),
        (SOURCE.replace("separator:", "paths:"), "RecordSettings.paths: the name is reserved"),
        (SOURCE.replace("separator:", "partition:"), "partition: the name is reserved"),
    ],
)
def test_invalid_plugin_is_rejected_and_leaves_no_registration(code, message):
    write_plugin(code)
    with pytest.raises(PluginError, match=message):
        load_plugins(["mine.py"])
    write_plugin(FILTER + SOURCE)
    assert load_plugins(["mine.py"])[0].filters == ["blocked_word"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "mine.py:8: .*ZeroDivisionError"),
        ("import helper; helper.fail()", r"helper.py:1 \(imported by mine.py\): .*KeyError: 3"),
        ("pass", "mine.py:7: .*must return True or False, not None"),
    ],
)
def test_filter_error_names_the_line_and_the_document(body, message):
    write_plugin(re.sub("return.*", body, FILTER))
    write_file("helper.py", "def fail(): {}[3]")
    write_documents(Path("in"), ["x", CAT])
    with pytest.raises(PluginError, match=message) as error:
        run_command("filter in -o out --plugin mine.py")
    sys.modules.pop("helper", None)
    assert "filter 'blocked_word' failed on document test:1" in str(error.value)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("yield 'a'; int('x')", "mine.py:4: .*document 2 of a.rec: ValueError"),
        ("yield b'a'", "mine.py:2: .*document 1 of a.rec: expected a Document or a str"),
        ("yield Document(None)", "Document.text must be a str, not None"),
        ("yield Document('a', title=1)", "Document.title must be a str, not 1"),
        ("yield Document('a', metadata='b')", "Document.metadata must be a dict, not 'b'"),
        ("yield Document('a', id='b')", "assigned by tokenmill"),
        (r"yield '\ud800'", "UnicodeEncodeError"),
        ("return 'abc'", "must yield documents, but returned 'abc'"),
    ],
)
def test_source_error_names_the_line_and_the_document(body, message):
    write_plugin(f"@register_source('records', suffixes='rec')\ndef read(file):\n    {body}")
    write_file("raw/a.rec", "")
    with pytest.raises(PluginError, match=message):
        run_command("extract records raw -o out --plugin mine.py")
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"filter": {"extra": {"blocked": {}}}}, "filter.extra.blocked: .*mean 'blocked_word'"),
        ({"filter": {"extra": {"blocked_word": {"limt": 1}}}}, "word.limt: .*mean 'limit'"),
        ({"filter": {"extra": {"blocked_word": {"limit": 10}}}}, "word.limit: 10 is too large"),
        ({"filter": {"extra": {"blocked_word": 0}}}, "word: expected keys and values"),
        ({"sources": {"notes": {"seperator": ";"}}}, "notes.seperator: .*mean 'separator'"),
        ({"plugins": "absent.py"}, "absent.py: no such plugin file"),
        ({"plugins": []}, "notes.kind: 'records' is not valid"),
    ],
)
def test_invalid_plugin_settings_are_named(overrides, message):
    write_plugin(FILTER + SOURCE)
    write_file("params.yaml", PARAMS)
    with pytest.raises(TokenmillError, match=message):
        load_params(overrides)


def test_metadata_passes_from_source_plugin_to_filter_plugin():
    code = f"""\
@register_source("rated", suffixes=[".rec"])
def read_rated(file):
    yield Document({CAT!r}, metadata={{"stars": [1, 2]}})
    yield Document({DOG!r})

@register_filter("has_stars")
class HasStars(DocumentFilter):
    def should_keep(self, document):
        return document.metadata.get("stars") == [1, 2]
"""
    write_file("mine.py", HEADER + code)
    write_file("a.rec", "")
    run_tokenmill("extract", "rated", "a.rec", "-o", "in", "--plugin", "mine.py")
    run_tokenmill("filter", "in", "-o", "out", "--plugin", "mine.py")
    [document] = load_documents(Path("out"))
    assert (document.text, document.kind) == (CAT, "rated")
    assert document.metadata == '{"stars": [1, 2]}'
