"""`tokenmill extract gutenberg` against gutenberg-cleaner, on the Spanish books.

Usage: python benchmarks/books.py DATA [--small]
"""

import shutil
from argparse import Namespace
from pathlib import Path

from harness import (
    TOKENMILL_COMMAND,
    build_peer_command,
    create_parser,
    measure_command,
    run_main,
    select_books,
    time_commands,
)


def main(options: Namespace, work_directory: Path) -> None:
    books, output_path = select_books(options, work_directory), work_directory / "out"
    megabytes = sum(path.stat().st_size for path in books.iterdir()) / 1e6
    extract = [*TOKENMILL_COMMAND, "extract", "gutenberg", "-o", output_path]
    measure_command([*extract, min(books.glob("*.txt"))])  # compiles the kernels
    commands = {
        "tokenmill": [*extract, books],
        "gutenberg-cleaner": build_peer_command("clean_with_gutenberg_cleaner", books, output_path),
    }
    timings = time_commands(
        commands, 1 if options.small else 3, lambda: shutil.rmtree(output_path, ignore_errors=True)
    )
    print(f"\n{megabytes:.0f} MB at {megabytes / timings['tokenmill'].seconds:.0f} MB/s")


if __name__ == "__main__":
    run_main(main, create_parser(__doc__))
