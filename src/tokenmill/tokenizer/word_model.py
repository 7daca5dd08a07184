"""The word model: the most frequent words, and an unknown token for the rest."""

from collections import Counter

import regex

from tokenmill.tokenizer import specs
from tokenmill.tokenizer.counting import count_sample
from tokenmill.tokenizer.patterns import WORD_EXTENDERS, WORD_JOINERS
from tokenmill.tokenizer.sample import TextSample
from tokenmill.tokenizer.settings import MAX_TOKEN_LENGTH, TrainSettings

REPORTED_WORD_COUNT = 100


def build_word_pattern(settings: TrainSettings) -> str:
    """Return a pattern for a word or one other character, excluding what `settings` drops."""
    digits = r"\p{N}" if settings.digits == "keep" else ""
    punctuation = r"\p{P}" if settings.punctuation == "strip" else ""
    tail = rf"[\p{{L}}\p{{M}}{digits}{WORD_EXTENDERS}]*"
    word = rf"[\p{{L}}\p{{M}}{digits}]{tail}(?:[{WORD_JOINERS}]\p{{L}}{tail})*"
    return rf"{word}|[^\s\p{{N}}{punctuation}]"


def train_word_model(
    sample: TextSample, settings: TrainSettings, worker_count: int | None
) -> tuple[specs.Spec, specs.Spec]:
    """Return the tokenizer spec and the model's fields of the training record."""
    special_tokens, roles = settings.resolve_special_tokens()
    chunks, chunk_counts = count_sample(sample, "word", worker_count)
    pattern = regex.compile(build_word_pattern(settings))
    counts: Counter[str] = Counter()
    for chunk, count in zip(chunks.to_list(), chunk_counts.tolist(), strict=True):
        text = chunk.decode()
        if settings.lowercase:  # unlike Python, `tokenizers` has no final-sigma rule
            text = text.replace("Σ", "σ").lower()
        for word in pattern.findall(text):
            counts[word] += count

    ranked_words = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
    max_length = settings.max_token_length or MAX_TOKEN_LENGTH
    kept_words = [
        word
        for word in ranked_words
        if counts[word] >= settings.min_frequency and word not in special_tokens
        if len(word) <= max_length
    ]
    vocab = {
        token: token_id
        for token_id, token in enumerate((special_tokens + kept_words)[: settings.vocab_size])
    }
    spec = specs.build_word_level_spec(
        vocab, special_tokens, pattern.pattern, roles["unk_token"], settings.lowercase
    )
    most_frequent = [(word, counts[word]) for word in ranked_words[:REPORTED_WORD_COUNT]]
    word_stats = {"total": counts.total(), "unique": len(counts), "most_frequent": most_frequent}
    return spec, {"words": word_stats}
