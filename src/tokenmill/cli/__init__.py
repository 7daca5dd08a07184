"""The CLI, with one module per command.

Command modules import only settings. Each imports its stage when it is invoked, so that no command
loads the libraries of another.
"""

import io
import sys
from pathlib import Path

import click

from tokenmill import __version__
from tokenmill.cli.bench_embed import bench_embed
from tokenmill.cli.bench_model import bench_model
from tokenmill.cli.compare import compare
from tokenmill.cli.decontaminate import decontaminate
from tokenmill.cli.dedup import dedup
from tokenmill.cli.dropped import dropped
from tokenmill.cli.evaluate import evaluate
from tokenmill.cli.export import export
from tokenmill.cli.export_tiktoken import export_tiktoken
from tokenmill.cli.extend_model import extend_model
from tokenmill.cli.extract import extract
from tokenmill.cli.filter import filter_
from tokenmill.cli.freeze import freeze
from tokenmill.cli.import_tokenizer import import_tokenizer
from tokenmill.cli.init import init
from tokenmill.cli.inspect import inspect
from tokenmill.cli.project import card, fetch, finalize, report, write_keys
from tokenmill.cli.run import keys, run
from tokenmill.cli.shard import shard
from tokenmill.cli.split import split
from tokenmill.cli.tokenize import tokenize
from tokenmill.cli.train import train
from tokenmill.cli.wiki import wiki
from tokenmill.utils.runtime import configure_process

STAMP_OPTION = "--stamp"


class _PipelineOrderGroup(click.Group):
    """A group that lists its commands in pipeline order instead of alphabetically."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


app = _PipelineOrderGroup(
    "tokenmill",
    [
        *(init, run, freeze, keys, write_keys, finalize),
        *(fetch, extract, wiki, filter_, dedup, decontaminate, split),
        *(train, import_tokenizer, evaluate),
        *(shard, card, bench_embed, bench_model, report),
        *(export, export_tiktoken, extend_model, inspect, tokenize, compare, dropped),
    ],
    help="From raw dumps and books to a clean corpus, a tokenizer and token shards.",
    epilog=f"The workflow ends each command with {STAMP_OPTION} TRIGGER INPUT..., to record it.",
    context_settings={
        "show_default": True,
        "max_content_width": 100,
        "help_option_names": ["-h", "--help"],
    },
    # click handles a broken pipe only inside the command, so flush stdout before it returns.
    result_callback=lambda _: sys.stdout.flush(),
)
click.version_option(__version__)(app)


def main() -> None:
    with configure_process():
        if STAMP_OPTION in sys.argv[1:]:
            _run_as_job(sys.argv[1:])
        else:
            app(prog_name="tokenmill")


def _run_as_job(arguments: list[str]) -> None:
    from tokenmill.pipeline.stamping import run_stamped

    def run_command() -> None:
        try:
            app(arguments[:stamp_index], prog_name="tokenmill")
        except SystemExit as exit_request:  # click always exits
            if exit_request.code:
                raise

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # concurrent jobs must not interleave in a line
            stream.reconfigure(line_buffering=True, write_through=False)
    stamp_index = arguments.index(STAMP_OPTION)
    trigger_path, *inputs = arguments[stamp_index + 1 :] or [""]
    run_stamped(run_command, Path(trigger_path), inputs)
