"""The commands that read the params.yaml of the project in the current directory."""

import json
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tokenmill.cli import options
from tokenmill.errors import TokenmillError
from tokenmill.pipeline.stages import STAGES
from tokenmill.utils.input_files import describe_skipped_files

if TYPE_CHECKING:
    from tokenmill.pipeline.job_table import JobTable
    from tokenmill.pipeline.params import Params


def add_params_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add the option `--config`, and pass the command the resulting `Params`."""

    @click.option("--config", metavar="JSON", type=json.loads, help="Overrides params.yaml.")
    @wraps(command)
    def call_with_params(config: dict[str, Any] | None, **arguments: Any) -> None:
        from tokenmill.pipeline.params import load_params

        command(load_params(config), **arguments)

    return call_with_params


def _create_table(params: "Params") -> "JobTable":
    from tokenmill.pipeline.job_table import JobTable

    return JobTable(params)


@click.command()
@click.argument("name", metavar="SOURCE")
@add_params_option
def fetch(params: "Params", name: str) -> None:
    """Download the files of a source to data/fetched.

    SOURCE may also be the name of one of its directories there.
    """
    from tokenmill.pipeline.downloads import fetch_directory, resolve_downloads

    downloads = resolve_downloads(params, online=True)
    if not (job_names := [job for job in downloads if name in (job, job.partition(".")[0])]):
        raise TokenmillError(f"params.yaml has no source {name!r} with a download")
    for job_name in job_names:
        counts = fetch_directory(job_name, downloads[job_name], params)
        print(
            "files: "
            + ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(counts.items()))
        )


@click.command()
@add_params_option
def card(params: "Params") -> None:
    """Write the dataset card, README.md and LICENSE.md in data/shards."""
    from tokenmill.pipeline.report_inputs import get_card_inputs
    from tokenmill.report.card import LICENSE_FILE, write_card

    dataset, provenance = get_card_inputs(_create_table(params))
    card_path = STAGES["shard"].directory / "README.md"
    write_card(dataset, provenance, card_path, license_path=card_path.with_name(LICENSE_FILE))


@click.command()
@click.option(
    "--list-inputs",
    "listed_source",
    metavar="SOURCE",
    help="Only print the SHA-256 and the name of each input file of this source.",
)
@options.worker_count
@add_params_option
def report(params: "Params", listed_source: str | None, worker_count: int | None) -> None:
    """Write the report, the metrics and the plots to results/."""
    from tokenmill.pipeline.report_inputs import get_report_inputs
    from tokenmill.report.build import build_report, list_inputs

    report_inputs, provenance = get_report_inputs(_create_table(params))
    if listed_source is not None:
        print(list_inputs(report_inputs, provenance, listed_source), end="")
        return
    build_report(report_inputs, provenance, STAGES["report"].directory, worker_count=worker_count)
    for source, counts in report_inputs.skipped_files.items():
        print(f"note: source {source!r}: {describe_skipped_files(counts)}", file=sys.stderr)


@click.command(hidden=True)
@click.argument("stage", type=click.Choice(list(STAGES)))
@click.argument("directories", metavar="[DIR]...", nargs=-1, type=options.PATH)
def finalize(stage: str, directories: tuple[Path, ...]) -> None:
    """Check the directories of a stage's jobs. With --stamp, delete the stage's other outputs."""
    from tokenmill.pipeline import validation

    if stage == "fetch":
        from tokenmill.pipeline.download_links import link_downloads

        link_downloads()
    elif stage == "extract":
        validation.validate_extraction(directories)
    elif stage == "filter":
        validation.validate_filtering(directories)


@click.command(hidden=True)
@add_params_option
def write_keys(params: "Params") -> None:
    """Write data/keys. The rule `keys` calls this after the rules that write raw files."""
    from tokenmill.pipeline import keys

    keys.write_keys(_create_table(params))
