"""Translation of stamps into the modification times that Snakemake compares.

Modification times are meaningless after `dvc checkout` or a copy. Each job therefore has a trigger
file among its inputs, which is newer than its outputs exactly if the job is outdated, and the
outputs of a current job are made no older than its inputs. The trigger also describes the job to
the `--stamp` option of its command.
"""

import os
import time
from pathlib import Path

from tokenmill.pipeline.hash_cache import MIN_AGE_NS
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.staleness import read_input_paths
from tokenmill.utils.atomic import write_json


def write_trigger(path: Path, job: Job, *, is_outdated: bool, is_forced: bool) -> None:
    """Write the trigger of `job`. Call it for a job's ancestors first."""
    now = time.time_ns()
    # Snakemake ignores a newer input whose checksum is unchanged, so the content includes the time.
    write_json(path, {"job": job.to_json(), "is_forced": is_forced, "time": now})
    outputs = list(filter(Path.exists, job.outputs))
    if is_outdated:
        for output in outputs:
            if output.stat().st_mtime_ns > now - MIN_AGE_NS:
                _set_mtime(output, now - 2 * MIN_AGE_NS)
        return
    _set_mtime(path, 0)
    inputs = filter(Path.exists, [*read_input_paths(job), *map(Path, job.generated_files)])
    newest = max((input_path.stat().st_mtime_ns for input_path in inputs), default=0)
    for output in outputs:
        if output.stat().st_mtime_ns < newest:
            _set_mtime(output, newest)


def _set_mtime(path: Path, mtime_ns: int) -> None:
    os.utime(path, ns=(mtime_ns, mtime_ns))
