"""When `make gpu-check` records the kernels as verified. Its subprocesses are simulated."""

import json
import subprocess
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from support import ROOT

from tokenmill.embedding.verification import compute_source_hash


@pytest.fixture
def script(tmp_path, monkeypatch):
    spec = spec_from_file_location("gpu_check", ROOT / "scripts/gpu_check.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    module.INPUTS, module.version = tmp_path, lambda name: "1.0"
    module.RECORD_PATH, module.OUTPUT_PATH = tmp_path / "record.json", tmp_path / "figures.json"
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "GPU")
    return module


def simulate_commands(monkeypatch, failing_word=None, errors=None):
    def run_command(command, cwd, env):
        assert "TRITON_INTERPRET" not in env
        output = json.dumps({"errors": errors or {}})
        if "pytest" in command:
            output = '<testsuites><testsuite tests="5" skipped="1"/></testsuites>'
        Path(command[-1].removeprefix("--junit-xml=")).write_text(output)
        return SimpleNamespace(returncode=int(failing_word in command))

    monkeypatch.setenv("TRITON_INTERPRET", "1")
    monkeypatch.setattr(subprocess, "run", run_command)


def test_passing_check_records_the_hash_and_the_figures(script, monkeypatch):
    simulate_commands(monkeypatch)
    script.main()
    assert json.loads(script.RECORD_PATH.read_text())["sha256"] == compute_source_hash()
    assert json.loads(script.OUTPUT_PATH.read_text())["tests"] == {"passed": 4, "skipped": 1}


@pytest.mark.parametrize(
    ("failing_word", "errors"),
    [("pytest", {}), ("bench-embed", {}), ("bench-model", {}), (None, {"triton": "no compiler"})],
)
def test_failing_check_records_nothing(script, monkeypatch, failing_word, errors):
    simulate_commands(monkeypatch, failing_word, errors)
    with pytest.raises(SystemExit, match="failed"):
        script.main()
    assert not script.RECORD_PATH.exists()


def test_host_without_a_gpu_records_nothing(script, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit, match="detects no CUDA device"):
        script.main()
    assert not script.RECORD_PATH.exists()
