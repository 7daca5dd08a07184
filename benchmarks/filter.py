"""`tokenmill filter` on the Spanish books, whole and cut into documents of 4 KB.

Usage: python benchmarks/filter.py DATA [--small]
"""

import sys
from argparse import Namespace
from pathlib import Path

from harness import (
    TOKENMILL_COMMAND,
    create_parser,
    extract_books,
    measure_command,
    run_main,
    time_commands,
    write_text,
)

from tokenmill.documents.stats import StageStats

# A baseline for the machine: CLD2 alone on every paragraph, with nothing written.
BARE_CLD2 = """
import os, sys
from contextlib import suppress
from multiprocessing import get_context
from pathlib import Path
import pycld2

def identify(part):
    import pyarrow.parquet as pq  # after the fork, because the import starts threads
    for text in pq.read_table(part, use_threads=False)["text"].to_pylist():
        for paragraph in text.split("\\n\\n"):
            with suppress(pycld2.error):
                pycld2.detect(paragraph, True)

with get_context("fork").Pool(os.process_cpu_count()) as pool:
    pool.map(identify, sorted(Path(sys.argv[1]).glob("*.parquet")), chunksize=1)
"""


def main(options: Namespace, work_directory: Path) -> None:
    books, pieces, text = (
        extract_books(options, work_directory, "es"),
        work_directory / "pieces",
        work_directory / "a.txt",
    )
    write_text(books, text)
    measure_command(
        [*TOKENMILL_COMMAND, "extract", "text", text, "-o", pieces, "--max-document-bytes", "4500"]
    )
    command = [*TOKENMILL_COMMAND, "filter", "-o", work_directory / "out", "--language", "es"]
    commands = {
        "whole books": [*command, books],
        "4 KB documents": [*command, pieces],
        "pycld2 alone, on each paragraph": [sys.executable, "-c", BARE_CLD2, books],
    }
    timings = time_commands(commands, 1 if options.small else 3)
    megabytes = StageStats.load(books).total.kept.bytes / 1e6
    for name, timing in timings.items():
        print(f"{name}: {megabytes:.0f} MB at {megabytes / timing.seconds:.0f} MB/s")


if __name__ == "__main__":
    run_main(main, create_parser(__doc__))
