"""Which jobs are outdated, determined from their stamps without Snakemake."""

from pathlib import Path

from tokenmill.fetch.lockfile import Lockfile
from tokenmill.pipeline.downloads import matches_lock
from tokenmill.pipeline.hash_cache import read_json
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.paths import SOURCES_LOCK
from tokenmill.pipeline.stamps import find_stamp, is_stamp_valid


def find_outdated_jobs(table: JobTable) -> list[Job]:
    """Return the jobs whose stamp is invalid, and their descendants, in topological order."""
    lock, outdated = Lockfile.read(SOURCES_LOCK), dict[Path | None, Job]()
    for job in table.jobs.values():
        if job.stage.parent and not job.directory.exists():
            continue  # Snakemake rebuilds a temporary output only for a job that needs it
        downloads = table.downloads.get(job.name) if job.stage_name == "fetch" else None
        if (
            any(find_stamp(path) in outdated for path in read_input_paths(job))
            or (downloads is not None and not matches_lock(job, downloads, lock))
            or not is_stamp_valid(job)
        ):
            outdated[job.stamp_path] = job
    return list(outdated.values())


def read_input_paths(job: Job) -> list[Path]:
    """Return the outputs of other jobs that the last run of `job` read."""
    return list(map(Path, read_json(job.stamp_path).get("inputs", ())))


def is_tokenizer_unavailable(job: Job) -> bool:
    """Return whether `job` completed without its optional tokenizer, so it should be retried."""
    return job.stage_name == "train" and (job.directory / "unavailable.json").exists()
