"""Documents with equal texts, of which one is kept, and with equal ids, which get suffixes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.corpus.dedup.channels import EXACT_COPY, ID_SUFFIX, MATCHES
from tokenmill.corpus.dedup.chunks import hash_spans
from tokenmill.documents.pieces import mark_changes
from tokenmill.utils.string_array import Array, HashArray, Int64Array, StringArray, replace_values

#: A longer number is part of the id, since it may not fit in a record.
MAX_SUFFIX_DIGITS = 9


def hash_ids(ids: pa.Array) -> tuple[HashArray, Int64Array]:
    """Return the hash of each id without its suffix `~N`, and that N, or 0."""
    strings = StringArray.from_arrow(ids)
    ends, numbers = strings.offsets[1:].copy(), np.zeros(len(ids), np.int64)
    for row in pc.indices_nonzero(pc.match_substring(ids, "~")).to_pylist():
        base, number = _split_suffix(ids[row].as_py())
        ends[row], numbers[row] = strings.offsets[row] + len(base.encode()), number
    return hash_spans(strings.data, strings.offsets[:-1], ends)[0], numbers


def apply_suffixes(table: pa.Table, rows: Int64Array, numbers: Int64Array) -> pa.Table:
    """Return `table` with the ids of `rows` ending in `~N`, for each N of `numbers`."""
    labels = zip(rows.tolist(), table["id"].take(rows).to_pylist(), numbers.tolist(), strict=True)
    ids = {row: f"{_split_suffix(old_id)[0]}~{number}" for row, old_id, number in labels}
    return replace_values(table, "id", ids)


def find_exact_copies(records: Array, ids: pa.Array) -> Array:
    """Return a match for each copy in a bucket of `TEXTS`. The smallest id is kept."""
    indices = _find_repeated(records["low"])
    columns = {name: records[name][indices] for name in ("high", "low")}
    table = pa.table({**columns, "id": ids.take(indices), "document": records["document"][indices]})
    order = pc.sort_indices(table, [(name, "ascending") for name in table.column_names])
    records = records[indices[np.from_dlpack(order)]]
    is_first = mark_changes(records["high"], records["low"])
    kept_documents = records["document"][is_first][np.cumsum(is_first) - 1]
    return MATCHES.create_records(
        np.count_nonzero(~is_first),
        document=kept_documents[~is_first],
        flags=EXACT_COPY,
        source=records["document"][~is_first],
    )


def assign_suffixes(records: Array) -> Array:
    """Return a match for each document in a bucket of `IDS` whose id a better-ranked one has.

    The new numbers follow the largest one that the input has for that id.
    """
    records = records[_find_repeated(records["key"])]
    records = records[
        np.lexsort([records[name] for name in ("document", "rank", "position", "key")])
    ]
    is_first = mark_changes(records["key"])
    groups = np.cumsum(is_first) - 1
    largest_numbers = np.maximum(records["position"][np.roll(is_first, -1)], 1)
    indices = np.flatnonzero(~mark_changes(records["key"], records["position"]))
    ordinals = np.arange(len(indices)) - np.searchsorted(groups[indices], groups[indices]) + 1
    return MATCHES.create_records(
        len(indices),
        document=records["document"][indices],
        flags=ID_SUFFIX,
        position=largest_numbers[groups[indices]] + ordinals,
    )


def _split_suffix(document_id: str) -> tuple[str, int]:
    base, separator, digits = document_id.rpartition("~")
    is_number = digits.isascii() and digits.isdecimal() and not digits.startswith("0")
    has_suffix = separator and is_number and len(digits) <= MAX_SUFFIX_DIGITS
    return (base, int(digits)) if has_suffix else (document_id, 0)


def _find_repeated(values: HashArray) -> Int64Array:
    """Return the indices of the values that occur more than once."""
    order = np.argsort(values)
    is_first = mark_changes(values[order])
    return order[~(is_first & np.roll(is_first, -1))]
