"""`tokenmill filter` on web text against FineWeb-2's chain in datatrove: drop rates and speed.

Usage: python benchmarks/web.py DATA [--small] [--only speed|quality]
"""

import hashlib
import inspect
import json
import subprocess
import sys
import time
from argparse import Namespace
from collections import Counter, defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import peers
from harness import (
    CACHE_DIRECTORY,
    TOKENMILL_COMMAND,
    Command,
    Timing,
    build_peer_command,
    create_parser,
    measure_command,
    run_main,
)

from tokenmill.corpus.filter.quality.model import score_texts
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.documents.reader import find_parts, read_documents

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
import fit_quality

#: datatrove splits Galician with Stanza, whose model it would download.
UNSUPPORTED_BY_PEER = {"glg_Latn"}
#: The sizes of the input, as copies of the Spanish sample.
COPY_COUNTS = 1, 10, 100
ROUND_COUNT = 3
PEER_NOTE = (
    "datatrove runs FineWeb-2's three rule sets and three formatters. Its language step is "
    "omitted, since GlotLID is a model to download; that makes it faster and drops less."
)


def write_records(path: Path, records: list[dict]) -> Path:
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return path


def extract_records(path: Path) -> Path:
    measure_command([*TOKENMILL_COMMAND, "extract", "web", path, "-o", path.with_suffix("")])
    return path.with_suffix("")


def run_peer(records: Path, config: Path) -> dict:
    command = build_peer_command("filter_with_fineweb2", records, config)
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def get_peer_lengths(records: Path, config: Path) -> Counter:
    """Return the length of each text that datatrove keeps, by URL. The result is cached."""
    function = peers.filter_with_fineweb2
    code = f"{inspect.getsource(function)} {peers.REQUIREMENTS[function.__name__]}".encode()
    digest = hashlib.sha256(code + config.read_bytes() + records.read_bytes()).hexdigest()
    path = CACHE_DIRECTORY / f"fineweb2-{digest[:16]}.json"
    if not path.exists():
        path.write_text(json.dumps(run_peer(records, config)["lengths"]))
    return Counter(json.loads(path.read_bytes()))


def get_held_out_lengths(records: Path, language: str, penalties: list) -> Counter:
    """Return the same for the whole filter, with `penalties` in place of the quality model."""
    filtered = records.with_suffix(".filtered")
    arguments = ["-o", filtered, "--language", language[:3], "--no-quality"]
    measure_command([*TOKENMILL_COMMAND, "filter", extract_records(records), *arguments])
    documents = list(read_documents(find_parts([filtered])))
    scores = score_texts([document.text.encode() for document in documents], penalties).scores
    lengths = Counter()
    for document, score in zip(documents, scores, strict=True):
        lengths[document.url] += len(document.text) * bool(score >= FilterSettings.min_quality)
    return lengths


def count_drops(records: list[dict], is_unnatural: np.ndarray, lengths: Counter) -> np.ndarray:
    """Return the dropped and all documents, clean and unnatural. Half a text is a drop."""
    is_dropped = np.array([2 * lengths[record["url"]] < len(record["text"]) for record in records])
    return np.array([[is_dropped[m].sum(), m.sum()] for m in (~is_unnatural, is_unnatural)])


def format_rates(counts: np.ndarray | None) -> str:
    if counts is None:
        return " | | "
    clean, unnatural = (dropped / total if total else np.nan for dropped, total in counts)
    ratio = unnatural / clean if clean else np.nan
    return f"{clean:.1%} | {unnatural:.1%} | {ratio:.1f}".replace("nan%", "").replace("nan", "")


