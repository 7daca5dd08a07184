"""Creating a project directory from the template."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.paths import DOWNLOADS, KEYS, LOGS, SET_ASIDE
from tokenmill.pipeline.presets import render_params, select_preset
from tokenmill.pipeline.repository import (
    VERSIONED_FILES,
    check_repository,
    find_git_root,
    find_ignore_rules,
    is_directory_ignored,
)
from tokenmill.pipeline.stages import STAGES

_PACKAGE = Path(__file__).parents[1]
_CHECKOUT = _PACKAGE.parents[1]
#: A wheel contains a copy of the template files. An editable install uses the checkout's.
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").is_dir() else _CHECKOUT
RULES = TEMPLATE / "workflow/rules/main.smk"
TEMPLATE_ENTRIES = (
    "Snakefile",
    "params.yaml",
    "dvc.yaml",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "profiles",
)
SAMPLE = "workflow/sample"


def get_gitignore_patterns() -> list[str]:
    """Return the patterns of the outputs, which DVC versions, and of temporary files."""
    outputs = [path for stage in STAGES.values() for path in stage.owned_paths]
    unversioned = [".snakemake", LOGS, "dvc_plots", KEYS, SET_ASIDE, DOWNLOADS, "data/.scratch-*"]
    return [f"/{path}" for path in [*unversioned, *outputs]]


def create_project(
    directory: Path,
    preset: str | None = None,
    language: str | None = None,
    source_paths: Mapping[str, Sequence[Path]] | None = None,
    contact: str | None = None,
) -> None:
    """Copy the template into `directory`, overwriting no file, and prepare git for DVC.

    `source_paths` maps a source kind to local files and directories; `contact` is `fetch.contact`.
    """
    formatted_paths = {
        kind: [_format_source_path(path, directory) for path in paths]
        for kind, paths in (source_paths or {}).items()
    }
    selected_preset = select_preset(TEMPLATE, preset, language, formatted_paths)
    params_text = render_params(TEMPLATE, selected_preset, contact)
    entries = TEMPLATE_ENTRIES if selected_preset.changes else (*TEMPLATE_ENTRIES, SAMPLE)
    relative_paths = [
        path.relative_to(TEMPLATE)
        for entry in entries
        for path in [TEMPLATE / entry, *(TEMPLATE / entry).rglob("*")]
        if path.is_file()
    ]
    if directory.exists() and not directory.is_dir():
        raise TokenmillError(f"{directory}: is a file; the project path must be a directory")
    for path in relative_paths:
        if (directory / path).exists():
            raise TokenmillError(f"{directory / path}: already exists; nothing was changed")
    for path in relative_paths:
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(TEMPLATE / path, directory / path)
    (directory / "params.yaml").write_text(params_text, "utf-8")
    _append_to_gitignore(directory, get_gitignore_patterns())
    _prepare_repository(directory, relative_paths)


def _format_source_path(path: Path, project: Path) -> str:
    """Return a relative path only inside `project`: `dvc exp` runs queued jobs in a copy of it."""
    absolute_path, project_root = Path(os.path.abspath(path)), Path(os.path.abspath(project))
    if project_root.is_relative_to(absolute_path):
        raise TokenmillError(
            f"{path}: would contain the project directory; create the project outside its sources"
        )
    if not str(absolute_path).isprintable():
        raise TokenmillError(f"{str(path)!r}: has an unprintable character; rename it")
    if absolute_path.is_relative_to(project_root):
        return str(absolute_path.relative_to(project_root))
    return str(absolute_path)


def _prepare_repository(directory: Path, template_files: Sequence[Path]) -> None:
    """Ensure that `directory` is in a git repository that ignores none of the project's files."""
    if not shutil.which("git"):
        print("git is not installed: `tokenmill run` works, and DVC will after `git init`")
        return
    if find_git_root(directory) is None or is_directory_ignored(directory):
        subprocess.run(["git", "init", "--quiet"], cwd=directory, check=True)
    # Negations in the project's .gitignore override enclosing and global rules, such as *.lock.
    files = [*template_files, *map(Path, [".gitignore", *VERSIONED_FILES])]
    paths = {str(path) for file in files for path in (file, *file.parents[:-1])}
    if ignored_paths := find_ignore_rules(directory, sorted(paths)):
        _append_to_gitignore(directory, [f"!/{path}" for path in ignored_paths])
    check_repository(directory)


def _append_to_gitignore(directory: Path, patterns: Sequence[str]) -> None:
    with (directory / ".gitignore").open("a", encoding="utf-8") as gitignore:
        separator = "\n" if gitignore.tell() else ""
        gitignore.write(separator + "".join(f"{pattern}\n" for pattern in patterns))
