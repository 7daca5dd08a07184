"""The whole pipeline, a dump and books to shards, against two stacks of other tools.

Usage: python benchmarks/pipeline.py DATA [--small] [--rounds 3] [--stacks fastest usual]

The input is a dump of 290 MB from synthetic.py and every fourth of the real Spanish books: like
all open Spanish text, it is mostly Wikipedia. Each side extracts, deduplicates, learns 50,000
entries and encodes. Only tokenmill also filters by language and sets validation text aside.
"""

import shutil
import statistics
from argparse import Namespace
from pathlib import Path

from harness import (
    TOKENMILL_COMMAND,
    Command,
    build_peer_command,
    create_parser,
    ensure_peer_python,
    make_project,
    measure_command,
    run_main,
    select_books,
)
from peers import JOBS
from synthetic import generate_spanish

from tokenmill.documents.stats import StageStats

DUMP_MB, BOOK_STEP = 290, 4
#: The usual stack takes minutes, so it runs in the first round only.
SLOW_STACK = "usual"

Steps = dict[str, Command]


def build_stack(name: str, dump: Path, books: Path) -> Steps:
    """Return the commands to run in order, in an empty directory."""
    wikiextractor = [
        *(ensure_peer_python("wikiextractor==3.1.0"), "-m", "wikiextractor.WikiExtractor", dump),
        *("-o", "text/wiki", "--json", "--discard_empty", "--quiet", "--processes", str(JOBS)),
    ]
    if name == "usual":
        return {
            "wikiextractor": wikiextractor,
            "gutenbergpy": build_peer_command("clean_with_gutenbergpy", books, "text/books"),
            "datatrove": build_peer_command("deduplicate_with_datatrove", "text", "kept"),
            "tokenizers 0.23, train": build_peer_command(
                "train_with_tokenizers", "kept", "tokenizer.json"
            ),
            "encode": build_peer_command(
                "write_ids_with_tokenizers_023", "kept", "tokenizer.json", "ids.bin"
            ),
        }
    return {
        "wikiextractor --no-templates": [*wikiextractor, "--no-templates"],
        "gutenberg-cleaner": build_peer_command(
            "clean_with_gutenberg_cleaner", books, "text/books"
        ),
        "rensa": build_peer_command("deduplicate_with_rensa", "text", "kept"),
        "gigabpe": build_peer_command("train_with_gigabpe", "kept", "tokenizer.json"),
        "tokenizers 1.x": build_peer_command(
            "write_ids_with_tokenizers_1", "kept", "tokenizer.json", "ids.bin"
        ),
    }


def run_stack(steps: Steps, directory: Path) -> tuple[float, str]:
    """Return the total seconds, and table cells with the size kept and each step's time."""
    directory.mkdir()
    seconds = {name: measure_command(command, directory).seconds for name, command in steps.items()}
    kept = sum(path.stat().st_size for path in (directory / "kept").iterdir())
    shutil.rmtree(directory)
    breakdown = ", ".join(f"{name} {elapsed:.1f}" for name, elapsed in seconds.items())
    return sum(seconds.values()), f"{kept / 1e6:.0f} | {breakdown}"


def run_tokenmill(sources: dict[str, list[Path]], directory: Path) -> tuple[float, str]:
    make_project(directory, sources)
    seconds = measure_command([*TOKENMILL_COMMAND, "run", "shard"], directory).seconds
    kept = StageStats.load(directory / "data/deduplicated").total.kept.bytes
    shutil.rmtree(directory)
    return seconds, f"{kept / 1e6:.0f} | `tokenmill run shard`"


def main(options: Namespace, work_directory: Path) -> None:
    megabytes = 10 if options.small else DUMP_MB
    (dump,) = generate_spanish(options.data, dump=megabytes)["dump"]
    books = select_books(options, work_directory, step=BOOK_STEP)
    stacks = {name: build_stack(name, dump, books) for name in options.stacks}

    runs: dict[str, list[tuple[float, str]]] = {name: [] for name in ("tokenmill", *stacks)}
    run_tokenmill({}, work_directory / "run")  # the sample, which compiles the kernels
    for round_index in range(1 if options.small else options.rounds):
        runs["tokenmill"].append(
            run_tokenmill({"dump": [dump], "books": [books]}, work_directory / "run")
        )
        for name, steps in stacks.items():
            if name != SLOW_STACK or round_index == 0:
                runs[name].append(run_stack(steps, work_directory / "run"))

    size = sum(book.stat().st_size for book in books.iterdir())
    print(f"A dump of {megabytes} MB and {size / 1e6:.0f} MB of books, on {JOBS} cores\n")
    print("| Stack | Seconds | Time against tokenmill | Each round | MB kept | Steps, in seconds |")
    print("|---|--:|--:|---|--:|---|")
    tokenmill_seconds, _ = statistics.median_low(runs["tokenmill"])
    for name, rounds in runs.items():
        seconds, details = statistics.median_low(rounds)
        per_round = ", ".join(f"{elapsed:.1f}" for elapsed, _ in rounds)
        ratio = seconds / tokenmill_seconds
        print(f"| {name} | {seconds:.1f} | {ratio:.1f}x | {per_round} | {details} |")


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument(
        "--stacks", nargs="*", choices=["fastest", SLOW_STACK], default=["fastest", SLOW_STACK]
    )
    run_main(main, parser)
