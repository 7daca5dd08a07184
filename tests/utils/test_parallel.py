"""Parallel maps: order, errors, the choice between fork and spawn, and worker lifetime."""

import operator
import os
import re
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tokenmill import TokenmillError
from tokenmill.utils.parallel import map_processes, map_threads
from tokenmill.utils.workers import map_spawned

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems never fork")

#: Code that precedes a script, by the start method that `map_processes` must then choose.
PREAMBLES = {
    "fork": "",
    # A thread that `threading` does not list, like those of native libraries.
    "spawn": "import _thread, time; _thread.start_new_thread(time.sleep, (600,))",
}
LOG_FORKS = """
import os, sys
os.register_at_fork(
    before=lambda: print("thread_count", len(os.listdir("/proc/self/task")), file=sys.stderr)
)
"""
TASKS = """
import os, time
from tokenmill import TokenmillError

def square(value):
    return value * value

def raise_error(value):
    raise TokenmillError(f"item {value} is invalid")

def kill_worker(_):
    os.kill(os.getpid(), 9)

def log_pid_and_sleep(_):
    os.write(2, b"%d\\n" % os.getpid())
    time.sleep(600)
"""


def build_command(directory, start_method, code):
    """Write a script with no `__main__` guard, and return the command that runs it."""
    (directory / "tasks.py").write_text(TASKS)
    imports = "from tasks import *\nfrom tokenmill.utils.parallel import map_processes"
    (directory / "script.py").write_text("\n".join([PREAMBLES[start_method], imports, code]))
    return [sys.executable, directory / "script.py"]


def run_command(command):
    return subprocess.run(command, capture_output=True, text=True, timeout=250)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("worker_count", [1, 3])
@pytest.mark.parametrize("mapper", [map_threads, map_processes, map_spawned])
def test_map_preserves_order_and_bounds_prefetching(mapper, worker_count):
    items = iter(range(1000))
    results = mapper(operator.neg, items, worker_count)
    assert [next(results) for _ in range(20)] == [-value for value in range(20)]
    assert next(items) <= 20 + 2 * worker_count


@pytest.mark.parametrize(("start_method", "fork_count"), [("fork", 2), ("spawn", 0)])
def test_only_a_single_threaded_process_forks(tmp_path, start_method, fork_count):
    code = LOG_FORKS + "print(list(map_processes(square, range(5), 2)))"
    completed = run_command(build_command(tmp_path, start_method, code))
    assert completed.stdout == "[0, 1, 4, 9, 16]\n"
    assert completed.stderr == "thread_count 1\n" * fork_count


@pytest.mark.parametrize("start_method", PREAMBLES)
@pytest.mark.parametrize(
    ("task", "message"),
    [
        ("raise_error", "item 0 is invalid"),
        ("kill_worker", "a worker process died; it may have run out of memory"),
    ],
)
def test_worker_failure_raises_in_the_parent(tmp_path, start_method, task, message):
    code = f"try: list(map_processes({task}, range(9), 2))\nexcept TokenmillError as e: print(e)"
    completed = run_command(build_command(tmp_path, start_method, code))
    assert (completed.stdout, completed.stderr) == (f"{message}\n", "")


@pytest.mark.parametrize("start_method", PREAMBLES)
def test_busy_workers_exit_when_the_parent_is_killed(tmp_path, start_method):
    code = "list(map_processes(log_pid_and_sleep, range(2), 2))"
    command = build_command(tmp_path, start_method, code)
    with subprocess.Popen(command, stderr=subprocess.PIPE) as parent:
        worker_pids = [int(parent.stderr.readline()) for _ in range(2)]
        parent.send_signal(signal.SIGKILL)
    deadline = time.monotonic() + 30
    while any(map(is_running, worker_pids)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_running, worker_pids))


def test_closing_a_spawned_map_ends_its_workers():
    results = map_spawned(operator.call, [os.getpid] * 20, 2)
    worker_pids = {next(results), next(results)}
    assert len(worker_pids) == 2
    results.close()
    assert not any(map(is_running, worker_pids))


def test_spawned_map_passes_values_larger_than_a_pipe_buffer():
    items = [bytes([value]) * 1_000_000 for value in range(8)]
    assert list(map_spawned(bytearray, items, 2)) == items


def test_spawned_worker_output_is_written_to_stderr(capfd):
    assert list(map_spawned(os.system, ["echo text"], 1)) == [0]
    assert capfd.readouterr() == ("", "text\n")


def test_exit_of_a_spawned_worker_is_an_error():
    with pytest.raises(TokenmillError, match="died"):
        list(map_spawned(sys.exit, [0], 1))


@pytest.mark.slow
def test_commands_fork_with_one_thread_and_emit_no_warning(tmp_path):
    """A library that starts a thread would make them spawn, which is correct but slower."""
    paragraph = "The miller opens the gate in the morning, and the wheel turns all day.\n\n"
    pages = "".join(
        f"<page><title>Mill {index}</title><ns>0</ns><id>{index}</id><revision><id>1</id>"
        f"<text>{paragraph * 16_000}</text></revision></page>"
        for index in range(1, 17)
    )
    site_info = "<siteinfo><dbname>enwiki</dbname></siteinfo>"
    (tmp_path / "dump.xml").write_text(f"<mediawiki>{site_info}{pages}</mediawiki>")
    (tmp_path / "books").mkdir()
    for index in range(2):
        start_marker = f"*** START OF THE PROJECT GUTENBERG EBOOK MILL {index} ***\n\n"
        (tmp_path / f"books/{index}.txt").write_text(start_marker + paragraph * 120_000)
    script = LOG_FORKS + "from tokenmill.cli import main; main()"
    for arguments, fork_count in [
        (["extract", "wikipedia", tmp_path / "dump.xml", "-o", tmp_path / "pages"], 4),
        (["extract", "gutenberg", tmp_path / "books", "-o", tmp_path / "documents"], 2),
        (["filter", tmp_path / "documents", "--language=en", "-o", tmp_path / "filtered"], 2),
    ]:
        completed = run_command([sys.executable, "-Werror", "-c", script, *arguments, "--jobs=2"])
        assert completed.returncode == 0, completed.stderr
        assert "Warning" not in completed.stderr
        thread_counts = re.findall(r"thread_count (\d+)", completed.stderr)
        assert thread_counts == ["1"] * fork_count, arguments
