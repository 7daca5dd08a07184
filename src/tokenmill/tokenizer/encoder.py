"""Encoding and decoding with any tokenizer.json, on tokenizers 0.23 or 1.x."""

import json
import os
import sys
from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
import tokenizers
from numpy.typing import NDArray

from tokenmill.errors import TokenmillError
from tokenmill.settings import format_invalid_choice
from tokenmill.tokenizer.patterns import SUPERWORD_PATTERN
from tokenmill.tokenizer.specs import has_byte_pre_tokenizer, is_byte_bpe
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.utils.parallel import resolve_worker_count

if TYPE_CHECKING:
    from tokenmill.tokenizer.superword import SuperwordEncoder

#: `tokenizers` encodes this much superword text in the time that `SuperwordEncoder` takes to load.
SUPERWORD_MIN_CHARACTERS = 3_000_000

Ids = NDArray[np.integer[Any]]
AllowedSpecial = Collection[str] | Literal["all"]


def resolve_allowed_special(
    allowed: AllowedSpecial, special_tokens: Collection[str], tokenizer: object
) -> frozenset[str]:
    """Return the special tokens that `allowed` selects; raise if it names any other token."""
    allowed_tokens = frozenset(special_tokens if allowed == "all" else allowed)
    if unknown_tokens := sorted(allowed_tokens.difference(special_tokens)):
        problem = format_invalid_choice(unknown_tokens[0], special_tokens)
        raise TokenmillError(f"{tokenizer}: as a special token, {problem}")
    return allowed_tokens


class Encoder(Vocabulary):
    """A tokenizer that adds no tokens, and matches special tokens in text only when allowed."""

    def __init__(self, path: Path, jobs: int | None = None) -> None:
        super().__init__(path)
        self._worker_count = resolve_worker_count(jobs)
        if self.spec["model"].get("dropout"):  # dropout makes encoding non-deterministic
            self.spec["model"]["dropout"] = None
            self._json = json.dumps(self.spec).encode()
        with self._wrap_parse_errors():
            self._backends = {
                frozenset[str](): _Backend(self._restrict_special_tokens(()), self._worker_count)
            }
        self._is_superword = has_byte_pre_tokenizer(self.spec, SUPERWORD_PATTERN)
        self._character_count = 0

    def encode_batch(self, texts: Sequence[str], allowed_special: AllowedSpecial = ()) -> list[Ids]:
        """Return the ids of each text. Special tokens not in `allowed_special` are plain text."""
        allowed = resolve_allowed_special(allowed_special, self.special, self.path)
        if allowed not in self._backends:
            self._backends[allowed] = _Backend(
                self._restrict_special_tokens(allowed), self._worker_count
            )
        if self._is_superword and not allowed:
            self._character_count += sum(map(len, texts))
            if self._character_count > SUPERWORD_MIN_CHARACTERS and self._superword_encoder:
                return self._superword_encoder.encode_texts(
                    texts, len(self.special), self._worker_count
                )
        try:
            return self._backends[allowed].encode(texts)
        except Exception as error:  # such as a vocabulary that lacks its unknown token
            raise TokenmillError(f"{self.path}: cannot encode the text ({error})") from error

    def encode(self, text: str, allowed_special: AllowedSpecial = ()) -> Ids:
        return self.encode_batch([text], allowed_special)[0]

    def get_template_prefix(self) -> list[int]:
        """Return the ids that the post-processor puts before a text. `encode` omits them."""
        with self._wrap_parse_errors():
            return _find_template_prefix(self.spec.get("post_processor") or {})

    def decode(self, ids: Sequence[int] | Ids) -> str:
        """Return the text of `ids`, special tokens included."""
        id_list = np.asarray(ids, np.int64).tolist()
        if self.byte_level:  # `tokenizers` corrupts non-ASCII added tokens when decoding
            return b"".join(map(self._token_bytes.__getitem__, id_list)).decode(errors="replace")
        return self._original_backend.decode(id_list)

    @cached_property
    def _token_bytes(self) -> list[bytes]:
        return [self.get_token_bytes(token_id) for token_id in range(self.size)]

    @cached_property
    def _superword_encoder(self) -> "SuperwordEncoder | None":
        if sys.version_info < (3, 14):  # a GPU host, which has no Numba
            return None
        from tokenmill.tokenizer.superword import SuperwordEncoder

        if not is_byte_bpe(self.spec, SUPERWORD_PATTERN):
            return None
        return SuperwordEncoder.from_spec(self.spec)

    @cached_property
    def _original_backend(self) -> "_Backend":
        return _Backend(self._json.decode("utf-8-sig"), self._worker_count)

    def _restrict_special_tokens(self, allowed: Collection[str]) -> str:
        """Return the spec as JSON, modified so that text encodes only to `allowed` special tokens.

        `tokenizers` can skip special-token matching, but its model still produces the special
        tokens in its vocabulary. So those are renamed to strings that no text contains, and the
        allowed ones become ordinary added tokens.
        """
        model = dict(self.spec["model"])
        renamed = {
            token: f"{token} {self.sha256}" for token in self.special if token not in allowed
        }
        if "merges" in model:
            merges = model["merges"]
            if merges and isinstance(merges[0], str):
                merges = [merge.split(" ") for merge in merges]
            is_unreachable = renamed.keys().isdisjoint(map("".join, merges)) and not (
                model.get("ignore_merges") or any(len(token) == 1 for token in renamed)
            )
            if is_unreachable and not allowed:
                return self._json.decode("utf-8-sig")
            model["merges"] = [
                merge for merge in merges if renamed.keys().isdisjoint([*merge, "".join(merge)])
            ]
        if isinstance(model["vocab"], list):
            model["vocab"] = [(renamed.get(token, token), score) for token, score in model["vocab"]]
        else:
            model["vocab"] = {
                renamed.get(token, token): token_id for token, token_id in model["vocab"].items()
            }
        if model.get("unk_token") in renamed:
            model["unk_token"] = renamed[model["unk_token"]]
        added_tokens = [dict(token) for token in self.spec.get("added_tokens") or []]
        for token in added_tokens:
            name = token["content"]
            token.update(content=renamed.get(name, name), special=name in renamed)
        changes = {"model": model, "added_tokens": added_tokens, "post_processor": None}
        return json.dumps(self.spec | changes)


