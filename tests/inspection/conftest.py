import shutil

import pytest
from click.testing import CliRunner
from support import ROOT

from tokenmill.cli import app
from tokenmill.errors import TokenmillError


def invoke_cli(*arguments, columns=100, is_terminal=False):
    """Return the output or the error of a command, run in this process for speed."""
    environment = {"COLUMNS": str(columns), "TERM": "xterm", "TTY_COMPATIBLE": f"{is_terminal:d}"}
    runner = CliRunner(env=environment, catch_exceptions=False)
    try:
        return runner.invoke(app, list(map(str, arguments))).output
    except TokenmillError as error:
        return f"error: {error}"


@pytest.fixture
def inspect():
    return lambda *arguments, **options: invoke_cli("inspect", *arguments, **options)


@pytest.fixture(scope="session")
def sample_project(tmp_path_factory):
    """The sample, processed up to its shards, in the workflow's directory layout."""
    root = tmp_path_factory.mktemp("project")
    for name in ("params.yaml", "Snakefile"):
        shutil.copy(ROOT / name, root)
    shutil.copytree(ROOT / "workflow/sample", root / "workflow/sample")
    sources = [("wikipedia",) * 3, ("gutenberg", "books", "books"), ("text", "text", "notes")]
    commands = [
        command
        for kind, raw, name in sources
        for command in (
            f"extract {kind} workflow/sample/{raw} --source {name} -o data/extracted/{name}",
            f"filter data/extracted/{name} -o data/filtered/{name}",
        )
    ]
    commands += [
        "dedup data/filtered -o data/deduplicated",
        "split data/deduplicated -o data/split --validation-share 0.3 --block-bytes 200",
        "train data/split/train -o data/tokenizers/main/tokenizer.json",
        *(
            f"shard data/split/{split_name} -t data/tokenizers/main -o data/shards/{split_name}"
            for split_name in ("train", "validation")
        ),
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        for command in commands:
            assert "rror" not in invoke_cli(*command.split(), "--jobs", 1)
    return root


@pytest.fixture
def project(sample_project, monkeypatch):
    monkeypatch.chdir(sample_project)
    return sample_project


@pytest.fixture
def project_copy(sample_project, tmp_path, monkeypatch):
    """A copy of the project that a test may modify."""
    monkeypatch.chdir(shutil.copytree(sample_project, tmp_path / "copy"))
    return tmp_path / "copy"
