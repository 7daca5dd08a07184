"""Discovery of the artifacts at a path, by file name only."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tokenmill.corpus.split.settings import SPLIT_SUMMARY_FILE
from tokenmill.dataset.manifest import MANIFEST_FILE
from tokenmill.documents.stats import STATS_FILE, StageStats
from tokenmill.errors import TokenmillError
from tokenmill.pipeline.paths import PARAMS
from tokenmill.pipeline.stages import STAGES

CORPUS_STAGES = ("extract", "filter", "dedup", "decontaminate", "split")
_ARTIFACT_KINDS = "a project, documents, a tokenizer or shards"


@dataclass(frozen=True)
class StageOutput:
    """The documents of one stage. `directories` is empty for part files without statistics."""

    name: str
    path: Path
    parts: list[Path]
    #: The directories that contain statistics and drop records.
    directories: list[Path] = field(default_factory=list)

    @property
    def is_split(self) -> bool:
        return (self.path / SPLIT_SUMMARY_FILE).is_file()

    def load_stats(self) -> StageStats:
        return StageStats.merge_all(map(StageStats.load, self.directories))


@dataclass(frozen=True)
class Artifacts:
    """`stages` is in pipeline order. Each of `shards` is a directory or a single file."""

    path: Path
    stages: list[StageOutput] = field(default_factory=list)
    shards: list[Path] = field(default_factory=list)
    tokenizers: list[Path] = field(default_factory=list)
    is_project: bool = False


def discover_artifacts(path: Path) -> Artifacts:
    """Return the artifacts at `path`, or up to two directory levels below it."""
    if not path.exists():
        raise TokenmillError(f"{path}: no such file or directory")
    if path.is_dir():
        return _discover_in_directory(path)
    if path.name in (STATS_FILE, MANIFEST_FILE, SPLIT_SUMMARY_FILE, PARAMS.name):
        return _discover_in_directory(path.parent)
    match path.suffix.lower():
        case ".parquet":
            return Artifacts(path, stages=[StageOutput("stored", path, [path])])
        case ".arrow":
            return Artifacts(path, shards=[path])
        case ".json":
            return Artifacts(path, tokenizers=[path])
    raise TokenmillError(f"{path}: is not {_ARTIFACT_KINDS}; `tokenmill extract` reads raw files")


def expand_to_project(artifacts: Artifacts) -> Artifacts:
    """Return the project's artifacts if `artifacts` is an output of one of its stages."""
    path = Path(os.path.abspath(artifacts.path))
    for root in filter(is_project, path.parents):
        if any(path.is_relative_to(root / stage.directory) for stage in STAGES.values()):
            return _discover_in_project(
                root if artifacts.path.is_absolute() else Path(os.path.relpath(root))
            )
    return artifacts


def is_project(directory: Path) -> bool:
    return (directory / PARAMS).is_file() and (directory / "Snakefile").is_file()


def find_tokenizers(directory: Path, depth: int = 2) -> list[Path]:
    """Return each tokenizer.json, and each NAME.json that has a NAME_config.json."""
    configs = _find_paths(directory, "*_config.json", depth)
    config_siblings = (
        path.with_name(path.name.replace("_config.json", ".json")) for path in configs
    )
    return sorted(
        {*_find_paths(directory, "tokenizer.json", depth), *filter(Path.is_file, config_siblings)}
    )


@contextmanager
def read_record(path: Path) -> Iterator[Any]:
    """Yield the JSON in `path`. A lookup or type error in the block reports it as damaged."""
    try:
        yield json.loads(path.read_bytes())
    except (ValueError, LookupError, TypeError) as error:
        raise TokenmillError(f"{path}: damaged ({error!r})") from error


def _discover_in_directory(path: Path) -> Artifacts:
    if is_project(path):
        return _discover_in_project(path)
    parent = Path(os.path.normpath(path / ".."))
    if (
        is_project(parent)
        and (parent / STAGES["extract"].directory).parent.resolve() == path.resolve()
    ):
        return _discover_in_project(parent)
    artifacts = Artifacts(
        path,
        _find_stage_outputs(path),
        _find_marked_directories(path, MANIFEST_FILE),
        find_tokenizers(path),
    )
    if not (artifacts.stages or artifacts.shards or artifacts.tokenizers):
        raise TokenmillError(f"{path}: is not {_ARTIFACT_KINDS}, and contains none")
    return artifacts


def _discover_in_project(root: Path) -> Artifacts:
    directories = {name: root / stage.directory for name, stage in STAGES.items()}
    stages = (_create_stage_output(name, directories[name]) for name in CORPUS_STAGES)
    shards, tokenizers = (
        _find_marked_directories(directories["shard"], MANIFEST_FILE),
        find_tokenizers(directories["train"]),
    )
    existing_stages = [stage for stage in stages if stage.directories]
    return Artifacts(root, existing_stages, shards, tokenizers, is_project=True)


def _find_stage_outputs(path: Path) -> list[StageOutput]:
    """Return one stage's output, or the outputs of separate commands, oldest first."""
    combined = _create_stage_output("stored", path)
    if not combined.directories:
        parts = _find_paths(path, "*.parquet", depth=0)
        return [StageOutput(combined.name, path, parts)] if parts else []
    sources = [
        source
        for directory in combined.directories
        for source in StageStats.load(directory).sources
    ]
    are_siblings = all(path in (directory, directory.parent) for directory in combined.directories)
    if (
        (are_siblings and len(sources) == len(set(sources)))
        or combined.is_split
        or expand_to_project(Artifacts(path)).is_project
    ):
        return [combined]
    names = dict.fromkeys(
        "".join(directory.relative_to(path).parts[:1]) for directory in combined.directories
    )
    stages = [
        _create_stage_output(name or ".", path / name, depth=1 if name else 0) for name in names
    ]
    return sorted(stages, key=lambda stage: (stage.directories[0] / STATS_FILE).stat().st_mtime_ns)


def _create_stage_output(name: str, path: Path, depth: int = 2) -> StageOutput:
    directories = _find_marked_directories(path, STATS_FILE, depth)
    return StageOutput(
        name,
        path,
        [part for directory in directories for part in _find_paths(directory, "*.parquet", 0)],
        directories,
    )


def _find_marked_directories(directory: Path, marker: str, depth: int = 2) -> list[Path]:
    return [path.parent for path in _find_paths(directory, marker, depth)]


def _find_paths(directory: Path, pattern: str, depth: int = 2) -> list[Path]:
    """Match `pattern` down to `depth`. Without a limit, a home directory takes minutes."""
    levels = ("[!.]*/" * level + pattern for level in range(depth + 1))
    return sorted(path for level in levels for path in directory.glob(level) if path.name[0] != ".")
