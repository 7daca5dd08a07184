"""Lookup of document ids by name or row index. Only ids, titles and book numbers are read."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cache
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.documents.ids import get_original_id
from tokenmill.documents.reader import read_drop_tables, read_tables
from tokenmill.documents.rows import RowLocation, match_ids, read_rows
from tokenmill.documents.schema import DOCUMENT_SCHEMA
from tokenmill.errors import TokenmillError
from tokenmill.inspection.discovery import Artifacts
from tokenmill.inspection.readers import list_shard_files, map_shard, read_part_metadata
from tokenmill.utils.formatting import format_count
from tokenmill.utils.parallel import map_threads

MAX_NAME_LENGTH = 1000
#: A name without a match is compared with this many titles, those closest in length.
MAX_COMPARED_TITLES, MIN_SIMILARITY = 2000, 0.7
_LABEL_SCHEMA = pa.schema(DOCUMENT_SCHEMA.field(name) for name in ("id", "title", "book"))


def read_labels(artifacts: Artifacts) -> pa.Table:
    """Return the id, title and book number of every kept or dropped document (about 80 B each)."""

    def read_part(part: Path) -> Iterator[pa.Table]:
        return read_tables(part, _LABEL_SCHEMA.names)

    def read_dropped_documents(directory: Path) -> Iterator[pa.Table]:
        return (table.filter(table["whole"]) for table in read_drop_tables(directory))

    # The first stage of a project has a record of every document.
    stages = artifacts.stages[:1] if artifacts.is_project else artifacts.stages
    readers = [
        read_dropped_documents(directory) for stage in stages for directory in stage.directories
    ]
    readers += [read_part(part) for stage in stages for part in stage.parts]
    if not stages:
        readers = [map(map_shard, list_shard_files(artifacts.shards))]
    table_lists = map_threads(lambda tables: list(map(_select_labels, tables)), readers, None)
    return pa.concat_tables([_LABEL_SCHEMA.empty_table(), *chain.from_iterable(table_lists)])


def find_exact_matches(labels: pa.Table, name: str) -> list[str]:
    """Match `name` as an id, else as a title or book number, else ignoring case and accents."""
    if not name.strip() or len(name) > MAX_NAME_LENGTH or re.search("[\ud800-\udfff]", name):
        raise TokenmillError(f"DOCUMENT must be UTF-8, with 1 to {MAX_NAME_LENGTH:,} characters")
    if pc.any(match_ids(labels["id"], [get_original_id(name)])).as_py():
        return [get_original_id(name)]
    is_exact_match = pc.equal(labels["title"], name)
    if name.isdecimal() and len(name) < 19:
        is_exact_match = pc.or_kleene(is_exact_match, pc.equal(labels["book"], int(name)))
    return _get_unique_ids(
        labels.filter(is_exact_match)
        or labels.filter(_match_pattern(labels, f"^{_build_folded_pattern(name)}$"))
    )


def find_similar_matches(labels: pa.Table, name: str) -> list[str]:
    """Return the ids whose title or id contains all words of `name`, else similar titles."""

    def select_closest_in_length(table: pa.Table) -> pa.Table:
        distance = pc.abs(pc.subtract(pc.utf8_length(table["title"]), len(name)))
        return table.take(pc.sort_indices(distance)[:MAX_COMPARED_TITLES])

    candidates = labels
    for word in map(_build_folded_pattern, _fold_text(name).split() or [name]):
        candidates = candidates.filter(
            pc.or_kleene(_match_pattern(candidates, word), _match_pattern(candidates, word, "id"))
        )
    if candidates:
        return _get_unique_ids(select_closest_in_length(candidates))
    # One typo or transposition leaves either the prefix or the suffix unchanged.
    middle = len(name) // 2
    prefix, suffix = name[: max(middle - 1, 1)], name[middle:]
    affix_pattern = f"^{_build_folded_pattern(prefix)}|{_build_folded_pattern(suffix)}$"
    candidates = select_closest_in_length(labels.filter(_match_pattern(labels, affix_pattern)))
    titles = candidates["title"].to_pylist()
    similarities = [
        SequenceMatcher(None, _fold_text(title), _fold_text(name)).ratio() for title in titles
    ]
    candidates = candidates.append_column("similarity", pa.array(similarities, pa.float64()))
    similar = candidates.filter(pc.greater_equal(candidates["similarity"], MIN_SIMILARITY))
    return _get_unique_ids(similar.sort_by([("similarity", "descending")]))


def get_id_at_row(artifacts: Artifacts, row_index: int) -> str:
    """Return the id at zero-based `row_index` in the concatenated files of the last stage."""
    remaining_index = row_index
    for file in (
        list_shard_files(artifacts.shards) if artifacts.shards else artifacts.stages[-1].parts
    ):
        row_count = len(map_shard(file)) if artifacts.shards else read_part_metadata(file).num_rows
        if remaining_index < row_count and artifacts.shards:
            return get_original_id(map_shard(file)["id"][remaining_index].as_py())
        if remaining_index < row_count:
            return get_original_id(next(read_rows([RowLocation(file, remaining_index)])).id)
        remaining_index -= row_count
    total = format_count(row_index - remaining_index, "row")
    raise TokenmillError(f"row index {row_index} is out of range for {total}")


def _select_labels(table: pa.Table) -> pa.Table:
    columns = [
        table[name] if name in table.column_names else pa.nulls(len(table))
        for name in _LABEL_SCHEMA.names
    ]
    return pa.table(columns, _LABEL_SCHEMA.names).cast(_LABEL_SCHEMA)


def _get_unique_ids(table: pa.Table) -> list[str]:
    return list(dict.fromkeys(map(get_original_id, table["id"].to_pylist())))


def _match_pattern(labels: pa.Table, pattern: str, column: str = "title") -> pa.ChunkedArray:
    return pc.match_substring_regex(labels[column], pattern, ignore_case=True)


def _fold_text(text: str) -> str:
    """Lower-case `text`, strip its accents, and replace underscores (as in URLs) with spaces."""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))
    return unicodedata.normalize("NFC", unaccented).replace("_", " ")


def _build_folded_pattern(text: str) -> str:
    """Return a regex for the strings that fold like `text`, which avoids folding each title."""
    return "".join(
        f"[{re.escape(character)}{_get_character_variants().get(character, '')}]"
        for character in _fold_text(text)
    )


@cache
def _get_character_variants() -> dict[str, str]:
    variants: dict[str, str] = defaultdict(str)
    for character in map(chr, [ord("_"), *range(0xC0, 0x500), *range(0x1E00, 0x2000)]):
        variants[_fold_text(character)] += character
    return variants
