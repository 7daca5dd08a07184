"""`tokenmill decontaminate`."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.execution import add_execution_options
from tokenmill.cli.output import print_skipped_files, print_stats
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.corpus.decontamination.settings import (
    PHASE_NAMES,
    TEST_SET_FILES,
    DecontaminateSettings,
    list_test_set_counts,
)
from tokenmill.corpus.execution import Execution
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.utils.formatting import escape_line, format_count

AGAINST_OPTION = "--against"


class _DecontaminateCommand(click.Command):
    """A command whose `--against` takes all the values up to the next option, as from a glob."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        expanded: list[str] = []
        for word in args:
            if expanded[-2:-1] == [AGAINST_OPTION] and not word.startswith("-"):
                expanded.append(AGAINST_OPTION)
            expanded.append(word)
        return super().parse_args(ctx, expanded)


@click.command(cls=_DecontaminateCommand)
@options.input_directories
@click.option(
    AGAINST_OPTION,
    "test_set_paths",
    metavar="FILE...",
    multiple=True,
    type=options.PATH,
    help="Test sets: files, directories or glob patterns.",
)
@options.output_directory
@add_settings_options(DecontaminateSettings)
@click.option(
    "--text",
    "text_paths",
    metavar="FILE",
    multiple=True,
    type=options.PATH,
    help="Text that `evaluate --text` measures, to remove too. Repeatable.",
)
@click.option("--text-field", metavar="NAME", default=TextSettings.field, help="Its text field.")
@click.option("--text-encoding", metavar="NAME", help="Its encoding; if unset, detected per file.")
@add_execution_options(PHASE_NAMES)
def decontaminate(
    input_directories: tuple[Path, ...],
    test_set_paths: tuple[Path, ...],
    output_directory: Path,
    settings: DecontaminateSettings,
    text_paths: tuple[Path, ...],
    text_field: str,
    text_encoding: str | None,
    execution: Execution,
) -> None:
    """Remove the paragraphs that share text with test sets."""
    from tokenmill.corpus.decontamination.items import find_test_sets
    from tokenmill.corpus.decontamination.stage import decontaminate_documents

    if not (test_set_paths or text_paths):
        raise click.UsageError(f"name the test sets with {AGAINST_OPTION} FILE...")
    text_settings = TextSettings(field=text_field, encoding=text_encoding)
    test_sets = find_test_sets(test_set_paths, settings, text_paths, text_settings)
    stats = decontaminate_documents(
        input_directories, test_sets, output_directory, settings, execution
    )
    if stats:
        print_stats(stats)
        for name, item_count, hit_count in list_test_set_counts(stats.notes):
            items, hits = format_count(item_count, "item"), format_count(hit_count, "paragraph")
            print(f"  {escape_line(name)}: {items}, found in {hits}")
        print_skipped_files(test_set_paths, TEST_SET_FILES)
