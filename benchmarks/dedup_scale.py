"""Time and memory of `tokenmill dedup` at two sizes under a memory cap, and on one core and all.

Usage: python benchmarks/dedup_scale.py DATA [--small] [--megabytes 1000 10000] [--keep DIR]
       [--stage dedup|decontaminate|split]

The input is web-sized documents from synthetic.py, a fifth of which repeat an earlier one. The
larger size needs 17 GB of disk. The cap is RLIMIT_DATA, so it does not count the page cache.
"""

import os
import shutil
from argparse import Namespace
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

from harness import TOKENMILL_COMMAND, Timing, create_parser, measure_command, run_main
from peers import JOBS
from synthetic import ProseGenerator

from tokenmill.documents.reader import find_documents_directories
from tokenmill.documents.schema import Document
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter
from tokenmill.utils.parallel import map_processes

UNIT_MB, MEAN_DOCUMENT_BYTES = 20, 4000
REPEAT_INTERVAL = 5
MEMORY_CAP_BYTES = 2 * 10**9


def generate_text(prose: ProseGenerator, unit: int, index: int) -> bytes:
    """Every fifth text is an earlier one: exact, with one more word, or with a new paragraph."""
    random = Random(seed := unit << 16 | index)
    if index % REPEAT_INTERVAL < REPEAT_INTERVAL - 1:
        size = round(MEAN_DOCUMENT_BYTES * random.lognormvariate(-0.32, 0.8)) + 1
        return prose.generate_text(seed, size)
    earlier_index = REPEAT_INTERVAL * random.randint(0, index // REPEAT_INTERVAL)
    text = generate_text(prose, random.randint(0, unit), earlier_index + random.randrange(4))
    if (kind := random.randrange(3)) == 1:
        return text.replace(b" que ", b" que no ", 1)
    return text + b"\n\n" + prose.generate_text(seed, 200) if kind else text


def write_unit(prose: ProseGenerator, directory: Path, unit: int) -> None:
    (unit_directory := directory / f"{unit:05}").mkdir(parents=True)
    with PartWriter(unit_directory, unit) as part:
        for index in count():
            text = generate_text(prose, unit, index).decode()
            part.write_document(Document(f"web:{unit}:{index}", "web", "", "", text))
            if part.stats.sources["web"].kept.bytes >= UNIT_MB * 10**6:
                break
    part.stats.save(unit_directory)


def run_stage(
    arguments: list[str], inputs: list[Path], output: Path, worker_count: int
) -> tuple[Timing, float]:
    """Return the timing, and the fraction of the text that was removed."""
    os.sync()  # excludes the writeback of an earlier run's files from the timing
    command = [*TOKENMILL_COMMAND, *arguments, *inputs, "-o", output, f"--jobs={worker_count}"]
    timing = measure_command(["prlimit", f"--data={MEMORY_CAP_BYTES}", *command])
    total = StageStats.merge_all(map(StageStats.load, find_documents_directories([output]))).total
    shutil.rmtree(output)
    return timing, 1 - total.kept.bytes / total.read.bytes


def main(options: Namespace, work_directory: Path) -> None:
    small_mb, large_mb = [20, 40] if options.small else options.megabytes
    directory = options.keep or work_directory / "documents"
    units = [directory / f"{unit:05}" for unit in range(large_mb // UNIT_MB)]
    if missing := [unit for unit, path in enumerate(units) if not path.exists()]:
        prose = ProseGenerator(options.data)
        list(map_processes(partial(write_unit, prose, directory), missing, None))
    arguments, output = [options.stage], work_directory / "out"
    if options.stage == "decontaminate":
        arguments.append(f"--against={options.data}/text/es_gsd-ud-*.txt")
    run_stage(arguments, units[:1], output, JOBS)  # compiles the kernels

    print("| Text, MB | Cores | Seconds | MB/s | Peak MB | Removed |\n|" + "--:|" * 6)
    seconds = []
    for size, cores in ((small_mb, 1), (small_mb, JOBS), (large_mb, JOBS)):
        timing, removed = run_stage(arguments, units[: size // UNIT_MB], output, cores)
        seconds.append(timing.seconds)
        cost = f"{timing.seconds:.1f} | {size / timing.seconds:.0f} | {timing.megabytes:,.0f}"
        print(f"| {size:,} | {cores} | {cost} | {removed:.1%} |")
    print(f"\n{JOBS} cores give {seconds[0] / seconds[1]:.2f}x one.")
    print(f"{large_mb / small_mb:.0f}x the text takes {seconds[2] / seconds[1]:.1f}x the time.")


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("--megabytes", type=int, nargs=2, default=[1000, 10000])
    parser.add_argument("--keep", type=Path, help="where to generate the documents, and leave them")
    parser.add_argument("--stage", choices=["dedup", "decontaminate", "split"], default="dedup")
    run_main(main, parser)
