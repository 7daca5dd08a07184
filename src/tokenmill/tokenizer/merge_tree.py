"""A BPE's merges as a tree, for undoing an encoding one merge at a time.

Merges apply in the order in which they were learned. So undoing the latest ones yields exactly the
encoding under a smaller vocabulary, without encoding the text again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, Self

from tokenmill.tokenizer.specs import list_merges
from tokenmill.tokenizer.vocabulary import Vocabulary


@dataclass(frozen=True)
class MergeTree:
    """`children` maps each merged id to its left and right id, in merge order."""

    children: dict[int, tuple[int, int]]

    @classmethod
    def from_spec(cls, spec: dict[str, Any]) -> Self | None:
        """Return the tree, or None unless `spec` is a BPE with one id per merge, in merge order."""
        model = spec["model"]
        vocab, children, last_id = model["vocab"], {}, -1
        if "merges" not in model or model.get("ignore_merges"):
            return None
        for left, right in list_merges(spec):
            token_id = vocab.get(left + right, -1)
            if token_id <= max(last_id, vocab[left], vocab[right]):
                return None
            children[token_id], last_id = (vocab[left], vocab[right]), token_id
        return cls(children)

    def count_tokens_by_merges(self, id_counts: Sequence[int]) -> list[int]:
        """Return a text's token count after 0, 1, 2... merges, from its final id frequencies."""
        merge_counts = list(id_counts)
        for token_id, (left, right) in reversed(self.children.items()):
            merge_counts[left] += merge_counts[token_id]
            merge_counts[right] += merge_counts[token_id]
        increments = (merge_counts[token_id] for token_id in reversed(self.children))
        return list(accumulate(increments, initial=sum(id_counts)))[::-1]

    def trace_merges(self, ids: Sequence[int]) -> list[tuple[int | None, list[int]]]:
        """Return the derivation of `ids`: the initial ids, then each merge's id and its result."""
        return list(self._undo_merges(list(ids)))[::-1]

    def _undo_merges(self, ids: list[int]) -> Iterator[tuple[int | None, list[int]]]:
        while latest_id := max(
            (token_id for token_id in ids if token_id in self.children), default=0
        ):
            yield latest_id, ids
            ids = [
                part
                for token_id in ids
                for part in (self.children[token_id] if token_id == latest_id else [token_id])
            ]
        yield None, ids


def decompose_new_tokens(vocabulary: Vocabulary, base_size: int) -> dict[int, list[int]]:
    """Map each id from `base_size` on to the ids that the base tokenizer has for the same text.

    The list is empty for a special token, and for a character that the base drops.
    """
    token_ids, has_bytes = vocabulary.token_ids, vocabulary.spec["model"].get("byte_fallback")
    parts = {token_id: list[int]() for token_id in range(base_size, vocabulary.size)}
    for token_id in parts:
        if len(name := vocabulary.tokens_by_id.get(token_id, "")) == 1:
            byte_ids = [token_ids.get(f"<0x{byte:02X}>") for byte in name.encode()]
            ids = byte_ids if has_bytes and None not in byte_ids else [vocabulary.unknown]
            parts[token_id] = [part for part in ids if part is not None]
    for pair in list_merges(vocabulary.spec):
        if (token_id := token_ids.get("".join(pair), -1)) in parts:
            children = map(token_ids.__getitem__, pair)
            parts[token_id] = [part for child in children for part in parts.get(child, [child])]
    return parts
