"""The filter stage: applies the registered filters to each part of the input."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

import numpy as np

from tokenmill.corpus.filter.filters import FilterBatch
from tokenmill.corpus.filter.language.identifier import get_identifier
from tokenmill.corpus.filter.language.reference import References, sample_references
from tokenmill.corpus.filter.quality.lookup_tables import LookupTables, build_lookup_tables
from tokenmill.corpus.filter.registry import FILTER_KINDS, resolve_extra_filters
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.documents.reader import find_parts, read_tables
from tokenmill.documents.schema import attach_texts
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter, create_documents_directory
from tokenmill.extension.loader import load_plugins
from tokenmill.utils.parallel import map_processes
from tokenmill.utils.progress import report_progress
from tokenmill.utils.string_array import StringArray

_PART_NAME = re.compile(r"part-([0-9]+)\.parquet")


def filter_documents(
    inputs: Sequence[Path],
    output_directory: Path,
    settings: FilterSettings,
    *,
    plugins: Sequence[Path] = (),
    worker_count: int | None = None,
) -> StageStats:
    """Apply the built-in filters, then those that the files in `plugins` register.

    The stats note `unknown_languages`, and `foreign_bytes` by language.
    """
    loaded_plugins = load_plugins(plugins)
    settings = replace(settings, extra=resolve_extra_filters(settings.extra, loaded_plugins))
    parts = sorted(find_parts(inputs))
    indices = _get_part_indices(parts) if len(inputs) == 1 else range(len(parts))
    sizes = [part.stat().st_size for part in parts]
    references = sample_references(settings.reference, settings.languages)
    identifier = get_identifier(settings.languages, references, settings.min_foreign_share)
    with (
        create_documents_directory(output_directory, inputs) as directory,
        build_lookup_tables(parts, settings, directory, worker_count) as lookup_tables,
    ):
        plugin_paths = [plugin.path for plugin in loaded_plugins]
        filter_part = partial(
            _filter_part, directory, settings, references, lookup_tables, plugin_paths
        )
        tasks = zip(indices, parts, strict=True)
        results = map_processes(filter_part, tasks, worker_count if parts[1:] else 1)
        stats = StageStats.merge_all(report_progress("filter", results, sizes))
        if identifier and identifier.unknown_tags:
            stats.notes["unknown_languages"].update(identifier.unknown_tags)
        if (blocklist := lookup_tables.blocklist) and blocklist.skipped_line_count:
            stats.notes["blocklist"]["skipped_lines"] = blocklist.skipped_line_count
        stats.save(directory)
    return stats


def _get_part_indices(parts: list[Path]) -> Sequence[int]:
    """Return the indices in the file names if they are distinct, or else consecutive ones.

    Dedup orders a source's parts by index, and the slices of a wiki share one sequence.
    """
    indices = [int(match[1]) for part in parts if (match := _PART_NAME.fullmatch(part.name))]
    return indices if len(set(indices)) == len(parts) else range(len(parts))


def _filter_part(
    directory: Path,
    settings: FilterSettings,
    references: References,
    lookup_tables: LookupTables,
    plugins: list[Path],
    task: tuple[int, Path],
) -> StageStats:
    load_plugins(plugins)  # a spawned worker has not loaded them
    kinds = [kind for kind in dict.fromkeys(FILTER_KINDS.values()) if not kind.plugin_file]
    kinds += (FILTER_KINDS[name] for name, values in settings.extra.items() if values is not False)
    identifier = get_identifier(settings.languages, references, settings.min_foreign_share)
    index, path = task
    with PartWriter(directory, index) as writer:
        for table in filter(len, read_tables(path)):
            batch = FilterBatch(table, writer, identifier, lookup_tables)
            for kind in kinds:
                resolve_name(kind.apply)(batch, settings, kind)
            rows = np.array(list(batch.texts), np.int64)
            metadata = batch.table.drop_columns("text").take(rows)
            writer.write_table(attach_texts(metadata, StringArray.from_items(batch.texts.values())))
    return writer.stats
