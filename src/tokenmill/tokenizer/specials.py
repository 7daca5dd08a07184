"""The roles of special tokens, under their keys in tokenizer_config.json."""

from collections.abc import Collection

#: The names from which a role is inferred if it is not configured. The first is the default.
WELL_KNOWN_TOKENS = {
    "eos_token": ("<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>", "[EOS]", "[SEP]"),
    "bos_token": ("<|begin_of_text|>", "<|startoftext|>", "<s>", "<bos>", "[BOS]", "[CLS]"),
    "pad_token": ("<pad>", "<|pad|>", "[PAD]"),
    "unk_token": ("<unk>", "<|unk|>", "[UNK]"),
}


def infer_roles(tokens: Collection[str]) -> dict[str, str]:
    """Return the roles that `tokens` have by their well-known names, ignoring case."""
    by_lowercase = {token.lower(): token for token in tokens}
    return {
        role: matches[0]
        for role, names in WELL_KNOWN_TOKENS.items()
        if (
            matches := [
                by_lowercase[name.lower()] for name in names if name.lower() in by_lowercase
            ]
        )
    }
