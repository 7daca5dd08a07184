"""The `keys` stage of dvc.yaml, which tells DVC about the dependencies that it cannot watch."""

import os

from tokenmill.pipeline.download_links import unlink_downloads
from tokenmill.pipeline.hash_cache import hash_value, read_json
from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.paths import KEYS, RULE_OUTPUTS
from tokenmill.pipeline.stages import STAGES
from tokenmill.pipeline.staleness import find_outdated_jobs, is_tokenizer_unavailable
from tokenmill.pipeline.stamps import hash_raw_inputs

#: A file that makes DVC see a stage's output as changed, until the stage has run.
OUTDATED_MARKER = "_outdated"


def write_keys(table: JobTable) -> None:
    """Write a hash of each stage's settings, code and raw files, and mark the outdated stages."""
    unlink_downloads()
    KEYS.mkdir(parents=True, exist_ok=True)
    outdated_stages = {job.stage_name for job in find_outdated_jobs(table)}
    can_download = os.environ.get("HF_HUB_OFFLINE", "0") in ("", "0")
    if can_download and any(map(is_tokenizer_unavailable, table.get_members("train"))):
        outdated_stages.add("train")
    if read_json(RULE_OUTPUTS):  # the last stage runs the user's rules, which only Snakemake checks
        outdated_stages.add("report")
    for name, stage in STAGES.items():
        jobs = (job for job in table.jobs.values() if job.stage_name == name)
        key = hash_value([[job.name, job.key, hash_raw_inputs(job)] for job in jobs])
        (KEYS / name).write_text(f"{key}\n")
        if name in outdated_stages and stage.stamp_directory.exists():
            (stage.stamp_directory / OUTDATED_MARKER).touch()


def finish_dvc_stage(name: str) -> None:
    """Prepare the output of a stage that has just run for DVC's cache."""
    (STAGES[name].stamp_directory / OUTDATED_MARKER).unlink(missing_ok=True)
    if name == "fetch":
        unlink_downloads()
