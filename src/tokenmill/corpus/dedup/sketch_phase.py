"""Phase 1: read each batch, save its outline, and send its hashes to their buckets."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128_digest

from tokenmill.corpus.dedup import channels
from tokenmill.corpus.dedup.array_files import save_arrays
from tokenmill.corpus.dedup.channels import IDS, KEYS, TEXTS
from tokenmill.corpus.dedup.chunks import (
    MIN_CHUNK_LETTERS,
    find_chunk_offsets,
    hash_spans,
    hash_words,
)
from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.dedup.identity import hash_ids
from tokenmill.corpus.dedup.letters import DIGIT_BIT, extract_letters
from tokenmill.corpus.dedup.outline import Outline, read_edge_characters
from tokenmill.corpus.dedup.ranking import compute_ranks
from tokenmill.corpus.dedup.settings import SHORT_DOCUMENT_BYTES
from tokenmill.corpus.paragraphs import find_paragraphs
from tokenmill.corpus.phases import PhaseJob
from tokenmill.utils.jit import compile_kernel
from tokenmill.utils.string_array import Array, HashArray, Int64Array, StringArray


def sketch_batches(corpus: Corpus, job: PhaseJob) -> None:
    def sketch_batch(batch_index: int) -> None:
        table = corpus.batches[batch_index].read_table(["id", "text", "book"])
        texts, ids = StringArray.from_arrow(table["text"]), table["id"].combine_chunks()
        documents = np.arange(*corpus.document_offsets[batch_index : batch_index + 2])
        outline, chunk_hashes, letters = _build_outline(texts)
        save_arrays(job, batch_index, outline)

        high, low = _compute_digests(texts)
        records = TEXTS.create_records(len(texts), high=high, low=low, document=documents)
        text_writer.add_records(records, TEXTS.assign_buckets(corpus, high), ids)

        ranks = compute_ranks(texts, np.diff(outline.document_letter_offsets), low)
        keys, suffixes = hash_ids(ids)
        records = IDS.create_records(
            len(texts), key=keys, rank=ranks, document=documents, position=suffixes
        )
        id_writer.add_records(records, IDS.assign_buckets(corpus, keys))

        for records in (
            *_create_span_keys(texts, outline, chunk_hashes, ranks, documents),
            *_create_document_keys(_hash_contents(texts, letters), table["book"], ranks, documents),
        ):
            key_writer.add_records(records, KEYS.assign_buckets(corpus, records["key"]))

    with (
        KEYS.open_writer(job, corpus) as key_writer,
        IDS.open_writer(job, corpus) as id_writer,
        TEXTS.open_writer(job, corpus) as text_writer,
    ):
        list(job.map_batches("dedup: sketch", sketch_batch, corpus.batches))


def _build_outline(texts: StringArray) -> tuple[Outline, HashArray, StringArray]:
    """Return the outline of `texts`, the hash of each chunk, and the letters of each text."""
    paragraphs = find_paragraphs(texts)
    letters = extract_letters(texts, paragraphs)
    chunk_offsets = find_chunk_offsets(letters, paragraphs.offsets)
    chunk_hashes, has_digit = hash_spans(letters.data, chunk_offsets[:-1], chunk_offsets[1:])
    outline = Outline(
        texts.offsets,
        paragraphs.offsets,
        paragraphs.starts,
        paragraphs.ends,
        letters.offsets,
        paragraphs.is_block,
        *read_edge_characters(texts.data, paragraphs),
        chunk_offsets,
        has_digit,
    )
    return outline, chunk_hashes, StringArray(letters.data, outline.document_letter_offsets)


def _hash_contents(texts: StringArray, letters: StringArray) -> HashArray:
    """Hash the words of each short text, and the `letters` of each long one.

    Chunks depend on paragraph breaks, so only this hash matches a copy that has lost them.
    """
    offsets = letters.offsets
    # `DIGIT_BIT` depends on the breaks too.
    data = letters.data[: letters.nbytes] & np.uint8(DIGIT_BIT - 1)
    hashes, _ = hash_spans(StringArray(data, offsets).data, offsets[:-1], offsets[1:])
    rows = np.flatnonzero(np.diff(texts.offsets) < SHORT_DOCUMENT_BYTES)
    hashes[rows] = hash_words(texts.data, texts.offsets[rows], texts.offsets[rows + 1])
    return hashes


def _compute_digests(texts: StringArray) -> tuple[HashArray, HashArray]:
    """Return the two halves of each text's 128-bit hash."""
    view = texts.data.data
    digests = [xxh3_128_digest(view[start:end]) for start, end in pairwise(texts.offsets.tolist())]
    halves = np.frombuffer(b"".join(digests), "<u8")
    return halves[::2], halves[1::2]


def _create_span_keys(
    texts: StringArray,
    outline: Outline,
    chunk_hashes: HashArray,
    ranks: HashArray,
    documents: Int64Array,
) -> Iterator[Array]:
    paragraph_hashes, _ = hash_spans(texts.data, outline.starts, outline.ends)
    for kind, hashes, offsets, min_letters in (
        (channels.CHUNK, chunk_hashes, outline.chunk_offsets, MIN_CHUNK_LETTERS),
        (channels.PARAGRAPH, paragraph_hashes, outline.letter_offsets, 1),
    ):
        records = np.empty(len(hashes), KEYS.dtype)
        keys, document_offsets = _set_kind(hashes, kind), outline.document_letter_offsets
        count = _fill_records(
            keys, offsets, min_letters, document_offsets, ranks, documents, records
        )
        yield records[:count]


def _create_document_keys(
    content_hashes: HashArray, books: pa.ChunkedArray, ranks: HashArray, documents: Int64Array
) -> Iterator[Array]:
    numbers = StringArray.from_arrow(books.drop_null().cast(pa.string()).combine_chunks())
    book_hashes, _ = hash_spans(numbers.data, numbers.offsets[:-1], numbers.offsets[1:])
    book_rows = np.flatnonzero(np.from_dlpack(books.is_valid().cast(pa.uint8()).combine_chunks()))
    for kind, hashes, rows in (
        (channels.CONTENT, content_hashes, np.arange(len(documents))),
        (channels.BOOK, book_hashes, book_rows),
    ):
        yield KEYS.create_records(
            len(rows), key=_set_kind(hashes, kind), rank=ranks[rows], document=documents[rows]
        )


def _set_kind(hashes: HashArray, kind: int) -> HashArray:
    return hashes & ~np.uint64(channels.KEY_KIND_MASK) | np.uint64(kind)


@compile_kernel
def _fill_records(
    keys: HashArray,
    offsets: Int64Array,
    min_letters: int,
    document_offsets: Int64Array,
    ranks: HashArray,
    documents: Int64Array,
    records: Array,
) -> int:
    """Write a record for each span that has `min_letters` or is a whole text, and count them."""
    count = row = 0
    for index in range(len(keys)):
        start, size = offsets[index], offsets[index + 1] - offsets[index]
        if not size:
            continue
        while document_offsets[row + 1] <= start:
            row += 1
        if size >= min_letters or size == document_offsets[row + 1] - document_offsets[row]:
            record = records[count]
            record["key"], record["rank"] = keys[index], ranks[row]
            record["document"], record["position"] = documents[row], start - document_offsets[row]
            count += 1
    return count
