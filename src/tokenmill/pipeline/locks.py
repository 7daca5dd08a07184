"""File locks for runs and jobs. The kernel releases them when their process dies."""

import sys

from filelock import BaseFileLock, FileLock, Timeout

from tokenmill.pipeline.paths import STATE

LOCKS = STATE / "locks"


def acquire_run_lock() -> BaseFileLock:
    """Wait until no other run, and no job that outlived a killed run, is active in the project."""
    run_lock = _acquire_lock("run")
    for path in list(LOCKS.glob("job.*.lock")):
        _acquire_lock(path.stem).release()
    return run_lock


def acquire_job_lock(label: str) -> BaseFileLock:
    """Exclude the same job of a killed run, which may start after the next run has checked."""
    return _acquire_lock(f"job.{label}")


def _acquire_lock(name: str) -> BaseFileLock:
    lock = FileLock(LOCKS / f"{name}.lock", thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("waiting for another run in this project to finish", file=sys.stderr, flush=True)
        lock.acquire()
    return lock
