"""Megabytes that a run writes, without DVC and under each kind of cache. Linux only.

A tenth of the real books are the raw files, and as much again comes from a server on loopback.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import create_parser, make_project, measure_command
from ruamel.yaml import YAML

CACHES = ("no DVC", "reflink,copy", "hardlink")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def measure_written_mb(command: str, project: Path) -> float:
    """Return the MB that `command` writes. Linux adds a child's counter to its parent's."""
    script = f"{command} >&2 && cat /proc/$$/io"
    result = subprocess.run(script, shell=True, cwd=project, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return int(re.search(r"wchar: (\d+)", result.stdout)[1]) / 1e6


def run_scenarios(project: Path, books: list[Path], url: str, cache: str) -> dict[str, float]:
    (raw := project.with_name(f"{project.name}-raw")).mkdir()
    for book in books[1:]:
        shutil.copy(book, raw)
    make_project(project, {"books": [raw]})
    yaml = YAML()
    params = yaml.load(project / "params.yaml")
    params["sources"]["web"] = {"kind": "text", "download": {"urls": [url]}}
    yaml.dump(params, project / "params.yaml")
    command = "tokenmill run shard" if cache == "no DVC" else "dvc repro shard"
    if cache != "no DVC":
        measure_command(["dvc", "config", "cache.type", cache], project)
    results = {
        "A new project": measure_written_mb(command, project),
        "No change": measure_written_mb(command, project),
    }
    shutil.copy(books[0], raw)
    results["One more book"] = measure_written_mb(command, project)
    params["tokenizers"]["main"]["vocab_size"] = 30_000
    yaml.dump(params, project / "params.yaml")
    results["Another vocabulary"] = measure_written_mb(command, project)
    sizes = {file.stat().st_ino: file.stat().st_size for file in project.rglob("*")}
    return results | {"On disk at the end": sum(sizes.values()) / 1e6}


def main(data: Path, step: int, work_directory: Path) -> None:
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    os.environ |= {"HF_HUB_OFFLINE": "1", "no_proxy": "127.0.0.1"}
    books = sorted((data / "gutenberg/es").glob("desareca_*.txt"))
    (work_directory / "more.txt").write_bytes(
        b"".join(book.read_bytes() for book in books[1::step])
    )
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=work_directory))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/more.txt"
    columns = [
        run_scenarios(work_directory / f"{n}", books[::step], url, c) for n, c in enumerate(CACHES)
    ]
    print(f"| MB written | {' | '.join(CACHES)} |\n|---|--:|--:|--:|")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(f'{column[name]:,.0f}' for column in columns)} |")


if __name__ == "__main__":
    arguments = create_parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as directory:
        main(arguments.data, 100 if arguments.small else 10, Path(directory))
