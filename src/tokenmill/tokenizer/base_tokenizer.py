"""The tokenizer that `extend` continues: its kind, and its pieces and ids for a sample.

tokenizers 1.x exposes neither pre-tokenization nor offsets. So the library runs two derived
tokenizers: one with the base's normalizer and pre-tokenizer, whose ids spell out the pieces, and
one with only the base's model, which encodes each distinct piece once.
"""

import itertools
import re
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer import specs
from tokenmill.tokenizer.bpe import decode_code_points
from tokenmill.tokenizer.byte_alphabet import BYTE_ALPHABET
from tokenmill.tokenizer.counting import count_sample
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.patterns import SPLIT_PATTERNS, build_sentencepiece_pattern
from tokenmill.tokenizer.sample import Batches, TextSample, iterate_work_units
from tokenmill.tokenizer.string_table import StringTable
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.tokenizer.writer import write_compact_json
from tokenmill.utils.parallel import map_threads
from tokenmill.utils.string_array import Array, StringArray

_PIECES_PER_CALL = 512
_END_OF_PIECE = "</w>"
_FIRST_PRIVATE_CODE_POINT = 0xF0000


class BaseTokenizer(Vocabulary):
    """A byte-level or SentencePiece-style BPE. `name` stands for it in error messages."""

    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, with_config_tokens=True)
        self.name = name
        if kind := self._describe_unsupported_kind():
            raise TokenmillError(
                f"{name}: is {kind}; only a byte-level or SentencePiece-style BPE can be extended"
            )
        self.merges = specs.list_merges(self.spec)

    def count_pieces(
        self, sample: TextSample, worker_count: int | None
    ) -> tuple[StringArray, Array]:
        """Return the distinct normalized pieces of `sample`, and their counts."""
        if self.byte_level and not self.spec.get("normalizer") and not self._list_plain_added():
            for split, pattern in SPLIT_PATTERNS.items():
                if specs.has_byte_pre_tokenizer(self.spec, pattern):
                    return count_sample(sample, split, worker_count)
        split_unit = partial(_split_pieces, self._load_encoder(self._build_splitter_spec()))

        def count_batches(batches: Batches) -> StringTable:
            table = StringTable()
            for pieces in map_threads(split_unit, iterate_work_units(batches), worker_count):
                table.add_strings(pieces)
            return table

        table = sample.stream_batches(count_batches)
        sample.require_text(len(table))
        return table.strings, table.counts

    def convert_to_alphabet(self, pieces: StringArray) -> tuple[Array, Array]:
        """Return the code points of `pieces` as the model spells them, and the pieces' offsets."""
        if not self.byte_level:
            return decode_code_points(pieces)
        alphabet = np.array(list(map(ord, BYTE_ALPHABET)), "<u4")
        return alphabet[pieces.data[: pieces.nbytes]], pieces.offsets

    def encode_pieces(
        self,
        code_points: Array,
        offsets: Array,
        characters: Sequence[str],
        worker_count: int | None,
    ) -> tuple[Array, Array]:
        """Return the pieces' ids and their offsets. `characters[i]` has the id `self.size + i`.

        `characters` must complete the alphabet. A piece that the model looks up whole gets no ids.
        """
        vocab = self.token_ids | dict(zip(characters, itertools.count(self.size)))
        # No merge contains the separator, so the pieces of a call are encoded independently.
        separator, separator_id = _find_unused_character(vocab), self.size + len(characters)
        encoder = self._load_encoder(
            specs.build_bare_bpe_spec(vocab | {separator: separator_id}, self.merges)
        )
        joined = np.insert(code_points, offsets[1:], ord(separator))
        joined_offsets = offsets + np.arange(len(offsets))

        def encode_group(group: Array) -> Array:
            text = group.tobytes().decode("utf-32-le")
            if self.spec["model"].get("ignore_merges"):
                names = text.split(separator)
                text = separator.join("" if name in self.token_ids else name for name in names)
            return encoder.encode(text).astype(np.uint32)

        groups = np.split(joined, joined_offsets[_PIECES_PER_CALL:-1:_PIECES_PER_CALL])
        ids = np.concatenate(list(map_threads(encode_group, groups, worker_count)))
        is_separator = ids == separator_id
        ends = np.flatnonzero(is_separator) - np.arange(len(offsets) - 1)
        return ids[~is_separator], np.append(0, ends)

    def _describe_unsupported_kind(self) -> str | None:
        model = self.spec["model"]
        if "merges" not in model:
            return f"a {specs.get_model_type(self.spec)} model"
        for key in ("continuing_subword_prefix", "end_of_word_suffix"):
            if model.get(key):
                return f"a BPE with the {key} {model[key]!r}"
        if self.byte_level:
            return None
        if self.spec.get("version") == "2.0":
            return "a character-level BPE in the format 2.0 of tokenizers 1.x"
        if not (self._find_word_marker() or model.get("byte_fallback")):
            return "a character-level BPE without a word marker or byte fallback, such as char-bpe"
        return None

    def _find_word_marker(self) -> str | None:
        """Return the character that replaces a space, which is usually `▁`."""
        for step in specs.list_steps(self.spec):
            if step["type"] == "Metaspace":
                return str(step["replacement"])
            if step["type"] == "Replace" and step["pattern"] == {"String": " "}:
                return str(step["content"])
        return None

    def _list_plain_added(self) -> list[specs.Spec]:
        """Return the added tokens that are not special, which are matched in any text."""
        return [token for token in self.spec.get("added_tokens") or [] if not token["special"]]

    def _build_splitter_spec(self) -> specs.Spec:
        """Return a spec that encodes byte `b` as `b`, or as `256 + b` at the end of a piece."""
        added_tokens = self._list_plain_added()
        names = [*BYTE_ALPHABET, *(character + _END_OF_PIECE for character in BYTE_ALPHABET)]
        names += (token["content"] for token in added_tokens)
        vocab = dict(zip(dict.fromkeys(names), itertools.count()))
        model = specs.build_bare_bpe_spec(vocab, [])["model"]
        changes = {
            "model": self.spec["model"] | model | {"end_of_word_suffix": _END_OF_PIECE},
            "added_tokens": [token | {"id": vocab[token["content"]]} for token in added_tokens],
            **dict.fromkeys(["post_processor", "decoder", "padding"]),
        }
        if not self.byte_level:
            steps = specs.list_steps(self.spec, ["pre_tokenizer"])
            if not any(step["type"] == "Metaspace" and step.get("split", True) for step in steps):
                marker = re.escape(self._find_word_marker() or " ")
                steps.append(specs.build_match_spec(build_sentencepiece_pattern(marker)))
            steps.append(specs.build_byte_level_spec(use_regex=False))
            changes["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
        return self.spec | changes

    def _load_encoder(self, spec: specs.Spec) -> Encoder:
        with TemporaryDirectory() as directory:
            write_compact_json(path := Path(directory, "tokenizer.json"), spec)
            try:
                return Encoder(path, jobs=1)  # `map_threads` parallelizes over calls
            except TokenmillError as error:
                message = f"{self.name}: tokenizers cannot load it ({error.__cause__})"
                raise TokenmillError(message) from error


def _split_pieces(splitter: Encoder, text: StringArray) -> StringArray:
    ids = np.concatenate(splitter.encode_batch([document.decode() for document in text.to_list()]))
    ids = ids[ids < 512]  # added tokens are in no piece
    return StringArray(ids.astype(np.uint8), np.append(0, np.flatnonzero(ids >= 256) + 1))


def _find_unused_character(tokens: Collection[str]) -> str:
    characters = map(chr, itertools.count(_FIRST_PRIVATE_CODE_POINT))
    return next(character for character in characters if character not in tokens)
