"""The data of the report, read from the outputs of the stages."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from tokenmill.report.corpus import CorpusStats
from tokenmill.report.embedding import EmbeddingResult
from tokenmill.report.inputs import ReportInputs
from tokenmill.tokenizer.references import get_tokenizer_path, get_training_record_path
from tokenmill.utils.usage import Usage

Json = dict[str, Any]


@dataclass(frozen=True)
class TokenizerData:
    """`unavailable` is the cause of a failed download. An imported tokenizer has no `training`."""

    evaluation: Json | None
    training: Json | None
    unavailable: str | None

    @property
    def overall(self) -> Json | None:
        return self.evaluation["overall"] if self.evaluation else None


class StageUsage(NamedTuple):
    """The total time and the maximum memory of the stage's jobs that have a usage record."""

    job_count: int
    recorded_count: int
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class ReportData:
    corpus: CorpusStats
    #: `shard_tokenizer` is first.
    tokenizers: dict[str, TokenizerData]
    shard_tokenizer: str
    baseline: str | None
    #: None if `embed.enabled` is false.
    embedding: EmbeddingResult | None
    #: The result of `bench-model`; None unless `proxy.enabled` is true.
    proxy: Json | None
    usage: dict[str, StageUsage]

    @property
    def evaluations(self) -> dict[str, Json]:
        return {
            name: tokenizer.evaluation
            for name, tokenizer in self.tokenizers.items()
            if tokenizer.evaluation
        }

    @property
    def lossless_evaluations(self) -> dict[str, Json]:
        """The fewest tokens first. A lossy tokenizer's token count is misleadingly low."""
        lossless = [
            (name, evaluation)
            for name, evaluation in self.evaluations.items()
            if (evaluation["overall"] or {}).get("round_trip") == 1
        ]
        return dict(sorted(lossless, key=lambda item: item[1]["overall"]["tokens"]))


def load_report_data(report_inputs: ReportInputs) -> ReportData:
    evaluation = _read_json(report_inputs.evaluation)
    names = sorted(report_inputs.tokenizers, key=lambda name: name != report_inputs.shard_tokenizer)
    usage = {stage: _sum_usage(files) for stage, files in report_inputs.usage.items()}
    benchmark = report_inputs.benchmark
    return ReportData(
        corpus=CorpusStats.load(report_inputs.dataset),
        tokenizers={
            name: TokenizerData(
                evaluation["tokenizers"].get(name),
                _read_optional_json(
                    get_training_record_path(get_tokenizer_path(report_inputs.tokenizers[name]))
                )
                or None,
                _read_optional_json(report_inputs.tokenizers[name] / "unavailable.json").get(
                    "reason"
                ),
            )
            for name in names
        },
        shard_tokenizer=report_inputs.shard_tokenizer,
        baseline=evaluation["baseline"],
        embedding=EmbeddingResult(_read_json(benchmark)) if benchmark else None,
        proxy=_read_json(report_inputs.proxy) if report_inputs.proxy else None,
        usage={stage: total for stage, total in usage.items() if total.recorded_count},
    )


def _sum_usage(files: list[Path]) -> StageUsage:
    jobs = list(filter(None, map(Usage.load, files)))
    peak_bytes = max((job.peak_bytes for job in jobs), default=0)
    return StageUsage(len(files), len(jobs), sum(job.seconds for job in jobs), peak_bytes)


def _read_json(path: Path) -> Json:
    return dict(json.loads(path.read_bytes()))


def _read_optional_json(path: Path) -> Json:
    return _read_json(path) if path.exists() else {}
