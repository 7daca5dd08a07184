"""The template, and tokenmill as users install it."""

import json
import shutil
import site
import subprocess
import sys

import pytest
import uv
from ruamel.yaml import YAML
from support import ROOT, read_file_tree, run_tokenmill

from tokenmill.pipeline.project import create_project, get_gitignore_patterns
from tokenmill.pipeline.stages import STAGES


def test_dvc_yaml_versions_each_stages_outputs_and_requires_no_optional_section():
    stages = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]
    assert list(stages) == ["keys", *STAGES]
    for name, stage in STAGES.items():
        assert stages[name]["cmd"].startswith(f"tokenmill run {name}")
        assert f"data/keys/{name}" in stages[name]["deps"]
        assert stages[name]["outs"] == [{str(p): {"persist": True}} for p in stage.owned_paths]
        assert stages[name].get("params", ["sources"]) == ["sources"]


def test_git_ignores_what_a_run_writes():
    assert set(get_gitignore_patterns()) <= set((ROOT / ".gitignore").read_text().splitlines())


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    done = run_tokenmill("init", tmp_path)
    assert done.returncode
    assert "params.yaml: already exists" in done.stderr
    assert read_file_tree(tmp_path) == {"params.yaml": b"mine"}


@pytest.mark.parametrize(("ignore", "own_repository"), [("*.tmp", False), ("/demo", True)])
def test_init_joins_an_enclosing_repository_unless_ignored(empty, tmp_path, ignore, own_repository):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    (tmp_path / ".gitignore").write_text(ignore)
    create_project(empty.directory)
    assert (empty / ".git").exists() == own_repository
    assert empty.run_shell("dvc config core.analytics").strip() == "false"


def test_run_outside_a_project_suggests_init(tmp_path):
    done = run_tokenmill("run", cwd=tmp_path)
    assert done.returncode
    assert "tokenmill init" in done.stderr


def copy_compiled_kernels(source_root, target_root):
    """Copy Numba's caches, with the modification times of the modules that validate them."""
    for path in source_root.rglob("*.py"):
        target = target_root / path.relative_to(source_root)
        shutil.copystat(path, target)
        for cache_path in path.parent.glob(f"__pycache__/{path.stem}.*.nb[ci]"):
            (target.parent / "__pycache__").mkdir(exist_ok=True)
            shutil.copy(cache_path, target.parent / "__pycache__")


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_installed_from_git_it_runs_the_sample_offline(empty, tmp_path):
    """uv builds a wheel from the URL. The dependencies are borrowed from this environment."""
    source, venv = tmp_path / "source", tmp_path / "venv"
    list_command = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(list_command, cwd=ROOT, text=True).splitlines():
        if (ROOT / name).exists():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes((ROOT / name).read_bytes())
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    empty.directory.mkdir()
    empty.environment["PATH"] = f"{venv / 'bin'}:{empty.environment['PATH']}"
    empty.environment.pop("PYTHONPATH", None)
    empty.run_shell(f"cd {source} && git init -q && git add . && git commit -qm all")
    install = f"{uv.find_uv_bin()} pip install --python {venv} --no-deps --no-build-isolation"
    empty.run_shell(f"{install} --no-cache git+{source.as_uri()} && rm -rf {source}")
    copy_compiled_kernels(ROOT / "src", packages)

    empty.run_shell("tokenmill init && git add . && git commit -qm start")
    assert (
        empty.run_shell("tokenmill run").splitlines()[-1]
        == f"Report: {empty / 'results/report.html'}"
    )
    assert empty.run_shell("git status --porcelain") == ""
    assert empty.run_jobs("dvc repro extract") == set()
    metrics = json.loads((empty / "results/metrics.json").read_text())
    assert metrics["corpus"]["dedup"]["dropped_bytes"] > 0
    assert metrics["corpus"]["filter"]["dropped_bytes"] > 0
    assert metrics["tokenizers"]["main"]["bytes_per_token"] > 2.5
    assert metrics["embedding"]["tokens_per_second"] > 0


def test_ascii_terminal_gets_escapes(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert r"a\xf1o" in run_tokenmill("init", tmp_path / "año").stdout
