"""The repository checks and the repair of dvc.lock, against the real git and DVC."""

import os
import signal
import time

import pytest
from filelock import FileLock
from support import run_tokenmill

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.repository import check_repository, repair_dvc_lock

DVC_YAML = """\
stages:
  keys:
    cmd: mkdir -p data/keys && echo key > data/keys/split && sh hook.sh
    deps: [hook.sh]
    params: [split, filter.languages]
    outs: [data/keys]
"""


def create_small_project(project):
    """Create a project whose only DVC stage is a shell command."""
    create_project(project.directory, preset="quijote")
    (project / "dvc.yaml").write_text(DVC_YAML)
    (project / "hook.sh").write_text("true")


@pytest.fixture
def reproduced(empty):
    create_small_project(empty)
    empty.run_shell("dvc repro")
    return empty


def test_init_overrides_the_ignore_rules_of_an_enclosing_repository(empty, tmp_path, capsys):
    empty.directory.mkdir()
    empty.run_shell("git init -q ..")
    (tmp_path / ".gitignore").write_text("*.lock\n*.yaml\n.dvc*\nconfig\ndata/\nprofiles\n")
    create_small_project(empty)
    (empty / "sources.lock").touch()
    empty.run_shell("dvc repro && git add .")
    expected = {"dvc.lock", "dvc.yaml", "params.yaml", "sources.lock", ".dvc/config", ".dvcignore"}
    assert {*expected, "profiles/default/profile.yaml"} <= set(
        empty.run_shell("git ls-files").split()
    )
    assert not (empty / ".git").exists()
    check_repository(empty.directory, strict=True)
    assert capsys.readouterr().err == ""


def test_later_ignore_rule_is_named_with_a_remedy_that_works(empty, capsys):
    create_small_project(empty)
    (empty / ".gitignore").write_text("/data\ndvc.l*\n")
    assert "git-ignored" in empty.run_shell("dvc repro", fails=True)
    check_repository(empty.directory)
    warning = capsys.readouterr().err
    assert "git ignores dvc.lock (.gitignore:2: dvc.l*)" in warning
    assert "add the line !/dvc.lock " in warning
    empty.run_shell("echo '!/dvc.lock' >> .gitignore && dvc repro")


def test_ignored_project_directory_needs_its_own_repository(empty, tmp_path, capsys):
    create_small_project(empty)
    empty.run_shell("mv .git .. && echo /demo > ../.gitignore")
    check_repository(empty.directory)
    [warning] = capsys.readouterr().err.splitlines()
    assert "ignores the project directory" in warning


def test_data_linked_outside_the_repository_is_reported(empty, tmp_path):
    empty.directory.mkdir()
    (tmp_path / "disk").mkdir()
    (empty / "data").symlink_to(tmp_path / "disk")
    result = run_tokenmill("init", empty.directory)
    assert result.returncode == 0
    assert f"warning: data is a symbolic link to {tmp_path / 'disk'}" in result.stderr
    with pytest.raises(TokenmillError, match="move the whole project"):
        check_repository(empty.directory, strict=True)


def test_data_linked_inside_the_repository_works(empty, capsys):
    create_small_project(empty)
    empty.run_shell("mkdir storage && ln -s storage data && dvc repro")
    check_repository(empty.directory, strict=True)
    assert capsys.readouterr().err == ""


def test_empty_lock_is_removed_or_restored_from_git(reproduced, capsys):
    lock_path = reproduced / "dvc.lock"
    expected = lock_path.read_text()
    lock_path.write_text("")
    reproduced.run_shell("dvc repro", fails=True)
    repair_dvc_lock(reproduced.directory)
    assert "removed it" in capsys.readouterr().err
    reproduced.run_shell("dvc repro && git add .")

    lock_path.write_text("")
    repair_dvc_lock(reproduced.directory)
    assert "restored it from git" in capsys.readouterr().err
    assert lock_path.read_text() == expected


def test_every_prefix_that_dvc_rejects_is_repaired(reproduced):
    from dvc.schema import COMPILED_LOCKFILE_SCHEMA
    from dvc.utils.serialize import parse_yaml

    lock_path = reproduced / "dvc.lock"
    text = lock_path.read_text()
    for length in range(len(text) + 1):
        lock_path.write_text(text[:length])
        repair_dvc_lock(reproduced.directory)
        if lock_path.exists():
            COMPILED_LOCKFILE_SCHEMA(parse_yaml(text[:length], "dvc.lock"))  # raises if invalid
    assert lock_path.read_text() == text


def test_lock_with_conflict_markers_is_kept(tmp_path):
    text = "schema: '2.0'\n<<<<<<< HEAD\nstages: {}\n=======\nstages:\n>>>>>>> other\n"
    (tmp_path / "dvc.lock").write_text(text)
    repair_dvc_lock(tmp_path)
    assert (tmp_path / "dvc.lock").read_text() == text


def test_lock_is_kept_while_dvc_holds_the_repository_lock(tmp_path):
    (tmp_path / "dvc.lock").touch()
    with FileLock(tmp_path / ".dvc/tmp/lock"):
        repair_dvc_lock(tmp_path)
    assert (tmp_path / "dvc.lock").exists()


def test_lock_is_kept_during_a_stage_and_repaired_after_a_kill(empty):
    create_small_project(empty)
    (empty / "hook.sh").write_text(": > dvc.lock; sleep 60")
    process = empty.start("exec dvc repro", start_new_session=True)
    try:
        while process.poll() is None and not (empty / "dvc.lock").exists():
            time.sleep(0.05)
        repair_dvc_lock(empty.directory)
        assert (empty / "dvc.lock").exists()
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    repair_dvc_lock(empty.directory)
    assert not (empty / "dvc.lock").exists()
