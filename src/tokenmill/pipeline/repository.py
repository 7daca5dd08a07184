"""What DVC requires of a project's git repository, and the repair of a truncated dvc.lock."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from itertools import batched, chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.stages import STAGES
from tokenmill.utils.atomic import create_atomic_file

#: DVC refuses to run if git ignores dvc.yaml or dvc.lock; a clone needs the other files too.
VERSIONED_FILES = ("dvc.yaml", "dvc.lock", "params.yaml", "sources.lock", ".dvc")
_MD5_HEX_LENGTH = 32


def check_repository(project: Path = Path(), *, strict: bool = False) -> None:
    """Print a warning for each condition under which `dvc repro` fails, with its remedy.

    Snakemake is not affected by them. With `strict`, for commands that only DVC calls, a symbolic
    link that DVC cannot use raises `TokenmillError`; ignore rules are checked by DVC itself.
    """
    if (git_root := find_git_root(project)) is None:
        return
    link_problems = _describe_external_links(project, git_root)
    if strict and link_problems:
        raise TokenmillError("\n".join(link_problems))
    for problem in link_problems + _describe_ignored_files(project):
        print(f"warning: {problem}", file=sys.stderr)


def find_git_root(project: Path) -> Path | None:
    """Return the root of the work tree that contains `project`, or None."""
    output = _run_git(project, "rev-parse", "--show-toplevel")
    return Path(output.removesuffix("\n")).resolve() if output else None


def find_ignore_rules(project: Path, paths: Iterable[str]) -> dict[str, str]:
    """Map each of `paths` that git ignores to the rule, formatted as `file:line: pattern`."""
    arguments = ("check-ignore", "--no-index", "--verbose", "--stdin", "-z")
    fields = _run_git(project, *arguments, stdin="\0".join(paths)).split("\0")[:-1]
    return {
        path: f"{file}:{line_number}: {pattern}"
        for file, line_number, pattern, path in batched(fields, 4, strict=True)
        if not pattern.startswith("!")
    }


def is_directory_ignored(project: Path) -> bool:
    """Return whether an enclosing repository ignores `project`, which no negation in it undoes."""
    directory = project.resolve()
    is_root = find_git_root(directory) == directory
    return not is_root and bool(find_ignore_rules(directory.parent, [f"./{directory.name}"]))


def _describe_ignored_files(project: Path) -> list[str]:
    rules = find_ignore_rules(project, VERSIONED_FILES)
    if rules and is_directory_ignored(project):
        return [
            f"git ignores the project directory ({next(iter(rules.values()))}), so `dvc repro` "
            "fails; run `git init` in the project, or delete that rule"
        ]
    return [
        f"git ignores {path} ({rule}), which `dvc repro` needs under version control; "
        f"add the line !/{path} to the project's .gitignore, or delete that rule"
        for path, rule in rules.items()
    ]


def _describe_external_links(project: Path, git_root: Path) -> list[str]:
    parents = sorted({output.parent for stage in STAGES.values() for output in stage.owned_paths})
    return [
        f"{parent} is a symbolic link to {target}, outside the git repository, where `dvc repro` "
        "cannot version outputs (`tokenmill run` works); move the whole project to that disk, or "
        f"replace the link with a directory and bind-mount {target} on it"
        for parent in parents
        if not (target := (project / parent).resolve()).is_relative_to(git_root)
    ]


def repair_dvc_lock(project: Path = Path()) -> None:
    """Restore from git, or else remove, a dvc.lock that a killed DVC left empty or truncated.

    Does nothing while DVC runs in `project`, or if the file has merge conflict markers.
    """
    lock_path, dvc_state = project / "dvc.lock", project / ".dvc/tmp"
    if not (lock_path.is_file() and _is_truncated(lock_path.read_text("utf-8", "replace"))):
        return
    # DVC holds this lock while it writes dvc.lock, and releases it while a stage's command runs.
    with suppress(Timeout), FileLock(dvc_state / "lock", blocking=False):
        if _has_running_stage(dvc_state) or not _is_truncated(
            lock_path.read_text("utf-8", "replace")
        ):
            return
        backup_path = dvc_state / "dvc.lock.truncated"
        shutil.copyfile(lock_path, backup_path)
        indexed_text = _run_git(project, "show", ":./dvc.lock")
        if _is_truncated(indexed_text):
            lock_path.unlink()
            action = "removed it, because git has no valid version"
        else:
            with create_atomic_file(lock_path) as temporary_path:
                temporary_path.write_text(indexed_text, "utf-8")
            action = "restored it from git"
        print(
            f"{lock_path} was empty or truncated, as after an interrupted `dvc repro`; {action}. "
            f"A copy is in {backup_path}",
            file=sys.stderr,
        )


def _has_running_stage(dvc_state: Path) -> bool:
    """Return whether a live process is registered in DVC's table of read and write locks."""
    import psutil

    try:
        table = json.loads((dvc_state / "rwlock").read_bytes())
    except FileNotFoundError, ValueError:
        return False
    owners = [*table.get("write", {}).values(), *chain(*table.get("read", {}).values())]
    for owner in owners:
        with suppress(psutil.NoSuchProcess):
            if psutil.Process(owner["pid"]).status() != psutil.STATUS_ZOMBIE:
                return True
    return False


def _is_truncated(lock_text: str) -> bool:
    """Return whether `lock_text` is not a complete dvc.lock and has no merge conflict markers."""
    if re.search(r"^(?:<{7}|={7}|>{7})", lock_text, re.MULTILINE):
        return False
    try:
        lock = YAML(typ="safe").load(lock_text)
        return not (
            lock["schema"] and all(map(_is_complete_stage, lock.get("stages", {}).values()))
        )
    except YAMLError, TypeError, KeyError, AttributeError:
        return True


def _is_complete_stage(stage: dict[str, Any]) -> bool:
    entries = [*stage.get("deps", []), *stage.get("outs", [])]
    return (
        bool(stage["cmd"])
        and all(_is_complete_entry(entry) for entry in entries)
        and all(isinstance(values, dict) for values in stage.get("params", {}).values())
    )


def _is_complete_entry(entry: dict[str, Any]) -> bool:
    has_partial_md5 = "md5" in entry and len(str(entry["md5"])) < _MD5_HEX_LENGTH
    return "path" in entry and None not in entry.values() and not has_partial_md5


def _run_git(project: Path, *arguments: str, stdin: str = "") -> str:
    """Return the standard output of git, which is empty if git fails or is not installed."""
    if not shutil.which("git"):
        return ""
    return subprocess.run(
        ["git", *arguments],
        cwd=project,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    ).stdout
