"""The keys of params.yaml that configure the workflow and are not settings of a stage."""

from dataclasses import dataclass
from typing import Annotated, Any

from tokenmill.dataset.settings import MAX_MB_RANGE, Weight
from tokenmill.settings import Range, Settings, setting

#: The `tokenizers` section, if params.yaml has none, and the baseline that goes with it.
DEFAULT_TOKENIZERS = {"main": {}, "gpt2": {"pretrained": "openai-community/gpt2"}}
DEFAULT_BASELINE = "gpt2"


@dataclass(frozen=True, kw_only=True)
class ProjectKeys(Settings):
    plugins: tuple[str, ...] = setting((), "Python files that register filters and source kinds.")


@dataclass(frozen=True, kw_only=True)
class SourceKeys(Settings):
    kind: str = setting("", "Format of the files: a built-in kind, or one that a plugin registers.")
    paths: tuple[str, ...] = setting((), "Files, directories or glob patterns.")
    filter: dict[str, Any] = setting(
        {}, "Keys of the `filter` section to override for this source."
    )


@dataclass(frozen=True, kw_only=True)
class MixKeys(Settings):
    weight: Weight = setting(
        1.0, "Passes over this source in the training shards: 2.5 repeats it, 0.3 samples it."
    )
    max_mb: Annotated[float | None, MAX_MB_RANGE] = setting(
        None, "Maximum megabytes of its text in the training shards, repeats included."
    )


@dataclass(frozen=True, kw_only=True)
class SliceKeys(Settings):
    slice_mb: Annotated[float, Range(0.001)] = setting(
        1000.0, "Megabytes of XML per extraction job; does not affect the documents."
    )


@dataclass(frozen=True, kw_only=True)
class PretrainedKeys(Settings):
    pretrained: str | None = setting(
        None, "A tokenizer.json, a Hugging Face name, or a tiktoken name such as o200k_base."
    )


@dataclass(frozen=True, kw_only=True)
class TrainKeys(Settings):
    files: tuple[str, ...] = setting(
        (), "Train on these raw text files, unfiltered, instead of the training split."
    )
    frozen: str | None = setting(
        None, "A tokenizer.json to use instead of training; `tokenmill freeze NAME` sets it."
    )


@dataclass(frozen=True, kw_only=True)
class DecontaminateKeys(Settings):
    files: tuple[str, ...] = setting(
        (), "Test sets to remove from the corpus, besides `evaluate.files`."
    )


@dataclass(frozen=True, kw_only=True)
class EvaluateKeys(Settings):
    files: tuple[str, ...] = setting(
        (), "Additional raw text files to measure, and to remove from the corpus."
    )
    parallel: tuple[str, ...] = setting(
        (), "Files with one text in several languages; an empty list uses a built-in paragraph."
    )


@dataclass(frozen=True, kw_only=True)
class EmbedKeys(Settings):
    enabled: bool = setting(True, "Run the benchmark; if false, the report omits its figures.")


@dataclass(frozen=True, kw_only=True)
class ProxyKeys(Settings):
    enabled: bool = setting(False, "Train the models; this takes minutes per tokenizer.")


@dataclass(frozen=True, kw_only=True)
class ShardKeys(Settings):
    tokenizer: str = setting("main", "Name of the tokenizer that encodes the corpus.")
