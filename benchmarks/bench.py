"""Run the benchmarks sequentially, and write their output to benchmarks/results.md.

Usage: make bench [DATA=DIR] [SMALL=1] [ONLY="books train"]
"""

import argparse
import platform
import re
import subprocess
import sys
from pathlib import Path

from harness import CACHE_DIRECTORY
from peers import JOBS

BENCHMARKS_DIRECTORY = Path(__file__).parent
DATA, SMALL = "DATA", "--small"
#: Each script's arguments, and what a small run adds to them.
BENCHMARKS = {
    "wikipedia": ([DATA], ["--megabytes", "29", "--rounds", "1"]),
    "books": ([DATA], [SMALL]),
    "html_extraction": ([DATA], []),
    "filter": ([DATA], [SMALL]),
    "web": ([DATA], [SMALL]),
    "languages": ([DATA], [SMALL]),
    "dedup": ([DATA], [SMALL]),
    "held_out": ([DATA], [SMALL]),
    "dedup_scale": ([DATA], [SMALL]),
    "train": ([DATA], [SMALL]),
    "extend": ([DATA], [SMALL]),
    "tokenizer_cost": ([DATA], [SMALL]),
    "shard": ([DATA], [SMALL]),
    "loader": ([], [SMALL]),
    "startup": ([DATA], [SMALL]),
    "workflow": ([], [SMALL]),
    "versioning": ([DATA], [SMALL]),
    "pipeline": ([DATA], [SMALL]),
    "scale": ([DATA], [SMALL]),
}


def run_benchmark(name: str, data: Path, small: bool) -> tuple[str, bool]:
    """Return a section of the results, and whether the script succeeded."""
    base_arguments, small_arguments = BENCHMARKS[name]
    arguments = [*base_arguments, *small_arguments * small]
    print(f"\n## {name}\n", flush=True)
    command = [sys.executable, "-u", BENCHMARKS_DIRECTORY / f"{name}.py"]
    command += [data if argument == DATA else argument for argument in arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as script:
        lines = []
        for line in script.stdout:
            print(line, end="", flush=True)
            lines.append(line)
    output = "".join(lines).strip("\n")
    if "|---|" not in output:
        output = f"```\n{output}\n```"
    if script.returncode:
        output += "\n\n**The benchmark failed.**"
    command_line = " ".join([f"python benchmarks/{name}.py", *arguments])
    return f"## {name}\n\n`{command_line}`\n\n{output}\n", not script.returncode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BENCHMARKS))
    parser.add_argument("--data", type=Path, default=CACHE_DIRECTORY / "data")
    parser.add_argument(SMALL, action="store_true")
    options = parser.parse_args()
    data = options.data.expanduser().resolve()
    if sys.platform != "linux":
        sys.exit("error: the benchmarks run on Linux only")
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        sys.exit(f"error: no benchmark is called {unknown[0]!r}; there are {', '.join(BENCHMARKS)}")
    needs_data = any(DATA in BENCHMARKS[name][0] for name in options.names)
    if needs_data and not (data / "gutenberg/es").is_dir():
        sys.exit(
            f"error: {data} does not hold the real books and dumps that the benchmarks read.\n"
            "Give their directory, as in `make bench DATA=DIR`; docs/benchmarks.md says what is "
            'in it.\n`make bench ONLY="loader workflow"` needs none.'
        )

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = f"{JOBS} cores of {model[1] if model else platform.machine()}"
    warning = " This is a smoke test; its timings are not representative." * options.small
    sections = [f"# Benchmarks\n\nOn {machine}, Python {platform.python_version()}.{warning}\n"]
    output_path, failed = (
        BENCHMARKS_DIRECTORY / ("results-small.md" if options.small else "results.md"),
        [],
    )
    for name in options.names:
        section, passed = run_benchmark(name, data, options.small)
        sections.append(section)
        failed += [name] * (not passed)
        output_path.write_text("\n".join(sections))
    print(f"\nThe tables are in {output_path}")
    sys.exit(f"error: failed benchmarks: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
