"""The state behind workflow/rules: params.yaml, the job table and the trigger files."""

import atexit
import gc
import json
import os
import shutil
import sys
import sysconfig
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tokenmill.errors import TokenmillError, exit_on_error
from tokenmill.pipeline import preflight
from tokenmill.pipeline.arguments import parse_arguments
from tokenmill.pipeline.freezing import warn_about_ignored_settings
from tokenmill.pipeline.hash_cache import read_json
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.job_table import JobTable, is_optional
from tokenmill.pipeline.locks import acquire_run_lock
from tokenmill.pipeline.params import TOP_LEVEL_KEYS, Pretrained, load_params
from tokenmill.pipeline.paths import FAILURES, PARAMS, PARTITIONS, RULE_OUTPUTS, STATE
from tokenmill.pipeline.staleness import find_outdated_jobs, is_tokenizer_unavailable
from tokenmill.pipeline.triggers import write_trigger
from tokenmill.utils.atomic import write_json


class Workflow:
    """One invocation of Snakemake.

    `get_rule_outputs` returns the output patterns of the user's rules. It is called once the
    whole Snakefile is parsed, as is everything that depends on the job table.
    """

    def __init__(
        self,
        config: Mapping[str, Any],
        get_rule_outputs: Callable[[], Mapping[str, str]],
        *,
        is_main_process: bool,
    ) -> None:
        self._get_rule_outputs, self._is_main_process = get_rule_outputs, is_main_process
        self._arguments = parse_arguments(sys.argv[1:])
        self._is_executing = is_main_process and not self._arguments.is_read_only
        self._overrides = {key: config[key] for key in TOP_LEVEL_KEYS if key in config}
        self._requested_labels: set[str] = set()
        self._outdated_labels: set[str] = set()
        # A dry run must not replace the triggers of a run in progress.
        is_dry_run = is_main_process and self._arguments.is_read_only
        self._trigger_directory = STATE / ("dry-run" if is_dry_run else "triggers")
        atexit.register(gc.freeze)  # the last collection would take a sixth of an idle run
        # The jobs must find `tokenmill` even if its environment is not activated.
        os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
        with exit_on_error():
            if self._is_executing and PARAMS.exists():
                self._run_lock = acquire_run_lock()
                shutil.rmtree(FAILURES, ignore_errors=True)
            self.params = load_params(config)
        if is_main_process:
            warn_about_ignored_settings(self.params)

    @cached_property
    def table(self) -> JobTable:
        with exit_on_error():
            table = self._create_table(online=self._is_executing)
            if self._is_executing:
                write_json(PARTITIONS, {"count": table.partition_count})
            if self._is_main_process:
                self._outdated_labels = {job.label for job in find_outdated_jobs(table)}
                for job in table.jobs.values():
                    self._write_trigger(job)
        return table

    def get_job(self, label: str) -> Job:
        if label not in self.table.jobs:
            sys.exit(f"error: {PARAMS} defines no job {label!r}")
        return self.table.jobs[label]

    def get_trigger(self, label: str) -> str:
        """Return the trigger of a job that the DAG includes."""
        job = self.get_job(label)
        if label not in self._requested_labels:
            self._requested_labels.add(label)
            if (
                self._is_executing
                and is_tokenizer_unavailable(job)
                and _can_fetch(job.arguments[0])
            ):
                write_trigger(self._get_trigger_path(job), job, is_outdated=True, is_forced=True)
        return str(self._get_trigger_path(job))

    def list_generated_files(self) -> list[str]:
        """Return the raw files that the user's rules write, without using the network."""
        with exit_on_error():
            jobs = self._create_table(online=False).jobs.values()
        return [file for job in jobs for file in job.generated_files]

    def list_imported_tokenizers(self, *, optional: bool) -> list[str]:
        specs = self.params.tokenizers
        names = (name for name, spec in specs.items() if isinstance(spec, Pretrained))
        return [name for name in names if is_optional(self.params, name) == optional]

    def format_config(self, *, include_fetch: bool = False) -> list[str]:
        """Return the `--config` option for a command that reads params.yaml itself."""
        excluded = ["user"] if include_fetch else ["user", "fetch"]
        overrides = {key: value for key, value in self._overrides.items() if key not in excluded}
        return [f"--config={json.dumps(overrides, default=str)}"] if overrides else []

    def start_run(self, *, is_local: bool) -> None:
        jobs = list(map(self.get_job, self._outdated_labels & self._requested_labels))
        with exit_on_error():
            if is_local:
                preflight.require_device(jobs, self.params)
            preflight.warn_if_disk_too_small(jobs, self.params)

    def _create_table(self, *, online: bool) -> JobTable:
        if not self._is_main_process:
            return JobTable(self.params, partition_count=read_json(PARTITIONS).get("count", 0))
        write_json(RULE_OUTPUTS, self._get_rule_outputs())
        return JobTable(self.params, online=online)

    def _write_trigger(self, job: Job) -> None:
        # Snakemake applies `-R STAGE` to the stage job alone.
        is_outdated = job.label in self._outdated_labels
        should_run = is_outdated or job.stage_name in self._arguments.forced_names
        # A download whose stamp is valid can still disagree with sources.lock.
        is_forced = self._arguments.is_forced or (is_outdated and job.stage_name == "fetch")
        write_trigger(self._get_trigger_path(job), job, is_outdated=should_run, is_forced=is_forced)

    def _get_trigger_path(self, job: Job) -> Path:
        return self._trigger_directory / f"{job.label}.json"


def _can_fetch(tokenizer_name: str) -> bool:
    from tokenmill.tokenizer.pretrained import fetch_tokenizer

    with TemporaryDirectory() as directory, suppress(TokenmillError):
        fetch_tokenizer(tokenizer_name, Path(directory, "tokenizer.json"))
        return True
    return False
