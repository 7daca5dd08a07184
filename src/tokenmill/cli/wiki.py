"""`tokenmill wiki`: the extraction of a large wiki in several processes or on several machines."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.extract import add_input_options, create_source_option, print_summary
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.sources.wikipedia.settings import DUMP_FILES, WikipediaSettings
from tokenmill.utils.input_files import InputFile


@click.group()
def wiki() -> None:
    """Extract a large wiki in slices."""


@wiki.command("index")
@add_input_options(DUMP_FILES)
@options.output_directory
@add_settings_options(WikipediaSettings)
@options.worker_count
def index_pages(
    files: list[InputFile],
    output_directory: Path,
    settings: WikipediaSettings,
    worker_count: int | None,
) -> None:
    """Read all parts of a dump into a temporary page store, for this version of tokenmill."""
    from tokenmill.sources.wikipedia.extract import store_pages
    from tokenmill.utils.atomic import create_atomic_directory

    paths = [file.path for file in files]
    with create_atomic_directory(
        output_directory, marker="contents", owned_patterns=["*"], inputs=paths
    ) as directory:
        store_pages(files, directory, settings.namespaces, worker_count=worker_count)


@wiki.command("render")
@click.argument("store_directory", metavar="DIR", type=options.PATH)
@options.output_directory
@click.option(
    "--slice",
    "slice_spec",
    metavar="K/N",
    default="1/1",
    callback=options.parse_fraction,
    help="Render the Kth of N slices.",
)
@add_settings_options(WikipediaSettings)
@create_source_option("wikipedia")
@options.worker_count
def render_slice(
    store_directory: Path,
    output_directory: Path,
    slice_spec: tuple[int, int],
    settings: WikipediaSettings,
    source: str,
    worker_count: int | None,
) -> None:
    """Write the documents of one slice of a page store."""
    from tokenmill.sources.wikipedia.extract import extract_slice

    slice_index, slice_count = slice_spec
    print_summary(
        extract_slice(
            store_directory,
            output_directory,
            settings,
            slice_index=slice_index,
            slice_count=slice_count,
            source=source,
            worker_count=worker_count,
        )
    )
