"""`tokenmill inspect`."""

import os
from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.errors import TokenmillError


@click.command()
@click.argument("path", metavar="[PATH]", default=".")
@click.argument("name", metavar="[DOCUMENT]", required=False)
@click.option("--row", metavar="N", type=click.IntRange(0), help="The document in this row.")
@click.option(
    "-a", "--all", "show_all", is_flag=True, help="Do not truncate texts, tokens and lists."
)
@click.option(
    "-t",
    "--tokenizer",
    metavar="FILE",
    type=options.PATH,
    help="Tokenizer of the shards, if it is not found automatically.",
)
def inspect(
    path: str, name: str | None, row: int | None, show_all: bool, tokenizer: Path | None
) -> None:
    """Summarize an output, or trace one document from raw text to tokens.

    PATH is a project (by default the working directory), documents, a tokenizer or shards. DOCUMENT
    is an id, a title, a book number or a zero-based row index. In a project directory, PATH may be
    omitted.
    """
    from tokenmill.inspection.console import Formatter, print_lines
    from tokenmill.inspection.discovery import is_project

    if name is not None and row is not None:
        raise TokenmillError("DOCUMENT and --row are mutually exclusive")
    formatter = Formatter.from_terminal(show_all)
    artifact_path = Path(os.path.expanduser(path))
    if name is None and row is None and is_project(Path()) and not _is_path(path):
        artifact_path, name = Path(), path
    if (query := name if row is None else row) is None:
        from tokenmill.inspection.summary import summarize_path

        print_lines(summarize_path(formatter, artifact_path, tokenizer))
    else:
        from tokenmill.inspection.document import inspect_document

        print_lines(inspect_document(formatter, artifact_path, query, tokenizer))


def _is_path(text: str) -> bool:
    """Return whether the first component of `text` exists. Document ids contain slashes too."""
    first_component = os.path.expanduser(text).split("/")[0]
    return os.path.lexists(first_component or "/")
