"""`tokenmill evaluate`."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.output import print_skipped_files
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.tokenizer.parallel_texts import PARALLEL_TEXTS
from tokenmill.tokenizer.settings import EvaluateSettings


@click.command()
@click.argument("validation_directory", metavar="DIR", type=options.PATH)
@click.option(
    "-t",
    "--tokenizer",
    "directories",
    metavar="DIR",
    multiple=True,
    required=True,
    type=options.PATH,
    help="Directory with a tokenizer.json; its name is the tokenizer's. Repeatable.",
)
@options.output_path
@click.option(
    "--text",
    "files",
    multiple=True,
    type=options.PATH,
    help="Additional text to measure. Repeatable.",
)
@click.option(
    "--parallel",
    multiple=True,
    type=options.PATH,
    help="Files with one text in several languages; by default a built-in paragraph.",
)
@add_settings_options(EvaluateSettings)
@options.text_settings
@options.worker_count
def evaluate(
    validation_directory: Path,
    directories: tuple[Path, ...],
    output_path: Path,
    files: tuple[Path, ...],
    parallel: tuple[Path, ...],
    settings: EvaluateSettings,
    text_settings: TextSettings,
    worker_count: int | None,
) -> None:
    """Measure tokenizers on the documents in DIR, and write the results as JSON."""
    from tokenmill.tokenizer.evaluate import evaluate_tokenizers

    available_directories = (
        path for path in directories if not (path / "unavailable.json").exists()
    )
    tokenizers = {path.absolute().name: path / "tokenizer.json" for path in available_directories}
    evaluate_tokenizers(
        tokenizers,
        validation_directory,
        output_path,
        settings,
        files=files,
        parallel=parallel or [PARALLEL_TEXTS],
        text=text_settings,
        worker_count=worker_count,
    )
    print_skipped_files([*files, *parallel], TEXT_FILES)
