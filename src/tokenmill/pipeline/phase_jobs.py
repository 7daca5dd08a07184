"""The jobs of a stage that runs in phases and partitions."""

import math
from collections.abc import Sequence
from dataclasses import replace

from tokenmill.corpus.execution import (
    DEFAULT_MEMORY_MB,
    MERGE_PHASE,
    PHASE_FILE,
    ScaleSettings,
    format_partition_name,
)
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.stages import PHASE_STAGES

#: Each job depends on all jobs of the earlier phases, so the DAG grows with the square of this.
MAX_PARTITIONS = 128


def count_partitions(text_bytes: int, scale: ScaleSettings) -> int:
    return min(max(1, math.ceil(text_bytes / 1e6 / scale.partition_mb)), MAX_PARTITIONS)


def partition_job(
    job: Job, phase_names: Sequence[str], count: int, scale: ScaleSettings
) -> list[Job]:
    """Return the jobs that replace the stage job `job`: its phase jobs, if any, and then itself.

    Its key stays the same, since `scale` does not affect the output.
    """
    memory_options = [f"--memory-mb={scale.memory_mb}"] * (scale.memory_mb != DEFAULT_MEMORY_MB)
    job = replace(job, arguments=[*job.arguments, *memory_options], partition_count=count)
    if count == 1:
        return [job]
    stage = PHASE_STAGES[job.stage_name]

    def format_arguments(phase: str, index: int) -> list[str]:
        options = f"--work={stage.directory}", f"--phase={phase}"
        return [*job.arguments, *options, f"--partition={index + 1}/{count}"]

    phase_jobs = [
        replace(
            job,
            stage_name=stage.name,
            name=format_partition_name(phase, index, count),
            output_names=[PHASE_FILE],
            arguments=format_arguments(phase, index),
            raw_bytes=job.raw_bytes // count,
            text_bytes=job.text_bytes // count,
        )
        for phase in phase_names
        for index in range(count)
    ]
    return [*phase_jobs, replace(job, arguments=format_arguments(MERGE_PHASE, 0))]


def list_earlier_phase_jobs(phase_jobs: Sequence[Job], name: str | None) -> list[Job]:
    """Return those of `phase_jobs` that precede the phase of the job `name`; for None, all."""
    phases = [job.name.partition(".")[0] for job in phase_jobs]
    return list(phase_jobs[: phases.index(name.partition(".")[0])] if name else phase_jobs)
