"""`tokenmill compare`."""

import json
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import click

from tokenmill.cli import options
from tokenmill.cli.output import print_skipped_files
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.documents.stats import STATS_FILE
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.tokenizer.settings import EvaluateSettings
from tokenmill.utils.formatting import escape_unprintable

#: The column heading and format specification of each metric.
METRIC_COLUMNS = {
    "tokens": ("tokens", ","),
    "change": ("change", "+.1%"),
    "bytes_per_token": ("bytes/token", ".3f"),
    "tokens_per_word": ("tokens/word", ".3f"),
    "whole_words": ("whole words", ".1%"),
    "unused_entries": ("unused", ","),
    "unknown_rate": ("unknown", ".2%"),
    "round_trip": ("round trip", ".1%"),
}


@click.command()
@click.argument("tokenizers", metavar="TOKENIZER...", nargs=-1, required=True)
@click.option(
    "--text",
    "inputs",
    type=options.PATH,
    multiple=True,
    help="Text files to measure, or a documents directory. Repeatable.",
)
@click.option(
    "--parallel",
    type=options.PATH,
    multiple=True,
    help="Files with one text in several languages. Repeatable.",
)
@add_settings_options(EvaluateSettings)
@options.text_settings
@options.as_json
@options.worker_count
def compare(
    tokenizers: tuple[str, ...],
    inputs: tuple[Path, ...],
    parallel: tuple[Path, ...],
    settings: EvaluateSettings,
    text_settings: TextSettings,
    as_json: bool,
    worker_count: int | None,
) -> None:
    """Compare tokenizers. Each is a file, or a Hugging Face or tiktoken name."""
    from tokenmill.tokenizer.evaluate import compare_tokenizers
    from tokenmill.tokenizer.pretrained import resolve_tokenizer_path

    baseline = settings.baseline or tokenizers[0]
    settings = replace(settings, baseline=baseline)
    names = list(dict.fromkeys([baseline, *tokenizers]))
    document_directories = [
        path for path in inputs if path.is_dir() and any(path.rglob(STATS_FILE))
    ]
    files = [path for path in inputs if path not in document_directories]
    with ExitStack() as stack:
        paths = {name: stack.enter_context(resolve_tokenizer_path(name)) for name in names}
        result = compare_tokenizers(
            paths,
            document_directories,
            settings,
            files=files,
            parallel=parallel,
            text=text_settings,
            worker_count=worker_count,
        )
    print_skipped_files([*files, *parallel], TEXT_FILES)
    if as_json:
        click.echo(json.dumps(result, ensure_ascii=False, indent=2))
    else:
        _print_tables({name: result["tokenizers"][name] for name in names})


def _print_tables(results: dict[str, Any]) -> None:
    first_result = next(iter(results.values()))
    for group in ("sources", "files"):
        for label in first_result[group]:
            rows = [[label, *(heading for heading, _ in METRIC_COLUMNS.values())]]
            for name, result in results.items():
                metrics = result[group][label]
                rows.append(
                    [
                        name,
                        *(
                            format(metrics[key] or 0, format_spec)
                            for key, (_, format_spec) in METRIC_COLUMNS.items()
                        ),
                    ]
                )
            _print_table(rows)
    if first_result["languages"]:
        rows = [["tokens (relative to the minimum)", *results]]
        for label in first_result["languages"]:
            metrics = [result["languages"][label] for result in results.values()]
            rows.append([label, *map(_format_language_cost, metrics)])
        _print_table(rows)
    _print_base_changes({name: result for name, result in results.items() if result["base_size"]})
    rows = [["", *results], ["entries", *(f"{result['size']:,}" for result in results.values())]]
    for probes in zip(*(result["probes"] for result in results.values()), strict=True):
        cells = [f"{len(probe['ids'])} ({probe['change'] or 0:+.0%})" for probe in probes]
        rows.append([probes[0]["text"], *cells])
    _print_table(rows)


def _print_base_changes(results: dict[str, Any]) -> None:
    """Print each extended tokenizer's change in tokens, relative to its own base."""
    rows: dict[tuple[str, str], list[str]] = {}
    for result, group in product(results.values(), ("sources", "files", "languages")):
        for label, metrics in result[group].items():
            rows.setdefault((group, label), [label]).append(f"{metrics['base_change'] or 0:+.1%}")
    if rows:
        _print_table([["tokens, relative to the base", *results], *rows.values()])


def _format_language_cost(metrics: dict[str, Any]) -> str:
    """Format the token count with the unknown rate: unknown tokens make the count look low."""
    unknown = f", {metrics['unknown_rate']:.1%} unknown" if metrics["unknown_rate"] else ""
    return f"{metrics['tokens']:,} ({metrics['cost']:.2f}x{unknown})"


def _print_table(rows: list[list[str]]) -> None:
    from tokenmill.inspection.console import format_table, print_lines

    headers, *body = (list(map(escape_unprintable, row)) for row in rows)
    print_lines([*format_table(headers, body), ""])
