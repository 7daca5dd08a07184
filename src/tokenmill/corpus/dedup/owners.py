"""The owner of each key of a bucket, found with a hash table.

The bucket is read twice, in blocks, so memory depends on its distinct keys and not on how often a
notice recurs. The result does not depend on the order of the records.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.dedup.channels import (
    CHUNK,
    IS_COMMON,
    IS_OWNER,
    IS_SAME_TEXT,
    KEY_KIND_MASK,
    MATCHES,
    PARAGRAPH,
)
from tokenmill.corpus.dedup.ranking import get_letter_count
from tokenmill.corpus.dedup.settings import BOILERPLATE_TEXT_COUNT
from tokenmill.corpus.shuffle import ShuffleReader
from tokenmill.utils.jit import compile_inline, compile_kernel, compile_subroutine
from tokenmill.utils.string_array import Array

BLOCK_BYTES = 4 << 20
#: The table grows if a bucket has more distinct keys.
INITIAL_MAX_KEYS = 1 << 20

_ENTRY = np.dtype(
    [
        ("key", np.uint64),
        #: The smallest distinct ranks that have the key, in order. The first is the owner's.
        ("ranks", np.uint64, BOILERPLATE_TEXT_COUNT),
        ("rank_count", np.uint32),
        #: Whether the key occurs anywhere but at the owner's position in the owner's text.
        ("is_shared", np.uint32),
        ("document", np.uint32),
        ("position", np.uint32),
    ]
)
_Slots = NDArray[np.uint32]


def find_matches(reader: ShuffleReader, bucket: int) -> Iterator[Array]:
    """Yield the `MATCHES` of the shared keys of a bucket of `KEYS`."""
    max_keys = min(reader.count_records(bucket), INITIAL_MAX_KEYS)
    while not (table := _build_table(reader, bucket, max_keys)):
        max_keys *= 2
    for records in reader.iter_blocks(bucket, BLOCK_BYTES):
        matches = np.empty(len(records), MATCHES.dtype)
        yield matches[: _look_up_records(records, *table, matches)].copy()


def _build_table(reader: ShuffleReader, bucket: int, max_keys: int) -> tuple[_Slots, Array] | None:
    """Return the slots, which are 1-based indices of entries, and the entries; None if too few."""
    slots, entries = np.zeros(4 << max_keys.bit_length(), np.uint32), np.empty(max_keys, _ENTRY)
    entry_count = 0
    for records in reader.iter_blocks(bucket, BLOCK_BYTES):
        if (entry_count := _insert_records(records, slots, entries, entry_count)) < 0:
            return None
    return slots, entries


@compile_inline
def _find_slot(slots: _Slots, entries: Array, key: np.uint64) -> np.uint64:
    """Return the slot that has `key`, or else an empty one. The high bits select the bucket."""
    mask = np.uint64(len(slots) - 1)
    slot = key >> np.uint64(2) & mask
    while slots[slot] and entries[slots[slot] - 1]["key"] != key:
        slot = slot + np.uint64(1) & mask
    return slot


@compile_kernel
def _insert_records(records: Array, slots: _Slots, entries: Array, entry_count: int) -> int:
    """Update the table, and return its new number of entries, or -1 if it is full."""
    for index in range(len(records)):
        record = records[index]
        slot = _find_slot(slots, entries, record["key"])
        if slots[slot]:
            _update_entry(entries[slots[slot] - 1], record)
            continue
        if entry_count == len(entries):
            return -1
        entry = entries[entry_count]
        entry["key"], entry["rank_count"], entry["is_shared"] = record["key"], 1, False
        entry["document"], entry["position"] = record["document"], record["position"]
        entry["ranks"][0] = record["rank"]
        entry_count += 1
        slots[slot] = entry_count
    return entry_count


@compile_subroutine
def _update_entry(entry: np.void, record: np.void) -> None:
    ranks, rank, count = entry["ranks"], record["rank"], int(entry["rank_count"])
    entry["is_shared"] |= rank != ranks[0] or record["position"] != entry["position"]
    owner = ranks[0], entry["position"], entry["document"]
    if (rank, record["position"], record["document"]) < owner:
        entry["document"], entry["position"] = record["document"], record["position"]
    for index in range(count):
        if rank == ranks[index]:
            return
        if rank < ranks[index]:
            rank, ranks[index] = ranks[index], rank
    if count < BOILERPLATE_TEXT_COUNT:
        ranks[count], entry["rank_count"] = rank, count + 1


@compile_kernel
def _look_up_records(records: Array, slots: _Slots, entries: Array, matches: Array) -> int:
    """Write the match of each record whose key is shared, and return their number."""
    count = 0
    for index in range(len(records)):
        record = records[index]
        entry = entries[slots[_find_slot(slots, entries, record["key"])] - 1]
        if not entry["is_shared"]:
            continue
        kind, owner_rank = int(record["key"] & np.uint64(KEY_KIND_MASK)), entry["ranks"][0]
        is_same_text = record["rank"] == owner_rank
        is_owner = is_same_text and record["position"] == entry["position"]
        is_common = entry["rank_count"] == BOILERPLATE_TEXT_COUNT
        if is_owner and not (kind == CHUNK or (kind == PARAGRAPH and is_common)):
            continue
        match = matches[count]
        match["document"], match["position"] = record["document"], record["position"]
        match["flags"] = (
            kind | IS_OWNER * is_owner | IS_COMMON * is_common | IS_SAME_TEXT * is_same_text
        )
        match["source"], match["source_position"] = entry["document"], entry["position"]
        match["source_letter_count"] = get_letter_count(owner_rank)
        count += 1
    return count
