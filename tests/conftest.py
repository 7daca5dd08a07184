import os
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

SHARED_DIRECTORY = Path(__file__).parents[2] / "shared"

# The tests start about a thousand processes, some concurrently. Let them cache bytecode, and keep
# torch's OpenMP threads from busy-waiting for a thread that another test has preempted.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

# Third-party imports are lazy or optional, so that tests/embedding runs on a minimal GPU host.
with suppress(ImportError):
    from hypothesis import HealthCheck, settings

    settings.register_profile(
        "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
    )
    settings.load_profile("seeded")


#: The thread count of this process at each of its forks during the current test.
_fork_thread_counts = []
if os.path.isdir("/proc/self/task"):
    os.register_at_fork(
        before=lambda: _fork_thread_counts.append(len(os.listdir("/proc/self/task")))
    )


@pytest.fixture(autouse=True)
def forbid_multithreaded_fork():
    """Before 3.15, `os.fork` discards its DeprecationWarning if a filter makes that an error."""
    yield
    thread_count = max(_fork_thread_counts, default=1)
    _fork_thread_counts.clear()
    assert thread_count == 1, f"the test forked a process with {thread_count} threads"


@pytest.fixture(scope="session")
def shared_directory():
    """The directory of real data and scorers next to a maintainer's checkout."""
    if not SHARED_DIRECTORY.is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED_DIRECTORY


@pytest.fixture(scope="session")
def real_data(shared_directory):
    """The real data, unpacked."""
    from filelock import FileLock
    from harness import CACHE_DIRECTORY

    CACHE_DIRECTORY.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE_DIRECTORY / "data.lock"):
        subprocess.run(
            ["sh", shared_directory / "tools/unpack_data.sh", CACHE_DIRECTORY / "data"], check=True
        )
    return CACHE_DIRECTORY / "data"


@pytest.fixture(scope="session")
def transformers_python():
    """An interpreter with tokenmill, transformers, tokenizers 0.23, accelerate and Lightning."""
    from harness import ensure_transformers_python

    return ensure_transformers_python()


#: A test that uses one of these runs the stages, or needs real data or a second environment.
SLOW_FIXTURES = {
    "shared_directory",
    "new_project",
    "fresh",
    "empty",
    "oracle",
    "pipeline_run",
    "transformers_python",
}


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since workflow tests often wait for Snakemake's one-second polls."""
    return os.cpu_count() + 1


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)
