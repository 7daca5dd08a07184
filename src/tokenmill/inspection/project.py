"""Summaries of a project, or of a directory with several artifacts, in a few lines per stage."""

from collections.abc import Iterable
from contextlib import chdir
from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.inspection.console import Formatter, Line, Lines, dim, format_table
from tokenmill.inspection.corpus import summarize_stage
from tokenmill.inspection.discovery import Artifacts, read_record
from tokenmill.inspection.shards import format_shard_table
from tokenmill.inspection.tokenizers import format_tokenizer_table
from tokenmill.pipeline.paths import REPORT
from tokenmill.pipeline.stages import STAGES
from tokenmill.utils.formatting import escape_line, format_bytes, format_count


def summarize_directory(formatter: Formatter, artifacts: Artifacts) -> Lines:
    for stage in artifacts.stages:
        yield from formatter.format_section(stage.name, summarize_stage(formatter.body, stage))
    if artifacts.tokenizers:
        yield from formatter.format_section(
            "train", format_tokenizer_table(artifacts.path, artifacts.tokenizers)
        )
    if artifacts.shards:
        yield from formatter.format_section(
            "shard", format_shard_table(artifacts.path, artifacts.shards)
        )


def summarize_project(formatter: Formatter, artifacts: Artifacts) -> Lines:
    root = artifacts.path
    directories = {name: root / stage.directory for name, stage in STAGES.items()}
    lines_by_stage: dict[str, Iterable[Line]] = {
        "fetch": _describe_downloads(directories["fetch"]),
        **{stage.name: summarize_stage(formatter.body, stage) for stage in artifacts.stages},
        "evaluate": _format_evaluation(directories["evaluate"] / "evaluation.json"),
        "embed": _describe_embedding(root / REPORT.with_name("metrics.json"), directories["embed"]),
        "report": [escape_line(root / REPORT)] if (root / REPORT).exists() else [],
    }
    if artifacts.tokenizers:
        lines_by_stage["train"] = format_tokenizer_table(directories["train"], artifacts.tokenizers)
    if artifacts.shards:
        lines_by_stage["shard"] = format_shard_table(directories["shard"], artifacts.shards)
    missing_names, outdated_names = [], []
    try:
        outdated_stages = _find_outdated_stages(root)
    except TokenmillError as error:
        outdated_stages = set()
        yield from formatter.format_section(
            "warning", [f"cannot determine which stages are outdated: {escape_line(error)}"]
        )
    for name in STAGES:
        if not (lines := list(lines_by_stage.get(name, []))):
            # Local files need no fetching, and only test sets need decontamination.
            missing_names += [name] * (name not in ("fetch", "decontaminate"))
        elif name in outdated_stages:
            outdated_names.append(name)
            lines.insert(0, "outdated: its inputs, settings or code have changed")
        yield from formatter.format_section(name, lines)
    for heading, names in (("outdated", outdated_names), ("to do", missing_names)):
        if names:
            yield from formatter.format_section(
                heading, [", ".join(names), dim("`tokenmill run` runs these stages")]
            )


def _find_outdated_stages(root: Path) -> set[str]:
    """Return the stages that `tokenmill run` would rerun, if the workflow has run in `root`."""
    if not any((root / stage.stamp_directory).exists() for stage in STAGES.values()):
        return set()
    from tokenmill.pipeline.job_table import JobTable
    from tokenmill.pipeline.params import load_params
    from tokenmill.pipeline.staleness import find_outdated_jobs

    with chdir(root):
        return {job.stage_name for job in find_outdated_jobs(JobTable(load_params()))}


def _describe_downloads(directory: Path) -> Lines:
    if sizes := [path.stat().st_size for path in directory.glob("[!.]*/**/*") if path.is_file()]:
        yield f"{format_count(len(sizes), 'file')}, {format_bytes(sum(sizes))}"


def _format_evaluation(path: Path) -> Iterable[Line]:
    if not path.exists():
        return []
    with read_record(path) as evaluation:
        metrics_by_name = {
            name: result["overall"] for name, result in evaluation["tokenizers"].items()
        }
        rows = [
            [
                escape_line(name),
                f"{metrics['bytes_per_token']:.2f}",
                f"{metrics['tokens_per_word'] or 0:.2f}",
                f"{metrics['change']:+.1%}" if metrics["change"] else "",
            ]
            for name, metrics in metrics_by_name.items()
            if metrics and metrics["tokens"]
        ]
        baseline_header = (
            f"tokens vs. {escape_line(evaluation['baseline'])}" if evaluation["baseline"] else ""
        )
    if not rows:
        return ["there was no validation text to measure"]
    return format_table(["", "bytes/token", "tokens/word", baseline_header], rows)


def _describe_embedding(metrics_path: Path, directory: Path) -> Lines:
    """Yield the headline throughput, which the report stage writes to `metrics_path`."""
    if not (paths := list(directory.glob("*.json"))):
        yield from ["disabled by embed.enabled"] * any(directory.glob(".stamps/*.json"))
        return
    if metrics_path.exists():
        with read_record(metrics_path) as record:
            if metrics := record.get("embedding"):
                speed, device = metrics["tokens_per_second"], metrics["device"]
                yield f"{speed / 1e6:,.2f} M tokens/s on {escape_line(device)}"
                return
    yield from (f"measured in {escape_line(path)}" for path in paths)
