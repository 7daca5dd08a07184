"""The tokens of a tokenizer.json, which load in a fifth of an `Encoder`'s time."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from operator import index
from pathlib import Path
from typing import Any

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.byte_alphabet import token_to_bytes
from tokenmill.tokenizer.references import (
    get_config_path,
    get_tokenizer_path,
    get_training_record_path,
)
from tokenmill.tokenizer.specials import infer_roles


class Vocabulary:
    """The tokens and special-token roles of a tokenizer.json, given as a file or its directory.

    `with_config_tokens` includes the added tokens that only its config lists, as transformers does.
    """

    def __init__(self, path: Path, *, with_config_tokens: bool = False) -> None:
        self.path = get_tokenizer_path(path)
        self._json = _read_file(self.path)
        self.sha256 = hashlib.sha256(self._json).hexdigest()
        #: The parsed config file; empty if there is none.
        self.config = _read_optional_object(get_config_path(self.path))
        with self._wrap_parse_errors():
            #: The parsed file.
            self.spec: dict[str, Any] = json.loads(self._json)
            if with_config_tokens:
                self._append_config_tokens()
            model, added_tokens = self.spec["model"], self.spec.get("added_tokens") or []
            vocab = model["vocab"]
            if isinstance(vocab, list):  # Unigram: pairs of token and score
                vocab = {token: token_id for token_id, (token, _) in enumerate(vocab)}
            #: The ids of the added tokens, and of all tokens, by their names in the file.
            self.added_ids = {token["content"]: token["id"] for token in added_tokens}
            self.token_ids: dict[str, int] = vocab | self.added_ids
            self.size = index(max(self.token_ids.values())) + 1
            #: The ids of the special tokens.
            self.special: dict[str, int] = {
                token["content"]: token["id"] for token in added_tokens if token["special"]
            }
        self.roles = infer_roles(self.added_ids) | self._select_configured_roles()
        self.end_of_text = self.token_ids.get(self.roles.get("eos_token", ""))
        #: The id that the model assigns to out-of-vocabulary text.
        self.unknown: int | None = model.get(
            "unk_id", self.token_ids.get(model.get("unk_token", ""))
        )
        self.byte_level = bool(model.get("byte_level")) or '"ByteLevel"' in json.dumps(
            [self.spec.get("pre_tokenizer"), self.spec.get("decoder")]
        )

    @property
    def ids(self) -> list[int]:
        """The sorted ids, which are not contiguous in some tokenizers."""
        return sorted(self.tokens_by_id)

    def get_token_bytes(self, token_id: int) -> bytes:
        """Return the bytes of a token, which may be part of a character."""
        token = self.tokens_by_id.get(token_id, "")
        if token in self.added_ids:
            return token.encode()
        if self.byte_level:
            return token_to_bytes(token)
        if self.spec["model"].get("byte_fallback") and re.fullmatch("<0x..>", token):
            return bytes.fromhex(token[3:5])
        return token.encode()

    def count_moved_ids(self, other: "Vocabulary") -> int:
        """Return the number of tokens that `other` lacks, or has under another id."""
        return len(self.token_ids.items() - other.token_ids.items())

    @cached_property
    def tokens_by_id(self) -> dict[int, str]:
        return dict(zip(self.token_ids.values(), self.token_ids, strict=True))

    @cached_property
    def training_record(self) -> dict[str, Any]:
        """The record that `train` wrote; empty if it is missing or describes another tokenizer."""
        record = _read_optional_object(get_training_record_path(self.path))
        return record if record.get("size") == self.size else {}

    @property
    def base_size(self) -> int:
        """The size of the tokenizer that this one extends; 0 if it extends none."""
        return int(self.training_record.get("base", {}).get("size", 0))

    @contextmanager
    def _wrap_parse_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # tokenizers 0.23 raises bare `Exception`
            cause = f"missing key {error}" if isinstance(error, KeyError) else error
            raise TokenmillError(f"{self.path}: not a tokenizer.json ({cause})") from error

    def _append_config_tokens(self) -> None:
        added_tokens = self.spec["added_tokens"] = self.spec.get("added_tokens") or []
        names = {token["content"] for token in added_tokens}
        for token_id, token in self.config.get("added_tokens_decoder", {}).items():
            if token["content"] not in names:
                added_tokens.append({"id": int(token_id)} | token)

    def _select_configured_roles(self) -> dict[str, str]:
        configured = {
            key: value.get("content") if isinstance(value, dict) else value
            for key, value in self.config.items()
        }
        return {
            key: token
            for key, token in configured.items()
            if key.endswith("_token") and isinstance(token, str) and token in self.token_ids
        }


def _read_optional_object(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(_read_file(path)).items()) if path.exists() else {}
    except (ValueError, AttributeError) as error:
        raise TokenmillError(f"{path}: not a JSON object ({error})") from error


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise TokenmillError(f"{path}: {error.strerror}") from error
