"""Settings of the train and evaluate stages."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from tokenmill.settings import Range, SettingError, Settings, setting
from tokenmill.tokenizer.references import (
    list_tokenizer_files,
    parse_path_reference,
    parse_template_reference,
)
from tokenmill.tokenizer.specials import WELL_KNOWN_TOKENS, infer_roles

Model = Literal["byte-bpe", "char-bpe", "superword", "word"]
Split = Literal["default", "gpt2"]
Punctuation = Literal["keep", "strip"]
Digits = Literal["keep", "drop"]

#: tokenizers 1.x cannot load a token of over 65,535 bytes, and a character has up to four.
MAX_TOKEN_LENGTH = 16_000


@dataclass(frozen=True, kw_only=True)
class TrainSettings(Settings):
    model: Model = setting(
        "byte-bpe",
        "byte-bpe is lossless; superword also merges across spaces; char-bpe and word have an "
        "unknown token.",
    )
    vocab_size: Annotated[int, Range(2, 2_000_000)] = setting(
        50_000, "Vocabulary size, special tokens included; a small corpus yields fewer entries."
    )
    min_frequency: Annotated[int, Range(0, 2**62)] = setting(
        2, "A pair or word with fewer occurrences gets no entry."
    )
    split: Split = setting(
        "default", "Pre-tokenization pattern: default is GPT-4o's, and gpt2 is GPT-2's."
    )
    max_token_length: Annotated[int | None, Range(1, MAX_TOKEN_LENGTH)] = setting(
        None, "Longest token, in bytes (characters for char-bpe and word); if unset, 16,000."
    )
    nfc: bool = setting(
        False, "Normalize text to Unicode NFC, so that a composed and a decomposed é are one token."
    )
    extend: str | None = setting(
        None,
        "BPE tokenizer to continue, as a file or a Hugging Face name; vocab_size includes its "
        "entries.",
        metavar="FILE|NAME",
    )

    special_tokens: tuple[str, ...] = setting(
        (),
        "Special tokens, which get the first ids; names such as </s> and <pad> get their usual "
        "role.",
        flag="--special",
        metavar="TOKEN",
    )
    end_of_text: str | None = setting(
        None,
        "Token that ends a document; if unset, a well-known special token, or else <|endoftext|>.",
    )
    beginning: str | None = setting(
        None, "Token that begins a text; if unset, a well-known special token, or else none."
    )
    padding: str | None = setting(
        None, "Token that pads a batch; if unset, a well-known special token, or else none."
    )
    unknown: str | None = setting(
        None,
        "Token for out-of-vocabulary text; if unset, a well-known special token, or else <unk> if "
        "the model needs one.",
    )
    chat_template: str | None = setting(
        None,
        "Jinja template that transformers formats conversations with, or a file that contains it.",
        metavar="FILE|TEXT",
    )

    sample_mb: Annotated[float, Range(0.001, 1e9)] = setting(
        500.0, "Megabytes of text to train on, sampled evenly from all sources."
    )
    weights: dict[str, float] = setting(
        {},
        "Multiplier of a source's fraction of the sample, by source name; other sources have 1.",
        flag="--weight",
        metavar="SOURCE=N",
    )
    sources: tuple[str, ...] = setting(
        (),
        "Train on these sources only; an empty list selects all.",
        flag="--source",
        metavar="NAME",
    )
    seed: Annotated[int, Range(0)] = setting(0, "Seed of the sample.")
    lines: bool = setting(
        False,
        "Treat each line, with its line ending, as a document, as `tokenizers` does with files.",
    )

    superword_switch: Annotated[float, Range(0, 1)] = setting(
        0.5, "superword: fraction of the vocabulary that is learned before merges may cross spaces."
    )
    superword_max_words: Annotated[int, Range(1, 1000)] = setting(
        4, "superword: maximum number of words in a token."
    )

    lowercase: bool = setting(False, "word: convert text to lower case.")
    punctuation: Punctuation = setting("keep", "word: keep punctuation as tokens, or strip it.")
    digits: Digits = setting("keep", "word: keep digits, or drop them.")

    def __post_init__(self) -> None:
        super().__post_init__()
        for source, weight in self.weights.items():
            if not 0 <= weight < math.inf:
                raise SettingError(
                    "weights",
                    f"{source} has weight {weight}; a weight must be finite and at least 0",
                )
        roles = ("end_of_text", "beginning", "padding", "unknown")
        named_tokens = [("special_tokens", token) for token in self.special_tokens]
        for name, token in named_tokens + [(role, getattr(self, role)) for role in roles]:
            if token is not None and len(token) < 2:
                problem = f"{token!r} is ambiguous with ordinary text; use at least 2 characters"
                raise SettingError(name, problem)
        for name in ("extend", "chat_template"):
            if getattr(self, name) == "":
                raise SettingError(name, "is empty; omit it, or set it to null")
        if self.extend:
            problem = "cannot be set with extend, which keeps the base's model and splitting"
            self._require_defaults(("model", "split", "nfc"), problem)
        if self.model != "word":
            problem = f"applies to the word model, not to {self.model}"
            self._require_defaults(("lowercase", "punctuation", "digits"), problem)
        min_size = len(self.resolve_special_tokens()[0]) + (256 if self.byte_level else 1)
        if self.vocab_size < min_size and not self.extend:
            alphabet = "the 256 bytes" if self.byte_level else "one ordinary token"
            problem = f"the special tokens and {alphabet} require {min_size} entries"
            raise SettingError("vocab_size", f"{self.vocab_size} is too small; {problem}")

    @property
    def byte_level(self) -> bool:
        return self.model in ("byte-bpe", "superword")

    @property
    def explicit_roles(self) -> dict[str, str]:
        tokens = self.end_of_text, self.beginning, self.padding, self.unknown
        return {role: token for role, token in zip(WELL_KNOWN_TOKENS, tokens, strict=True) if token}

    def list_input_files(self) -> dict[str, list[Path]]:
        """Return the local files that `extend` and `chat_template` name, by setting."""
        files = {}
        if self.extend and (path := parse_path_reference(self.extend)):
            files["extend"] = list_tokenizer_files(path)
        if self.chat_template and (path := parse_template_reference(self.chat_template)):
            files["chat_template"] = [path]
        return files

    def resolve_special_tokens(self) -> tuple[list[str], dict[str, str]]:
        """Return the special tokens in id order, and the token of each role.

        Shards require an end-of-text token, and some models an unknown token; missing ones are
        added.
        """
        required_roles = ["eos_token"] if self.byte_level else ["eos_token", "unk_token"]
        defaults = {role: WELL_KNOWN_TOKENS[role][0] for role in required_roles}
        roles = defaults | infer_roles(self.special_tokens) | self.explicit_roles
        return list(dict.fromkeys([*self.special_tokens, *roles.values()])), roles

    def _require_defaults(self, names: tuple[str, ...], problem: str) -> None:
        for name in names:
            if getattr(self, name) != getattr(TrainSettings, name):
                raise SettingError(name, problem)


@dataclass(frozen=True, kw_only=True)
class EvaluateSettings(Settings):
    baseline: str = setting(
        "openai-community/gpt2",
        "Tokenizer that the others are compared with; on the command line, by default the first.",
        metavar="TOKENIZER",
        option_default="",
    )
    probes: tuple[str, ...] = setting(
        (
            "aprendizaje",
            "procesamiento del lenguaje natural",
            "inteligencia artificial",
            "atención",
            "construyamos",
            "tokenización",
            "Hola, ¿cómo estás?",
            "fine tuning",
        ),
        "Phrases to show token by token.",
        flag="--probe",
        metavar="PHRASE",
    )
    sample_mb: Annotated[float, Range(0.001, 1e9)] = setting(
        50.0, "Megabytes to measure of the validation split and of each file, sampled evenly."
    )
