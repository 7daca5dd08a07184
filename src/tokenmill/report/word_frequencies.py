"""Word frequencies in a uniform sample of the training text."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tokenmill.corpus.filter.language.cld2 import run_cld2
from tokenmill.corpus.filter.language.codes import get_cld2_code, get_cld2_codes, parse_language_tag
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.tokenizer.sample import Batches, TextSample
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.word_counts import count_words

SAMPLE_MB = 8
#: A paragraph counts as foreign from this fraction up.
MIN_FOREIGN_SHARE = 0.8
#: If no language is configured, each language with this fraction of the text is a target language.
MIN_TARGET_FRACTION = 0.1


@dataclass(frozen=True)
class WordFrequencies:
    bytes: int
    words: Counter[str]
    #: The occurrences in `words` that are in paragraphs of other languages, by language code.
    foreign: dict[str, Counter[str]]


def count_word_frequencies(
    train_directory: Path, languages: Sequence[str], worker_count: int | None
) -> WordFrequencies:
    """Count the words. `languages` are the target languages; if empty, the common ones are."""
    sample = TextSample(
        [train_directory], TrainSettings(sample_mb=SAMPLE_MB), TextSettings(), worker_count
    )
    paragraphs = sample.stream_batches(_split_paragraphs)
    tags = languages or _detect_common_languages(paragraphs)
    targets = [parse_language_tag(tag)[0] for tag in tags]
    codes, foreign = get_cld2_codes(targets), defaultdict(list)
    # CLD2 reports an unsupported language as a related one, so then only English is trusted.
    is_supported = all(map(get_cld2_code, targets))
    for paragraph in paragraphs:
        result = run_cld2(paragraph, codes)
        if result.foreign_share >= MIN_FOREIGN_SHARE and (is_supported or result.language == "en"):
            foreign[result.language].append(paragraph)
    return WordFrequencies(
        sum(counts.bytes for counts in sample.source_counts.values()),
        _count_paragraph_words(paragraphs),
        {language: _count_paragraph_words(texts) for language, texts in foreign.items()},
    )


def _split_paragraphs(batches: Batches) -> list[str]:
    texts = (text.decode() for _, batch in batches for text in batch.to_list())
    return [paragraph for text in texts for paragraph in text.split("\n\n") if paragraph]


def _detect_common_languages(paragraphs: list[str]) -> list[str]:
    sizes = Counter[str]()
    for paragraph in paragraphs:
        sizes[run_cld2(paragraph[:120], (), is_best_effort=True).language] += len(paragraph)
    min_size = min(MIN_TARGET_FRACTION * sizes.total(), max(sizes.values(), default=0))
    return [code for code, size in sizes.items() if size >= min_size]


def _count_paragraph_words(paragraphs: list[str]) -> Counter[str]:
    return count_words(Counter(" ".join(paragraphs).lower().split()))
