"""The manifest of a shard directory. pyarrow's readers skip it, for its leading underscore."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from tokenmill.errors import TokenmillError
from tokenmill.utils.atomic import write_json

MANIFEST_FILE = "_manifest.json"
FORMAT_VERSION = 2


@dataclass(frozen=True)
class ShardInfo:
    file: str
    documents: int
    tokens: int
    bytes: int
    sha256: str


@dataclass(frozen=True)
class SourceInfo:
    """A source's rows and tokens in the shards, repeats included, and its tokens in the input."""

    documents: int
    tokens: int
    input_tokens: int

    @property
    def passes(self) -> float:
        return self.tokens / self.input_tokens


@dataclass(frozen=True)
class Manifest:
    tokenizer_sha256: str
    vocab_size: int
    end_of_text: int
    dtype: str
    shards: tuple[ShardInfo, ...]
    #: The id that begins each document, if any.
    beginning: int | None = None
    #: By name; empty in format 1, whose shards have no `source` column.
    sources: dict[str, SourceInfo] = field(default_factory=dict)

    @property
    def document_count(self) -> int:
        return sum(shard.documents for shard in self.shards)

    @property
    def token_count(self) -> int:
        return sum(shard.tokens for shard in self.shards)

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256("".join(shard.sha256 for shard in self.shards).encode()).hexdigest()

    def save(self, directory: Path) -> None:
        header = {
            "format": FORMAT_VERSION,
            "documents": self.document_count,
            "tokens": self.token_count,
        }
        sources = {
            name: asdict(source) | {"passes": round(source.passes, 6)}
            for name, source in self.sources.items()
        }
        write_json(directory / MANIFEST_FILE, header | asdict(self) | {"sources": sources})

    @classmethod
    def load(cls, directory: Path) -> Self:
        path = directory / MANIFEST_FILE
        if not path.is_file():
            nested_manifests = sorted(directory.glob(f"*/{MANIFEST_FILE}"))
            hint = (
                f"did you mean {nested_manifests[0].parent}?"
                if nested_manifests
                else "create one with `tokenmill shard`"
            )
            raise TokenmillError(f"{directory}: not a shard directory (no {MANIFEST_FILE}); {hint}")
        try:
            fields = json.loads(path.read_bytes())
            if (version := fields.pop("format")) > FORMAT_VERSION:
                raise TokenmillError(f"{path}: format {version} needs a newer tokenmill")
            del fields["documents"], fields["tokens"]
            fields["shards"] = tuple(ShardInfo(**shard) for shard in fields["shards"])
            fields["sources"] = {
                name: SourceInfo(source["documents"], source["tokens"], source["input_tokens"])
                for name, source in fields.get("sources", {}).items()
            }
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise TokenmillError(f"{path}: damaged ({error!r})") from error
