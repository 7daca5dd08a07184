"""`tokenmill shard`."""

from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.output import print_skipped_files
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.dataset.settings import MixSettings, ShardSettings
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.utils.formatting import escape_line, format_count


@click.command()
@options.inputs
@options.tokenizer
@options.output_directory
@add_settings_options(ShardSettings)
@add_settings_options(MixSettings, "mix")
@options.allow_absent
@options.text_settings
@options.worker_count
def shard(
    inputs: tuple[Path, ...],
    tokenizer: str,
    output_directory: Path,
    settings: ShardSettings,
    mix: MixSettings,
    allow_absent: bool,
    text_settings: TextSettings,
    worker_count: int | None,
) -> None:
    """Encode documents or text files as shards of token ids."""
    options.reject_split_root(inputs)
    from tokenmill.dataset.write import write_shards
    from tokenmill.tokenizer.pretrained import resolve_tokenizer_path

    with resolve_tokenizer_path(tokenizer) as tokenizer_path:
        manifest = write_shards(
            inputs,
            tokenizer_path,
            output_directory,
            settings,
            mix=mix,
            allow_absent=allow_absent,
            text=text_settings,
            worker_count=worker_count,
        )
    print_skipped_files(inputs, TEXT_FILES)
    documents, shards = (
        format_count(manifest.document_count, "document"),
        format_count(len(manifest.shards), "shard"),
    )
    print(f"{format_count(manifest.token_count, 'token')} of {documents} in {shards}")
    for name, source in manifest.sources.items() if mix.source_names else ():
        print(
            f"  {escape_line(name)}: {format_count(source.tokens, 'token')} "
            f"({source.tokens / manifest.token_count:.1%}), {source.passes:.3g} passes"
        )
