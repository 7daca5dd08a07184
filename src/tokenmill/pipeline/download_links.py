"""The hard links in data/downloads, which retain a download after params.yaml stops naming it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tokenmill.pipeline.paths import DOWNLOADS
from tokenmill.pipeline.stages import STAGES

FETCHED = STAGES["fetch"].directory


def link_downloads(directory: Path = FETCHED) -> None:
    """Link the files of `directory` into data/downloads, so that they survive their deletion."""
    for path, link_path in _iter_links(directory):
        with suppress(OSError):  # the link exists, or the file system has no hard links
            link_path.parent.mkdir(parents=True, exist_ok=True)
            os.link(path, link_path)


def unlink_downloads() -> None:
    """Remove those links before DVC caches data/fetched, since it copies any file with a link."""
    for path, link_path in _iter_links(FETCHED):
        if link_path.exists() and link_path.samefile(path):
            link_path.unlink()


def _iter_links(directory: Path) -> Iterator[tuple[Path, Path]]:
    for path in directory.rglob("*"):
        job_name, *parts = path.relative_to(FETCHED).parts
        if parts and not job_name.startswith(".") and path.is_file():
            yield path, DOWNLOADS.joinpath(*parts)
