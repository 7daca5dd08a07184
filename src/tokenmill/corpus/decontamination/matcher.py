"""The items of all test sets, and the segments of a corpus that they match."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tokenmill.corpus.decontamination.index import MIN_ITEM_LETTERS, ItemIndex
from tokenmill.corpus.decontamination.items import HeldOutFile, ItemReader, Items
from tokenmill.corpus.decontamination.records import create_size_error
from tokenmill.corpus.decontamination.settings import DecontaminateSettings
from tokenmill.corpus.letters import PADDING_BYTES
from tokenmill.corpus.segments import Segments
from tokenmill.errors import TokenmillError
from tokenmill.settings import SettingError, format_invalid_choice
from tokenmill.utils.string_array import Array, StringArray, compute_offsets

#: Bytes of memory for each letter of the test sets, and for each byte of a file being parsed.
BYTES_PER_LETTER, BYTES_PER_FILE_BYTE = 12, 8
#: The index stores positions, and scales hashes, in 32 bits.
MAX_LETTERS = 2**31 - 1


class HeldOutMatcher:
    """Reads and indexes `test_sets`, which must fit in `memory_bytes`. It is thread-safe."""

    def __init__(
        self, test_sets: Sequence[HeldOutFile], settings: DecontaminateSettings, memory_bytes: int
    ) -> None:
        self._names = [test_set.file.origin for test_set in test_sets]
        batches, set_indices = _read_test_sets(test_sets, settings, memory_bytes)
        self._numbers = _concatenate_arrays([items.numbers for items in batches], np.int64)
        self._is_standalone = _concatenate_arrays(
            [items.is_standalone for items in batches], np.bool
        )
        batch_sizes = [len(items.numbers) for items in batches]
        self._item_sets = np.repeat(np.array(set_indices, np.int64), batch_sizes)
        counts = np.bincount(self._item_sets, minlength=len(test_sets)).tolist()
        self.item_counts = dict(zip(self._names, counts, strict=True))
        sizes = _concatenate_arrays([np.diff(items.letters.offsets) for items in batches], np.int64)
        data = b"".join([*(items.letters.to_bytes() for items in batches), bytes(PADDING_BYTES)])
        letters = StringArray(np.frombuffer(data, np.uint8), compute_offsets(sizes))
        batches.clear()
        self._index = ItemIndex(letters, self._item_sets, settings.ngram_letters)

    def find_hits(self, segments: Segments) -> tuple[dict[int, int], Counter[str]]:
        """Return an item for each segment that matches one, and the segment count by test set."""
        starts, ends, items = self._index.find_matches(segments.text_letters)
        firsts, stops = segments.find_overlaps(starts, ends)
        offsets = segments.letters.offsets
        is_whole = (offsets[firsts] == starts) & (offsets[stops] == ends)
        is_hit = is_whole | ~self._is_standalone[items]
        ranges = np.stack([firsts, stops, items, self._item_sets[items]], axis=1)[is_hit].tolist()
        hits = {
            (segment, set_index): item
            for first, stop, item, set_index in ranges
            for segment in range(first, stop)
        }
        hit_counts = Counter(self._names[set_index] for _, set_index in hits)
        return {segment: item for (segment, _), item in hits.items()}, hit_counts

    def format_item_name(self, item: int) -> str:
        return f"{self._names[self._item_sets[item]]}#{self._numbers[item]}"


def _read_test_sets(
    test_sets: Sequence[HeldOutFile], settings: DecontaminateSettings, memory_bytes: int
) -> tuple[list[Items], list[int]]:
    """Return the batches of items, and the index of the test set of each."""
    reader = ItemReader(settings.ngram_letters, memory_bytes // BYTES_PER_FILE_BYTE)
    batches: list[Items] = []
    set_indices: list[int] = []
    remaining_letters = min(memory_bytes // BYTES_PER_LETTER, MAX_LETTERS)
    for set_index, test_set in enumerate(test_sets):
        for items in reader.read_items(test_set):
            remaining_letters -= items.letters.nbytes
            if remaining_letters < 0:
                raise create_size_error(str(test_set.file.path))
            if items.letters.nbytes:
                batches.append(items)
                set_indices.append(set_index)
        if test_set.is_required and set_indices[-1:] != [set_index]:
            problem = f"has no test item of at least {MIN_ITEM_LETTERS} letters"
            raise TokenmillError(f"{test_set.file.path}: {problem}")
    for field in settings.fields:
        if reader.available_fields and field not in reader.found_fields:
            raise SettingError("fields", format_invalid_choice(field, reader.available_fields))
    return batches, set_indices


def _concatenate_arrays(arrays: list[Array], dtype: type) -> Array:
    return np.concatenate([np.empty(0, dtype), *arrays])
