"""Time, memory and disk of each stage at two sizes of input, through the real workflow.

Usage: python benchmarks/scale.py DATA [--small] [--megabytes 300 3000] [--keep FOLDER]

A third of the input is a dump, a third books and a third JSON Lines, all from synthetic.py. The
larger size has over a million documents, and needs 12 GB of disk.
"""

import os
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from harness import TOKENMILL_COMMAND, create_parser, make_project, measure_command, run_main
from synthetic import generate_spanish

from tokenmill.documents.reader import find_documents_directories
from tokenmill.documents.stats import StageStats
from tokenmill.pipeline.paths import LOGS
from tokenmill.pipeline.stages import STAGES
from tokenmill.utils.usage import Usage


class Cost(NamedTuple):
    """A stage's `seconds` is the sum over its jobs, and `peak_bytes` the maximum."""

    seconds: float
    peak_bytes: int
    disk_bytes: int


def collect_costs(project: Path) -> dict[str, Cost]:
    costs = {}
    for name, stage in STAGES.items():
        logs = [name, "pages"] if name == "extract" else [name]  # a large wiki is read, then sliced
        records = [path for log in logs for path in (project / LOGS).glob(f"{log}/*.usage.json")]
        records.append(project / LOGS / f"{name}.usage.json")
        if jobs := list(filter(None, map(Usage.load, records))):
            files = (path for path in (project / stage.directory).rglob("*") if path.is_file())
            costs[name] = Cost(
                sum(job.seconds for job in jobs),
                max(job.peak_bytes for job in jobs),
                sum(file.stat().st_size for file in files),
            )
    return costs


def run_pipeline(sources: dict[str, list[Path]], project: Path) -> dict[str, Cost]:
    make_project(project, sources)
    os.sync()  # excludes the writeback of an earlier run's files from the timing
    seconds = measure_command(
        [*TOKENMILL_COMMAND, "run", "evaluate", "shard", "embed"], project
    ).seconds
    stages = collect_costs(project)
    peak = max(cost.peak_bytes for cost in stages.values())
    return stages | {"whole run": Cost(seconds, peak, sum(c.disk_bytes for c in stages.values()))}


def describe_corpus(project: Path) -> str:
    kept = {
        name: StageStats.merge_all(
            map(StageStats.load, find_documents_directories([project / STAGES[name].directory]))
        ).total.kept
        for name in ("extract", "filter", "dedup")
    }
    return "; ".join(
        f"{name} keeps {value.documents:,} documents, {value.bytes / 1e6:,.0f} MB"
        for name, value in kept.items()
    )


def main(options: Namespace, work_directory: Path) -> None:
    sizes = [30, 60] if options.small else options.megabytes
    inputs = [
        generate_spanish(options.data, dump=n // 3, books=n // 3, records=n // 3) for n in sizes
    ]
    make_project(work_directory / "sample", {})
    measure_command(
        [*TOKENMILL_COMMAND, "run", "shard"], work_directory / "sample"
    )  # compiles the kernels

    projects = [work_directory / "smaller", options.keep or work_directory / "larger"]
    smaller, larger = map(run_pipeline, inputs, projects, strict=True)
    for size, project in zip(sizes, projects, strict=True):
        print(f"- {size:,} MB: {describe_corpus(project)}")
    print("\n| Stage | Seconds | | Growth | Peak MB | | Disk MB | |\n|---|" + "--:|" * 7)
    for name, smaller_cost in smaller.items():
        larger_cost = larger[name]
        growth = larger_cost.seconds / smaller_cost.seconds
        seconds = f"{smaller_cost.seconds:.1f} | {larger_cost.seconds:.1f} | {growth:.1f}x"
        sizes_in_bytes = (
            smaller_cost.peak_bytes,
            larger_cost.peak_bytes,
            smaller_cost.disk_bytes,
            larger_cost.disk_bytes,
        )
        print(f"| {name} | {seconds} |", *(f"{value / 1e6:,.0f} |" for value in sizes_in_bytes))


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("--megabytes", type=int, nargs=2, default=[300, 3000])
    parser.add_argument("--keep", type=Path, help="where to make the larger project, and leave it")
    run_main(main, parser)
