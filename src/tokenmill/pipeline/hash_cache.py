"""SHA-256 of files, cached so that a run with nothing to do reads no data."""

import hashlib
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from tokenmill.pipeline.paths import STATE
from tokenmill.utils.atomic import compute_sha256, write_json

#: File systems round timestamps by up to two seconds, so a newer file can change undetected.
MIN_AGE_NS = 2_000_000_000


class HashCache:
    """A cache file called `name`. On exit it keeps only the entries that were used."""

    def __init__(self, name: str, compute_hash: Callable[[Path], str] = compute_sha256) -> None:
        self._path, self._compute_hash = STATE / "hashes" / f"{name}.json", compute_hash
        self._stored = read_json(self._path)
        self._used: dict[str, list[Any]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._used != self._stored:
            with suppress(OSError):  # a read-only project can still be inspected
                write_json(self._path, self._used)

    def hash_file(self, path: Path) -> str:
        # Unlike mtime, ctime cannot be restored by the program that wrote the file.
        uri, stat = path.absolute().as_uri(), path.stat()
        signature = [stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino]
        cached_signature, sha256 = self._used.get(uri) or self._stored.get(uri) or ([], "")
        is_cacheable = abs(time.time_ns() - stat.st_mtime_ns) > MIN_AGE_NS
        if cached_signature != signature:
            sha256 = self._compute_hash(path)
        if is_cacheable:
            self._used[uri] = [signature, sha256]
        return str(sha256)


def hash_value(value: object) -> str:
    """Return a short hash of a JSON-serializable value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def read_json(path: Path) -> dict[str, Any]:
    """Return the JSON object in `path`, or an empty one if the file is missing or corrupt."""
    try:
        return dict(json.loads(path.read_bytes()))
    except FileNotFoundError, ValueError, TypeError:
        return {}
