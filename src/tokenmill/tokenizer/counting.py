"""Piece counting, in memory proportional to the number of distinct pieces."""

import threading
from collections import defaultdict
from collections.abc import Iterable

from tokenmill.tokenizer import pretokenize
from tokenmill.tokenizer.sample import TextSample, iterate_work_units
from tokenmill.tokenizer.string_table import StringTable
from tokenmill.utils.parallel import map_threads
from tokenmill.utils.string_array import Array, StringArray

# A thread merges its chunk table into the shared piece table at this size.
_FLUSH_BYTES = 16 << 20


def count_sample(
    sample: TextSample, split: str, worker_count: int | None
) -> tuple[StringArray, Array]:
    pieces, counts = sample.stream_batches(
        lambda batches: count_pieces(iterate_work_units(batches), split, worker_count)
    )
    sample.require_text(len(pieces))
    return pieces, counts


def count_pieces(
    batches: Iterable[StringArray], split: str, worker_count: int | None
) -> tuple[StringArray, Array]:
    """Return the distinct pieces, in unspecified order, and their counts.

    `split` is a key of `patterns.SPLIT_PATTERNS`, or "word" for chunks that hold whole words.
    """
    pieces, lock = StringTable(), threading.Lock()
    chunks_by_thread: defaultdict[int, StringTable] = defaultdict(StringTable)

    def count_batch(batch: StringArray) -> None:
        chunks = chunks_by_thread[threading.get_ident()]
        chunks.add_strings(pretokenize.cut_chunks(batch, split))
        if chunks.strings.nbytes > _FLUSH_BYTES:
            flush_chunks(threading.get_ident())

    def flush_chunks(thread_id: int) -> None:
        chunks = chunks_by_thread.pop(thread_id)
        counted = chunks.strings, chunks.counts
        if split != "word":
            counted = pretokenize.split_chunks(*counted, split)
        with lock:
            pieces.add_strings(*counted)

    for _ in map_threads(count_batch, batches, worker_count):
        pass
    list(map_threads(flush_chunks, list(chunks_by_thread), worker_count))
    return pieces.strings, pieces.counts
