import subprocess
import sys

import pytest

from tokenmill.utils.usage import Usage

MB = 1 << 20
#: Allocates 100 MB, maps a file of 100 MB, and allocates 50 MB more in each of `argv[3]` forks.
SCRIPT = """
import mmap, os, sys, time
from pathlib import Path
from tokenmill.utils.usage import measure_usage

def allocate():
    shared = b"x" * (100 << 20)
    with open(sys.argv[1], "rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
    mapped[::4096]
    children = []
    for _ in range(int(sys.argv[3])):
        if not (pid := os.fork()):
            private = b"y" * (50 << 20)
            while time.process_time() < 0.1:
                pass
            time.sleep(3)
            os._exit(0)
        children.append(pid)
    time.sleep(2)
    for pid in children:
        os.waitpid(pid, 0)

measure_usage(allocate).save(Path(sys.argv[2]))
"""


def measure_script(directory, mapped_bytes, fork_count):
    with (directory / "mapped").open("wb") as file:
        file.truncate(mapped_bytes)
    arguments = [file.name, directory / "usage.json", str(fork_count)]
    subprocess.run([sys.executable, "-c", SCRIPT, *arguments], check=True)
    return Usage.load(directory / "usage.json")


@pytest.mark.slow
def test_mapped_files_are_not_counted(tmp_path):
    assert 100 * MB < measure_script(tmp_path, 100 * MB, 0).peak_bytes < 140 * MB


@pytest.mark.slow
def test_pages_shared_by_forks_are_counted_once(tmp_path):
    usage = measure_script(tmp_path, 1, 2)
    assert 200 * MB < usage.peak_bytes < 260 * MB
    assert 0.15 <= usage.cpu_seconds < 3 <= usage.seconds


@pytest.mark.parametrize("content", [None, "", "[]", "{}", '{"seconds": null}'])
def test_missing_or_corrupt_record_loads_as_none(tmp_path, content):
    if content is not None:
        (tmp_path / "usage.json").write_text(content)
    assert Usage.load(tmp_path / "usage.json") is None
