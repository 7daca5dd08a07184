"""`tokenmill export`."""

from pathlib import Path
from typing import get_args

import click

from tokenmill.cli import options
from tokenmill.dataset.settings import ExportFormat


@click.command()
@click.argument("shard_directory", metavar="DIR", type=options.PATH)
@click.option(
    "--format",
    "export_format",
    required=True,
    type=click.Choice(get_args(ExportFormat)),
    help="Target training framework.",
)
@options.output_directory
@options.worker_count
def export(
    shard_directory: Path,
    export_format: ExportFormat,
    output_directory: Path,
    worker_count: int | None,
) -> None:
    """Write shards in the format of Megatron, nanoGPT or llm.c.

    DIR is a shard directory, or the parent of the directories train and validation.
    """
    from tokenmill.dataset.export import export_shards

    print(
        *export_shards(shard_directory, output_directory, export_format, worker_count=worker_count),
        sep="\n",
    )
