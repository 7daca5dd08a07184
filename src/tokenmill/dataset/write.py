"""The shard stage: documents to Arrow files of token ids."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from tokenmill.dataset.encoding import DocumentEncoder
from tokenmill.dataset.manifest import MANIFEST_FILE, Manifest, SourceInfo
from tokenmill.dataset.mixing import mix_sources
from tokenmill.dataset.packing import EncodedBatch, ShardWriter
from tokenmill.dataset.settings import MixSettings, ShardSettings
from tokenmill.dataset.spool import Spool
from tokenmill.documents.stats import STATS_FILE, StageStats
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.documents.text_input.tables import read_inputs
from tokenmill.errors import TokenmillError
from tokenmill.settings import format_invalid_choice
from tokenmill.utils.atomic import create_atomic_directory
from tokenmill.utils.input_files import InputFile
from tokenmill.utils.parallel import map_threads, resolve_worker_count

READ_AHEAD_TABLES = 16
SPOOL_FILE = ".spool"


def write_shards(
    inputs: Sequence[Path | InputFile],
    tokenizer: Path,
    output_directory: Path,
    settings: ShardSettings,
    *,
    mix: MixSettings | None = None,
    allow_absent: bool = False,
    text: TextSettings | None = None,
    worker_count: int | None = None,
) -> Manifest:
    """Encode `inputs`: document directories, or text files read with the settings `text`.

    Unless `allow_absent`, each source that `mix` names must be in the input.
    """
    mix, worker_count = mix or MixSettings(), resolve_worker_count(worker_count)
    mix.validate_shuffle(settings)
    paths = [path.path if isinstance(path, InputFile) else path for path in inputs]
    required_sources = [] if allow_absent else mix.source_names
    if required_sources and all((path / STATS_FILE).is_file() for path in paths):
        stats = StageStats.merge_all(map(StageStats.load, paths))
        _require_sources(required_sources, stats.sources)  # before the corpus is encoded
    columns = ["id", "source", "text"]
    tables = read_inputs(
        inputs, text or TextSettings(), columns, worker_count=worker_count, label="shard"
    )
    with ThreadPoolExecutor(1) as reader:  # overlap reading with loading the tokenizer
        first_tables = reader.submit(list[pa.Table], islice(tables, READ_AHEAD_TABLES))
        encoder = DocumentEncoder(tokenizer, settings)
    tables = chain(first_tables.result(), tables)
    with create_atomic_directory(
        output_directory,
        marker=MANIFEST_FILE,
        owned_patterns=["shard-*.arrow"],
        inputs=[tokenizer, *paths],
    ) as directory:
        read, written = _SourceCounter(), _SourceCounter()
        batches = read.count_batches(map_threads(encoder.encode_table, tables, worker_count))
        if settings.shuffle:
            spool = Spool(directory / SPOOL_FILE, batches, mix.source_names)
            _require_sources(required_sources, read.tokens)
            batches = mix_sources(spool, mix, encoder, worker_count)
        writer = ShardWriter(directory, encoder.dtype, settings.max_tokens)
        for rows in written.count_batches(batches):
            writer.add_batch(EncodedBatch.from_rows(rows, encoder.dtype))
        (directory / SPOOL_FILE).unlink(missing_ok=True)
        writer.flush()
        if read.tokens and not written.tokens:
            names = ", ".join(sorted(read.tokens))
            raise TokenmillError(f"weight and max_mb select no text from the sources {names}")
        manifest = Manifest(
            encoder.tokenizer.sha256,
            encoder.tokenizer.size,
            encoder.end_of_text,
            encoder.dtype.name,
            tuple(writer.written_shards),
            encoder.beginning,
            {
                name: SourceInfo(written.rows[name], written.tokens[name], token_count)
                for name, token_count in sorted(read.tokens.items())
            },
        )
        manifest.save(directory)
    return manifest


def _require_sources(names: Iterable[str], available: Collection[str]) -> None:
    for name in names:
        if name not in available:
            problem = format_invalid_choice(name, sorted(available))
            raise TokenmillError(f"--weight or --max-mb: as a source of the input, {problem}")


class _SourceCounter:
    """Counts rows and tokens by source."""

    def __init__(self) -> None:
        self.rows, self.tokens = Counter[str](), Counter[str]()

    def count_batches(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Count and yield the non-empty `batches` of `ENCODED_SCHEMA`."""
        for batch in filter(len, batches):
            sources = batch["source"].dictionary_encode()
            names, codes = sources.dictionary.to_pylist(), sources.indices.to_numpy()
            for counter, weights in ((self.rows, None), (self.tokens, batch["token_count"])):
                totals = np.bincount(codes, weights).astype(np.int64).tolist()
                counter.update(dict(zip(names, totals, strict=True)))
            yield batch
