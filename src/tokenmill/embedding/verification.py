"""The record of the kernel source that `make gpu-check` last passed with on a GPU."""

import hashlib
import json
from pathlib import Path

RECORD_PATH = Path(__file__).with_name("verified.json")
SOURCE_NAMES = ("kernels.py", "operators.py")


def compute_source_hash() -> str:
    """Return the SHA-256 of the kernels' source files, with normalized line endings."""
    sources = (RECORD_PATH.with_name(name).read_text("utf-8") for name in SOURCE_NAMES)
    return hashlib.sha256("".join(sources).encode()).hexdigest()


def is_source_verified() -> bool:
    try:
        return bool(json.loads(RECORD_PATH.read_bytes())["sha256"] == compute_source_hash())
    except (OSError, ValueError, KeyError, TypeError):
        return False
