"""Atomic output files and directories, which never replace files that the user created."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tokenmill.errors import TokenmillError

#: Entries that describe a directory's content, and are deleted when the directory is replaced.
DISPOSABLE_NAMES = {".DS_Store", ".stamps"}


@contextmanager
def create_atomic_file(path: Path) -> Iterator[Path]:
    """Yield a temporary path, and rename it to `path` unless the block raises."""
    if path.is_dir():
        raise TokenmillError(f"{path}: is a directory; expected the path of an output file")
    temporary_path = _make_sibling_path(path, "new")
    try:
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def create_atomic_directory(
    path: Path, *, marker: str, owned_patterns: Iterable[str], inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield a temporary directory, and rename it to `path` unless the block raises.

    An existing directory is replaced only if it is empty or a previous output: it contains the file
    `marker`, no file outside `owned_patterns`, and none of `inputs`.
    """
    _validate_replaceable(path, marker, [marker, *owned_patterns], inputs)
    path = path.resolve()
    temporary_path, previous_path = _make_sibling_path(path, "new"), _make_sibling_path(path, "old")
    shutil.rmtree(temporary_path, ignore_errors=True)
    temporary_path.mkdir()
    try:
        yield temporary_path
        if path.exists():
            path.rename(previous_path)
        temporary_path.rename(path)
        shutil.rmtree(previous_path, ignore_errors=True)
    finally:
        shutil.rmtree(temporary_path, ignore_errors=True)


def write_json(path: Path, value: object) -> None:
    """Write `value` as indented UTF-8 JSON, atomically."""
    with create_atomic_file(path) as temporary_path:
        temporary_path.write_bytes(json.dumps(value, ensure_ascii=False, indent=2).encode() + b"\n")


def compute_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _make_sibling_path(path: Path, label: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name}.{label}-{os.getpid()}")


def _validate_replaceable(
    directory: Path, marker: str, owned_patterns: list[str], inputs: Iterable[Path]
) -> None:
    if not directory.exists():
        return
    if not directory.is_dir():
        raise TokenmillError(f"{directory}: is a file; expected an output directory")
    resolved_directory = directory.resolve()
    if resolved_directory == Path.cwd():
        raise TokenmillError(
            f"{directory}: is the working directory; choose another output directory"
        )
    for path in inputs:
        if path.resolve().is_relative_to(resolved_directory):
            raise TokenmillError(
                f"{directory}: contains the input {path}; choose another output directory"
            )
    has_marker = (directory / marker).exists()
    for path in directory.rglob("*"):
        relative_path = Path("/", path.relative_to(directory))
        is_owned = has_marker and any(
            relative_path.match(f"/{pattern}") for pattern in owned_patterns
        )
        if not (is_owned or path.is_dir() or DISPOSABLE_NAMES.intersection(relative_path.parts)):
            raise TokenmillError(
                f"{directory}: contains {path.relative_to(directory)}, "
                "which this command did not write; choose a new or empty output directory"
            )
