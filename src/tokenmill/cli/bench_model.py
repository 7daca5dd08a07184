"""`tokenmill bench-model`."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import click

from tokenmill.cli import options
from tokenmill.cli.output import print_skipped_files
from tokenmill.cli.settings_options import add_settings_options
from tokenmill.dataset.settings import MixSettings
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.proxy.ranking import Json, format_verdict, rank_tokenizers
from tokenmill.proxy.settings import ProxySettings
from tokenmill.tokenizer.references import get_tokenizer_path, parse_path_reference
from tokenmill.utils.formatting import escape_line, format_bytes, format_count


@click.command()
@click.argument("split_directory", metavar="SPLIT_DIR", type=options.PATH)
@click.argument("more_references", metavar="", nargs=-1)
@click.option(
    "-t",
    "--tokenizer",
    "references",
    metavar="FILE|NAME...",
    multiple=True,
    required=True,
    help="Files or their directories, or Hugging Face or tiktoken names. Repeatable.",
)
@options.output_path
@click.option(
    "--text",
    "files",
    multiple=True,
    type=options.PATH,
    help="Additional text to score. Repeatable.",
)
@add_settings_options(ProxySettings)
@add_settings_options(MixSettings, "mix")
@options.allow_absent
@options.text_settings
@click.option(
    "--work-dir",
    "work_directory",
    metavar="DIR",
    type=options.PATH,
    help="Directory for temporary shards and checkpoints; by default beside the output.",
)
@options.worker_count
def bench_model(
    split_directory: Path,
    more_references: tuple[str, ...],
    references: tuple[str, ...],
    output_path: Path,
    files: tuple[Path, ...],
    settings: ProxySettings,
    mix: MixSettings,
    allow_absent: bool,
    text_settings: TextSettings,
    work_directory: Path | None,
    worker_count: int | None,
) -> None:
    """Rank tokenizers by the bits per byte of a small GPT trained with each.

    SPLIT_DIR is the output of `split`. After an interruption, the same command resumes.
    """
    from tokenmill.proxy.stage import compare_models

    with ExitStack() as stack:
        result = compare_models(
            split_directory,
            _resolve_tokenizers([*references, *more_references], stack),
            output_path,
            settings,
            files=files,
            text=text_settings,
            mix=mix,
            allow_absent=allow_absent,
            work_directory=work_directory,
            worker_count=worker_count,
        )
    print_skipped_files(files, TEXT_FILES)
    _print_result(result)


def _resolve_tokenizers(references: Sequence[str], stack: ExitStack) -> dict[str, Path]:
    """Return each tokenizer's path by a short name, or by its reference if two names are equal."""
    names, paths = {}, {}
    for reference in references:
        if path := parse_path_reference(reference):
            file = get_tokenizer_path(path).absolute()
            names[reference] = file.parent.name if file.name == "tokenizer.json" else file.stem
        else:
            from tokenmill.tokenizer.pretrained import resolve_tokenizer_path

            names[reference], path = (
                reference,
                stack.enter_context(resolve_tokenizer_path(reference)),
            )
        paths[reference] = path
    name_counts = Counter(names.values())
    return {
        name if name_counts[name] == 1 else reference: paths[reference]
        for reference, name in names.items()
    }


def _print_result(result: Json) -> None:
    budget = result["budget"]
    print(
        "{name} ({type}):".format(**result["device"]),
        f"{format_count(budget['layers'], 'layer')} of width {budget['width']},",
        f"{format_bytes(budget['train_bytes'])} of text, {format_count(budget['seeds'], 'seed')}",
    )
    print("bits/byte  spread  M parameters     TFLOP  tokenizer")
    for tokenizer in rank_tokenizers(result):
        print(
            f"{tokenizer['bits_per_byte']:9.4f}",
            f"{'' if tokenizer['spread'] is None else format(tokenizer['spread'], '.4f'):>6}",
            f"{tokenizer['parameters'] / 1e6:12,.2f}",
            f"{tokenizer['flops'] / 1e12:8,.2f}",
            escape_line(tokenizer["name"]),
            sep="  ",
        )
    for exclusion in result["excluded"]:
        print(escape_line("{name} is excluded: {reason}".format(**exclusion)))
    print(escape_line(format_verdict(result)))
