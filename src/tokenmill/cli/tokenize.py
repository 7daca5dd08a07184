"""`tokenmill tokenize`."""

import json
import sys
from dataclasses import replace
from itertools import cycle
from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.utils.formatting import escape_unprintable, format_count


@click.command()
@click.argument("words", metavar="[TEXT]...", nargs=-1)
@options.tokenizer
@click.option("--file", type=options.PATH, help="Read the text from a file.")
@click.option(
    "--allow-special",
    "allowed_special",
    metavar="TOKEN",
    multiple=True,
    help="Encode this special token, or `all`, as its id. Repeatable.",
)
@options.text_settings
@options.as_json
def tokenize(
    words: tuple[str, ...],
    tokenizer: str,
    file: Path | None,
    allowed_special: tuple[str, ...],
    text_settings: TextSettings,
    as_json: bool,
) -> None:
    """Show the tokens of a text, and their ids.

    Without TEXT or --file, it reads standard input. Put -- before a text that starts with a dash.
    """
    from tokenmill.tokenizer.byte_alphabet import format_token
    from tokenmill.tokenizer.pretrained import load_encoder

    if words and file:
        raise TokenmillError("TEXT and --file are mutually exclusive")
    encoder = load_encoder(tokenizer)
    if not (words or file) and sys.stdin.isatty():
        click.echo("Type a text, and then Ctrl-D on a line of its own.", err=True)
    content = " ".join(words) if words else _read_text(file or Path("/dev/stdin"), text_settings)
    try:
        data = content.encode(errors="surrogateescape")  # ASCII locales escape non-ASCII bytes
        content = data.decode()
    except UnicodeError:
        raise TokenmillError("the text is not UTF-8; give it with --file") from None
    ids = encoder.encode(content, "all" if "all" in allowed_special else allowed_special).tolist()
    pieces = [format_token(encoder.get_token_bytes(token_id)) for token_id in ids]
    if as_json:
        click.echo(json.dumps({"text": content, "ids": ids, "pieces": pieces}, ensure_ascii=False))
        return
    _print_tokens(list(map(escape_unprintable, pieces)), list(map(str, ids)))
    totals = {"token": len(ids), "character": len(content), "byte": len(data)}
    click.echo(", ".join(format_count(count, noun) for noun, count in totals.items()))


def _print_tokens(pieces: list[str], ids: list[str]) -> None:
    """Separate the pieces by background colour if the terminal allows it, and else by `|`."""
    if sys.stdout.isatty():  # a pipe does not need the import
        from rich.console import Console
        from rich.text import Text

        from tokenmill.inspection.console import TOKEN_STYLES, print_lines

        if (console := Console()).color_system and not console.no_color:
            print_lines(
                Text(separator).join(map(Text.styled, items, cycle(TOKEN_STYLES)))
                for items, separator in ((pieces, ""), (ids, " "))
            )
            return
    click.echo(f"{'|'.join(pieces)}\n{' '.join(ids)}")


def _read_text(path: Path, text_settings: TextSettings) -> str:
    from tokenmill.documents.text_input.tables import read_inputs

    tables = read_inputs([path], replace(text_settings, max_document_bytes=1 << 28), ["text"])
    return "\n\n".join(part for table in tables for part in table["text"].to_pylist())
