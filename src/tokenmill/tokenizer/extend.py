"""Continued BPE training (arXiv 2512.03989): new merges on top of an existing tokenizer's.

The base encodes the sample, and the trainer merges its ids. The new merges rank after the base's,
so every old id keeps its token, and some text encodes to every new one.
"""

import itertools
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from tokenmill.errors import TokenmillError
from tokenmill.settings import SettingError
from tokenmill.tokenizer import specs
from tokenmill.tokenizer.base_tokenizer import BaseTokenizer
from tokenmill.tokenizer.bpe import learn_distinct_merges
from tokenmill.tokenizer.bpe_trainer import UNLIMITED, WordCells, pack_words
from tokenmill.tokenizer.byte_alphabet import format_token, token_to_bytes
from tokenmill.tokenizer.config import select_inherited_config
from tokenmill.tokenizer.patterns import SUPERWORD_PATTERN
from tokenmill.tokenizer.pretrained import resolve_tokenizer_path
from tokenmill.tokenizer.sample import TextSample
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.specials import infer_roles
from tokenmill.utils.string_array import Array

#: The left and the right token, as tokenizer.json stores them, and the pair's frequency.
NamedMerge = tuple[str, str, int]


def extend_bpe(
    sample: TextSample, settings: TrainSettings, output_path: Path, worker_count: int | None
) -> tuple[specs.Spec, specs.Spec, specs.Spec]:
    """Return the extended spec, its config, and the model's fields of the training record."""
    with resolve_tokenizer_path(name := str(settings.extend), with_template=True) as path:
        base = BaseTokenizer(path, name)
        config = select_inherited_config(base)
        if output_path.exists() and output_path.samefile(base.path):
            raise TokenmillError(f"{output_path}: is also the base; choose another output file")
    special_tokens = _list_new_special_tokens(base, settings)
    if settings.vocab_size < (min_size := base.size + max(len(special_tokens), 1)):
        problem = f"it is the size of the result, and {name} has {base.size:,} entries"
        problem = f"{settings.vocab_size:,} is too small; {problem}. Use at least {min_size:,}"
        raise SettingError("vocab_size", problem)
    new_characters, merges = _learn_entries(base, special_tokens, sample, settings, worker_count)
    roles = infer_roles(special_tokens) | base.roles | settings.explicit_roles
    labels = [
        (_format_name(base, left), _format_name(base, right), count)
        for left, right, count in merges
    ]
    details = {
        "model": "byte-bpe" if base.byte_level else "sentencepiece-bpe",
        "base": {"size": base.size, "sha256": base.sha256},
        "characters": [_format_name(base, character) for character in new_characters],
        "merges": labels,
    }
    return _build_spec(base, special_tokens, new_characters, merges), config | roles, details


def _list_new_special_tokens(base: BaseTokenizer, settings: TrainSettings) -> list[str]:
    tokens = dict.fromkeys([*settings.special_tokens, *settings.explicit_roles.values()])
    for token in tokens:
        if token in base.token_ids and token not in base.added_ids:
            problem = f"{token!r} is an ordinary token of {base.name}, so it cannot become special"
            raise SettingError("special_tokens", problem)
    return [token for token in tokens if token not in base.token_ids]


def _learn_entries(
    base: BaseTokenizer,
    special_tokens: list[str],
    sample: TextSample,
    settings: TrainSettings,
    worker_count: int | None,
) -> tuple[list[str], list[NamedMerge]]:
    """Return the characters and the merges to add."""
    pieces, counts = base.count_pieces(sample, worker_count)
    code_points, offsets = base.convert_to_alphabet(pieces)
    characters = _count_missing_characters(base, code_points, offsets, counts)
    ids, offsets = base.encode_pieces(code_points, offsets, list(characters), worker_count)
    capacity = settings.vocab_size - base.size - len(special_tokens)
    size = base.size + len(characters) + capacity
    for token_id, character in enumerate(characters, base.size):
        if character.isascii() and base.spec["model"].get("byte_fallback"):
            # It is one token already, as Llama's newline is. `size` is the id of a gap.
            ids[ids == token_id], characters[character] = size, 0

    def make_words() -> WordCells:  # the floor assumes that a cell is one byte or character
        return replace(pack_words(ids, offsets, counts, size), frequency_floor=0)

    merges = _learn_merges(base, list(characters), special_tokens, make_words, settings)
    return _select_entries(characters, merges, capacity, settings.min_frequency)


def _count_missing_characters(
    base: BaseTokenizer, code_points: Array, offsets: Array, counts: Array
) -> dict[str, int]:
    """Return the characters that have no token in `base`, the most frequent first.

    A byte-level base can lack some too: SmolLM2 has no token for 21 bytes.
    """
    is_missing = np.ones(sys.maxunicode + 1, bool)
    is_missing[[ord(name) for name in base.token_ids if len(name) == 1]] = False
    indices = np.flatnonzero(is_missing[code_points])
    piece_counts = counts[np.searchsorted(offsets, indices, "right") - 1]
    frequencies = np.bincount(code_points[indices], piece_counts)
    ranking = np.argsort(-frequencies, kind="stable")[: np.count_nonzero(frequencies)]
    return {chr(code_point): int(frequencies[code_point]) for code_point in ranking}


def _learn_merges(
    base: BaseTokenizer,
    characters: Sequence[str],
    special_tokens: Sequence[str],
    make_words: Callable[[], WordCells],
    settings: TrainSettings,
) -> list[NamedMerge]:
    names = [*(base.tokens_by_id.get(token_id, "") for token_id in range(base.size)), *characters]
    is_superword = specs.has_byte_pre_tokenizer(base.spec, SUPERWORD_PATTERN)
    merges, names = learn_distinct_merges(
        make_words,
        list(map(token_to_bytes, names)) if is_superword else names,
        names,
        {*base.token_ids, *special_tokens},
        settings,
        settings.superword_max_words if is_superword else UNLIMITED,
    )
    return [(names[left], names[right], count) for left, right, count in merges]


def _select_entries(
    characters: dict[str, int], merges: list[NamedMerge], capacity: int, min_frequency: int
) -> tuple[list[str], list[NamedMerge]]:
    """Return the `capacity` most frequent of the characters and merges, which are both sorted.

    A merge is at most as frequent as its characters, which win ties. So it is never kept without
    them.
    """
    counts = [count for count in characters.values() if count >= max(min_frequency, 1)]
    ranking = np.argsort(-np.array(counts + [count for _, _, count in merges]), kind="stable")
    character_count = np.count_nonzero(ranking[:capacity] < len(counts))
    candidates = [character for character, count in characters.items() if count]
    return candidates[:character_count], merges[: capacity - character_count]


def _build_spec(
    base: BaseTokenizer, special_tokens: list[str], characters: list[str], merges: list[NamedMerge]
) -> specs.Spec:
    """The model lists the base's added tokens too; the library would otherwise renumber them."""
    names = [*special_tokens, *characters, *(left + right for left, right, _ in merges)]
    vocab = base.token_ids | dict(zip(names, itertools.count(base.size)))
    pairs = [*base.merges, *([left, right] for left, right, _ in merges)]
    added_tokens = [
        *(base.spec.get("added_tokens") or []),
        *specs.build_added_tokens(vocab, special_tokens),
    ]
    model = base.spec["model"] | {"type": "BPE", "dropout": None, "vocab": vocab, "merges": pairs}
    return base.spec | {"added_tokens": added_tokens, "model": model}


def _format_name(base: BaseTokenizer, name: str) -> str:
    return format_token(token_to_bytes(name)) if base.byte_level else name
