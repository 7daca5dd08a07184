"""`tokenmill split`."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.execution import add_execution_options
from tokenmill.cli.output import print_drops
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.corpus.execution import Execution
from tokenmill.corpus.split.settings import PHASE_NAMES, SplitSettings
from tokenmill.utils.formatting import format_bytes, format_count


@click.command()
@options.input_directories
@options.output_directory
@add_settings_options(SplitSettings)
@add_execution_options(PHASE_NAMES)
def split(
    input_directories: tuple[Path, ...],
    output_directory: Path,
    settings: SplitSettings,
    execution: Execution,
) -> None:
    """Split documents into training and validation sets that share no passage.

    The output has the subdirectories train and validation.
    """
    from tokenmill.corpus.split.stage import run_split

    if not (result := run_split(input_directories, output_directory, settings, execution)):
        return
    for split_name, stats in (("train", result.train), ("validation", result.validation)):
        kept = stats.total.kept
        print(
            f"{split_name}: {format_count(kept.documents, 'document')} ({format_bytes(kept.bytes)})"
        )
        print_drops(stats)
    if result.validation.total.kept.bytes:
        print(f"{result.validation_in_train:.2%} of the validation text also occurs in training")
    elif settings.validation_share:
        print("no text was held out: there is too little of it, or all of it is repeated")
