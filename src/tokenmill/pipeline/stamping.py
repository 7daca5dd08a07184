"""The `--stamp` option, with which a command runs as a job of the workflow.

The job protects the user's files among its outputs, runs, deletes its outdated files, and writes
its stamp last. A kill at any point leaves a missing or invalid stamp, so the job runs again.
"""

import filecmp
import glob
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from tokenmill.errors import TokenmillError, format_error
from tokenmill.pipeline import stamps
from tokenmill.pipeline.hash_cache import HashCache, read_json
from tokenmill.pipeline.job import STAGE_JOB, Job
from tokenmill.pipeline.locks import acquire_job_lock
from tokenmill.pipeline.paths import FAILURES, SET_ASIDE
from tokenmill.pipeline.stages import PHASE_STAGES
from tokenmill.utils import progress
from tokenmill.utils.atomic import DISPOSABLE_NAMES, write_json
from tokenmill.utils.formatting import format_bytes
from tokenmill.utils.usage import measure_usage

#: A changed file with one of these suffixes is corrupt, not edited, so it is not set aside.
BINARY_SUFFIXES = (".arrow", ".parquet", ".zst")


def run_stamped(command: Callable[[], object], trigger_path: Path, inputs: Sequence[str]) -> None:
    """Run `command` as the job that `trigger_path` describes, unless its stamp is valid.

    Snakemake also schedules jobs with a valid stamp: those that finished after their run was
    killed, and those whose input was rebuilt with the same content.
    """
    if not (trigger := read_json(trigger_path)):
        raise TokenmillError(f"{trigger_path}: not a trigger file; omit --stamp")
    job = Job.from_json(trigger["job"])
    progress.job_name = job.name if job.name != STAGE_JOB else ""
    lock, failure_path = acquire_job_lock(job.label), FAILURES / job.label
    try:
        message = f"error: {job.label} was killed, ran out of memory or crashed; see {job.log_path}"
        write_json(failure_path, {"message": message})
        _remove_temporary_files(job)
        if trigger["is_forced"] or not stamps.is_stamp_valid(job):
            _set_aside_foreign_files(job)  # a file that the user added may be the only difference
            if trigger["is_forced"] or not stamps.is_stamp_valid(job):
                _run_job(job, command, inputs)
        if job.partition_count and job.name == STAGE_JOB:
            # This includes the stamps, and what an interrupted run wrote in other partitions.
            shutil.rmtree(PHASE_STAGES[job.stage_name].directory, ignore_errors=True)
        failure_path.unlink(missing_ok=True)
    except (TokenmillError, OSError) as error:
        if isinstance(error, OSError) and not error.filename:  # as after a failed write
            error.filename = job.directory
        with suppress(OSError):
            write_json(failure_path, {"message": format_error(error)})
        raise
    finally:
        progress.job_name = ""
        lock.release()


def _run_job(job: Job, command: Callable[[], object], inputs: Sequence[str]) -> None:
    raw_hash, old_stamps = stamps.hash_raw_inputs(job), _list_old_stamps(job)
    old_files = {path: _get_identity(path) for path in stamps.list_owned_files(job)}
    if job.stage_name == "fetch" and job.name != STAGE_JOB:
        old_files = {}  # `tokenmill fetch` reuses files in place, and deletes the others itself
    elif job.output_names and not all(map(Path.exists, job.outputs)):
        _remove_unchanged_files(job, old_files)  # a command replaces only a complete output
    usage = measure_usage(command)
    _remove_unchanged_files(job, old_files)
    stamp = stamps.compute_stamp(job, inputs)
    if stamp["raw"] != raw_hash:
        settings = ", ".join(raw_input.setting for raw_input in job.raw_inputs)
        raise TokenmillError(f"{settings}: a file changed while it was being read; run again")
    write_json(job.stamp_path, stamp)
    for path in set(old_stamps) - {job.stamp_path}:
        path.unlink(missing_ok=True)
    _remove_redundant_copies(job)
    if job.has_command:
        usage.save(job.usage_path)
        cost = f"{usage.seconds:.1f} s, with {format_bytes(usage.peak_bytes)} of memory"
        print(f"{job.label}: wrote {job.directory} in {cost}")


def _list_old_stamps(job: Job) -> list[Path]:
    """Return the job's stamps; for a stage job, also those of jobs that no longer exist."""
    paths = job.stage.stamp_directory.glob("[!.]*")
    if job.name == STAGE_JOB:
        return [path for path in paths if path.stem not in job.members]
    return [path for path in paths if path.stem == job.name]


def _remove_temporary_files(job: Job) -> None:
    """Delete the temporary paths that `utils.atomic` leaves when its process is killed."""
    directory = job.directory.resolve()
    pattern = ".{}.[no][el][wd]-[0-9]*"
    paths = [
        *directory.parent.glob(pattern.format(glob.escape(directory.name))),
        *job.stage.stamp_directory.glob(pattern.format(glob.escape(job.stamp_path.name))),
        *directory.glob(pattern.format("*")),
    ]
    if job.name == STAGE_JOB:
        paths += directory.glob(".scratch-*")
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def _set_aside_foreign_files(job: Job) -> None:
    """Move the files that no stamp lists with their current hash, since the user may need them."""
    stamped_files = {
        (job.stage.directory / name, entry["sha256"])
        for stamp_path in _list_old_stamps(job)
        for name, entry in stamps.read_stamp_files(stamp_path).items()
    }
    binary_paths = {path for path, _ in stamped_files if path.suffix in BINARY_SUFFIXES}
    cache = HashCache(job.label)
    foreign_paths = [
        path
        for path in stamps.list_owned_files(job)
        if path not in binary_paths and (path, cache.hash_file(path)) not in stamped_files
    ]
    if not (job.members or job.stage.only):  # the command may replace the whole directory
        hidden = {*job.directory.glob(".*"), *job.directory.glob("[!.]*/.*")}
        foreign_paths += (path for path in sorted(hidden) if path.name not in DISPOSABLE_NAMES)
    for path in foreign_paths:
        target = _get_set_aside_path(path)
        while target.exists():
            target = target.with_stem(f"{target.stem}+")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, target)
        _remove_empty_parents(path, job.stage.directory)
        print(f"moved {path} to {target}: no stamp lists it with this hash", file=sys.stderr)


def _remove_redundant_copies(job: Job) -> None:
    """Delete the set-aside files that equal an output: a job that is killed leaves no stamp."""
    for path in stamps.list_owned_files(job):
        copy = _get_set_aside_path(path)
        if copy.is_file() and filecmp.cmp(path, copy, shallow=False):
            copy.unlink()
            _remove_empty_parents(copy, SET_ASIDE.parent)


def _remove_unchanged_files(job: Job, identities: dict[Path, tuple[int, ...]]) -> None:
    for path, identity in identities.items():
        if path.exists() and _get_identity(path) == identity:
            path.unlink()
            _remove_empty_parents(path, job.stage.directory)


def _remove_empty_parents(path: Path, root: Path) -> None:
    with suppress(OSError):  # the first directory that is not empty
        for directory in path.parents[: -len(root.parts) - 1]:
            directory.rmdir()


def _get_identity(path: Path) -> tuple[int, ...]:
    stat = path.stat()
    return stat.st_ino, stat.st_mtime_ns, stat.st_size


def _get_set_aside_path(path: Path) -> Path:
    return SET_ASIDE / path.relative_to(path.parts[0])
