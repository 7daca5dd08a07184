"""Process-wide setup for CLI commands and workflow jobs."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tokenmill.errors import exit_on_error

#: Keeps the imports of NumPy and pyarrow from starting threads, so that `map_processes` can fork.
#: No stage multiplies matrices with NumPy, and Arrow's default allocator is mimalloc, not jemalloc.
SINGLE_THREAD_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}


@contextmanager
def configure_process() -> Iterator[None]:
    """Configure threads, garbage collection and caches, and report user errors in one line."""
    os.environ.update(SINGLE_THREAD_ENVIRONMENT)
    # Numba, torch and a vocabulary create many long-lived objects. At the default threshold,
    # garbage collection would take a sixth of a short command's time, and run again at exit.
    gc.set_threshold(200_000)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a title must not crash an ASCII terminal
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with exit_on_error():
            _ensure_cache_directory()
            yield
    finally:
        # torch's optimizers load Triton, which reports each uncollected object as a leak at exit.
        if "triton" not in sys.modules:
            gc.freeze()


def _ensure_cache_directory() -> None:
    """Point XDG_CACHE_HOME to a temporary directory if the default cache is not writable.

    Container users often have no home directory. Snakemake fails without a cache directory, and so
    does Numba in a read-only installation.
    """
    default_directory = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    if os.access(
        next(
            filter(os.path.exists, (default_directory, *default_directory.parents)),
            default_directory,
        ),
        os.W_OK,
    ):
        return
    import tempfile

    fallback_directory = Path(tempfile.gettempdir(), f"tokenmill-cache-{os.getuid()}")
    fallback_directory.mkdir(0o700, exist_ok=True)
    # Numba executes cached code, so the directory must not belong to another user.
    os.environ["XDG_CACHE_HOME"] = (
        str(fallback_directory)
        if fallback_directory.lstat().st_uid == os.getuid()
        else tempfile.mkdtemp()
    )
    if os.path.exists(default_directory / "huggingface"):
        os.environ.setdefault("HF_HOME", str(default_directory / "huggingface"))
