"""`tokenmill filter`."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.output import print_stats
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.utils.formatting import format_bytes


@click.command("filter")
@options.input_directories
@options.output_directory
@add_settings_options(FilterSettings)
@options.plugins
@options.worker_count
def filter_(
    input_directories: tuple[Path, ...],
    output_directory: Path,
    settings: FilterSettings,
    plugins: tuple[Path, ...],
    worker_count: int | None,
) -> None:
    """Drop text in other languages, short documents and documents that are not text."""
    from tokenmill.corpus.filter.stage import filter_documents

    stats = filter_documents(
        input_directories, output_directory, settings, plugins=plugins, worker_count=worker_count
    )
    print_stats(stats)
    if foreign_bytes := stats.notes.get("foreign_bytes"):
        sizes = (f"{code} {format_bytes(size)}" for code, size in foreign_bytes.most_common(5))
        print(f"  other languages: {', '.join(sizes)}")
    for code in stats.notes.get("unknown_languages", ()):
        print(f"note: only the script was checked for {code!r}; give text in it with --reference")
    if count := stats.notes["blocklist"]["skipped_lines"]:
        print(f"note: blocklist lines that are neither a domain nor a URL prefix: {count:,}")
