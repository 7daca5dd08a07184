"""The arguments of the report and of the dataset card, collected from a project's jobs."""

import json
import platform
import subprocess
import time
from collections.abc import Iterable
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import tokenmill
from tokenmill.pipeline import provenance
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.job_table import SPLITS, JobTable
from tokenmill.pipeline.stages import STAGES
from tokenmill.pipeline.stamps import read_stamp_files
from tokenmill.report.inputs import (
    DatasetPaths,
    Extraction,
    Provenance,
    RawFile,
    ReportInputs,
    RunInfo,
)
from tokenmill.utils.input_files import InputFile


def get_card_inputs(table: JobTable) -> tuple[DatasetPaths, Provenance]:
    jobs = [*table.get_members("extract"), table.jobs[f"train.{table.params.shard_tokenizer}"]]
    jobs.append(table.jobs["decontaminate"])
    settings = provenance.get_dataset_settings(table.params)
    versions = provenance.get_versions("shard")
    return _get_dataset(table), Provenance(settings, versions, _list_raw_files(table, jobs))


def get_report_inputs(table: JobTable) -> tuple[ReportInputs, Provenance]:
    usage_paths: dict[str, list[Path]] = {}
    for job in table.jobs.values():
        if job.has_command and job.label != "report":
            usage_paths.setdefault(job.stage.parent or job.stage_name, []).append(job.usage_path)
    outputs = ReportInputs(
        _get_run_info([path for paths in usage_paths.values() for path in paths]),
        _get_dataset(table),
        tokenizers={job.name: job.directory for job in table.get_members("train")},
        shard_tokenizer=table.params.shard_tokenizer,
        evaluation=table.jobs["evaluate"].outputs[0],
        benchmark=table.jobs["embed"].outputs[0] if table.params.embed_enabled else None,
        proxy=table.jobs["evaluate.proxy"].outputs[0] if table.params.proxy_enabled else None,
        extractions=_get_first_extractions(table),
        usage=usage_paths,
        skipped_files=table.get_skipped_files(),
    )
    settings = provenance.get_all_settings(table.params)
    raw_files = _list_raw_files(table, table.jobs.values())
    return outputs, Provenance(settings, provenance.get_versions("report"), raw_files)


def _get_run_info(usage_paths: list[Path]) -> RunInfo:
    end_times = [path.stat().st_mtime for path in usage_paths if path.exists()]
    end_time = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(max(end_times, default=0)))
    return RunInfo(
        Path.cwd().name,
        platform.python_version(),
        end_time if end_times else None,
        *_find_code_commit(),
    )


def _find_code_commit() -> tuple[str | None, bool]:
    """Return the commit that tokenmill runs from, and whether its source has been edited."""
    root = Path(tokenmill.__file__).parents[2]
    if Path(tokenmill.__file__).parents[1].name == "src" and (root / ".git").exists():
        git = ["git", "--no-optional-locks", "-C", str(root)]
        with suppress(OSError, subprocess.CalledProcessError):
            commit, changes = (
                subprocess.run([*git, *arguments], capture_output=True, check=True).stdout
                for arguments in (["rev-parse", "HEAD"], ["status", "--porcelain", "src"])
            )
            return commit.decode().strip(), bool(changes)
    with suppress(PackageNotFoundError):  # an installer records the commit of a git URL
        origin = json.loads(distribution("tokenmill").read_text("direct_url.json") or "{}")
        return origin.get("vcs_info", {}).get("commit_id"), False
    return None, False


def _get_dataset(table: JobTable) -> DatasetPaths:
    return DatasetPaths(
        [job.directory for job in table.get_members("extract")],
        [job.directory for job in table.get_members("filter")],
        STAGES["dedup"].directory,
        STAGES["split"].directory,
        {split: STAGES["shard"].directory / split for split in SPLITS},
        STAGES["decontaminate"].directory if table.params.has_test_sets else None,
    )


def _get_first_extractions(table: JobTable) -> dict[str, Extraction]:
    extractions: dict[str, Extraction] = {}
    for job in table.get_members("extract"):
        source_name = job.name.partition(".")[0]
        files = [file for raw_input in job.raw_inputs for file in raw_input.files]
        for download in table.get_downloads(job):
            names = (remote.name for remote in table.downloads[download.name])
            paths = {name: download.directory / name for name in names}
            files += (InputFile(path, name) for name, path in paths.items() if path.exists())
        settings = table.params.sources[source_name].settings
        extractions.setdefault(source_name, Extraction(job.directory, files, settings))
    return extractions


def _list_raw_files(table: JobTable, jobs: Iterable[Job]) -> list[RawFile]:
    """List the local files that `jobs` read, and all downloaded files."""
    inputs = {(raw.setting, raw.partition): raw for job in jobs for raw in job.raw_inputs}
    files = [
        RawFile(_get_group_name(raw.setting), file.origin, file.path.stat().st_size, sha256)
        for raw in inputs.values()
        for file, sha256 in raw.hash_files().items()
    ]
    for job in table.get_members("fetch"):
        for path, entry in read_stamp_files(job.stamp_path).items():
            source_name, origin = job.name.partition(".")[0], path.removeprefix(f"{job.name}/")
            files.append(RawFile(source_name, origin, entry["bytes"], entry["sha256"]))
    return sorted(files)


def _get_group_name(setting: str) -> str:
    """Return the subdirectory of raw/ that stands for `setting` in the published settings."""
    section, name, *_ = setting.split(".")
    return {"sources": name, "tokenizers": f"train.{name}"}.get(section, setting)