def _find_template_prefix(processor: dict[str, Any]) -> list[int]:
    """Return the ids that `processor`, in format 1.0 or 2.0, puts before a single text."""
    if "processors" in processor:  # each wraps the result of the one before it
        return list(chain.from_iterable(map(_find_template_prefix, processor["processors"][::-1])))
    if "cls" in processor:  # BertProcessing and RobertaProcessing
        return [processor["cls"][1]]
    ids: list[int] = []
    for piece in processor.get("single", ()):
        if "SpecialToken" in piece:
            ids += processor["special_tokens"][piece["SpecialToken"]["id"]]["ids"]
        elif "ids" in piece:
            ids += piece["ids"]
        else:
            break
    return ids


class _Backend:
    """An adapter over the API differences between tokenizers 0.23 and 1.x."""

    def __init__(self, spec: str, worker_count: int) -> None:
        library: Any = tokenizers
        self._has_compile = hasattr(library.Tokenizer, "compile")
        self._tokenizer = library.Tokenizer.from_str(spec)
        if self._has_compile:
            library.set_max_threads(worker_count)
            self._tokenizer.padding = self._tokenizer.truncation = None
            self._tokenizer = self._tokenizer.compile()
        else:
            os.environ["RAYON_NUM_THREADS"] = str(worker_count)
            self._tokenizer.no_padding()
            self._tokenizer.no_truncation()
            self._tokenizer.encode_special_tokens = True

    def encode(self, texts: Sequence[str]) -> list[Ids]:
        if self._has_compile:
            encodings = self._tokenizer.encode_batch(
                texts, add_special_tokens=False, encode_special_tokens=True
            )
            return [cast(Ids, np.from_dlpack(encoding.ids_dlpack)) for encoding in encodings]
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [np.array(encoding.ids, np.int64) for encoding in encodings]

    def decode(self, ids: list[int]) -> str:
        return str(self._tokenizer.decode(ids, skip_special_tokens=False))
