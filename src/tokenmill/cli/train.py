"""`tokenmill train`."""

from pathlib import Path
from typing import Any

import click

from tokenmill.cli import options
from tokenmill.cli.output import print_skipped_files
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.utils.formatting import format_bytes


@click.command()
@options.inputs
@options.output_path
@add_settings_options(TrainSettings)
@options.text_settings
@options.worker_count
def train(
    inputs: tuple[Path, ...],
    output_path: Path,
    settings: TrainSettings,
    text_settings: TextSettings,
    worker_count: int | None,
) -> None:
    """Train a tokenizer on documents directories or text files.

    Its config and training record are written to the same directory. If --out is a directory or has
    no suffix, the tokenizer is written to tokenizer.json inside it.
    """
    options.reject_split_root(inputs)
    if output_path.is_dir() or not (output_path.suffix or output_path.exists()):
        output_path /= "tokenizer.json"
    from tokenmill.pipeline.id_changes import report_moved_ids
    from tokenmill.tokenizer.train import train_tokenizer

    with report_moved_ids(output_path, is_trained=True):
        record = train_tokenizer(
            inputs, output_path, settings, text=text_settings, jobs=worker_count
        )
        print_skipped_files(inputs, TEXT_FILES)
        click.echo(f"{output_path}: {record['size']:,} entries ({record['model']})")
        _print_details(record, settings)


def _print_details(record: dict[str, Any], settings: TrainSettings) -> None:
    if base := record.get("base"):
        new_count = record["size"] - base["size"]
        click.echo(f"  {base['size']:,} entries of {settings.extend}, and {new_count:,} new ones")
    for source, counts in record["sample"].items():
        sample_size, available_size = (
            format_bytes(counts["bytes"]),
            format_bytes(counts["available_bytes"]),
        )
        click.echo(f"  {source}: trained on {sample_size} of {available_size}")
    if words := record.get("words"):
        click.echo(f"  {words['total']:,} words, {words['unique']:,} unique; the most frequent:")
        click.echo(
            "  " + ", ".join(f"{word!r} {count:,}" for word, count in words["most_frequent"][:10])
        )
    if record["size"] < settings.vocab_size:
        click.echo(
            f"  the corpus cannot fill the {settings.vocab_size:,} entries requested "
            f"(minimum frequency {settings.min_frequency}); add text or lower --vocab-size"
        )
