"""`tokenmill import-tokenizer`."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.tokenizer.references import parse_path_reference
from tokenmill.utils.atomic import write_json


@click.command()
@click.argument("reference", metavar="FILE|NAME")
@options.output_path
@click.option(
    "--optional", is_flag=True, help="If the download fails, write unavailable.json and succeed."
)
def import_tokenizer(reference: str, output_path: Path, optional: bool) -> None:
    """Save an existing tokenizer: a file, or a Hugging Face or tiktoken name."""
    from tokenmill.pipeline.id_changes import report_moved_ids
    from tokenmill.tokenizer.pretrained import TokenizerUnavailableError, fetch_tokenizer

    try:
        with report_moved_ids(output_path, is_trained=False):
            fetch_tokenizer(parse_path_reference(reference) or reference, output_path)
    except TokenizerUnavailableError as error:
        if not optional:
            raise
        write_json(output_path.with_name("unavailable.json"), {"reason": str(error)})
        print(f"continuing without a tokenizer: {error}")
