"""The phases that find how often the rest of the corpus repeats the text of each candidate block.

`sketch` sends every sample to a bucket, by its hash. `count` joins each bucket's candidate samples
with the others, and sends those that have copies back to their batch. `assess` sums them by block.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.lib.npyio import NpzFile

from tokenmill.corpus.phases import PhaseJob
from tokenmill.corpus.segments import Segments, mark_ranges
from tokenmill.corpus.shuffle import ShuffleReader, ShuffleWriter
from tokenmill.corpus.split.blocks import Blocks, find_blocks, segment_table
from tokenmill.corpus.split.ngrams import NGRAM_LETTERS, sample_ngrams
from tokenmill.corpus.split.plan import load_plan
from tokenmill.corpus.split.settings import SplitSettings
from tokenmill.documents.batches import Batch
from tokenmill.documents.pieces import mark_changes
from tokenmill.utils.string_array import Array, HashArray, Int64Array, compute_offsets

#: A segment with an n-gram that has more copies is boilerplate, which validation does without.
MAX_COPIES = 8
MIN_BUCKETS, MAX_BUCKETS = 16, 1 << 16
BATCHES_PER_CANDIDATE_BUCKET = 32
BUCKET_BLOCK_BYTES = 16 << 20

#: A candidate block. `index` counts those of `batch`; `start` and `end` are offsets in its text.
CANDIDATE = np.dtype(
    [
        ("key", np.uint64),
        *((name, np.int32) for name in ("batch", "index", "row", "start", "end")),
        ("source_index", np.int32),
        ("sample_count", np.int32),
        # Set by `assess`: the bytes that are not boilerplate, the bytes of their copies, and
        # whether no sample has a copy. Whole numbers sum to the same total in any order.
        ("size", np.int32),
        ("copied_bytes", np.int32),
        ("is_unique", np.bool),
    ],
    align=True,
)
#: A candidate's sample that has copies. If it is `is_held_out`, they must leave training.
SHARED_SAMPLE = np.dtype([("hash", np.uint64), ("candidate", np.int32), ("is_held_out", np.bool)])

_HASH = np.dtype(np.uint64)
#: `index` counts the samples of the candidates of `batch`.
_SAMPLE = np.dtype([("hash", np.uint64), ("key", np.uint64), ("batch", "i4"), ("index", "i4")])
_COPY_COUNT = np.dtype([("hash", np.uint64), ("index", np.int32), ("count", np.int32)])


def sketch_batches(batches: Sequence[Batch], settings: SplitSettings, job: PhaseJob) -> None:
    def sketch_batch(batch_index: int) -> None:
        table = batches[batch_index].read_table(["id", "source", "text"])
        segments = segment_table(table, plan)
        blocks = find_blocks(table, segments, plan, settings.seed)
        fractions = plan.get_values("candidate_fraction")[blocks.source_indices]
        is_candidate = blocks.keys / 2**64 < fractions
        positions, hashes = sample_ngrams(segments.text_letters)
        block_positions = segments.letters.offsets[blocks.segment_offsets]
        sample_counts = np.diff(np.searchsorted(positions, block_positions))
        in_candidate = np.repeat(is_candidate, sample_counts)
        others = hashes[~in_candidate]
        other_writer.add_records(others, _assign_buckets(others, bucket_count))

        indices = np.flatnonzero(is_candidate)
        candidates = _describe_candidates(segments, blocks, indices)
        candidates["batch"], candidates["sample_count"] = batch_index, sample_counts[indices]
        samples = np.empty(sample_counts[indices].sum(), _SAMPLE)
        samples["hash"], samples["batch"] = hashes[in_candidate], batch_index
        samples["key"] = np.repeat(candidates["key"], candidates["sample_count"])
        samples["index"] = np.arange(len(samples))
        sample_writer.add_records(samples, _assign_buckets(samples["hash"], bucket_count))
        starts = positions[in_candidate]
        block_stops = np.repeat(blocks.segment_offsets[indices + 1], candidates["sample_count"])
        ranges = np.minimum(segments.find_overlaps(starts, starts + NGRAM_LETTERS), block_stops)
        path = job.directory / f"{batch_index}.npz"
        np.savez(path, candidates=candidates, segment_ranges=ranges.astype(np.int32))

    plan, bucket_count = load_plan(job, settings), _count_buckets(batches)
    with (
        ShuffleWriter(job, "others", _HASH, bucket_count) as other_writer,
        ShuffleWriter(job, "samples", _SAMPLE, bucket_count) as sample_writer,
    ):
        list(job.map_batches("split: sketch", sketch_batch, batches))


def count_copies(batches: Sequence[Batch], job: PhaseJob) -> None:
    def count_bucket(bucket: int) -> None:
        samples = sample_reader.read_bucket(bucket)
        samples = samples[np.argsort(samples["hash"])]
        hashes = np.ascontiguousarray(samples["hash"])
        counts = _count_other_candidates(hashes, samples["key"])
        for block in other_reader.iter_blocks(bucket, BUCKET_BLOCK_BYTES):
            block.sort()
            counts += np.searchsorted(block, hashes, "right") - np.searchsorted(block, hashes)
        samples, counts = samples[counts > 0], counts[counts > 0]
        records = np.empty(len(samples), _COPY_COUNT)
        records["hash"], records["index"] = samples["hash"], samples["index"]
        records["count"] = np.minimum(counts, MAX_COPIES + 1)
        writer.add_records(records, samples["batch"])

    bucket_count = _count_buckets(batches)
    other_reader = ShuffleReader(job, "sketch", "others", _HASH, bucket_count)
    sample_reader = ShuffleReader(job, "sketch", "samples", _SAMPLE, bucket_count)
    sizes = [sum(batch.size for batch in batches) // max(bucket_count, 1)] * bucket_count
    with ShuffleWriter(job, "copies", _COPY_COUNT, len(batches)) as writer:
        list(job.map_indices("split: count", count_bucket, sizes))


def assess_candidates(batches: Sequence[Batch], settings: SplitSettings, job: PhaseJob) -> None:
    def assess_batch(batch_index: int) -> None:
        directory = job.find_directory("sketch", batch_index, len(batches))
        with np.load(directory / f"{batch_index}.npz") as sketch:
            candidates, segment_ranges = sketch["candidates"], sketch["segment_ranges"]
        if len(copies := reader.read_bucket(batch_index)):
            _assess_copies(candidates, segment_ranges, copies, job.directory / f"{batch_index}.npz")
        positions = candidates["key"] / 2**64 / fractions[candidates["source_index"]]
        writer.add_records(candidates, np.minimum(positions * bucket_count, bucket_count - 1))

    fractions = np.minimum(load_plan(job, settings).get_values("candidate_fraction"), 1)
    reader = ShuffleReader(job, "count", "copies", _COPY_COUNT, len(batches))
    bucket_count = _count_candidate_buckets(batches)
    with ShuffleWriter(job, "candidates", CANDIDATE, bucket_count) as writer:
        list(job.map_batches("split: assess", assess_batch, batches))


def read_candidates(batches: Sequence[Batch], job: PhaseJob) -> Iterator[Array]:
    """Yield the assessed candidates in buckets, each with higher keys of a source than the last."""
    bucket_count = _count_candidate_buckets(batches)
    reader = ShuffleReader(job, "assess", "candidates", CANDIDATE, bucket_count)
    return map(reader.read_bucket, range(bucket_count))


def open_assessment(job: PhaseJob, batch_index: int, batch_count: int) -> NpzFile:
    """Open the `shared_samples` and `boilerplate` segments of a batch whose text has copies."""
    directory = job.find_directory("assess", batch_index, batch_count)
    assessment: NpzFile = np.load(directory / f"{batch_index}.npz")
    return assessment


def _count_buckets(batches: Sequence[Batch]) -> int:
    return min(len(batches), max(MIN_BUCKETS, len(batches) // 2), MAX_BUCKETS)


def _count_candidate_buckets(batches: Sequence[Batch]) -> int:
    return len(batches) // BATCHES_PER_CANDIDATE_BUCKET + 1


def _assign_buckets(hashes: HashArray, bucket_count: int) -> Int64Array:
    return (hashes >> np.uint64(32)).view(np.int64) * bucket_count >> 32


def _describe_candidates(segments: Segments, blocks: Blocks, indices: Int64Array) -> Array:
    firsts, lasts = blocks.segment_offsets[indices], blocks.segment_offsets[indices + 1] - 1
    candidates = np.zeros(len(indices), CANDIDATE)
    candidates["row"], candidates["key"] = segments.rows[firsts], blocks.keys[indices]
    candidates["start"], candidates["end"] = segments.starts[firsts], segments.ends[lasts]
    candidates["source_index"] = blocks.source_indices[indices]
    candidates["index"] = np.arange(len(indices))
    candidates["is_unique"], candidates["size"] = True, candidates["end"] - candidates["start"]
    return candidates


def _count_other_candidates(hashes: HashArray, keys: HashArray) -> Int64Array:
    """Return for each of the sorted `hashes` how often it occurs with another key."""
    groups = np.cumsum(mark_changes(hashes)) - 1
    counts = np.bincount(groups)[groups] - 1
    repeats = np.flatnonzero(counts)
    repeats = repeats[np.lexsort((keys[repeats], groups[repeats]))]
    key_groups = np.cumsum(mark_changes(groups[repeats], keys[repeats])) - 1
    counts[repeats] -= np.bincount(key_groups)[key_groups] - 1
    return counts


def _assess_copies(candidates: Array, segment_ranges: Array, copies: Array, path: Path) -> None:
    """Complete the `candidates` of a batch, and save their shared samples and boilerplate."""
    copies = copies[np.argsort(copies["index"])]
    firsts, stops = segment_ranges
    common = copies["index"][copies["count"] > MAX_COPIES]
    is_boilerplate = mark_ranges(firsts[common], stops[common], stops.max())
    boilerplate_counts = compute_offsets(is_boilerplate.view(np.int8))
    is_kept = boilerplate_counts[stops] == boilerplate_counts[firsts]
    owners = np.repeat(np.arange(len(candidates)), candidates["sample_count"])

    shared = np.empty(len(copies), SHARED_SAMPLE)
    shared["hash"], shared["candidate"] = copies["hash"], owners[copies["index"]]
    shared["is_held_out"] = is_kept[copies["index"]] & (copies["count"] <= MAX_COPIES)
    np.savez(path, shared_samples=shared, boilerplate=np.flatnonzero(is_boilerplate))

    bytes_per_sample = candidates["size"] / np.maximum(candidates["sample_count"], 1)
    copy_counts = copies["count"] * shared["is_held_out"]
    candidates["is_unique"][shared["candidate"]] = False
    lost_bytes = np.bincount(owners, ~is_kept, len(candidates)) * bytes_per_sample
    candidates["size"] -= lost_bytes.astype(np.int32)
    copied_bytes = np.bincount(shared["candidate"], copy_counts, len(candidates)) * bytes_per_sample
    candidates["copied_bytes"] = np.minimum(copied_bytes, np.iinfo(np.int32).max)
