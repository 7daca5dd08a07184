"""`tokenmill extract KIND`: one command, generated for each registered source kind."""

import sys
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from tokenmill.cli import options
from tokenmill.cli.output import print_skipped_files, print_stats
from tokenmill.cli.settings_options import Command, add_settings_options
from tokenmill.documents.stats import StageStats
from tokenmill.extension.loader import load_plugins
from tokenmill.settings import Settings, format_invalid_choice
from tokenmill.sources.registry import SOURCE_KINDS, SourceKind
from tokenmill.sources.validation import SKIPPED_MEMBERS, require_documents
from tokenmill.utils.formatting import escape_line
from tokenmill.utils.input_files import FileKind, InputFile, describe_skipped_files, find_inputs
from tokenmill.utils.partitions import is_in_partition

MAX_LISTED_TEMPLATES = 5
_ANY_FILES = FileKind("files", lambda _: True)


class _SourceKindGroup(click.Group):
    """A group whose commands are the entries of `SOURCE_KINDS`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SOURCE_KINDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _create_command(SOURCE_KINDS[cmd_name]) if cmd_name in SOURCE_KINDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """Load the files of `--plugin` first, since they may define the kind and its options."""
        if args[0] not in SOURCE_KINDS and not ctx.resilient_parsing:
            parser = options.plugins(click.Command("plugins", add_help_option=False))
            context = parser.make_context(
                args[0], args[1:], ctx, ignore_unknown_options=True, allow_extra_args=True
            )
            load_plugins(context.params["plugins"])
            if args[0] not in SOURCE_KINDS:
                problem = format_invalid_choice(args[0], SOURCE_KINDS)
                ctx.fail(f"the kind {problem}. A plugin's kind needs --plugin FILE.")
        return super().resolve_command(ctx, args)


extract = _SourceKindGroup(
    "extract",
    help="Extract documents from raw files. A plugin's kind is available with --plugin FILE.",
    subcommand_metavar="KIND INPUT... -o DIR",
)


def _validate_source_name(_: click.Context, __: click.Parameter, name: str) -> str:
    if not (name.strip() and name.isprintable()):
        raise click.BadParameter("expected a non-empty, printable name")
    return name


def create_source_option(default: str) -> Callable[[Command], Command]:
    return click.option(
        "--source",
        metavar="NAME",
        default=default,
        callback=_validate_source_name,
        help="Value of the documents' `source` column.",
    )


def add_input_options(kind: FileKind) -> Callable[[Command], Command]:
    """Add the options that select raw files, and pass the command the resulting `files`."""

    def decorate_command(command: Command) -> Command:
        @click.argument("inputs", metavar="INPUT...", nargs=-1, type=options.PATH)
        @click.option(
            "--downloads",
            metavar="DIR",
            multiple=True,
            type=options.PATH,
            help="Also read every file in DIR, whatever its suffix.",
        )
        @click.option(
            "--partition",
            metavar="BITS",
            default="",
            help="Read only the files whose name's SHA-256 starts with these bits, such as 01.",
        )
        @wraps(command)
        def call_with_files(
            inputs: tuple[Path, ...], downloads: tuple[Path, ...], partition: str, **arguments: Any
        ) -> Any:
            if not (inputs or downloads):
                raise click.UsageError("Missing argument 'INPUT...'.")
            if partition.strip("01"):
                raise click.BadParameter("expected binary digits", param_hint="--partition")
            files = find_inputs([*inputs, *find_inputs(downloads, _ANY_FILES)], kind)
            if "1" not in partition:  # once for all partitions
                print_skipped_files(inputs, kind)
            files = [file for file in files if is_in_partition(file.origin, partition)]
            return command(files=files, **arguments)

        return call_with_files

    return decorate_command


def _create_command(kind: SourceKind) -> click.Command:
    @click.command(kind.name, help=kind.description)
    @add_input_options(kind.files)
    @options.output_directory
    @add_settings_options(kind.settings_class)
    @create_source_option(kind.name)
    @click.option("--allow-empty", is_flag=True, help="Succeed even if there is no document.")
    @options.plugins
    @options.worker_count
    def extract_documents(
        files: list[InputFile],
        output_directory: Path,
        settings: Settings,
        source: str,
        allow_empty: bool,
        plugins: tuple[Path, ...],
        worker_count: int | None,
    ) -> None:
        load_plugins(plugins)
        stats = resolve_name(kind.extract)(
            files, output_directory, settings, source=source, worker_count=worker_count
        )
        print_summary(stats)
        if not allow_empty:
            require_documents(stats, source)

    return extract_documents


def print_summary(stats: StageStats) -> None:
    print_stats(stats)
    if description := describe_skipped_files(stats.notes.get(SKIPPED_MEMBERS, {})):
        print(f"note: in archives, {description}", file=sys.stderr)
    for line in _format_notes(stats):
        print(line)


def _format_notes(stats: StageStats) -> Iterator[str]:
    for name in sorted(stats.notes.get("empty_books", ())):
        yield f"{escape_line(name)}: contains no book text"
    for name in sorted(stats.notes.get("unreadable_books", ())):
        yield f"{escape_line(name)}: was dropped, because it is binary or too large for a book"
    for name, count in sorted(stats.notes.get("undecodable_characters", {}).items()):
        yield f"{escape_line(name)}: {count:,} undecodable characters were replaced with U+FFFD"
    for topic in "missing", "failed":
        if counts := stats.notes.get(f"{topic}_templates"):
            names = ", ".join(
                escape_line(name) for name, _ in counts.most_common(MAX_LISTED_TEMPLATES)
            )
            yield f"  {topic} templates: {counts.total():,} calls; most frequent: {names}"
