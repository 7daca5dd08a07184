"""Conversion between tiktoken encodings and tokenizer.json."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tiktoken

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer import specs
from tokenmill.tokenizer.byte_alphabet import bytes_to_token
from tokenmill.tokenizer.encoder import AllowedSpecial, Encoder, Ids, resolve_allowed_special
from tokenmill.tokenizer.patterns import SPLIT_PATTERNS
from tokenmill.utils.atomic import create_atomic_file, write_json


class TiktokenEncoder:
    """An encoder backed by tiktoken, which loads o200k in a tenth of an `Encoder`'s time."""

    def __init__(self, encoding: Mapping[str, Any]) -> None:
        self._encoding = tiktoken.Encoding(**encoding)

    def encode(self, text: str, allowed_special: AllowedSpecial = ()) -> Ids:
        name, special_tokens = self._encoding.name, sorted(self._encoding.special_tokens_set)
        allowed = resolve_allowed_special(allowed_special, special_tokens, name)
        try:
            ids = self._encoding.encode(text, allowed_special=allowed, disallowed_special=())
        except ValueError as error:  # the regex engine fails on a run of a million spaces
            raise TokenmillError(f"{name}: cannot encode the text ({error})") from error
        return np.array(ids, np.int64)

    def get_token_bytes(self, token_id: int) -> bytes:
        return self._encoding.decode_single_token_bytes(token_id)


def from_tiktoken(encoding: Mapping[str, Any]) -> specs.Spec:
    """Return the tokenizer spec for `encoding`, the arguments of `tiktoken.Encoding`.

    tiktoken stores no merges: it joins any two tokens that form a third, the lowest id first.
    """
    vocab = {
        bytes_to_token(token): token_id for token, token_id in encoding["mergeable_ranks"].items()
    }
    merges = [
        (token[:offset], token[offset:])
        for token in sorted(vocab, key=vocab.__getitem__)
        for offset in range(1, len(token))
        if token[:offset] in vocab and token[offset:] in vocab
    ]
    special_tokens = {
        token_id: token for token, token_id in sorted(encoding["special_tokens"].items())
    }
    vocab |= {token: token_id for token_id, token in special_tokens.items()}
    # To tokenizers 0.23, {1,3}+ repeats the group and is not possessive, and $ ends any line.
    pattern = encoding["pat_str"].replace("{1,3}+", "{1,3}").replace("$", r"\z")
    spec = specs.build_byte_bpe_spec(
        vocab, merges, [special_tokens[token_id] for token_id in sorted(special_tokens)], pattern
    )
    spec["model"]["ignore_merges"] = True
    return spec


def to_tiktoken(encoder: Encoder) -> dict[str, Any]:
    """Return the `tiktoken.Encoding` arguments that reproduce the ids of a byte-bpe tokenizer."""
    for pattern in SPLIT_PATTERNS.values():
        if specs.is_byte_bpe(encoder.spec, pattern):
            ordinary_ids = range(len(encoder.special), encoder.size)
            return {
                "name": encoder.path.stem,
                "pat_str": pattern,
                "special_tokens": encoder.special,
                "mergeable_ranks": {
                    encoder.get_token_bytes(token_id): token_id for token_id in ordinary_ids
                },
            }
    raise TokenmillError(
        f"{encoder.path}: only byte-bpe tokenizers from `tokenmill train` can be exported, "
        "without --nfc or --extend"
    )


def export_tiktoken(tokenizer: Path, output_path: Path) -> Path:
    """Write the ranks to `output_path` and the other arguments to a JSON file; return its path."""
    if output_path.suffix != ".tiktoken":
        raise TokenmillError(f"{output_path}: the output file name must end in .tiktoken")
    encoding = to_tiktoken(Encoder(tokenizer))
    ranks = encoding.pop("mergeable_ranks")
    arguments_path = output_path.with_name(f"{output_path.name}.json")
    write_json(arguments_path, encoding)
    with create_atomic_file(output_path) as temporary_path:
        temporary_path.write_bytes(
            b"".join(b"%s %d\n" % (b64encode(token), token_id) for token, token_id in ranks.items())
        )
    return arguments_path
