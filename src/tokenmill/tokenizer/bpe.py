"""Training of the three BPE models, from piece counts to a vocabulary."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np

from tokenmill.tokenizer import specs
from tokenmill.tokenizer.bpe_trainer import (
    BLOCK_BITS,
    UNLIMITED,
    Merge,
    WordCells,
    learn_merges,
    pack_words,
    select_cell_dtype,
    validate_cell_count,
)
from tokenmill.tokenizer.byte_alphabet import BYTE_IDS, BYTE_ORDER, bytes_to_token, format_token
from tokenmill.tokenizer.counting import count_sample
from tokenmill.tokenizer.patterns import SPLIT_PATTERNS, SUPERWORD_PATTERN
from tokenmill.tokenizer.sample import Batches, TextSample, iterate_work_units
from tokenmill.tokenizer.settings import MAX_TOKEN_LENGTH, TrainSettings
from tokenmill.utils.parallel import map_threads
from tokenmill.utils.string_array import Array, StringArray


class _VocabularyBuilder:
    """Tokens and merges. Ids exclude the special tokens, which precede them in tokenizer.json."""

    def __init__(self, alphabet: Iterable[bytes | str], settings: TrainSettings) -> None:
        self.tokens: list[Any] = list(alphabet)
        #: The tokens as tokenizer.json stores them.
        self.names = [
            bytes_to_token(token) if isinstance(token, bytes) else token for token in self.tokens
        ]
        self.merges: list[Merge] = []
        self.special_tokens, self.roles = settings.resolve_special_tokens()
        self.target_size = settings.vocab_size - len(self.special_tokens)
        self._settings = settings

    def add_merges(self, make_words: Callable[[], WordCells], max_words: int = UNLIMITED) -> None:
        """Learn merges, except any that forms a special token: text would then encode to its id."""
        merges, self.names = learn_distinct_merges(
            make_words, self.tokens, self.names, set(self.special_tokens), self._settings, max_words
        )
        self.merges += merges
        for left, right, _ in merges:
            self.tokens.append(self.tokens[left] + self.tokens[right])

    def to_json(self, pattern: str) -> tuple[specs.Spec, specs.Spec]:
        """Return the tokenizer spec and the training record of its merges."""
        names, labels = self.names, list(map(format_token, self.tokens))
        vocab = {name: token_id for token_id, name in enumerate(self.special_tokens + names)}
        pairs = [(names[left], names[right]) for left, right, _ in self.merges]
        if self._settings.model == "char-bpe":
            spec = specs.build_char_bpe_spec(
                vocab, pairs, self.special_tokens, pattern, self.roles["unk_token"]
            )
        else:
            spec = specs.build_byte_bpe_spec(vocab, pairs, self.special_tokens, pattern)
        merges = [(labels[left], labels[right], count) for left, right, count in self.merges]
        return spec, {"merges": merges}


def train_bpe(
    sample: TextSample, settings: TrainSettings, worker_count: int | None
) -> tuple[specs.Spec, specs.Spec]:
    """Return the tokenizer spec and the model's fields of the training record."""
    pieces, counts = count_sample(sample, settings.split, worker_count)
    if settings.model == "char-bpe":
        vocabulary, ids, offsets = _build_character_alphabet(pieces, counts, settings)
    else:
        vocabulary = _VocabularyBuilder((bytes([byte]) for byte in BYTE_ORDER), settings)
        ids = np.frombuffer(pieces.to_bytes().translate(BYTE_IDS), np.uint8)
        offsets = pieces.offsets
    if settings.model != "superword":
        vocabulary.add_merges(partial(pack_words, ids, offsets, counts, vocabulary.target_size))
        return vocabulary.to_json(SPLIT_PATTERNS[settings.split])

    switch_size = round(settings.superword_switch * settings.vocab_size)
    switch_size -= len(vocabulary.special_tokens)
    vocabulary.add_merges(partial(pack_words, ids, offsets, counts, max(switch_size, 256)))
    word_merges = [(left, right) for left, right, _ in vocabulary.merges]
    encode_sample = partial(_encode_running_text, word_merges, vocabulary.target_size, worker_count)
    vocabulary.add_merges(
        partial(sample.stream_batches, encode_sample), settings.superword_max_words
    )
    spec, record = vocabulary.to_json(SUPERWORD_PATTERN)
    return spec, {"merges_within_words": len(word_merges), **record}


