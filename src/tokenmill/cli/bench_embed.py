"""`tokenmill bench-embed`."""

import sys
from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.embedding.settings import EmbedSettings


@click.command()
@click.argument("shard_directory", metavar="DIR", type=options.PATH)
@options.output_path
@add_settings_options(EmbedSettings)
@click.option(
    "-t", "--tokenizer", metavar="FILE", type=options.PATH, help="Tokenizer that encodes --phrase."
)
@options.worker_count
def bench_embed(
    shard_directory: Path,
    output_path: Path,
    settings: EmbedSettings,
    tokenizer: Path | None,
    worker_count: int | None,
) -> None:
    """Benchmark the embedding layer on this device.

    DIR is a shard directory.
    """
    from tokenmill.embedding.benchmark import benchmark_embedding

    result = benchmark_embedding(
        shard_directory, output_path, settings, tokenizer=tokenizer, worker_count=worker_count
    )
    print("{name} ({type}):".format(**result["device"]), end=" ")
    print(
        "batches of {batch_size} x {context}, {dimensions} dimensions".format(**result["workload"])
    )
    for case in result["cases"]:
        print(
            "{variant:9}{dtype:9}{pass:17}{feed:9}".format(**case),
            f"{case['tokens_per_second'] / 1e6:9,.2f} M tokens/s",
            f"{case['speedup']:6.2f}x eager",
            f"{case['ceiling_fraction']:5.0%} of the ceiling",
        )
    print(
        "memory bandwidth: {write_gb_per_second:,.1f} GB/s writing, "
        "{read_gb_per_second:,.1f} GB/s reading".format(**result)
    )
    for variant, cause in result["errors"].items():
        print(f"warning: the {variant} path was not timed: {cause}", file=sys.stderr)
