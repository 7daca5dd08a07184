"""`tokenmill init`."""

import re
import sys
from functools import partial
from pathlib import Path

import click

from tokenmill.cli import options

_create_paths_option = partial(click.option, metavar="PATH", multiple=True, type=options.PATH)


def _validate_contact(contact: str) -> str:
    """Return `contact` stripped, if it is empty or a form that Wikimedia's policy accepts."""
    contact = contact.strip()
    has_valid_form = re.search(r"\S@\S+\.\S|https?://\S|\bUser:\S", contact)
    if contact and not (has_valid_form and contact.isascii() and contact.isprintable()):
        raise click.BadParameter(
            "expected an e-mail address, a URL or a wiki user (wikipedia:es; User:NAME), in ASCII"
        )
    return contact


@click.command()
@click.argument("project_directory", metavar="[DIR]", default=".", type=options.PATH)
@click.option("--preset", metavar="NAME", help="quijote, es-classics or eswiki.")
@click.option(
    "--language",
    metavar="CODE",
    help="The language to keep, such as pt, if not Spanish. Without files, its Wikipedia.",
)
@click.option(
    "--contact",
    metavar="ADDRESS",
    type=_validate_contact,
    help="Your e-mail address or URL, which Wikimedia requires for downloads.",
)
@_create_paths_option("--wikipedia", help="A local dump, or a directory of its parts. Repeatable.")
@_create_paths_option("--gutenberg", help="Local Project Gutenberg books. Repeatable.")
@_create_paths_option("--text", help="Your own text, JSON Lines or table files. Repeatable.")
@_create_paths_option(
    "--web", help="Web pages: WARC, WET, HTML or any format of --text. Repeatable."
)
def init(
    project_directory: Path,
    preset: str | None,
    language: str | None,
    contact: str | None,
    **paths_by_kind: tuple[Path, ...],
) -> None:
    """Create a project directory.

    It is configured for your files, for a corpus to download, or else for a small sample.
    """
    from tokenmill.cli.output import print_skipped_files
    from tokenmill.fetch.contact import CONTACT_HINT
    from tokenmill.pipeline.presets import select_preset
    from tokenmill.pipeline.project import TEMPLATE, create_project
    from tokenmill.sources.registry import SOURCE_KINDS
    from tokenmill.utils.input_files import find_inputs

    user_paths = {kind: paths for kind, paths in paths_by_kind.items() if paths}
    # Validate the paths before writing anything.
    for kind, paths in user_paths.items():
        find_inputs(paths, SOURCE_KINDS[kind].files)
        print_skipped_files(paths, SOURCE_KINDS[kind].files)
    requires_contact = (
        not user_paths and select_preset(TEMPLATE, preset, language, {}).requires_contact
    )
    if requires_contact and contact is None and sys.stdin.isatty():
        contact = click.prompt(
            "Wikimedia requires a contact for downloads. It is stored in params.yaml.\n"
            "E-mail address or URL (Enter to skip)",
            default="",
            show_default=False,
            value_proc=_validate_contact,
            err=True,
        )
    create_project(project_directory, preset, language, user_paths, contact)
    next_step = (
        "read your files" if user_paths else "download" if preset or language else "try the sample"
    )
    print(
        f"created a project in {project_directory}; "
        f"edit params.yaml there, or {next_step} with `tokenmill run`"
    )
    if requires_contact and not contact:
        print(f"Wikimedia requires a contact for downloads: first {CONTACT_HINT}")
