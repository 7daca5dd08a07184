import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from support import run_tokenmill, write_documents

from tokenmill.cli import app
from tokenmill.corpus.split.settings import SplitSettings
from tokenmill.corpus.split.stage import split_documents


def test_help_imports_no_heavy_library():
    code = "import sys, tokenmill.cli; print(*sys.modules)"
    loaded_modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pyarrow", "pydantic", "tokenizers", "rich", "tqdm"}.isdisjoint(loaded_modules)


@pytest.mark.parametrize("command", ["train", "shard -t absent.json"])
def test_split_root_is_rejected_as_training_input(command, tmp_path):
    documents = write_documents(tmp_path / "documents", ["uno", "dos", "tres"])
    split_documents([documents], tmp_path / "split", SplitSettings())
    arguments = [*command.split(), str(tmp_path / "split"), "-o", str(tmp_path / "out")]
    assert "contains the validation text too" in str(CliRunner().invoke(app, arguments).exception)
    assert not (tmp_path / "out").exists()


def test_train_expands_tilde_and_accepts_an_output_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "a.txt").write_text("hola hola")
    run_tokenmill("train", "a.txt", "--model", "word", "--out=~/es", cwd=tmp_path)
    assert (tmp_path / "es/tokenizer.json").is_file()


def test_closed_stdout_pipe_prints_no_error(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    (tmp_path / "a.txt").write_text("hola")
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    command = [sys.executable, "-m", "tokenmill", "extract", "text", "a.txt", "-o", "out"]
    result = subprocess.run(command, cwd=tmp_path, stdout=write_fd, stderr=subprocess.PIPE)
    os.close(write_fd)
    assert result.stderr == b""
    assert (tmp_path / "out/part-00000.parquet").exists()


@pytest.mark.parametrize("module", ["tokenmill.cli.run", "tokenmill.pipeline.stamping"])
def test_sigint_outside_click_prints_no_traceback(tmp_path, module):
    """The signal arrives while the CLI is imported, or while a job starts."""
    script = f"""
import runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt_import(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt_import)
runpy.run_module("tokenmill", run_name="__main__")
"""
    command = [sys.executable, "-c", script, "report", "--stamp", "trigger.json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stderr.strip()) == (1, "Aborted!")
