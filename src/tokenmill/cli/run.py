"""`tokenmill run` and `tokenmill keys`."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

import click

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.paths import PARAMS
from tokenmill.pipeline.stages import STAGES
from tokenmill.settings import format_invalid_choice


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[SNAKEMAKE ARGS]", nargs=-1, type=click.UNPROCESSED)
def run(arguments: Sequence[str]) -> None:
    """Run the workflow in the current directory.

    The arguments go to Snakemake: a stage or a file to build, -n for a dry run, -R STAGE to rerun.
    """
    from tokenmill.pipeline.arguments import parse_arguments
    from tokenmill.pipeline.repository import check_repository, repair_dvc_lock
    from tokenmill.pipeline.runner import run_snakemake

    if not PARAMS.exists():
        raise TokenmillError(f"{PARAMS}: not in this directory; `tokenmill init` creates a project")
    _reject_misspelled_stage(arguments[0] if arguments else "")
    dvc_stage = os.environ.get("DVC_STAGE")
    if not dvc_stage:
        check_repository()
        if not parse_arguments(arguments).is_read_only:
            repair_dvc_lock()
    run_snakemake(arguments)
    if dvc_stage in STAGES:
        from tokenmill.pipeline.keys import finish_dvc_stage

        finish_dvc_stage(dvc_stage)


def _reject_misspelled_stage(target: str) -> None:
    """Suggest a stage for a near miss that the Snakefile does not mention, such as `shards`."""
    if target.isalpha() and target not in STAGES and get_close_matches(target, STAGES, cutoff=0.8):
        snakefile = Path("Snakefile")
        if snakefile.exists() and target not in snakefile.read_text("utf-8", "replace"):
            raise TokenmillError(f"the stage {format_invalid_choice(target, STAGES)}")


@click.command(hidden=True)
def keys() -> None:
    """Write the key of each stage. The first stage of dvc.yaml calls this."""
    from tokenmill.pipeline.repository import check_repository
    from tokenmill.pipeline.runner import run_snakemake

    check_repository(strict=True)
    run_snakemake(["keys"])
