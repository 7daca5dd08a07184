"""Arguments and options that commands share."""

import os
import re
from pathlib import Path
from typing import Any

import click

from tokenmill.cli.settings_options import add_settings_options
from tokenmill.corpus.split.settings import SPLIT_SUMMARY_FILE
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.errors import TokenmillError


class _ExpandedPath(click.Path):
    """A path that the stage validates. Shells do not expand the tilde in `--out=~/x`."""

    def convert(self, value: Any, *_: object, **__: object) -> Any:
        return Path(os.path.expanduser(value))


PATH = _ExpandedPath()

inputs = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=PATH)
input_directories = click.argument(
    "input_directories", metavar="DIR...", nargs=-1, required=True, type=PATH
)
output_directory = click.option(
    "-o",
    "--out",
    "output_directory",
    metavar="DIR",
    required=True,
    type=PATH,
    help="Output directory.",
)
output_path = click.option(
    "-o", "--out", "output_path", metavar="FILE", required=True, type=PATH, help="Output file."
)
worker_count = click.option(
    "-j",
    "--jobs",
    "worker_count",
    metavar="N",
    type=click.IntRange(1),
    help="Cores to use; by default all.",
)
tokenizer = click.option(
    "-t",
    "--tokenizer",
    metavar="FILE|NAME",
    required=True,
    help="A file or its directory, or a Hugging Face or tiktoken name.",
)
allow_absent = click.option(
    "--allow-absent",
    is_flag=True,
    help="Accept --weight and --max-mb for a source without documents in the input.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
plugins = click.option(
    "--plugin",
    "plugins",
    metavar="FILE",
    multiple=True,
    type=PATH,
    help="Python file that registers filters or source kinds. Repeatable.",
)


def parse_fraction(_: click.Context, __: click.Parameter, value: str) -> tuple[int, int]:
    """Convert K/N to a zero-based index and a count."""
    match = re.fullmatch(r"(\d+)/(\d+)", value)
    if not (match and 1 <= int(match[1]) <= int(match[2])):
        raise click.BadParameter("expected K/N with 1 <= K <= N, as in 2/4")
    return int(match[1]) - 1, int(match[2])


def reject_split_root(inputs: tuple[Path, ...]) -> None:
    """Reject the root directory of a split: reading it would train on the validation text."""
    for path in inputs:
        if (path / SPLIT_SUMMARY_FILE).exists():
            raise TokenmillError(
                f"{path}: contains the validation text too; pass one split, as in {path / 'train'}"
            )


text_settings = add_settings_options(TextSettings, "text_settings")
