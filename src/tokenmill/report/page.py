"""Rendering of report.html: one file that loads no resource and runs only its inline script."""

import base64
import hashlib
import json
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from markupsafe import Markup

from tokenmill.report import playground, shard_stats
from tokenmill.report.data import Json, ReportData
from tokenmill.report.drop_examples import collect_drop_examples
from tokenmill.report.examples import find_cleaning_example
from tokenmill.report.figures import draw_charts, draw_quality_chart
from tokenmill.report.inputs import Provenance, ReportInputs
from tokenmill.report.jinja_filters import create_environment
from tokenmill.report.privacy import (
    Languages,
    find_masked_sources,
    mask_file_names,
    mask_note_names,
)
from tokenmill.report.quality import profile_quality
from tokenmill.report.reasons import get_reason
from tokenmill.report.sampling import sample_kept_text
from tokenmill.report.vocabulary_analysis import analyze_vocabulary, decode_tokens
from tokenmill.report.warnings import TEMPLATE_HEADINGS, collect_warnings
from tokenmill.report.word_frequencies import count_word_frequencies
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.utils.formatting import escape_control_characters

SCRIPT_NAMES = ("layout.js", "samples.js", "merge_structures.js", "tokenizer.js", "playground.js")
#: Only this many sources, the largest, get an example of raw text, which adds up to 15 kB.
MAX_CLEANING_EXAMPLES = 12
MAX_LISTED_FILES = 1000
#: Under 3 MB, with a margin for the markup around the packed tokenizers.
MAX_PAGE_BYTES = 2_950_000
#: Without the packed tokenizers. A larger page gets fewer samples.
MAX_TEXT_BYTES = 1_200_000


def render_page(
    report_inputs: ReportInputs,
    report_data: ReportData,
    provenance: Provenance,
    worker_count: int | None,
) -> str:
    dataset, corpus = report_inputs.dataset, report_data.corpus
    masked_sources = find_masked_sources(dataset.filtered, provenance)
    provenance = mask_file_names(provenance, masked_sources)
    for source, languages in masked_sources.items():
        mask_note_names(corpus.notes_by_source[source], languages)
    # The playground takes tokenizers in this order while they fit.
    names = dict.fromkeys(
        [report_data.shard_tokenizer, report_data.baseline or "", *report_data.evaluations]
    )
    vocabularies = {
        name: Vocabulary(report_inputs.tokenizers[name])
        for name in names
        if name in report_data.evaluations
    }
    templates = Path(__file__).with_name("templates")
    script = "\n".join((templates / name).read_text("utf-8") for name in SCRIPT_NAMES)
    environment = create_environment(autoescape=True, finalize=_escape_string)
    environment.globals |= {"zip": zip, "get_reason": get_reason}
    render_template = partial(
        environment.get_template("report.html").render,
        report_data=report_data,
        corpus=corpus,
        vocabularies=vocabularies,
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **_describe_run(report_inputs, provenance),
        **_describe_corpus(report_inputs, report_data, provenance, masked_sources, worker_count),
        **_describe_tokenizers(report_inputs, report_data, provenance, vocabularies, worker_count),
    )

    dropped = collect_drop_examples(report_inputs, masked_sources, worker_count)
    train_bytes = {name: stats.kept.bytes for name, stats in corpus.splits["train"].sources.items()}
    kept = sample_kept_text(dataset.split / "train", train_bytes, worker_count)
    while True:
        text_bytes = len(render_template(dropped=dropped, kept=kept, packed={}).encode())
        if text_bytes <= MAX_TEXT_BYTES or not (dropped or kept):
            break
        dropped, kept = dropped[1::2], kept[1::2]
    packed = playground.pack_tokenizers(vocabularies, MAX_PAGE_BYTES - text_bytes)
    return render_template(dropped=dropped, kept=kept, packed=packed)


def _describe_run(report_inputs: ReportInputs, provenance: Provenance) -> dict[str, object]:
    identity = json.dumps([provenance.settings, provenance.files], sort_keys=True, default=str)
    return {
        "run": report_inputs.run,
        "run_id": hashlib.sha256(identity.encode()).hexdigest()[:8],
        "provenance": provenance,
        "listed_counts": divide_limit(
            Counter(file.source for file in provenance.files), MAX_LISTED_FILES
        ),
    }


def _describe_corpus(
    report_inputs: ReportInputs,
    report_data: ReportData,
    provenance: Provenance,
    masked_sources: Mapping[str, Languages],
    worker_count: int | None,
) -> dict[str, object]:
    dataset, stats_by_source = report_inputs.dataset, report_data.corpus.stages["extract"].sources
    sources = sorted(stats_by_source, key=lambda name: -stats_by_source[name].read.bytes)
    lengths = shard_stats.compute_document_lengths(dataset.shards.values())
    input_bytes = Counter[str]()
    for file in provenance.source_files:
        input_bytes[file.source] += file.bytes
    profiles = profile_quality(dataset.filtered, provenance, worker_count)
    return {
        "sources": sources,
        "input_bytes": input_bytes,
        "masked_sources": sorted(masked_sources),
        "charts": draw_charts(report_data, lengths, input_bytes),
        "lengths": {name: np.percentile(values, [0, 50, 100]) for name, values in lengths.items()},
        "quality": [(profile, draw_quality_chart(profile)) for profile in profiles],
        "template_notes": TEMPLATE_HEADINGS,
        "cleaned": [
            example
            for source in sources[:MAX_CLEANING_EXAMPLES]
            if (extraction := report_inputs.extractions.get(source))
            for example in find_cleaning_example(extraction, masked_sources.get(source))
        ],
    }


def _describe_tokenizers(
    report_inputs: ReportInputs,
    report_data: ReportData,
    provenance: Provenance,
    vocabularies: Mapping[str, Vocabulary],
    worker_count: int | None,
) -> dict[str, object]:
    dataset, evaluations = report_inputs.dataset, report_data.evaluations
    languages = provenance.settings["filter"]["languages"]
    frequencies = count_word_frequencies(dataset.split / "train", languages, worker_count)
    analyses = {
        name: analyze_vocabulary(
            vocabulary, frequencies, _select_probe_ids(evaluations[name]["probes"])
        )
        for name, vocabulary in vocabularies.items()
        if report_data.tokenizers[name].training
    }
    window_ids = shard_stats.read_example_window(dataset.shards["train"])
    return {
        "word_frequencies": frequencies,
        "analyses": analyses,
        "window": decode_tokens(vocabularies[report_data.shard_tokenizer], window_ids),
        "warnings": collect_warnings(
            report_data, provenance, analyses, report_inputs.skipped_files
        ),
    }


def divide_limit(counts: Mapping[str, int], limit: int) -> dict[str, int]:
    """Divide `limit` evenly among `counts`. What a small count leaves goes to the larger ones."""
    shares = {}
    for index, name in enumerate(sorted(counts, key=counts.__getitem__)):
        shares[name] = min(counts[name], limit // (len(counts) - index))
        limit -= shares[name]
    return shares


def _select_probe_ids(probes: list[Json]) -> list[int]:
    """Return the ids of the first probe that is short enough for a merge trace."""
    return next((probe["ids"] for probe in probes if len(probe["text"].encode()) <= 24), [])


def _escape_string(value: object) -> object:
    return escape_control_characters(value) if type(value) is str else value
