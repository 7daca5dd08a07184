"""The evaluate stage: token counts and coverage of the same text under several tokenizers."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.tokenizer.byte_alphabet import format_token
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.merge_tree import MergeTree, decompose_new_tokens
from tokenmill.tokenizer.sample import Batches, TextSample
from tokenmill.tokenizer.settings import EvaluateSettings, TrainSettings
from tokenmill.tokenizer.specs import list_steps
from tokenmill.tokenizer.word_counts import add_word_separator, count_words
from tokenmill.utils.atomic import write_json
from tokenmill.utils.input_files import InputFile, find_inputs
from tokenmill.utils.string_array import Array

Json = dict[str, Any]
Inputs = Sequence[Path | InputFile]

#: Points on the curve of compression against vocabulary size.
CURVE_VOCAB_SIZES = (500, *(1000 * k for k in (1, 2, 4, 8, 16, 24, 32, 50, 64, 100, 200)))


def evaluate_tokenizers(
    tokenizers: Mapping[str, Path],
    validation: Path,
    output_path: Path,
    settings: EvaluateSettings,
    *,
    files: Inputs = (),
    parallel: Inputs = (),
    text: TextSettings | None = None,
    worker_count: int | None = None,
) -> Json:
    """Write the result of `compare_tokenizers` to the JSON file `output_path`, and return it.

    `text` holds the settings for reading `files`.
    """
    result = compare_tokenizers(
        tokenizers,
        [validation],
        settings,
        files=files,
        parallel=parallel,
        text=text,
        parallel_text=TextSettings(),
        worker_count=worker_count,
    )
    write_json(output_path, result)
    return result


def compare_tokenizers(
    tokenizers: Mapping[str, Path],
    corpus: Inputs,
    settings: EvaluateSettings,
    *,
    files: Inputs = (),
    parallel: Inputs = (),
    text: TextSettings | None = None,
    parallel_text: TextSettings | None = None,
    worker_count: int | None = None,
) -> Json:
    """Measure `corpus` by source, each of `files`, and the `parallel` translations of one text.

    Raw files are read with the settings `text`; `parallel_text` overrides them for `parallel`.
    """
    text = text or TextSettings()
    encoders = {name: Encoder(path, worker_count) for name, path in sorted(tokenizers.items())}
    baseline = settings.baseline if settings.baseline in encoders else None

    def read_sample(
        inputs: Inputs, sample_mb: float, text_settings: TextSettings
    ) -> dict[str, _TextStats]:
        sample = TextSample(inputs, TrainSettings(sample_mb=sample_mb), text_settings, worker_count)
        return sample.stream_batches(partial(_read_by_source, encoders))

    def measure_files(
        inputs: Inputs, sample_mb: float, text_settings: TextSettings
    ) -> dict[str, dict[str, Json]]:
        input_files = find_inputs(inputs, TEXT_FILES)
        texts = (
            (file.origin, _merge_stats(read_sample([file], sample_mb, text_settings)))
            for file in input_files
        )
        return {
            name: stats.compute_metrics(encoders, baseline) for name, stats in texts if stats.bytes
        }

    sources = read_sample(corpus, settings.sample_mb, text)
    by_source = {
        name: sources[name].compute_metrics(encoders, baseline) for name in sorted(sources)
    }
    total_stats = _merge_stats(sources)
    overall = total_stats.compute_metrics(encoders, baseline) if sources else {}
    by_file = measure_files(files, settings.sample_mb, text)
    # Parallel files are not sampled, because the samples would differ in content.
    by_language = measure_files(parallel, 1e9, parallel_text or text)
    probes = {name: encoder.encode_batch(settings.probes) for name, encoder in encoders.items()}

    def summarize_tokenizer(name: str, encoder: Encoder) -> Json:
        min_tokens = min((metrics[name]["tokens"] for metrics in by_language.values()), default=0)
        return {
            "size": encoder.size,
            "base_size": encoder.base_size or None,
            "overall": overall.get(name),
            "by_size": total_stats.compute_size_curve(name, encoder) if sources else [],
            "sources": {source: metrics[name] for source, metrics in by_source.items()},
            "files": {origin: metrics[name] for origin, metrics in by_file.items()},
            "languages": {
                origin: metrics[name]
                | {"cost": _compute_ratio(metrics[name]["tokens"], min_tokens)}
                for origin, metrics in by_language.items()
            },
            "probes": [
                {
                    "text": text,
                    "ids": ids.tolist(),
                    "pieces": [format_token(encoder.get_token_bytes(token_id)) for token_id in ids],
                    "change": _compute_change(
                        len(ids), len(probes[baseline][i]) if baseline else 0
                    ),
                }
                for i, (text, ids) in enumerate(zip(settings.probes, probes[name], strict=True))
            ],
        }

    return {
        "baseline": baseline,
        "tokenizers": {
            name: summarize_tokenizer(name, encoder) for name, encoder in encoders.items()
        },
    }


@dataclass
class _TextStats:
    """The statistics of a text under every tokenizer."""

    bytes: int = 0
    documents: int = 0
    words: Counter[str] = field(default_factory=Counter)
    #: By tokenizer: the frequency of each id, and the number of documents that round-trip.
    id_counts: defaultdict[str, Array | int] = field(default_factory=lambda: defaultdict(int))
    round_trip_counts: Counter[str] = field(default_factory=Counter)

    def compute_metrics(
        self, encoders: Mapping[str, Encoder], baseline: str | None
    ) -> dict[str, Json]:
        baseline_tokens = int(np.sum(self.id_counts[baseline])) if baseline else 0
        return {
            name: self._compute_tokenizer_metrics(name, encoder, baseline_tokens)
            for name, encoder in encoders.items()
        }

    def compute_size_curve(self, name: str, encoder: Encoder) -> list[Json]:
        """Return the bytes per token of a BPE at each truncated vocabulary size."""
        if not (tree := MergeTree.from_spec(encoder.spec)):
            return []
        token_counts = tree.count_tokens_by_merges(np.asarray(self.id_counts[name]).tolist())
        base_size = encoder.size - len(tree.children)
        sizes = [
            *(size for size in CURVE_VOCAB_SIZES if base_size <= size < 0.95 * encoder.size),
            encoder.size,
        ]
        return [
            {
                "size": size,
                "bytes_per_token": _compute_ratio(self.bytes, token_counts[size - base_size]),
            }
            for size in sizes
        ]

    def _compute_tokenizer_metrics(self, name: str, encoder: Encoder, baseline_tokens: int) -> Json:
        id_counts, word_count = np.asarray(self.id_counts[name]), self.words.total()
        token_count = int(id_counts.sum())
        unknown_count = 0 if encoder.unknown is None else int(id_counts[encoder.unknown])
        word_ids = encoder.encode_batch(_separate_words(encoder, self.words))
        whole_word_count = sum(
            count
            for count, ids in zip(self.words.values(), word_ids, strict=True)
            if len(ids) == 1 and ids[0] != encoder.unknown
        )
        metrics = {
            "bytes": self.bytes,
            "words": word_count,
            "tokens": token_count,
            "change": _compute_change(token_count, baseline_tokens),
            "bytes_per_token": _compute_ratio(self.bytes, token_count),
            "tokens_per_word": _compute_ratio(token_count, word_count),
            "whole_words": _compute_ratio(whole_word_count, word_count),
            "unused_entries": int(np.count_nonzero(id_counts == 0)),
            "unknown_rate": _compute_ratio(unknown_count, token_count),
            "round_trip": self.round_trip_counts[name] / self.documents,
        }
        if encoder.base_size:
            base_tokens = int(id_counts @ _count_base_tokens(encoder))
            metrics["base_tokens"] = base_tokens
            metrics["base_change"] = _compute_change(token_count, base_tokens)
        return metrics


@lru_cache(16)
def _count_base_tokens(encoder: Encoder) -> Array:
    """Return, by id of an extended tokenizer, the number of tokens that its base needs."""
    lengths = map(len, decompose_new_tokens(encoder, encoder.base_size).values())
    return np.array([1] * encoder.base_size + list(lengths))


def _separate_words(encoder: Encoder, words: Iterable[str]) -> list[str]:
    """Return `words` as in running text. A `Prepend` normalizer adds the space itself."""
    has_prefix = any(step["type"] == "Prepend" for step in list_steps(encoder.spec))
    return list(words if has_prefix else map(add_word_separator, words))


def _is_equivalent(text: str, decoded: str) -> bool:
    return text == decoded or unicodedata.normalize("NFC", text) == decoded


def _read_by_source(encoders: Mapping[str, Encoder], batches: Batches) -> dict[str, _TextStats]:
    sources: defaultdict[str, _TextStats] = defaultdict(_TextStats)
    chunks: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for source, batch in batches:
        if not batch.nbytes:
            continue
        stats, documents = sources[source], [document.decode() for document in batch.to_list()]
        stats.bytes += batch.nbytes
        stats.documents += len(documents)
        chunks[source].update(" ".join(documents).split())
        for name, encoder in encoders.items():
            encoded = encoder.encode_batch(documents)
            stats.id_counts[name] += np.bincount(np.concatenate(encoded), minlength=encoder.size)
            stats.round_trip_counts[name] += sum(
                map(_is_equivalent, documents, map(encoder.decode, encoded), strict=True)
            )
    for source, counts in chunks.items():
        sources[source].words = count_words(counts)
    return sources


def _merge_stats(stats_by_name: Mapping[str, _TextStats]) -> _TextStats:
    total = _TextStats()
    for stats in stats_by_name.values():
        total.bytes += stats.bytes
        total.documents += stats.documents
        total.words.update(stats.words)
        total.round_trip_counts.update(stats.round_trip_counts)
        for name, id_counts in stats.id_counts.items():
            total.id_counts[name] += id_counts
    return total


def _compute_ratio(numerator: int, denominator: int) -> float:
    return round(numerator / denominator, 6) if denominator else 0.0


def _compute_change(token_count: int, baseline_tokens: int) -> float | None:
    """Return the change relative to the baseline: -0.25 means 25% fewer tokens."""
    return (
        _compute_ratio(token_count - baseline_tokens, baseline_tokens) if baseline_tokens else None
    )
