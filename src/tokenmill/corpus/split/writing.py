"""The phase that writes both splits, and drops the passages that they would otherwise share."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tokenmill.corpus.letters import extract_letters
from tokenmill.corpus.phases import PhaseJob
from tokenmill.corpus.segments import mark_ranges
from tokenmill.corpus.split.blocks import segment_table
from tokenmill.corpus.split.copies import CANDIDATE, SHARED_SAMPLE, open_assessment, read_candidates
from tokenmill.corpus.split.ngrams import NGRAM_LETTERS, sample_ngrams
from tokenmill.corpus.split.plan import load_plan
from tokenmill.corpus.split.selection import select_validation
from tokenmill.corpus.split.settings import SPLIT_NAMES, SplitSettings
from tokenmill.documents.batches import Batch
from tokenmill.documents.pieces import Pieces, cut_pieces, divide_texts, list_drops, mark_changes
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter
from tokenmill.utils.string_array import Array, HashArray, Int64Array, StringArray

#: The labels of pieces. A split's label is its index in `SPLIT_NAMES`.
TRAIN, VALIDATION, COPY_OF_VALIDATION, BOILERPLATE = range(4)
#: By split, the drop reasons of labels.
DROP_REASONS = ({COPY_OF_VALIDATION: "in_validation"}, {BOILERPLATE: "in_training"})
#: The shared samples that a partition wrote to each split, and its validation sample count.
OVERLAP_FILE = "overlap.npz"

_NO_HASHES = np.empty(0, np.uint64)


class _HashSet:
    """Sorted hashes behind a table of flags, which avoids most binary searches."""

    def __init__(self, hashes: HashArray) -> None:
        self.hashes = np.unique(hashes)
        self._flags = np.zeros(8 << len(self.hashes).bit_length(), bool)
        self._flags[self._get_flag_indices(self.hashes)] = True

    def find_members(self, hashes: HashArray) -> Int64Array:
        """Return the indices of the `hashes` that the set has."""
        indices = np.flatnonzero(self._flags[self._get_flag_indices(hashes)])
        nearest = self.hashes.take(np.searchsorted(self.hashes, hashes[indices]), mode="clip")
        return indices.compress(nearest == hashes[indices])

    def _get_flag_indices(self, hashes: HashArray) -> Int64Array:
        return hashes.view(np.int64) & len(self._flags) - 1


class _PartResult(NamedTuple):
    stats: StageStats
    shared_hashes: HashArray


def write_splits(batches: Sequence[Batch], settings: SplitSettings, job: PhaseJob) -> None:
    writer = _SplitWriter(batches, settings, job)
    stats = [StageStats() for _ in SPLIT_NAMES]
    shared_hashes = [[_NO_HASHES] for _ in SPLIT_NAMES]
    for name in SPLIT_NAMES:
        (job.directory / name).mkdir()
    for results in job.map_batches("split: write", writer.write_batch, batches):
        for label, result in enumerate(results):
            stats[label] = StageStats.merge_all([stats[label], result.stats])
            shared_hashes[label].append(result.shared_hashes)
    for name, split_stats in zip(SPLIT_NAMES, stats, strict=True):
        split_stats.save(job.directory / name)
    sample_count = writer.blocks["sample_count"].sum()
    np.savez(job.directory / OVERLAP_FILE, *map(np.concatenate, shared_hashes), sample_count)


class _SplitWriter:
    """Selects the validation blocks of the whole corpus, as the job of each partition does."""

    def __init__(self, batches: Sequence[Batch], settings: SplitSettings, job: PhaseJob) -> None:
        self._batches, self._job, self._plan = batches, job, load_plan(job, settings)
        partition = job.select_indices(len(batches))
        local_blocks, shared_blocks = [np.empty(0, CANDIDATE)], [np.empty(0, CANDIDATE)]
        for blocks in select_validation(partial(read_candidates, batches, job), self._plan):
            is_local = (blocks["batch"] >= partition.start) & (blocks["batch"] < partition.stop)
            local_blocks.append(blocks[is_local])
            shared_blocks.append(blocks[~blocks["is_unique"]])
        self.blocks = _sort_blocks(local_blocks)
        self._block_offsets = np.searchsorted(self.blocks["batch"], range(len(batches) + 1))
        samples = _read_shared_samples(_sort_blocks(shared_blocks), job, len(batches))
        self._shared = _HashSet(samples["hash"])
        self._held_out = _HashSet(samples["hash"][samples["is_held_out"]])

    def write_batch(self, batch_index: int) -> list[_PartResult]:
        table = self._batches[batch_index].read_table()
        blocks = self.blocks[slice(*self._block_offsets[batch_index : batch_index + 2])]
        labels = np.full(len(blocks), VALIDATION)
        spans = Pieces(blocks["row"], blocks["start"], blocks["end"], labels)
        if len(self._shared.hashes):
            spans = self._label_segments(table, batch_index, blocks)
        pieces = divide_texts(StringArray.from_arrow(table["text"]), spans)
        rows, starts, ends, labels = (column[pieces.labels <= VALIDATION] for column in pieces)
        documents = cut_pieces(table, rows, starts, ends)
        results = []
        for label, name in enumerate(SPLIT_NAMES):
            split_table = documents.filter(labels == label)
            with PartWriter(self._job.directory / name, batch_index) as writer:
                writer.write_table(split_table)
                for _, drop in list_drops(table, pieces, DROP_REASONS[label]):
                    writer.record_drop(drop)
            results.append(_PartResult(writer.stats, self._find_shared_hashes(split_table)))
        return results

    def _label_segments(self, table: pa.Table, batch_index: int, blocks: Array) -> Pieces:
        """Label the segments of `blocks`, and the others that repeat a held-out n-gram."""
        segments = segment_table(table, self._plan)
        count = len(segments.rows)
        firsts, stops = np.searchsorted(segments.starts, [blocks["start"], blocks["end"]])
        in_block = mark_ranges(firsts, stops, count)
        positions, hashes = sample_ngrams(segments.text_letters)
        starts = positions[self._held_out.find_members(hashes)]
        starts = starts[~in_block[np.searchsorted(segments.letters.offsets, starts, "right") - 1]]
        is_copy = mark_ranges(*segments.find_overlaps(starts, starts + NGRAM_LETTERS), count)
        labels = np.select([in_block, is_copy], [VALIDATION, COPY_OF_VALIDATION], TRAIN)
        if not blocks["is_unique"].all():
            with open_assessment(self._job, batch_index, len(self._batches)) as assessment:
                boilerplate = assessment["boilerplate"]
            labels[boilerplate[in_block[boilerplate]]] = BOILERPLATE
        indices = np.flatnonzero(labels)
        return Pieces(*(column[indices] for column in (*segments[:3], labels)))

    def _find_shared_hashes(self, table: pa.Table) -> HashArray:
        """Sample the output again, for the n-grams that `count` found on both sides."""
        if not (len(self._shared.hashes) and len(table)):
            return _NO_HASHES
        texts = StringArray.from_arrow(table["text"])
        letters = extract_letters(texts.data, texts.offsets[:-1], texts.offsets[1:])
        hashes = sample_ngrams(letters).hashes
        return np.unique(hashes[self._shared.find_members(hashes)])


def _sort_blocks(arrays: list[Array]) -> Array:
    blocks = np.concatenate(arrays)
    return blocks[np.lexsort((blocks["index"], blocks["batch"]))]


def _read_shared_samples(blocks: Array, job: PhaseJob, batch_count: int) -> Array:
    arrays = [np.empty(0, SHARED_SAMPLE)]
    for batch_blocks in np.split(blocks, np.flatnonzero(mark_changes(blocks["batch"])))[1:]:
        with open_assessment(job, int(batch_blocks["batch"][0]), batch_count) as assessment:
            samples = assessment["shared_samples"]
        arrays.append(samples[np.isin(samples["candidate"], batch_blocks["index"])])
    return np.concatenate(arrays)


def measure_overlap(job: PhaseJob) -> float:
    """Return the fraction of validation's samples that the write phase found in training too."""
    train_hashes, validation_hashes, total_count = _NO_HASHES, _NO_HASHES, 0
    for directory in job.list_directories("write"):
        with np.load(directory / OVERLAP_FILE) as file:
            train, validation, sample_count = file.values()
        total_count += int(sample_count)
        train_hashes = np.union1d(train_hashes, train)
        validation_hashes = np.union1d(validation_hashes, validation)
    shared_count = len(np.intersect1d(train_hashes, validation_hashes))
    return round(shared_count / max(total_count, 1), 6)
