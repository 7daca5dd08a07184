"""Serialization of tokenizers for tokenizer.js, which tokenizes text in the browser."""

import base64
import gzip
import json
from collections.abc import Mapping

from tokenmill.tokenizer.byte_alphabet import token_to_bytes
from tokenmill.tokenizer.patterns import GPT2_PATTERN
from tokenmill.tokenizer.specs import Spec, get_model_type, list_merges, list_steps
from tokenmill.tokenizer.vocabulary import Vocabulary


def pack_tokenizers(vocabularies: Mapping[str, Vocabulary], remaining_bytes: int) -> dict[str, str]:
    """Return the tokenizers that fit in `remaining_bytes`, in order, as gzipped JSON in base64.

    A vocabulary of 50,000 entries takes about 300,000 bytes.
    """
    packed = {}
    for name, vocabulary in vocabularies.items():
        if not (payload := _build_payload(vocabulary)):
            continue
        data = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
        text = base64.b64encode(gzip.compress(data, 4, mtime=0)).decode()
        if len(text) <= remaining_bytes:
            packed[name], remaining_bytes = text, remaining_bytes - len(text)
    return packed


def _build_payload(vocabulary: Vocabulary) -> dict[str, object] | None:
    """Return None if tokenizer.js cannot reproduce the tokenizer."""
    if not _is_model_supported(vocabulary.spec):
        return None
    spec, model, token_ids = vocabulary.spec, vocabulary.spec["model"], vocabulary.token_ids
    steps = list_steps(spec)
    operations = list(map(_translate_step, steps))
    if None in operations or any(step["type"] == "ByteLevel" for step in steps[:-1]):
        return None
    derived_ids, previous_id = set(vocabulary.added_ids.values()), 0
    merges: list[int] = []
    for left, right in list_merges(spec):
        token_id = token_ids[left + right]
        merges += token_ids[left], token_ids[right], token_id - previous_id  # deltas compress well
        derived_ids.add(previous_id := token_id)
    merge_unit = "byte" if vocabulary.byte_level else "character"
    return {
        "operations": [operation for group in operations for operation in group or ()],
        "unit": merge_unit if "merges" in model else "word",
        # The tokens by id. Merged and added tokens are None.
        "units": [
            None if token_id in derived_ids else _get_unit(vocabulary, token_id)
            for token_id in range(max(set(vocabulary.ids) - derived_ids, default=0) + 1)
        ],
        "merges": merges,
        "added": sorted(vocabulary.added_ids.items() - vocabulary.special.items()),
        "unknown": [vocabulary.unknown, model.get("unk_token")],
        "options": {key: model.get(key) for key in ("byte_fallback", "fuse_unk", "ignore_merges")},
    }


def _is_model_supported(spec: Spec) -> bool:
    model_options = ("dropout", "continuing_subword_prefix", "end_of_word_suffix")
    added_tokens = [token for token in spec.get("added_tokens") or [] if not token["special"]]
    return (
        get_model_type(spec) in ("BPE", "WordLevel")
        and not any(map(spec["model"].get, model_options))
        and not any(
            token.get(option)
            for token in added_tokens
            for option in ("lstrip", "rstrip", "single_word")
        )
    )


def _get_unit(vocabulary: Vocabulary, token_id: int) -> str | None:
    """Return a token's name; for a byte-level model, its bytes as Latin-1 characters."""
    name = vocabulary.tokens_by_id.get(token_id)
    return token_to_bytes(name).decode("latin-1") if name and vocabulary.byte_level else name


def _translate_step(step: Spec) -> list[tuple[str, ...]] | None:
    """Return a normalizer or a pre-tokenizer as `OPERATIONS` of tokenizer.js."""
    match step:
        case {"type": "NFC" | "NFD" | "NFKC" | "NFKD" as form}:
            return [("normalize", form)]
        case {"type": "Lowercase"}:
            return [("lowercase",)]
        case {"type": "Prepend", "prepend": prefix}:
            return [("prepend", prefix)]
        case {"type": "Replace", "pattern": {"String": old}, "content": new}:
            return [("replace", old, new)]
        case {"type": "Digits", "individual_digits": is_single}:
            return [("isolate", r"\p{N}" if is_single else r"\p{N}+")]
        case {"type": "Split", "pattern": {"Regex": str(pattern)}, "behavior": "Isolated"}:
            return [("isolate", _translate_pattern(pattern))]
        case {"pattern": {"Regex": str(pattern)}, "behavior": "Removed", "invert": True}:
            return [("match", _translate_pattern(pattern))]
        case {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious"}:
            return [("isolate", "[^ ]* ")]
        case {"type": "ByteLevel", "add_prefix_space": has_prefix}:
            split = [("isolate", _translate_pattern(GPT2_PATTERN))] * step.get("use_regex", True)
            return [*[("ensurePrefix", " ")] * has_prefix, *split]
        case {"type": "Metaspace", "replacement": marker}:
            has_prefix = step.get("add_prefix_space", step.get("prepend_scheme") != "never")
            split = [("isolate", f"[{marker}][^{marker}]*")] * step.get("split", True)
            return [("replace", " ", marker), *[("ensurePrefix", marker)] * has_prefix, *split]
    return None


def _translate_pattern(pattern: str) -> str:
    r"""Translate to JavaScript, where `\s` is another set and older browsers lack `(?i:...)`."""
    prefix, opening, remainder = pattern.partition("(?i:")
    if not opening:
        return pattern.replace(r"\s", r"\p{White_Space}").replace(r"\S", r"\P{White_Space}")
    group, _, suffix = remainder.partition(")")
    cases = "".join(
        f"[{character}{character.upper()}{'ſ' * (character == 's')}]"
        if character.isalpha()
        else character
        for character in group
    )
    return _translate_pattern(f"{prefix}(?:{cases}){suffix}")
