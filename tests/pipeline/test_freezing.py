"""`tokenmill freeze`, the note about moved ids, and the raw inputs of an extension."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import read_file_tree

from tokenmill.cli import app
from tokenmill.errors import TokenmillError
from tokenmill.pipeline import provenance
from tokenmill.pipeline.freezing import freeze_tokenizer, warn_about_ignored_settings
from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import Frozen, load_params
from tokenmill.pipeline.paths import PARAMS
from tokenmill.pipeline.stamps import hash_raw_inputs

SOURCES = "sources: {a: {kind: text, paths: [a.txt]}}  # mine\n"
TRAINED, FROZEN = Path("data/tokenizers/main"), Path("frozen/main")


def train_main(text):
    """Train the project's tokenizer as its job would, and return the notes."""
    Path("a.txt").write_text(text)
    arguments = ["train", "a.txt", "-o", str(TRAINED), "--jobs=1"]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stderr


@pytest.fixture
def small_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PARAMS.write_text(SOURCES)
    assert train_main("ab\nab\ncd\ncd") == ""


def test_note_counts_moved_ids_and_previous_ids_can_be_frozen(small_project):
    old_files = read_file_tree(TRAINED)
    assert train_main("ab\nab\ncd\ncd") == ""
    note = train_main("ab\nab\nbb\nbb\ncd\ncd")
    assert "1 of 259 token ids moved" in note
    assert "`tokenmill freeze main`" in note
    assert train_main("ab\nab\nbb\nbb\ncd\ncd\nxy\nxy") == ""  # only a new id
    freeze_tokenizer("main", use_previous=True)
    assert old_files.items() < read_file_tree(FROZEN).items()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "section",
    [
        "",
        "tokenizers: {main: {}}\n",
        "tokenizers:\n  other: &shared\n    seed: 0\n  main: *shared\n",
        "tokenizers:\n  main:\n    seed: 0\n",
    ],
)
@pytest.mark.slow
def test_freeze_sets_one_key_in_any_layout(section, encoding, small_project):
    PARAMS.write_text(SOURCES + section, encoding)
    before = load_params()
    freeze_tokenizer("main")
    frozen = Frozen("./frozen/main/tokenizer.json", before.tokenizers["main"].settings)
    assert load_params().tokenizers == before.tokenizers | {"main": frozen}
    assert "# mine" in PARAMS.read_text()


def test_freeze_changes_one_line_and_later_changes_get_a_warning(small_project, capsys):
    text = f"{SOURCES}tokenizers:\n  main:\n    # ñ\n    seed: 0\n    frozen: null\n\n# end\n"
    PARAMS.write_text(text, newline="\r\n")
    assert freeze_tokenizer("main") == freeze_tokenizer("main") == FROZEN / "tokenizer.json"
    assert capsys.readouterr().err.count("is already frozen") == 1
    text = text.replace("null", "frozen/main/tokenizer.json")
    assert PARAMS.read_bytes() == text.replace("\n", "\r\n").encode()
    warn_about_ignored_settings(load_params())
    assert capsys.readouterr().err == ""
    warn_about_ignored_settings(load_params({"tokenizers": {"main": {"vocab_size": 300}}}))
    assert "main is frozen, so the change of vocab_size has no effect" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "use_previous", "message"),
    [
        ("mian", False, "did you mean 'main'"),
        ("gpt2", False, "is pretrained"),
        ("main", True, "has no previous version"),
    ],
)
def test_invalid_request_changes_nothing(name, use_previous, message, small_project):
    with pytest.raises(TokenmillError, match=message):
        freeze_tokenizer(name, use_previous=use_previous)
    assert (PARAMS.read_text(), FROZEN.exists()) == (SOURCES, False)


def test_earlier_frozen_tokenizer_is_not_replaced(small_project):
    freeze_tokenizer("main")
    PARAMS.write_text(SOURCES)
    train_main("xy\nxy")
    with pytest.raises(TokenmillError, match="holds another tokenizer"):
        freeze_tokenizer("main")


def test_base_and_template_files_are_inputs_with_unpublished_paths(small_project, tmp_path):
    TRAINED.rename("base")
    Path("chat.jinja").write_text("{{ a }}")
    entry = {"extend": str(tmp_path / "base"), "chat_template": str(tmp_path / "chat.jinja")}
    params, hashes = load_params({"tokenizers": {"main": entry}}), set()
    for name in ("a.txt", "chat.jinja", "base/tokenizer.json", "base/tokenizer_config.json"):
        Path(name).write_text(Path(name).read_text() + " ")
        hashes.add(hash_raw_inputs(JobTable(params).jobs["train.main"]))
    assert len(hashes) == 4
    assert str(tmp_path) not in json.dumps(provenance.get_all_settings(params))


def test_frozen_tokenizer_keeps_its_ids_in_the_workflow(project):
    old_files = read_file_tree(project / TRAINED)
    project.set_param("tokenizers.main.sources", ["small"])
    output = project.run_shell("dvc repro train")
    assert " of 600 token ids moved" in output
    project.run_shell("tokenmill freeze main --previous")
    project.set_param("tokenizers.main.vocab_size", 500)
    assert "vocab_size has no effect" in project.run_shell("tokenmill run train")
    assert read_file_tree(project / TRAINED) == old_files
