"""Building tokenizer.json specs in format 1.0, which tokenizers and transformers all read."""

from collections.abc import Mapping, Sequence
from typing import Any

from tokenmill.tokenizer.byte_alphabet import BYTE_ORDER, bytes_to_token
from tokenmill.tokenizer.patterns import GPT2_PATTERN

Spec = dict[str, Any]

# After an opening bracket, quote, ¿ or ¡, and before any other punctuation.
_SPACES_AT_PUNCTUATION = r"(?<=[\p{Ps}\p{Pi}¿¡]) | (?![\p{Ps}\p{Pi}¿¡])(?=\p{P})"


def build_byte_bpe_spec(
    vocab: Mapping[str, int],
    merges: Sequence[Sequence[str]],
    special_tokens: Sequence[str],
    pattern: str,
) -> Spec:
    """Return a byte-level BPE spec. `vocab` has the special tokens and `bytes_to_token` strings."""
    byte_level = build_byte_level_spec(use_regex=pattern == GPT2_PATTERN)
    sequence = {"type": "Sequence", "pretokenizers": [_build_split_spec(pattern), byte_level]}
    pre_tokenizer = byte_level if pattern == GPT2_PATTERN else sequence
    return _build_spec(
        _build_bpe_model(vocab, merges, None), special_tokens, pre_tokenizer, byte_level
    )


def has_byte_pre_tokenizer(spec: Spec, pattern: str) -> bool:
    """Return whether `spec` splits with `pattern` and maps bytes, as `build_byte_bpe_spec` does."""
    # GPT-2's file omits `use_regex`, and `trim_offsets` affects no id.
    steps = [
        {"use_regex": True, **step, "trim_offsets": False} if step["type"] == "ByteLevel" else step
        for step in list_steps(spec, ["pre_tokenizer"])
    ]
    return steps == list_steps(build_byte_bpe_spec({}, [], [], pattern))


def is_byte_bpe(spec: Spec, pattern: str) -> bool:
    """Return whether `spec` has the trainer's layout: special tokens, bytes, then merges."""
    if not has_byte_pre_tokenizer(spec, pattern):
        return False
    merges = spec["model"].get("merges", [])
    special_tokens = [token["content"] for token in spec.get("added_tokens") or []]
    vocab = {
        name: token_id
        for token_id, name in enumerate([*special_tokens, *bytes_to_token(BYTE_ORDER)])
    }
    for merge in merges:
        if isinstance(merge, str) or merge[0] not in vocab or merge[1] not in vocab:
            return False
        vocab[merge[0] + merge[1]] = len(vocab)
    return spec == build_byte_bpe_spec(vocab, merges, special_tokens, pattern)


def build_char_bpe_spec(
    vocab: Mapping[str, int],
    merges: Sequence[Sequence[str]],
    special_tokens: Sequence[str],
    pattern: str,
    unknown_token: str,
) -> Spec:
    return _build_spec(
        _build_bpe_model(vocab, merges, unknown_token),
        special_tokens,
        _build_split_spec(pattern),
        {"type": "Fuse"},
    )


def build_word_level_spec(
    vocab: Mapping[str, int],
    special_tokens: Sequence[str],
    pattern: str,
    unknown_token: str,
    lowercase: bool,
) -> Spec:
    """Return a word-level spec that drops the text that `pattern` does not match."""
    decoders = [
        # This only joins tokens with spaces: no word contains one, so none has this prefix.
        {"type": "WordPiece", "prefix": " ", "cleanup": False},
        {"type": "Fuse"},
        {"type": "Replace", "pattern": {"Regex": _SPACES_AT_PUNCTUATION}, "content": ""},
    ]
    spec = _build_spec(
        {"type": "WordLevel", "vocab": vocab, "unk_token": unknown_token},
        special_tokens,
        build_match_spec(pattern),
        {"type": "Sequence", "decoders": decoders},
    )
    return spec | {"normalizer": {"type": "Lowercase"} if lowercase else None}


def build_bare_bpe_spec(vocab: Mapping[str, int], merges: Sequence[Sequence[str]]) -> Spec:
    """Return a spec that applies `merges` to the characters of the whole text."""
    return _build_spec(_build_bpe_model(vocab, merges, None), [], None, None)


def add_nfc_normalizer(spec: Spec) -> Spec:
    normalizer: Spec = {"type": "NFC"}
    if spec["normalizer"]:
        normalizer = {"type": "Sequence", "normalizers": [normalizer, spec["normalizer"]]}
    return spec | {"normalizer": normalizer}


def list_steps(spec: Spec, keys: Sequence[str] = ("normalizer", "pre_tokenizer")) -> list[Spec]:
    """Return the components of `spec` under `keys`, with each `Sequence` replaced by its items."""

    def flatten_step(step: Spec) -> list[Spec]:
        if step["type"] != "Sequence":
            return [step]
        items = step.get("normalizers") or step.get("pretokenizers") or []
        return [leaf for item in items for leaf in flatten_step(item)]

    return [step for key in keys if spec.get(key) for step in flatten_step(spec[key])]


def list_merges(spec: Spec) -> list[list[str]]:
    """Return the merges as pairs. Older files store each as one string with a space."""
    merges = spec["model"].get("merges", [])
    return [merge.split(" ") if isinstance(merge, str) else merge for merge in merges]


def get_model_type(spec: Spec) -> str:
    """Return the model's type, which older files omit."""
    model = spec["model"]
    keys = {"merges": "BPE", "unk_id": "Unigram", "max_input_chars_per_word": "WordPiece"}
    return str(model.get("type") or next((keys[key] for key in keys if key in model), "WordLevel"))


def build_byte_level_spec(*, use_regex: bool) -> Spec:
    flags = {"add_prefix_space": False, "trim_offsets": False, "use_regex": use_regex}
    return {"type": "ByteLevel", **flags}


def build_match_spec(pattern: str) -> Spec:
    """Return a pre-tokenizer that keeps the matches of `pattern`, and drops the other text."""
    return _build_split_spec(pattern) | {"behavior": "Removed", "invert": True}


def build_added_tokens(vocab: Mapping[str, int], special_tokens: Sequence[str]) -> list[Spec]:
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return [
        {"id": vocab[token], "content": token, **flags, "special": True} for token in special_tokens
    ]


def _build_split_spec(pattern: str) -> Spec:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def _build_bpe_model(
    vocab: Mapping[str, int], merges: Sequence[Sequence[str]], unknown_token: str | None
) -> Spec:
    return {
        "type": "BPE",
        "dropout": None,
        "unk_token": unknown_token,
        "continuing_subword_prefix": None,
        "end_of_word_suffix": None,
        "fuse_unk": False,
        "byte_fallback": False,
        "ignore_merges": False,
        "vocab": vocab,
        "merges": merges,
    }


def _build_spec(
    model: Spec, special_tokens: Sequence[str], pre_tokenizer: Spec | None, decoder: Spec | None
) -> Spec:
    return {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": build_added_tokens(model["vocab"], special_tokens),
        "normalizer": None,
        "pre_tokenizer": pre_tokenizer,
        "post_processor": None,
        "decoder": decoder,
        "model": model,
    }
