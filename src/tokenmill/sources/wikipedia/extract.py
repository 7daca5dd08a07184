"""The extract stage for MediaWiki dumps.

`extract_wikipedia` runs it in one call. `store_pages` followed by `extract_slice` distributes it
over processes or machines, and produces the same parts.
"""

import gc
import pickle
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import create_documents_directory
from tokenmill.errors import TokenmillError
from tokenmill.sources.validation import SKIPPED_MEMBERS
from tokenmill.sources.wikipedia.index_pages import Wiki, index_pages
from tokenmill.sources.wikipedia.page_store import WorkUnit
from tokenmill.sources.wikipedia.settings import DUMP_FILES, WikipediaSettings
from tokenmill.utils.input_files import InputFile, find_inputs
from tokenmill.utils.parallel import is_fork_safe, map_processes, resolve_worker_count
from tokenmill.utils.progress import report_progress


class _StoreManifest(NamedTuple):
    """The inputs and work units of a page store."""

    files: list[InputFile]
    wikis: list[Wiki]
    units: list[WorkUnit]
    skipped_members: Counter[str]


def extract_wikipedia(
    inputs: Sequence[Path | InputFile],
    output_directory: Path,
    settings: WikipediaSettings,
    *,
    source: str = "wikipedia",
    worker_count: int | None = None,
) -> StageStats:
    """Write the prose of the dumps' pages to `output_directory`.

    Pass all parts of a wiki in one call, because its pages use templates from any of them.
    """
    files = find_inputs(inputs, DUMP_FILES)
    worker_count = resolve_worker_count(worker_count)
    with (
        create_documents_directory(output_directory, [file.path for file in files]) as directory,
        TemporaryDirectory(dir=directory) as temporary_directory,
        _configure_page_processing(output_directory),
    ):
        # A forked process reads the dumps while this one loads the kernels.
        (manifest,) = map_processes(
            partial(_read_dumps, files, settings.namespaces, worker_count),
            _yield_task_then_load_kernels(Path(temporary_directory)),
            min(worker_count, 2) if is_fork_safe() else 1,
        )
        unit_indices = range(len(manifest.units))
        return _render_units(
            Path(temporary_directory),
            manifest,
            unit_indices,
            directory,
            settings,
            source,
            worker_count,
        )


def store_pages(
    inputs: Sequence[Path | InputFile],
    output_directory: Path,
    namespaces: Sequence[int],
    *,
    worker_count: int | None = None,
) -> None:
    """Write a page store to the empty `output_directory`. Only this version can read it."""
    files = find_inputs(inputs, DUMP_FILES)
    with _configure_page_processing(output_directory):
        manifest = _read_dumps(
            files, namespaces, resolve_worker_count(worker_count), output_directory
        )
    (output_directory / "contents").write_bytes(pickle.dumps(manifest))


def extract_slice(
    store_directory: Path,
    output_directory: Path,
    settings: WikipediaSettings,
    *,
    slice_index: int,
    slice_count: int,
    source: str = "wikipedia",
    worker_count: int | None = None,
) -> StageStats:
    """Write the prose of slice `slice_index` (from 0) of `slice_count` equal ranges of units."""
    with (
        create_documents_directory(output_directory, []) as directory,
        _configure_page_processing(output_directory),
    ):
        _load_kernels()
        manifest = pickle.loads((store_directory / "contents").read_bytes())
        if slice_index > 0:  # the slices' statistics are summed
            manifest.skipped_members.clear()
        start, end = (
            len(manifest.units) * index // slice_count for index in (slice_index, slice_index + 1)
        )
        worker_count = resolve_worker_count(worker_count)
        return _render_units(
            store_directory, manifest, range(start, end), directory, settings, source, worker_count
        )


def _render_units(
    store_directory: Path,
    manifest: _StoreManifest,
    unit_indices: range,
    directory: Path,
    settings: WikipediaSettings,
    source: str,
    worker_count: int,
) -> StageStats:
    """Write one part per work unit in `unit_indices`, and the stage statistics."""
    from tokenmill.sources.wikipedia.render_pages import PartRenderer

    units = manifest.units[unit_indices.start : unit_indices.stop]
    renderer = PartRenderer(
        manifest.files, manifest.wikis, store_directory, directory, settings, source
    )
    with closing(renderer):
        indexed_units = enumerate(units, unit_indices.start)
        part_stats = map_processes(
            renderer.write_part, indexed_units, min(worker_count, len(units)) or 1
        )
        stats = StageStats.merge_all(
            report_progress(f"extract {source}", part_stats, [unit.size for unit in units])
        )
    if manifest.skipped_members:
        stats.notes[SKIPPED_MEMBERS] = manifest.skipped_members
    stats.save(directory)
    return stats


def _read_dumps(
    files: list[InputFile], namespaces: Sequence[int], thread_count: int, store_directory: Path
) -> _StoreManifest:
    return _StoreManifest(files, *index_pages(files, store_directory, namespaces, thread_count))


def _yield_task_then_load_kernels(store_directory: Path) -> Iterator[Path]:
    """Yield one task, which the pool submits at once, and load the kernels (0.5 s) meanwhile."""
    yield store_directory
    _load_kernels()


def _load_kernels() -> None:
    from tokenmill.sources.wikipedia.render_pages import load_kernels

    load_kernels()


@contextmanager
def _configure_page_processing(output_directory: Path) -> Iterator[None]:
    """Convert SQLite errors to `TokenmillError`, and raise the garbage collection threshold.

    Otherwise collection takes 20% of the time, traversing Numba's objects and compiled templates.
    """
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000, 1, 1)
    try:
        yield
    except sqlite3.OperationalError as error:
        raise TokenmillError(
            f"{output_directory}: SQLite error in the page index: {error}"
        ) from error
    finally:
        gc.set_threshold(*thresholds)
