"""`tokenmill freeze`."""

import click


@click.command()
@click.argument("name")
@click.option(
    "--previous", is_flag=True, help="Pin the tokenizer as it was before its ids last moved."
)
def freeze(name: str, previous: bool) -> None:
    """Pin a trained tokenizer of the project, so that new text changes no id.

    It copies the tokenizer to frozen/NAME, and sets tokenizers.NAME.frozen in params.yaml. Set
    that key to null to train the tokenizer again.
    """
    from tokenmill.pipeline.freezing import freeze_tokenizer

    path = freeze_tokenizer(name, use_previous=previous)
    print(f"tokenizer {name!r} is frozen as {path}; commit {path.parent} and params.yaml")
