"""The files that `dvc metrics` and `dvc plots` read."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from tokenmill.documents.stats import SourceStats
from tokenmill.report.data import Json, ReportData, TokenizerData
from tokenmill.report.embedding import EmbeddingResult


def build_metrics(report_data: ReportData) -> Json:
    return {
        "corpus": {
            name: _build_stage_metrics(stats.total)
            for name, stats in report_data.corpus.stages.items()
        },
        "split": {
            **{
                split_name: _build_split_metrics(stats.total)
                for split_name, stats in report_data.corpus.splits.items()
            },
            "validation_in_train": report_data.corpus.validation_in_train,
        },
        "tokenizers": {
            name: _build_tokenizer_metrics(tokenizer)
            for name, tokenizer in report_data.tokenizers.items()
        },
        "shards": {
            split_name: {"files": len(manifest.shards), "tokens": manifest.token_count}
            for split_name, manifest in report_data.corpus.shards.items()
        },
        **({"proxy": _build_proxy_metrics(report_data.proxy)} if report_data.proxy else {}),
        **_build_embedding_metrics(report_data.embedding),
    }


def write_plots(report_data: ReportData, directory: Path) -> None:
    directory.mkdir(exist_ok=True)
    _write_csv(
        directory / "corpus.csv",
        ["stage", "megabytes"],
        ((name, stats.total.kept.bytes / 1e6) for name, stats in report_data.corpus.stages.items()),
    )
    _write_csv(
        directory / "tokenizers.csv",
        ["tokenizer", "bytes_per_token"],
        (
            (name, tokenizer.overall["bytes_per_token"])
            for name, tokenizer in report_data.tokenizers.items()
            if tokenizer.overall
        ),
    )
    _write_csv(
        directory / "embedding.csv",
        ["case", "tokens_per_second"],
        (
            ("{variant} {dtype} {pass} {feed}".format(**case), case["tokens_per_second"])
            for case in (report_data.embedding.result["cases"] if report_data.embedding else [])
        ),
    )


def _build_stage_metrics(source_stats: SourceStats) -> Json:
    read, kept = source_stats.read, source_stats.kept
    return {
        "read_documents": read.documents,
        "kept_documents": kept.documents,
        "dropped_documents": read.documents - kept.documents,
        "read_bytes": read.bytes,
        "kept_bytes": kept.bytes,
        "dropped_bytes": read.bytes - kept.bytes,
        "dropped": {
            reason: asdict(counts) for reason, counts in sorted(source_stats.dropped.items())
        },
    }


def _build_split_metrics(source_stats: SourceStats) -> Json:
    return {"documents": source_stats.kept.documents, "bytes": source_stats.kept.bytes}


def _build_tokenizer_metrics(tokenizer: TokenizerData) -> Json:
    if tokenizer.evaluation is None:
        return {"available": False}
    return {"available": True, "size": tokenizer.evaluation["size"], **(tokenizer.overall or {})}


def _build_proxy_metrics(result: Json) -> Json:
    def select_metrics(score: Json) -> Json:
        return {key: score[key] for key in ("bits_per_byte", "spread") if score[key] is not None}

    tokenizers = {
        tokenizer["name"]: select_metrics(tokenizer)
        | {
            section: {name: select_metrics(score) for name, score in tokenizer[section].items()}
            for section in ("sources", "files")
            if tokenizer[section]
        }
        for tokenizer in result["tokenizers"]
    }
    return {"train_bytes": result["budget"]["train_bytes"], "tokenizers": tokenizers}


def _build_embedding_metrics(embedding: EmbeddingResult | None) -> Json:
    if embedding is None:
        return {}
    case, result = embedding.find_fastest_case(), embedding.result
    case_keys = ("tokens_per_second", "gb_per_second", "speedup", "ceiling_fraction")
    return {
        "embedding": {
            "device": "{name} ({type})".format(**result["device"]),
            **{key: case[key] for key in case_keys},
            **{key: result[key] for key in ("write_gb_per_second", "copy_gb_per_second")},
        }
    }


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])
