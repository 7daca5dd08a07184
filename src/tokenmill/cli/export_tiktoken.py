"""`tokenmill export-tiktoken`."""

from pathlib import Path

import click

from tokenmill.cli import options


@click.command()
@click.argument("tokenizer", type=options.PATH)
@options.output_path
def export_tiktoken(tokenizer: Path, output_path: Path) -> None:
    """Write a byte-bpe tokenizer as NAME.tiktoken.

    Its pattern and special tokens are written to a second file in the same directory.
    """
    from tokenmill.tokenizer import tiktoken_format

    print(f"wrote {output_path} and {tiktoken_format.export_tiktoken(tokenizer, output_path)}")
