"""The workflow as a Snakemake user extends it: real files as targets, own rules and plugins."""

import json
import re
import shutil

import pytest
from loopback import Server
from support import ROOT, load_documents, read_file_tree

from tokenmill.pipeline.project import create_project

SENTENCE = "Cada mañana el panadero abre la tienda y saluda a todos los vecinos de la calle."
COUNT_RULE = """
rule count_tokens:
    input: "data/shards/train/_manifest.json"
    output: "count.json"
    params: label=config["user"].get("label", "")
    shell: "cp {input} {output}; echo {params.label} {config[flag]} > label.txt"
"""
SCRUB_RULES = {
    "file": ("clean/a.txt", '"clean/a.txt"', "{output}"),
    "wildcard": ("clean/a.txt", '"clean/{name}.txt"', "{output}"),
    "directory": ("clean", 'directory("clean")', "{output}/a.txt"),
}


def append_rules(project, rules):
    with (project / "Snakefile").open("a") as file:
        file.write(rules)


@pytest.fixture
def notes(empty):
    """A project whose only source is the sample's notes."""
    create_project(empty.directory)
    empty.set_param("sources", {"notes": {"kind": "text", "paths": ["workflow/sample/text"]}})
    return empty


def test_real_file_is_a_target(notes):
    expected = {"extract.notes", "filter.notes", "dedup", "split", "train.main"}
    assert notes.run_jobs("snakemake data/tokenizers/main/tokenizer.json") == expected
    output = notes.run_shell("snakemake data/tokenizers/gpt2/tokenizer.json", fails=True)
    assert "is not in the cache" in output


def test_printed_commands_write_the_same_artifacts_without_snakemake(notes, tmp_path):
    reference = notes.copy(tmp_path / "reference")
    reference.run_shell("snakemake split")
    commands = re.findall(
        r"^Shell command: (.*) --stamp ", notes.run_shell("snakemake -np split"), re.M
    )
    assert "tokenmill split data/deduplicated" in commands[-1]
    for command in commands:
        notes.run_shell(command)
    shutil.rmtree(reference / "data/split/.stamps")
    assert read_file_tree(notes / "data/split") == read_file_tree(reference / "data/split")


def test_rule_that_reads_the_manifest_runs_after_resharding(project):
    append_rules(project, COUNT_RULE)
    project.set_param("user", {"label": "uno"})
    project.run_shell("snakemake count.json --config flag=dos")
    assert (project / "label.txt").read_text() == "uno dos\n"
    shard_count = len(json.loads((project / "count.json").read_text())["shards"])
    project.set_param("shard.max_tokens", 200_000)
    assert "shard.train" in project.run_jobs("snakemake count.json --config flag=dos")
    assert len(json.loads((project / "count.json").read_text())["shards"]) > shard_count


@pytest.mark.parametrize(
    ("form", "driver"),
    [
        ("file", "dvc repro extract"),
        ("wildcard", "snakemake extract"),
        ("directory", "snakemake extract"),
    ],
)
def test_rule_writes_a_file_that_a_source_reads(notes, form, driver):
    path, output, target = SCRUB_RULES[form]
    shell = f"mkdir -p clean; tr -d x < {{input}} > {target}"
    append_rules(notes, f'rule scrub:\n input: "a.txt"\n output: {output}\n shell: "{shell}"\n')
    notes.set_param("sources.notes.paths", [path])
    for word in ("primera", "segunda"):
        (notes / "a.txt").write_text(f"xx{word} {SENTENCE}")
        assert notes.run_jobs(driver) == {"extract.notes"}
        [document] = load_documents(notes / "data/extracted")
        assert document.text == f"{word} {SENTENCE}"
    assert "Nothing to be done" in notes.run_shell("snakemake extract")


def test_wildcard_outputs_that_another_rule_requests_are_built_before_the_source(notes):
    rules = """
rule convert:
    input: "original/{name}.in"
    output: "clean/{name}.txt"
    shell: "cp {input} {output}"
rule convert_all:
    input: expand("clean/{name}.txt", name=glob_wildcards("original/{name}.in").name)
"""
    append_rules(notes, rules)
    notes.set_param("sources.notes.paths", ["clean"])
    (notes / "original").mkdir()
    for count in (1, 2):
        (notes / f"original/{count}.in").write_text(SENTENCE)
        notes.run_shell("snakemake extract")
        assert len(load_documents(notes / "data/extracted")) == count


def test_rule_reruns_if_documents_change_and_their_counts_do_not(notes):
    rule = 'rule mine:\n input: "data/extracted/notes/_ledger.json"\n output: touch("out")\n'
    append_rules(notes, rule)
    notes.set_param("sources.notes.paths", ["a.txt"])
    for word in ("uno", "dos"):
        (notes / "a.txt").write_text(f"{word} {SENTENCE}")
        assert "rule mine" in notes.run_shell("snakemake extract && snakemake out")


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('input: "data/shards/train"', "use `input: rules.shard.output`"),
        ('input: "./data/split/train/_ledger.json", rules.dedup.output', "rules.split.output"),
        ('output: "data/tokenizers/{name}/vocab.txt"', "among the files of the stage train"),
        ('input: "data/shards/{split}/_manifest.json"\n output: "results/{split}.txt"', None),
    ],
)
def test_rule_cannot_use_a_stages_files_without_depending_on_it(notes, body, message):
    append_rules(notes, f"rule mine:\n {body}\n")
    assert (message or "dry-run") in notes.run_shell("snakemake -n fetch", fails=bool(message))


def test_errors_of_snakemake_and_of_user_rules_are_shown(notes):
    append_rules(notes, 'rule broken:\n output: "out"\n shell: "exit 3"\n')
    assert "exit status 3" in notes.run_shell("tokenmill run broken", fails=True)
    assert "No rule to produce other" in notes.run_shell("tokenmill run other", fails=True)


