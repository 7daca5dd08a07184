"""Shared code of the benchmarks: isolated environments for peers, and timing of commands."""

import argparse
import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from importlib.metadata import distributions
from itertools import count
from pathlib import Path

import peers
import psutil
import uv
from filelock import FileLock
from ruamel.yaml import YAML

CACHE_DIRECTORY = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "tokenmill-dev")
TOKENMILL_COMMAND = [sys.executable, "-m", "tokenmill"]
# An installed package has its bytecode; without it, every job would compile its sources.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Timing:
    """Median wall time, and the peak private memory of the process tree."""

    seconds: float
    megabytes: float


def ensure_peer_python(*requirements: str, interpreter: str = peers.PYTHON_VERSION) -> Path:
    """Return the interpreter of an environment with `requirements`, which uv creates on first use.

    A requirement without a version gets the one in `peers.PINNED_VERSIONS`, if it is listed there.
    `interpreter` is the version or path of the Python that the environment is based on.
    """
    pins = peers.PINNED_VERSIONS
    pinned = [f"{name}=={pins[name]}" if name in pins else name for name in requirements]

    def install_packages(python: Path) -> None:
        _run_uv("pip", "install", "--python", python, *pinned)

    return _ensure_environment(interpreter, pinned, install_packages)


def ensure_transformers_python() -> Path:
    """Return an interpreter with this environment's packages, and `peers.TRAINERS` before them.

    transformers requires tokenizers 0.23, so it cannot share this environment. A .pth file gives
    it tokenmill and torch from here, which saves a second copy of several gigabytes.
    """
    site_packages = sysconfig.get_path("purelib")
    installed = {distribution.name for distribution in distributions(path=[site_packages])}

    def install_packages(python: Path) -> None:
        directory = python.parents[1]
        (excludes := directory / "excludes.txt").write_text("\n".join(installed - {"tokenizers"}))
        _run_uv("pip", "install", "--python", python, "--excludes", excludes, *peers.TRAINERS)
        [own_packages] = directory.glob("lib/*/site-packages")
        (own_packages / "base.pth").write_text(f"import site; site.addsitedir({site_packages!r})\n")

    return _ensure_environment(sys.executable, [sys.version, *peers.TRAINERS], install_packages)


def _ensure_environment(
    interpreter: str, cache_key: Sequence[str], install_packages: Callable[[Path], None]
) -> Path:
    digest = hashlib.sha256(" ".join([interpreter, *cache_key]).encode()).hexdigest()
    directory = CACHE_DIRECTORY / f"peer-{digest[:12]}"
    python = directory / "bin" / "python"
    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{directory}.lock"):
        if not ((directory / "ready").exists() and python.exists()):
            _run_uv("venv", "--no-project", "--clear", "--python", interpreter, directory)
            install_packages(python)
            (directory / "ready").touch()
    return python


def _run_uv(*arguments: str | Path) -> None:
    subprocess.run([uv.find_uv_bin(), "--quiet", *arguments], check=True)


def build_peer_command(function: str, *arguments: str | Path) -> Command:
    """Return the command that runs a function of peers.py."""
    return [
        ensure_peer_python(*peers.REQUIREMENTS[function]),
        "-P",
        peers.__file__,
        function,
        *arguments,
    ]


def create_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=lambda path: Path(path).resolve(), help="the real data")
    parser.add_argument("--small", action="store_true", help="only show that it works")
    return parser


def run_main(
    main: Callable[[argparse.Namespace, Path], None], parser: argparse.ArgumentParser
) -> None:
    """Call `main` with the command line and a temporary directory."""
    with tempfile.TemporaryDirectory() as work_directory:
        main(parser.parse_args(), Path(work_directory))


def select_books(
    options: argparse.Namespace, work_directory: Path, language: str = "es", step: int = 1
) -> Path:
    """Return a directory with every `step`th real book, or with about four for a small run."""
    directory = options.data / "gutenberg" / language
    books = sorted(directory.glob("*.txt"))
    if not options.small and step == 1:
        return directory
    (selection_directory := work_directory / f"raw-{language}").mkdir()
    for book in books[:: len(books) // 4 if options.small else step]:
        shutil.copy(book, selection_directory)
    return selection_directory


def extract_books(options: argparse.Namespace, work_directory: Path, *languages: str) -> Path:
    raw = [select_books(options, work_directory, language) for language in languages]
    measure_command(
        [*TOKENMILL_COMMAND, "extract", "gutenberg", *raw, "-o", work_directory / "books"]
    )
    return work_directory / "books"


def write_text(documents: Path, path: Path) -> None:
    from tokenmill.documents.reader import find_parts, read_documents

    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            f"{document.text}\n\n" for document in read_documents(find_parts([documents]))
        )


def make_project(directory: Path, sources: Mapping[str, Sequence[Path]]) -> None:
    """Create a project with `sources` named "dump", "books" or "records"; if none, the sample."""
    measure_command([*TOKENMILL_COMMAND, "init", directory])
    if sources:
        kinds = {"dump": "wikipedia", "books": "gutenberg", "records": "text"}
        sections = {n: {"kind": kinds[n], "paths": list(map(str, sources[n]))} for n in sources}
        params, yaml = directory / "params.yaml", YAML()
        yaml.dump(dict(yaml.load(params), sources=sections), params)


def measure_command(command: Command, cwd: Path | None = None) -> Timing:
    """Run `command` once."""
    peak = 0
    with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1) as executor:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdout=log, stderr=log)
        root = psutil.Process(process.pid)
        # A blocking wait in a thread gives the exit time without the sampling interval's error.
        exit_time = executor.submit(_wait_for_exit, process)
        for tick in count():
            if wait([exit_time], timeout=0.1).done:
                break
            if tick % 5 == 0:  # this reads every process of the machine
                tree = [root, *_get_descendants(root)]
            peak = max(peak, sum(map(_get_private_bytes, tree)))
        seconds = exit_time.result() - start
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read().decode()[-2000:]}")
    return Timing(seconds, peak / 1e6)


def time_commands(
    commands: Mapping[str, Command], rounds: int = 3, reset: Callable[[], object] = lambda: None
) -> dict[str, Timing]:
    """Time the commands in alternation, so that noise affects all equally, and print a table.

    Ratios are relative to the first command. `reset` runs, untimed, before each command.
    """
    runs: dict[str, list[Timing]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            reset()
            runs[name].append(measure_command(command))
    results = {
        name: Timing(
            statistics.median(t.seconds for t in timings), max(t.megabytes for t in timings)
        )
        for name, timings in runs.items()
    }
    baseline = next(iter(results.values()))
    print("| Command | Seconds | Peak MB | Time against the first |\n|---|--:|--:|--:|")
    for name, timing in results.items():
        ratio = timing.seconds / baseline.seconds
        print(f"| {name} | {timing.seconds:.2f} | {timing.megabytes:,.0f} | {ratio:.1f}x |")
    return results


def _wait_for_exit(process: subprocess.Popen) -> float:
    """Return `time.perf_counter()` at the exit of `process`."""
    process.wait()
    return time.perf_counter()


def _get_descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return process.children(recursive=True)
    except psutil.Error:  # the process has exited
        return []


def _get_private_bytes(process: psutil.Process) -> int:
    """Return RSS without mapped files. Pages shared by forks count once per process."""
    try:
        memory = process.memory_info()
    except psutil.Error:
        return 0
    return memory.rss - memory.shared
