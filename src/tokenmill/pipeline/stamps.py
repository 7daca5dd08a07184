"""Stamps: the record of what a job read and wrote, stored inside its stage's DVC output.

A stamp has the job's key, a hash of its raw files, the hashes of its inputs' stamps, and the size
and hash of each file that it wrote. It has no timestamp and no absolute path, so it stays valid
through `dvc checkout` and in a clone. It names its own inputs, so a check needs no DAG.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tokenmill.pipeline.hash_cache import HashCache, hash_value, read_json
from tokenmill.pipeline.job import STAGE_JOB, Job
from tokenmill.pipeline.stages import PAGES, STAGES

Stamp = dict[str, Any]


def is_stamp_valid(job: Job) -> bool:
    """Return whether the job's stamp matches its key, its inputs and its files on disk."""
    stamp = read_json(job.stamp_path)
    return stamp.get("key") == job.key and stamp == compute_stamp(job, stamp.get("inputs", ()))


def compute_stamp(job: Job, input_paths: Iterable[str]) -> Stamp:
    with HashCache(job.label) as cache:
        files = {
            str(path.relative_to(job.stage.directory)): {
                "bytes": path.stat().st_size,
                "sha256": cache.hash_file(path),
            }
            for path in list_owned_files(job)
        }
    stamp_paths = {path: find_stamp(Path(path)) for path in input_paths}
    inputs = {path: hash_value(read_json(stamp)) for path, stamp in stamp_paths.items() if stamp}
    return {"key": job.key, "raw": hash_raw_inputs(job), "inputs": inputs, "files": files}


def hash_raw_inputs(job: Job) -> str:
    hashes = (raw_input.hash_files() for raw_input in job.raw_inputs)
    return hash_value([{file.origin: sha256 for file, sha256 in group.items()} for group in hashes])


def find_stamp(output: Path) -> Path | None:
    """Return the stamp of the job that writes `output`; None for a raw or temporary file."""
    for stage in STAGES.values():
        if output.parent == stage.stamp_directory:
            return output
        if any(map(output.is_relative_to, stage.owned_paths)):
            name = output.relative_to(stage.directory).parts[0]
            if name == PAGES.directory.name:
                return None
            stamp = stage.stamp_directory / f"{name}.json"
            return stamp if stamp.exists() else stamp.with_stem(STAGE_JOB)
    return None


def read_stamp_files(stamp_path: Path) -> dict[str, Any]:
    """Return the size and hash of each file, by its path relative to the stage's directory."""
    return dict(read_json(stamp_path).get("files", {}))


def list_owned_files(job: Job) -> list[Path]:
    """Return the files that `job` may replace, except hidden ones and symlinked directories."""
    roots = job.stage.owned_paths if job.name == STAGE_JOB else [job.directory]
    excluded = {job.stage.stamp_directory, *(job.directory / name for name in job.members)}
    return sorted(_iter_files(roots, excluded))


def _iter_files(paths: Iterable[Path], excluded: set[Path]) -> Iterator[Path]:
    for path in paths:
        if path in excluded:
            continue
        if path.is_dir():
            children = (child for child in path.iterdir() if not child.name.startswith("."))
            unlinked = (child for child in children if not (child.is_symlink() and child.is_dir()))
            yield from _iter_files(unlinked, excluded)
        elif path.exists():
            yield path
