"""Seeded samples of dropped and kept text, in which each byte is equally likely to be drawn."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tokenmill.documents.batches import Batch, find_batches
from tokenmill.documents.reader import read_drop_tables
from tokenmill.documents.schema import EXCERPT_CHARACTERS, Document, Drop
from tokenmill.utils.parallel import map_threads
from tokenmill.utils.string_array import StringArray

SAMPLE_SIZE = 200
#: A rare reason or a small source gets this many examples, while all such fit in SAMPLE_SIZE.
MIN_GROUP_SIZE = 3
#: An excerpt starts at its line if that begins within this many bytes before the drawn byte.
MAX_LINE_OFFSET = 2000


class SampledDrop(NamedTuple):
    #: Exponentially distributed, with the drop's size as the rate. The smallest keys are a
    #: weighted sample without replacement, so every prefix of a sorted sample is one too.
    key: float
    stage: str
    drop: Drop


class KeptExcerpt(NamedTuple):
    """`document.text` is the excerpt, and `bytes` the size of the whole document."""

    document: Document
    bytes: int
    is_start: bool
    is_end: bool


def sample_drops(directories_by_stage: Mapping[str, Sequence[Path]]) -> list[SampledDrop]:
    """Return SAMPLE_SIZE drops, followed by the first ones of each source and reason they lack."""
    rng, sample = np.random.default_rng(0), list[SampledDrop]()
    for stage, directories in directories_by_stage.items():
        for table in (table for path in directories for table in read_drop_tables(path)):
            keys = rng.exponential(size=len(table)) / np.maximum(table["bytes"].to_numpy(), 1)
            rows = _select_candidate_rows(table, keys)
            records = zip(keys[rows].tolist(), table.take(rows).to_pylist(), strict=True)
            sample += (SampledDrop(key, stage, Drop(**record)) for key, record in records)
            sample.sort(key=lambda sampled: sampled.key)
            sample = [sampled for _, sampled in _rank_candidates(sample)]
    ranked = list(_rank_candidates(sample))[SAMPLE_SIZE:]
    ranked.sort(key=lambda pair: pair[0])
    return sample[:SAMPLE_SIZE] + [sampled for _, sampled in ranked[:SAMPLE_SIZE]]


def _select_candidate_rows(table: pa.Table, keys: NDArray[np.float64]) -> NDArray[np.int64]:
    """Return the rows with the smallest `keys`, overall and for each source and reason."""
    order = np.argsort(keys, kind="stable")
    labels = table.select(["source", "reason"]).take(order).append_column("row", pa.array(order))
    groups = labels.group_by(["source", "reason"], use_threads=False).aggregate([("row", "list")])
    firsts = pc.list_flatten(pc.list_slice(groups["row_list"], 0, MIN_GROUP_SIZE))
    return np.union1d(order[:SAMPLE_SIZE], firsts.to_numpy())


def _rank_candidates(sample: list[SampledDrop]) -> Iterator[tuple[int, SampledDrop]]:
    """Yield those of the sorted `sample` that may be selected, with their rank in their group."""
    group_sizes = Counter[tuple[str, str, str]]()
    for index, sampled in enumerate(sample):
        group = sampled.stage, sampled.drop.source, sampled.drop.reason
        if index < SAMPLE_SIZE or group_sizes[group] < MIN_GROUP_SIZE:
            yield group_sizes[group], sampled
        group_sizes[group] += 1


def sample_kept_text(
    directory: Path, bytes_by_source: Mapping[str, int], worker_count: int | None = None
) -> list[KeptExcerpt]:
    """Return about SAMPLE_SIZE distinct excerpts, followed by more from the small sources."""
    rng, total_bytes = np.random.default_rng(0), sum(bytes_by_source.values())
    sources = sorted(bytes_by_source, key=lambda name: (-bytes_by_source[name], name))
    sources = [name for name in sources if bytes_by_source[name]]
    if not sources:
        return []
    weights = [bytes_by_source[name] / total_bytes for name in sources]
    draws = [sources[index] for index in rng.choice(len(sources), SAMPLE_SIZE, p=weights)]
    counts = Counter(draws)
    extra_draws = [name for n in range(MIN_GROUP_SIZE) for name in sources if counts[name] <= n]
    draws += extra_draws[:SAMPLE_SIZE]

    batches = find_batches([directory])
    sizes = _estimate_source_sizes(batches, worker_count)
    draws_by_batch = defaultdict[int, list[tuple[int, float]]](list)
    for index, source in enumerate(draws):
        batch_index = int(rng.choice(len(batches), p=sizes[source] / sizes[source].sum()))
        draws_by_batch[batch_index].append((index, rng.random()))

    def read_excerpts(batch_index: int) -> list[tuple[int, KeptExcerpt]]:
        table, batch_draws = batches[batch_index].read_table(), draws_by_batch[batch_index]
        names = {draws[index] for index, _ in batch_draws}
        tables = {name: table.filter(pc.equal(table["source"], name)) for name in names}
        tables = {name: rows.combine_chunks() for name, rows in tables.items()}
        return [(i, _cut_excerpt(tables[draws[i]], fraction)) for i, fraction in batch_draws]

    results = map_threads(read_excerpts, list(draws_by_batch), worker_count)
    excerpts = dict(pair for pairs in results for pair in pairs)
    return list(dict.fromkeys(excerpts[index] for index in range(len(draws))))


def _estimate_source_sizes(
    batches: Sequence[Batch], worker_count: int | None
) -> dict[str, NDArray[np.float64]]:
    """Return each source's bytes in each batch, from its row counts, without reading the texts."""

    def count_rows(batch: Batch) -> list[dict[str, Any]]:
        return list(pc.value_counts(batch.read_table(["source"])["source"]).to_pylist())

    sizes = defaultdict[str, NDArray[np.float64]](lambda: np.zeros(len(batches)))
    for index, row_counts in enumerate(map_threads(count_rows, batches, worker_count)):
        for source, row_count in map(dict.values, row_counts):
            sizes[source][index] = batches[index].size * row_count / batches[index].row_count
    return sizes