def compare_drop_rates(options: Namespace, directory: Path) -> None:
    labelled_sets = fit_quality.load_labelled_sets(options.data / "web/labelled")
    counts, peer_counts = {}, {}
    for language, texts, is_unnatural, _ in labelled_sets:
        if options.small and language != "srp_Cyrl":
            continue
        # One page a site, so that each document is judged as its annotator saw it.
        records = [{"text": t, "url": f"https://site{i}.example/"} for i, t in enumerate(texts)]
        path = write_records(directory / f"{language}.jsonl", records)
        penalties = fit_quality.fit_without_language(labelled_sets, language)
        lengths = get_held_out_lengths(path, language, penalties)
        counts[language] = count_drops(records, is_unnatural, lengths)
        config = options.data / f"web/fineweb2-configs/{language}.yml"
        if config.exists() and language not in UNSUPPORTED_BY_PEER:
            lengths = get_peer_lengths(path, config)
            peer_counts[language] = count_drops(records, is_unnatural, lengths)

    rows = [(name, counts[name], peer_counts.get(name)) for name in counts]
    rows.append(("All", sum(counts.values()), None))
    rows.append(("Both ran", sum(map(counts.get, peer_counts)), sum(peer_counts.values())))
    print(
        "| Left out of the fit | Clean, unnatural | Clean dropped | Unnatural dropped | Ratio "
        "| FineWeb-2: clean | unnatural | ratio |\n|---|--:|--:|--:|--:|--:|--:|--:|"
    )
    for name, own, peer in rows:
        print(f"| {name} | {own[0, 1]}, {own[1, 1]} | {format_rates(own)} | {format_rates(peer)} |")
    print()


def write_copies(pages: list[dict], copy_count: int, directory: Path) -> Path:
    """Write one file in which each copy of `pages` has hosts of its own."""
    records = [
        {"text": page["text"], "url": page["url"].replace("://", f"://copy{index}.", 1)}
        for index in range(copy_count)
        for page in pages
    ]
    return write_records(directory / f"copies-{copy_count}.jsonl", records)


def compare_speed(options: Namespace, directory: Path) -> None:
    """Time whole commands, in alternation. The baseline omits datatrove's start-up and I/O."""
    lines = (options.data / "web/samples/spa_Latn.jsonl").read_bytes().splitlines()
    pages = [json.loads(line) for line in lines[: 20 if options.small else None]]
    page_megabytes = sum(len(page["text"].encode()) for page in pages) / 1e6
    config = options.data / "web/fineweb2-configs/spa_Latn.yml"
    files = {count: write_copies(pages, count, directory) for count in COPY_COUNTS}
    inputs = {count: extract_records(path) for count, path in files.items()}
    smallest, *_, largest = COPY_COUNTS

    def build_command(*arguments: str | Path, core_count: int) -> Command:
        return [*TOKENMILL_COMMAND, *arguments, "-o", directory / "out", f"--jobs={core_count}"]

    # By name, copies and cores.
    commands = (
        {
            ("filter", count, cores): build_command("filter", inputs[count], core_count=cores)
            for count, cores in [*((count, 1) for count in COPY_COUNTS), (largest, 2)]
        }
        | {
            ("filter --language any", largest, 1): build_command(
                "filter", inputs[largest], "--language=any", core_count=1
            )
        }
        | {
            ("extract web", largest, cores): build_command(
                "extract", "web", files[largest], core_count=cores
            )
            for cores in (1, 2)
        }
    )
    measure_command(commands["filter", smallest, 1])  # compiles the kernels
    build_peer_command("filter_with_fineweb2")  # installs datatrove
    chain_row, process_row = ("datatrove, chain", smallest, 1), ("datatrove, process", smallest, 1)
    timings = defaultdict(list)
    for _ in range(1 if options.small else ROUND_COUNT):
        start = time.perf_counter()
        timings[chain_row].append(Timing(run_peer(files[smallest], config)["seconds"], 0))
        timings[process_row].append(Timing(time.perf_counter() - start, 0))
        for row, command in commands.items():
            timings[row].append(measure_command(command))

    medians = {row: median(timing.seconds for timing in runs) for row, runs in timings.items()}
    chain_speed = smallest * page_megabytes / medians[chain_row]
    print("| Command | MB | Cores | Seconds | MB/s | Against the chain | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for row, seconds in medians.items():
        name, copy_count, core_count = row
        megabytes, peak = copy_count * page_megabytes, max(t.megabytes for t in timings[row])
        ratio = f"{megabytes / seconds / chain_speed:.1f}x" if name != "extract web" else ""
        print(
            f"| {name} | {megabytes:.1f} | {core_count} | {seconds:.2f} "
            f"| {megabytes / seconds:.2f} | {ratio} | {round(peak) or ''} |"
        )
    print()


def main(options: Namespace, directory: Path) -> None:
    if options.only != "speed":
        compare_drop_rates(options, directory)
    if options.only != "quality":
        compare_speed(options, directory)
    print(PEER_NOTE)


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("--only", choices=["speed", "quality"])
    run_main(main, parser)