def test_dvc_runs_the_rules_that_all_lists(project):
    snakefile = (project / "Snakefile").read_text() + '        "out.txt",\n'
    rule = 'rule mine:\n input: "results/metrics.json"\n output: "out.txt"\n'
    rule += ' shell: "echo {} > out.txt"\n'
    for value in "12":
        (project / "Snakefile").write_text(snakefile + rule.format(value))
        assert project.run_jobs("dvc repro") == set()
        assert (project / "out.txt").read_text() == f"{value}\n"
    assert project.run_shell("git status --porcelain dvc.lock") == ""


def test_plugin_code_is_in_the_key_and_its_drops_are_reported(project):
    plugin = """from tokenmill.plugins import DocumentFilter, register_filter

@register_filter("odd_length")
class OddLength(DocumentFilter):
    def should_keep(self, document):
        return len(document.text) % {} != 1
"""
    (project / "mine.py").write_text(plugin.format(2))
    project.set_param("plugins", ["mine.py"])
    assert not project.run_jobs("tokenmill run") & {"extract.large", "extract.small", "train.gpt2"}
    assert "odd length" in (project / "results/report.html").read_text().replace("_", " ")
    assert "odd_length" in project.run_shell("tokenmill dropped data/filtered")
    (project / "mine.py").write_text(plugin.format(3))
    assert project.run_jobs("dvc repro filter") == {"filter.large", "filter.small"}


def test_progress_messages_are_not_in_the_key(notes, tmp_path):
    for name in ("src", "workflow/rules", "workflow/envs"):
        shutil.copytree(ROOT / name, tmp_path / "code" / name)
    notes.environment["PYTHONPATH"] = str(tmp_path / "code/src")
    notes.set_param("sources.wiki", {"kind": "wikipedia", "paths": ["workflow/sample/wikipedia"]})
    notes.run_shell("tokenmill keys")
    keys = read_file_tree(notes / "data/keys")
    [progress] = (tmp_path / "code/src").rglob("progress.py")
    progress.write_text(progress.read_text() + '\nMESSAGE = "changed"\n')
    extract = tmp_path / "code/src/tokenmill/sources/wikipedia/extract.py"
    extract.write_text(extract.read_text().replace('"extract {source}"', '"render {source}"'))
    assert "render {source}" in extract.read_text()
    notes.run_shell("tokenmill keys")
    assert read_file_tree(notes / "data/keys") == keys


@pytest.mark.extended
def test_skipped_files_are_named_by_each_driver_and_the_report(project):
    (project / "texts").mkdir()
    shutil.move(project / "raw/small.jsonl", project / "texts")
    project.set_param("sources.small.paths", ["texts"])
    for count, driver in enumerate(["tokenmill run", "snakemake", "dvc repro"], 2):
        for index in range(count):
            (project / f"texts/{index}.pdf").write_text("%PDF")
        message = f"skipped {count} files of unsupported type (.pdf: {count})"
        assert message in project.run_shell(driver)
        assert message in (project / "results/report.html").read_text()


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("filter.languages", "de", r"filter dropped all 8 .*'es'\); check filter.languages"),
        ("sources.blank", {"kind": "text", "paths": "blank.txt"}, "'blank' yields no documents"),
    ],
)
def test_empty_source_or_corpus_fails_with_its_cause(notes, key, value, message):
    (notes / "blank.txt").write_text("\n")
    notes.set_param(key, value)
    assert re.search(message, notes.run_shell("tokenmill run dedup", fails=True).splitlines()[-1])


def test_raw_files_are_read_with_their_field_and_encoding(notes):
    record = json.dumps({"body": "привет " * 50}, ensure_ascii=False)
    (notes / "own.jsonl").write_text(record, "koi8-r")
    raw = {"files": "own.jsonl", "field": "body", "encoding": "koi8-r"}
    notes.set_param("tokenizers", {"main": {"model": "word", **raw}})
    notes.set_param("evaluate", {"baseline": "main", **raw})
    notes.run_shell("tokenmill run evaluate")
    evaluation = json.loads((notes / "data/evaluation/evaluation.json").read_bytes())
    measured = evaluation["tokenizers"]["main"]["files"]["own.jsonl"]
    assert (measured["tokens"], measured["unknown_rate"]) == (50, 0)


def test_inspect_shows_the_stages_that_a_run_would_redo(project):
    assert "outdated" not in project.run_shell("tokenmill inspect")
    project.set_param("sources.small", None)
    project.run_shell("tokenmill run filter")
    [stages] = re.findall(
        r"^outdated +(.*)", project.run_shell("COLUMNS=200 tokenmill inspect"), re.M
    )
    assert stages == "dedup, split, train, evaluate, shard, embed, report"


@pytest.mark.extended
def test_unavailable_tokenizer_is_retried(project, tmp_path):
    """The second run finds the tokenizer in the Hub's cache, as after a successful download."""
    assert (project / "data/tokenizers/gpt2/unavailable.json").exists()
    repository = tmp_path / "hub/models--openai-community--gpt2"
    (repository / "refs").mkdir(parents=True)
    (repository / "refs/main").write_text("0" * 40)
    shutil.copytree(project / "data/tokenizers/main", repository / "snapshots" / ("0" * 40))
    with Server() as hub:
        project.environment |= {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_ENDPOINT": hub.url}
        project.environment |= {"HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
        assert project.run_jobs("dvc repro") == {"train.gpt2", "evaluate", "report"}
    assert not (project / "data/tokenizers/gpt2/unavailable.json").exists()
    assert not (project / "data/set-aside").exists()
