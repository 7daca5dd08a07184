"""`tokenmill dropped`."""

import json
from pathlib import Path

import click

from tokenmill.cli import options

DEFAULT_LIMIT = 20


@click.command()
@click.argument("directories", metavar="[DIR]...", nargs=-1, type=options.PATH)
@click.option(
    "--match",
    default="",
    show_default=False,
    help="Only drops whose id, title, origin or text contains this string.",
)
@click.option("--reason", help="Only for this reason.")
@click.option("--source", help="Only from this source.")
@click.option(
    "--limit",
    metavar="N",
    type=click.IntRange(1),
    help=f"By default {DEFAULT_LIMIT}, or all as JSON.",
)
@options.as_json
def dropped(
    directories: tuple[Path, ...],
    match: str,
    reason: str | None,
    source: str | None,
    limit: int | None,
    as_json: bool,
) -> None:
    """List what stages dropped, and why.

    DIR is a stage's output or any parent directory. The default, data, covers the project.
    """
    from itertools import islice

    from tokenmill.documents.drops import find_drops
    from tokenmill.inspection.console import print_lines
    from tokenmill.inspection.corpus import describe_drop

    matches = find_drops(directories or [Path("data")], match=match, reason=reason, source=source)
    if as_json:
        for directory, drop in islice(matches, limit):
            print(json.dumps({"folder": str(directory), **drop._asdict()}, ensure_ascii=False))
        return
    listed_drops = list(islice(matches, limit or DEFAULT_LIMIT))
    lines = [
        line for directory, drop in listed_drops for line in ("", *describe_drop(directory, drop))
    ]
    print_lines(lines[1:] or ["no drop matches"])
    if remaining_count := sum(1 for _ in matches):
        print(f"\nand {remaining_count:,} more; narrow the search, or raise --limit")
