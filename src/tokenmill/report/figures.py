"""The charts of the report, and their data."""

from collections.abc import Mapping
from pathlib import PurePosixPath

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from tokenmill.report.charts import (
    MAX_SERIES,
    Bar,
    draw_bar_chart,
    draw_dot_plot,
    draw_histogram,
    draw_line_chart,
    draw_threshold_histogram,
)
from tokenmill.report.corpus import CorpusStats
from tokenmill.report.data import ReportData
from tokenmill.report.jinja_filters import format_seconds
from tokenmill.report.quality import QualityProfile
from tokenmill.utils.formatting import format_bytes

#: No source can have this name.
OTHER_SOURCES = "(others)"

Charts = dict[str, Markup]


def draw_charts(
    report_data: ReportData,
    lengths: Mapping[str, NDArray[np.int64]],
    input_bytes: Mapping[str, int],
) -> Charts:
    """`lengths` has the documents' token counts, and `input_bytes` the file sizes, by source."""
    return (
        _draw_corpus_charts(report_data.corpus, lengths, input_bytes)
        | _draw_tokenizer_charts(report_data)
        | ({"embedding": report_data.embedding.draw_chart()} if report_data.embedding else {})
        | _draw_usage_charts(report_data)
    )


def draw_quality_chart(profile: QualityProfile) -> Markup:
    title = f"Documents by quality score, with the threshold {profile.threshold:g}"
    return draw_threshold_histogram(title, profile.bin_counts, profile.threshold, "quality score")


def _draw_corpus_charts(
    corpus: CorpusStats, lengths: Mapping[str, NDArray[np.int64]], input_bytes: Mapping[str, int]
) -> Charts:
    stats_by_source = corpus.stages["extract"].sources
    names_by_size = sorted(stats_by_source, key=lambda name: -stats_by_source[name].kept.bytes)
    sources = (
        sorted(names_by_size)
        if len(names_by_size) <= MAX_SERIES
        else [*sorted(names_by_size[: MAX_SERIES - 1]), OTHER_SOURCES]
    )

    def group_by_series[Value](values: Mapping[str, Value]) -> dict[str, list[Value]]:
        """Group `values` by chart series. Sources beyond MAX_SERIES share the last series."""
        groups: dict[str, list[Value]] = {name: [] for name in sources}
        for name, value in values.items():
            groups.setdefault(name if name in sources else OTHER_SOURCES, []).append(value)
        return {name: group for name, group in groups.items() if group}

    def create_stacked_bar(label: str, sizes: Mapping[str, int]) -> Bar:
        totals = {name: sum(group) for name, group in group_by_series(sizes).items()}
        return Bar(label, format_bytes(sum(sizes.values())), totals)

    lengths = {name: np.concatenate(group) for name, group in group_by_series(lengths).items()}
    kept = [create_stacked_bar("input files, as stored", input_bytes)]
    kept += [
        create_stacked_bar(
            f"after {stage}",
            {name: source_stats.kept.bytes for name, source_stats in stats.sources.items()},
        )
        for stage, stats in corpus.stages.items()
    ]
    return {
        "kept": draw_bar_chart("Text left after each stage", kept, sources, has_legend=True),
        "lengths": draw_histogram("Lengths of documents", lengths, sources, "tokens in a document"),
    }


def _draw_tokenizer_charts(report_data: ReportData) -> Charts:
    evaluations = report_data.evaluations
    names = list(evaluations)
    lossless = report_data.lossless_evaluations
    compression = {
        name: evaluation["overall"]["bytes_per_token"] for name, evaluation in lossless.items()
    }
    sizes = {
        name: [
            (point["size"], point["bytes_per_token"])
            for point in evaluation["by_size"]
            # Below the size of its base, an extended tokenizer's curve is the base's.
            if point["size"] >= 0.95 * (evaluation["base_size"] or 0)
        ]
        for name, evaluation in evaluations.items()
        if name in lossless and evaluation["by_size"]
    }
    languages = evaluations[report_data.shard_tokenizer]["languages"]
    costs = {
        str(PurePosixPath(file).with_suffix("")): {
            name: evaluation["languages"][file]["tokens"]
            for name, evaluation in evaluations.items()
            if not evaluation["languages"][file]["unknown_rate"]
        }
        for file in sorted(languages, key=lambda file: languages[file]["tokens"])
    }
    rows = [Bar(name, f"{value:.2f}", {name: value}) for name, value in compression.items()]
    return {
        "compression": draw_bar_chart("Bytes per token", rows, names),
        "sizes": draw_line_chart("Bytes per token by vocabulary size", sizes, names, "entries"),
        "languages": draw_dot_plot("Tokens for the same text", costs, names),
    }


def _draw_usage_charts(report_data: ReportData) -> Charts:
    usage = [
        (
            stage
            + f" ({stage_usage.recorded_count} of its {stage_usage.job_count} jobs)"
            * (stage_usage.recorded_count < stage_usage.job_count),
            stage_usage,
        )
        for stage, stage_usage in report_data.usage.items()
    ]
    times = [
        Bar(stage, format_seconds(stage_usage.seconds), {"": stage_usage.seconds})
        for stage, stage_usage in usage
    ]
    memory = [
        Bar(stage, format_bytes(stage_usage.peak_bytes), {"": stage_usage.peak_bytes})
        for stage, stage_usage in usage
    ]
    return {
        "time": draw_bar_chart("Time by stage", times, [""]),
        "memory": draw_bar_chart("Memory", memory, [""]),
    }