def _cut_excerpt(table: pa.Table, fraction: float) -> KeptExcerpt:
    """Return the excerpt at `fraction` of the bytes of the texts of `table`."""
    texts = StringArray.from_arrow(table["text"])
    offset = int(texts.offsets[0] + fraction * (texts.offsets[-1] - texts.offsets[0]))
    row = min(int(np.searchsorted(texts.offsets, offset, side="right")) - 1, len(table) - 1)
    first, last = texts.offsets[row : row + 2].tolist()
    window_start = max(first, offset - MAX_LINE_OFFSET)
    preceding = texts.data[window_start:offset].tobytes()
    if b"\n" in preceding or window_start == first:
        start = window_start + preceding.rfind(b"\n") + 1
    else:
        start = window_start + preceding.rfind(b" ") + 1
    end = min(last, start + 4 * EXCERPT_CHARACTERS)
    text = str(texts.data[start:end].data, "utf-8", "ignore")[:EXCERPT_CHARACTERS]
    [record] = table.drop_columns(["text", "metadata"]).slice(row, 1).to_pylist()
    is_end = start + len(text.encode()) == last
    return KeptExcerpt(Document(text=text, **record), last - first, start == first, is_end)


def read_documents_by_id(
    ids: Set[str], directories: Sequence[Path], worker_count: int | None = None
) -> dict[str, Document]:
    """Return the documents with exactly these `ids`. Only their batches' texts are read."""

    def search_batch(batch: Batch) -> list[Document]:
        is_match = pc.is_in(batch.read_table(["id"])["id"], value_set)
        if not pc.any(is_match).as_py():
            return []
        return [Document(**record) for record in batch.read_table().filter(is_match).to_pylist()]

    value_set = pa.array(sorted(ids), pa.string())
    results = map_threads(search_batch, find_batches(directories) if ids else [], worker_count)
    return {document.id: document for documents in results for document in documents}
