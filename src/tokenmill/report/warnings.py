"""The warnings at the top of the report, each with its size, a link and the next step."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tokenmill.report.corpus import CorpusStats
from tokenmill.report.data import ReportData
from tokenmill.report.inputs import Provenance
from tokenmill.report.jinja_filters import format_percent, get_language_name, isolate_direction
from tokenmill.report.vocabulary_analysis import VocabularyAnalysis
from tokenmill.sources.validation import SKIPPED_MEMBERS
from tokenmill.utils.formatting import format_bytes
from tokenmill.utils.input_files import describe_skipped_files

MAX_VALIDATION_OVERLAP = 0.01
#: Missing or failed templates get a warning above this rate.
MAX_FAILED_CALLS_PER_DOCUMENT = 0.05
#: Quotations and titles put a few foreign words into any vocabulary.
MAX_FOREIGN_FRACTION = 0.002
MAX_PASSES = 4
MAX_LISTED_NAMES = 5
TEMPLATE_HEADINGS = {
    "missing_templates": "Templates that the dump lacks",
    "failed_templates": "Templates that failed",
}
#: By topic of the notes, a heading and the next step.
BOOK_NOTES = {
    "empty_books": ("no text after cleaning", "Check or remove them"),
    "unreadable_books": ("binary or too large content", "Check or remove them"),
    "undecodable_characters": ("bytes that could not be decoded", "Replace them"),
}


class Finding(NamedTuple):
    """A warning. `fraction` is its size, relative to `whole`. Backticks in `advice` mark code."""

    fraction: float
    whole: str
    message: str
    advice: str
    #: The id of the element with the details.
    anchor: str
    #: The source and the reason that the link selects among the samples.
    source: str = ""
    reason: str = ""


def collect_warnings(
    report_data: ReportData,
    provenance: Provenance,
    vocabularies: Mapping[str, VocabularyAnalysis],
    skipped_files: Mapping[str, Mapping[str, int]],
) -> list[Finding]:
    """Return the warnings, the largest first."""
    corpus = report_data.corpus
    findings = [
        *_check_skipped_files(corpus, provenance, skipped_files),
        *_check_empty_sources(corpus, list(provenance.settings["sources"])),
        *_check_losses(corpus),
        *_check_notes(corpus),
        *_check_dataset(corpus),
        *_check_tokenizers(report_data),
        *_check_vocabularies(report_data, vocabularies),
    ]
    return sorted(findings, key=lambda finding: -finding.fraction)


def _check_skipped_files(
    corpus: CorpusStats, provenance: Provenance, skipped_files: Mapping[str, Mapping[str, int]]
) -> Iterator[Finding]:
    skipped = [(source, "", counts) for source, counts in skipped_files.items()]
    for source, notes in corpus.notes_by_source.items():
        if counts := notes[SKIPPED_MEMBERS]:
            skipped.append((source, " in archives", counts))
    total_count = len(provenance.source_files) + sum(sum(counts.values()) for *_, counts in skipped)
    for source, location, by_suffix in skipped:
        yield Finding(
            sum(by_suffix.values()) / total_count,
            "the input files",
            f"The source “{source}” {describe_skipped_files(by_suffix)}{location}.",
            f"Convert them to text, or narrow `sources.{source}.paths`.",
            "inputs",
        )


def _check_empty_sources(corpus: CorpusStats, names: list[str]) -> Iterator[Finding]:
    extracted = corpus.stages["extract"].sources
    if empty := [name for name in names if name not in extracted or not extracted[name].kept.bytes]:
        name_list = _format_names([f"“{name}”" for name in sorted(empty)])
        yield Finding(
            len(empty) / len(names),
            "the sources",
            f"The source{'s' * (len(empty) > 1)} {name_list} gave no text.",
            f"Check `sources.{min(empty)}.paths` and `.kind`.",
            "corpus",
        )


def _check_losses(corpus: CorpusStats) -> Iterator[Finding]:
    """Warn about each source that lost most of its extracted text."""
    for source, source_stats in corpus.stages["extract"].sources.items():
        losses = [loss for loss in corpus.list_losses(source) if loss.stage != "extract"]
        dropped_bytes = sum(loss.counts.bytes for loss in losses)
        if 2 * dropped_bytes > source_stats.kept.bytes:
            fraction = format_percent(dropped_bytes / source_stats.kept.bytes, 0)
            setting = losses[0].reason.setting
            yield Finding(
                dropped_bytes / corpus.read_bytes,
                "the text",
                f"The source “{source}” lost {fraction} of its text "
                f"({format_bytes(dropped_bytes)}), above all as {losses[0].name}.",
                f"If the samples show good text, change `{setting}`."
                if setting
                else f"If that is unintended, check `sources.{source}.paths`.",
                "samples",
                source,
                losses[0].name,
            )


def _check_notes(corpus: CorpusStats) -> Iterator[Finding]:
    extracted = corpus.stages["extract"]
    for source, notes in corpus.notes_by_source.items():
        read = extracted.sources[source].read
        source_fraction = read.bytes / max(corpus.read_bytes, 1)
        for topic, heading in TEMPLATE_HEADINGS.items():
            call_count, document_count = (
                notes[topic].total(),
                extracted.sources[source].kept.documents,
            )
            if call_count > MAX_FAILED_CALLS_PER_DOCUMENT * document_count:
                times = "once" if call_count == 1 else f"{call_count:,} times"
                yield Finding(
                    source_fraction,
                    "the text at most",
                    f"{heading} were called {times} in “{source}”, and gave no text: "
                    f"{_format_counts(notes[topic])}.",
                    f"Use a dump that has them, or define them in `sources.{source}.templates`.",
                    topic,
                )
        for topic, (heading, advice) in BOOK_NOTES.items():
            if notes[topic]:
                yield Finding(
                    len(notes[topic]) / extracted.total.read.documents,
                    "the documents",
                    f"Books of “{source}” with {heading}: {_format_counts(notes[topic])}.",
                    f"{advice} in `sources.{source}.paths`.",
                    "samples",
                    source,
                )
        if languages := sorted(notes["unknown_languages"]):
            yield Finding(
                source_fraction,
                "the text",
                f"In “{source}” only the script was checked, since the language identifier has "
                f"no model of {_format_names(languages)}.",
                "Give it some clean text in `filter.reference`.",
                "languages",
            )


def _check_dataset(corpus: CorpusStats) -> Iterator[Finding]:
    if not corpus.splits["validation"].total.kept.bytes:
        message = "There is no validation text, so the tokenizers were not measured."
        advice = "Raise `split.validation_share`."
        yield Finding(1, "the tokenizers", message, advice, "dataset")
    if corpus.validation_in_train > MAX_VALIDATION_OVERLAP:
        message = "Validation text also occurs in training, which flatters every score on it."
        advice = "Lower `dedup.min_passage_bytes` or `dedup.min_run_bytes`."
        yield Finding(corpus.validation_in_train, "the validation text", message, advice, "dataset")
    train = corpus.shards["train"]
    for name, source in train.sources.items():
        if round(source.passes, 1) > MAX_PASSES:
            yield Finding(
                source.tokens / train.token_count,
                "the training tokens",
                f"Each epoch repeats “{name}” {source.passes:.1f} times; a model may memorize it.",
                f"Lower `sources.{name}.weight`.",
                "mix",
            )


def _check_tokenizers(report_data: ReportData) -> Iterator[Finding]:
    for name, tokenizer in report_data.tokenizers.items():
        if tokenizer.unavailable:
            yield Finding(
                1 / len(report_data.tokenizers),
                "the tokenizers",
                f"The tokenizer “{name}” is unavailable ({tokenizer.unavailable}).",
                f"The next run tries again, or `tokenizers.{name}.pretrained` can name a file.",
                "tokenizers",
            )
        elif (record := tokenizer.training) and record["size"] < record["requested_size"]:
            yield Finding(
                1 - record["size"] / record["requested_size"],
                "a vocabulary",
                f"The text fills only {record['size']:,} of the {record['requested_size']:,} "
                f"entries requested for “{name}”.",
                f"Add text, or lower `tokenizers.{name}.vocab_size`.",
                "tokenizers",
            )
    name = report_data.shard_tokenizer
    if (metrics := report_data.tokenizers[name].overall) and metrics["round_trip"] < 1:
        yield Finding(
            1 - metrics["round_trip"],
            "the validation documents",
            f"The shards use “{name}”, whose tokens do not decode to the original text.",
            "If the model must write exact text, name a byte-level BPE in `shard.tokenizer`.",
            "tokenizers",
        )


def _check_vocabularies(
    report_data: ReportData, vocabularies: Mapping[str, VocabularyAnalysis]
) -> Iterator[Finding]:
    for name, vocabulary in vocabularies.items():
        size = report_data.evaluations[name]["size"]
        if vocabulary.boilerplate:
            entries = dict.fromkeys(token.text.strip() for token in vocabulary.boilerplate)
            yield Finding(
                len(vocabulary.boilerplate) / size,
                "a vocabulary",
                f"The vocabulary of “{name}” contains boilerplate or markup: "
                f"{_format_names([*entries])}.",
                "Find its source with `tokenmill inspect`, and set `filter.repair` for it.",
                f"vocabulary-{name}",
            )
        for language, words in vocabulary.foreign.items():
            if len(words) >= max(MAX_LISTED_NAMES, MAX_FOREIGN_FRACTION * size):
                yield Finding(
                    len(words) / size,
                    "a vocabulary",
                    f"At least {len(words):,} words in the vocabulary of “{name}” come from text "
                    f"in {get_language_name(language)}: {_format_names(words[:MAX_LISTED_NAMES])}.",
                    "Lower `filter.min_foreign_bytes` to drop shorter foreign passages.",
                    f"vocabulary-{name}",
                )


def _format_counts(counts: Counter[str]) -> str:
    return _format_names(
        [
            isolate_direction(name) + f" ({count:,})" * (count > 1)
            for name, count in counts.most_common()
        ]
    )


def _format_names(names: list[str]) -> str:
    text = ", ".join(map(isolate_direction, names[:MAX_LISTED_NAMES]))
    omitted_count = len(names) - MAX_LISTED_NAMES
    return f"{text} and {omitted_count:,} more" if omitted_count > 0 else text
