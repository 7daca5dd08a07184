"""Overhead of the workflow drivers, on the sample: python benchmarks/workflow.py"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from harness import TOKENMILL_COMMAND, measure_command

SMALL = "--small" in sys.argv
ROUNDS = 1 if SMALL else 5


def main(work_directory: Path) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for index, (name, cache_name, command) in enumerate(
        (
            ("first run, tokenmill run", "one", [*TOKENMILL_COMMAND, "run"]),
            ("first run, dvc repro", "two", ["dvc", "repro"]),
            ("a new project, tokenmill run", "two", [*TOKENMILL_COMMAND, "run"]),
            ("a new project, dvc repro", "two", ["dvc", "repro"]),
        )
    ):
        if not SMALL:
            os.environ["NUMBA_CACHE_DIR"] = str(work_directory / cache_name)  # a first run compiles
        elif name.startswith("first"):
            continue
        measure_command([*TOKENMILL_COMMAND, "init", directory := work_directory / str(index)])
        print(f"{name:32} {measure_command(command, directory).seconds:5.1f} s")
    for name, command in (
        ("no-op run, tokenmill run", [*TOKENMILL_COMMAND, "run"]),
        ("no-op run, snakemake", ["snakemake"]),
        ("no-op run, dvc repro", ["dvc", "repro"]),
        ("tokenmill --help", [*TOKENMILL_COMMAND, "--help"]),
    ):
        seconds = [measure_command(command, directory).seconds for _ in range(ROUNDS)]
        print(f"{name:32} {statistics.median(seconds):5.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary_directory:
        main(Path(temporary_directory))