def learn_distinct_merges(
    make_words: Callable[[], WordCells],
    tokens: Sequence[bytes | str],
    initial_names: Sequence[str],
    reserved_names: Container[str],
    settings: TrainSettings,
    max_words: int,
) -> tuple[list[Merge], list[str]]:
    """Return merges of which none forms one of `reserved_names`, and the names of all ids."""
    banned: list[tuple[int, int]] = []
    while True:
        merges = learn_merges(
            make_words(),
            tokens,
            min_frequency=settings.min_frequency,
            max_length=settings.max_token_length or MAX_TOKEN_LENGTH,
            max_words=max_words,
            banned=banned,
        )
        names, conflicts = list(initial_names), {}
        for left, right, _ in merges:
            names.append(names[left] + names[right])
            if names[-1] in reserved_names:
                conflicts[len(names) - 1] = left, right
        if not conflicts:
            return merges, names
        # From the first conflict on, the next pass assigns the ids to other tokens.
        first_conflict_id = min(conflicts)
        banned += (pair for pair in conflicts.values() if max(pair) < first_conflict_id)


def decode_code_points(pieces: StringArray) -> tuple[Array, Array]:
    """Return the code points of `pieces`, and the pieces' offsets in them."""
    code_points = np.frombuffer(pieces.to_bytes().decode().encode("utf-32-le"), "<u4")
    starts = np.flatnonzero(pieces.data[: pieces.nbytes] & 0xC0 != 0x80)
    return code_points, np.searchsorted(starts, pieces.offsets)


def _build_character_alphabet(
    pieces: StringArray, counts: Array, settings: TrainSettings
) -> tuple[_VocabularyBuilder, Array, Array]:
    """Return a character vocabulary, and the ids and offsets of `pieces` in it.

    If the vocabulary cannot hold all characters, the rarest map to the unknown token.
    """
    code_points, offsets = decode_code_points(pieces)
    frequencies = np.bincount(code_points, np.repeat(counts, np.diff(offsets)))
    capacity = settings.vocab_size - len(settings.resolve_special_tokens()[0])
    used_code_points = np.flatnonzero(frequencies)
    alphabet = np.sort(
        used_code_points[np.argsort(-frequencies[used_code_points], kind="stable")[:capacity]]
    )
    ids = np.full(len(frequencies), capacity, np.uint32)  # the id of a gap
    ids[alphabet] = np.arange(len(alphabet))
    return _VocabularyBuilder(map(chr, alphabet), settings), ids[code_points], offsets


def _encode_running_text(
    merges: list[tuple[int, int]], vocab_size: int, worker_count: int | None, batches: Batches
) -> WordCells:
    """Return the entire sample, encoded with `merges`."""
    from tokenmill.tokenizer.merge_table import GAP
    from tokenmill.tokenizer.superword import SuperwordEncoder

    encoder = SuperwordEncoder(merges)

    def encode_unit(text: StringArray) -> Array:
        ids, _ = encoder.encode_words(text)
        return np.where(ids == GAP, vocab_size, ids).astype(select_cell_dtype(vocab_size))

    parts = [
        *map_threads(encode_unit, iterate_work_units(batches), worker_count),
        np.array([vocab_size], select_cell_dtype(vocab_size)),
    ]
    validate_cell_count(sum(map(len, parts)))
    cells = np.concatenate(parts)
    return WordCells(cells, np.ones((len(cells) >> BLOCK_BITS) + 1, np.int64), vocab_size)
