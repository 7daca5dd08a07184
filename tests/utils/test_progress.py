import subprocess
import sys
from types import SimpleNamespace

import pytest

from tokenmill.utils.formatting import format_bytes, format_duration
from tokenmill.utils.progress import Progress


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr("tqdm.std.time", lambda: clock.now)
    return clock


def simulate_work(progress, clock, seconds, rate):
    for _ in range(seconds):
        clock.now += 1
        progress.add_completed(rate)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_short_work_prints_nothing(clock, capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with Progress("read", 10) as progress:
        simulate_work(progress, clock, 2, 5)
    assert capsys.readouterr() == ("", "")


def test_log_gets_complete_lines_with_rate_and_remaining_time(clock, capsys):
    with Progress("read", 21_000_000) as progress:
        simulate_work(progress, clock, 10, 2_000_000)
    assert capsys.readouterr().err == (
        "read:  29% 6.00M/21.0M [00:03<00:07, 2.00MB/s]\n"
        "read:  86% 18.0M/21.0M [00:09<00:01, 2.00MB/s]\n"
        "read: 20.0 MB in 10 s\n"
    )


def test_log_interval_grows_and_rate_is_a_moving_average(clock, capsys):
    with Progress("count", unit="pages") as progress:
        simulate_work(progress, clock, 1800, 1000)
        simulate_work(progress, clock, 1800, 20)
    lines = capsys.readouterr().err.splitlines()
    assert 55 < len(lines) < 70
    assert lines[0] == "count: 3.00k pages [00:03, 1.00k pages/s]"
    assert lines[-2].endswith(" 20.0 pages/s]")


def test_skipped_work_does_not_affect_the_rate(clock, capsys):
    with Progress("get", unit="books") as progress:
        progress.total = 100
        progress.add_skipped(50)
        simulate_work(progress, clock, 3, 1)
        assert capsys.readouterr().err == "get:  53% 53.0/100 [00:03<00:47, 1.00 books/s]\n"


def test_exception_suppresses_the_summary(clock, capsys):
    def raise_after_stall():
        with Progress("get", 100) as progress:
            simulate_work(progress, clock, 3, 0)
            raise KeyError

    with pytest.raises(KeyError):
        raise_after_stall()
    assert capsys.readouterr().err == "get:   0% 0.00/100 [00:03<?, ?B/s]\n"


def test_terminal_gets_one_redrawn_line(clock, capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with Progress("read\x1b", 10) as progress:
        simulate_work(progress, clock, 10, 1)
    output = capsys.readouterr().err
    assert (output.count("\n"), output.count("%|")) == (1, 8)
    assert output.endswith("\rread\\x1b: 10 B in 10 s\n")


def test_label_contains_the_job_name_once(clock, capsys, monkeypatch):
    monkeypatch.setattr("tokenmill.utils.progress.job_name", "books")
    for label in ("filter", "extract books"):
        simulate_work(Progress(label), clock, 3, 1)
    labels = [line.split(":")[0] for line in capsys.readouterr().err.splitlines()]
    assert labels == ["filter [books]", "extract books"]


def test_tqdm_is_imported_lazily_and_starts_no_thread_or_semaphore():
    script = """
import sys, threading
from tokenmill.utils.progress import Progress
print("tqdm" in sys.modules)
with Progress("read") as progress:
    progress.add_completed()
    print(threading.active_count(), "multiprocessing.synchronize" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n1 False\n"


def test_sizes_and_durations_are_formatted_with_units():
    assert [format_bytes(n) for n in (999, 1500, 4.8e9)] == ["999 B", "1.5 kB", "4.8 GB"]
    assert [format_duration(n) for n in (0.2, 59.7, 3725)] == ["0 s", "1 min 0 s", "1 h 2 min"]
