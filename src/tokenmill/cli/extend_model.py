"""`tokenmill extend-model`."""

from pathlib import Path

import click

from tokenmill.cli import options


@click.command()
@click.argument("model_name", metavar="MODEL")
@click.option(
    "-t",
    "--tokenizer",
    metavar="FILE",
    required=True,
    type=options.PATH,
    help="A tokenizer that extends the model's, as a file or its directory.",
)
@options.output_directory
def extend_model(model_name: str, tokenizer: Path, output_directory: Path) -> None:
    """Add embeddings for an extended tokenizer's new tokens to a Hugging Face model.

    MODEL is a directory or a Hugging Face name. Each new row is the mean of the rows of the old
    tokens that it replaces. This command needs transformers.
    """
    from tokenmill.tokenizer import extend_model as stage

    summary = stage.extend_model(model_name, tokenizer, output_directory)
    new_count, kind = (
        summary["size"] - summary["base_size"],
        "tied" if summary["tied"] else "untied",
    )
    print(f"{output_directory}: {summary['size']:,} tokens, {new_count:,} new; {kind} embeddings")
