"""The inputs of the report and the card. The Snakefile imports this, so it must load quickly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tokenmill.settings import Settings
from tokenmill.utils.input_files import InputFile


class RawFile(NamedTuple):
    source: str
    origin: str
    bytes: int
    sha256: str


@dataclass(frozen=True)
class Provenance:
    """`settings` is params.yaml with all defaults, and without host-specific values."""

    settings: dict[str, Any]
    versions: dict[str, str]
    files: list[RawFile]

    @property
    def downloads(self) -> bool:
        """Whether a source downloads a wiki or books, whose versions only sources.lock pins."""
        return any("download" in source for source in self.settings["sources"].values())

    @property
    def source_files(self) -> list[RawFile]:
        """The files of the corpus, without test sets and the inputs of tokenizers."""
        return [file for file in self.files if file.source in self.settings["sources"]]

    def get_filter_settings(self, source: str) -> dict[str, Any]:
        overrides = self.settings["sources"].get(source, {}).get("filter", {})
        return dict(self.settings["filter"] | overrides)


class RunInfo(NamedTuple):
    """What identifies a run besides its settings and inputs. An unknown value is None."""

    name: str
    python_version: str
    #: When the last job before the report ended, in UTC. Rebuilding the report does not change it.
    end_time: str | None = None
    #: The git commit of tokenmill's code, and whether the code differs from it.
    commit: str | None = None
    is_modified: bool = False


@dataclass(frozen=True)
class Extraction:
    """A documents directory, with the inputs and settings of its extraction."""

    documents: Path
    inputs: Sequence[Path | InputFile]
    settings: Settings


@dataclass(frozen=True)
class DatasetPaths:
    """The output directories of the stages from extract to shard."""

    extracted: list[Path]
    filtered: list[Path]
    deduplicated: Path
    split: Path
    shards: dict[str, Path]
    #: None if there are no test sets.
    decontaminated: Path | None = None

    @property
    def directories_by_stage(self) -> dict[str, list[Path]]:
        """The documents directories of the stages before the split."""
        directories = {"extract": self.extracted, "filter": self.filtered}
        directories["dedup"] = [self.deduplicated]
        if self.decontaminated:
            directories["decontaminate"] = [self.decontaminated]
        return directories

    @property
    def split_directories(self) -> list[Path]:
        return [self.split / split_name for split_name in self.shards]


@dataclass(frozen=True)
class ReportInputs:
    """`tokenizers` maps names to directories. `usage` maps stages to their usage records."""

    run: RunInfo
    dataset: DatasetPaths
    tokenizers: dict[str, Path]
    shard_tokenizer: str
    evaluation: Path
    benchmark: Path | None
    proxy: Path | None = None
    #: One extraction per source, for the raw text examples.
    extractions: dict[str, Extraction] = field(default_factory=dict)
    usage: dict[str, list[Path]] = field(default_factory=dict)
    #: By source, the counts by suffix of the files that its reader does not support.
    skipped_files: dict[str, dict[str, int]] = field(default_factory=dict)
