"""`tokenmill dedup`."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.execution import add_execution_options
from tokenmill.cli.output import print_stats
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.corpus.dedup.settings import PHASE_NAMES, DedupSettings
from tokenmill.corpus.execution import Execution


@click.command()
@options.input_directories
@options.output_directory
@add_settings_options(DedupSettings)
@add_execution_options(PHASE_NAMES)
def dedup(
    input_directories: tuple[Path, ...],
    output_directory: Path,
    settings: DedupSettings,
    execution: Execution,
) -> None:
    """Remove exact copies, near copies and repeated paragraphs."""
    from tokenmill.corpus.dedup.stage import run_dedup

    if stats := run_dedup(input_directories, output_directory, settings, execution):
        print_stats(stats)
