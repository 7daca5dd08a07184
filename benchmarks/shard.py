"""The whole shard command against encoding alone: python benchmarks/shard.py DATA [--small]

A peer gets the documents in memory and a loaded tokenizer; only the call that encodes is timed.
Then the cost of mixing, for long documents and for short ones.
"""

import json
import shutil
import statistics
import subprocess
from argparse import Namespace
from pathlib import Path

from harness import (
    TOKENMILL_COMMAND,
    build_peer_command,
    create_parser,
    extract_books,
    measure_command,
    run_main,
    time_commands,
)

from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.stats import StageStats

ROUNDS = 3


def compare_mixing(
    name: str, documents: Path, tokenizer: Path, output_directory: Path, rounds: int
) -> None:
    """Time the default shuffle, and a weight that needs a sample, against the input's order."""
    command = [*TOKENMILL_COMMAND, "shard", documents, "-t", tokenizer, "-o", output_directory]
    source = min(StageStats.load(documents).sources)
    commands = {
        f"{name}, --no-shuffle": [*command, "--no-shuffle"],
        f"{name}, shuffled": command,
        f"{name}, weight 1.05": [*command, f"--weight={source}=1.05"],
    }
    time_commands(commands, rounds, lambda: shutil.rmtree(output_directory, ignore_errors=True))


def write_paragraphs(documents: Path, work_directory: Path) -> Path:
    """Return a documents directory with a document for each paragraph of `documents`."""
    with (path := work_directory / "paragraphs.jsonl").open("w") as file:
        for document in read_documents(find_parts([documents])):
            file.writelines(json.dumps({"text": p}) + "\n" for p in document.text.split("\n\n"))
    measure_command([*TOKENMILL_COMMAND, "extract", "text", path, "-o", path.with_suffix("")])
    return path.with_suffix("")


def main(options: Namespace, work_directory: Path) -> None:
    library, gigatoken = "time_tokenizers_1", "time_gigatoken"
    documents, shards = extract_books(options, work_directory, "es"), work_directory / "shards"
    megabytes = StageStats.load(documents).total.kept.bytes / 1e6
    for model, peers in (
        ("byte-bpe", {"tokenizers 1.x": library, "gigatoken": gigatoken}),
        ("superword", {"tokenizers 1.x": library}),
    ):
        tokenizer = work_directory / model / "tokenizer.json"
        measure_command([*TOKENMILL_COMMAND, "train", documents, "--model", model, "-o", tokenizer])
        timings, peer_seconds = [], {name: [] for name in peers}
        for _ in range(1 if options.small else ROUNDS):
            shutil.rmtree(shards, ignore_errors=True)
            command = ["shard", documents, "--tokenizer", tokenizer, "-o", shards]
            timings.append(measure_command([*TOKENMILL_COMMAND, *command]))
            for name, function in peers.items():
                command = build_peer_command(function, documents, tokenizer)
                peer_seconds[name].append(float(subprocess.check_output(command)))
        rate = megabytes / statistics.median(timing.seconds for timing in timings)
        peak = max(timing.megabytes for timing in timings)
        print(f"{model}, {megabytes:.0f} MB: tokenmill shard {rate:.0f} MB/s in {peak:.0f} MB")
        for name, seconds in peer_seconds.items():
            peer_rate = megabytes / statistics.median(seconds)
            print(
                f"  {name}, in memory: {peer_rate:.0f} MB/s (tokenmill is {rate / peer_rate:.2f}x)"
            )
    tokenizer, rounds = work_directory / "byte-bpe", 1 if options.small else ROUNDS
    compare_mixing("books", documents, tokenizer, shards, rounds)
    paragraphs = write_paragraphs(documents, work_directory)
    compare_mixing("paragraphs", paragraphs, tokenizer, shards, rounds)


if __name__ == "__main__":
    run_main(main, create_parser(__doc__))
