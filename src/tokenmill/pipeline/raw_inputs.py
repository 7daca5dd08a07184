"""The user's raw files, as a setting of params.yaml names them."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Self

from tokenmill.corpus.decontamination.settings import TEST_SET_FILES
from tokenmill.errors import TokenmillError
from tokenmill.extension.loader import load_plugins
from tokenmill.pipeline.hash_cache import HashCache
from tokenmill.pipeline.paths import PARAMS
from tokenmill.pipeline.stages import STAGES
from tokenmill.sources.registry import SOURCE_KINDS
from tokenmill.utils.input_files import (
    FileKind,
    InputFile,
    count_skipped_files,
    expand_pattern,
    find_inputs,
)
from tokenmill.utils.partitions import is_in_partition

#: The `kind` of test sets, which is not a source's. A plugin's kind cannot have this name.
TEST_SET_KIND = "test set"


@dataclass(frozen=True)
class RawInput:
    """The `files` of one `partition` that the source `kind` reads from `patterns`.

    `generated` lists the paths among them that the user's rules write. They need not exist yet.
    """

    setting: str
    patterns: Sequence[str]
    kind: str
    generated: Sequence[str] = ()
    partition: str = ""
    #: The plugin that registers `kind`, which a job must load before it lists the files.
    plugins: Sequence[str] = ()
    files: Sequence[InputFile] = ()

    def find_files(self) -> Self:
        """Return a copy whose `files` are those on disk now."""
        load_plugins(self.plugins)
        try:
            files = find_inputs(self.patterns, self._get_file_kind())
        except TokenmillError as error:
            if self.generated:
                return self
            raise TokenmillError(f"{PARAMS}: {self.setting}: {error}") from None
        return replace(self, files=[f for f in files if is_in_partition(f.origin, self.partition)])

    def hash_files(self) -> dict[InputFile, str]:
        with HashCache(f"{self.setting}.{self.partition}") as cache:
            return {file: cache.hash_file(file.path) for file in self.files}

    def count_skipped_files(self) -> dict[str, int]:
        return count_skipped_files(self.patterns, self._get_file_kind())

    def _get_file_kind(self) -> FileKind:
        return TEST_SET_FILES if self.kind == TEST_SET_KIND else SOURCE_KINDS[self.kind].files


def find_raw_input(
    setting: str, patterns: Iterable[str], kind: str = "text", rule_outputs: Iterable[str] = ()
) -> RawInput:
    """Check and expand `patterns`, and match them against the outputs of the user's rules."""
    patterns = [os.path.expanduser(pattern) for pattern in patterns]
    paths = [match for pattern in patterns for match in expand_pattern(pattern)]
    _validate_paths(setting, paths)
    generated = {file for output in rule_outputs for file in _match_output(output, patterns, paths)}
    plugin_file = None if kind == TEST_SET_KIND else SOURCE_KINDS[kind].plugin_file
    plugins = [os.path.relpath(plugin_file)] if plugin_file else []
    return RawInput(setting, patterns, kind, sorted(generated), plugins=plugins).find_files()


def _match_output(output: str, patterns: list[str], paths: list[Path]) -> list[str]:
    """Return what to request from a rule with this `output`, for a source that reads `patterns`."""
    if "{" in output:  # only paths that are named or that exist can fill in its wildcards
        directories = (path.rglob("[!.]*") for path in paths if path.is_dir())
        candidates = (
            _format_like_output(path, output) for group in [paths, *directories] for path in group
        )
        glob = re.sub(r"\{(?:[^{}]|\{[^{}]*\})*\}", "*", output)
        return [path for path in candidates if fnmatch(path, glob) and "*" not in path]
    output_path = Path(os.path.abspath(output))
    for pattern in map(Path, map(os.path.abspath, patterns)):
        is_below = any(
            path == pattern or path.full_match(pattern)
            for path in (output_path, *output_path.parents)
        )
        if is_below or pattern.is_relative_to(output_path):
            return [output]
    return []


def _format_like_output(path: Path, output: str) -> str:
    """Spell `path` as `output` is spelled, since Snakemake compares paths as strings."""
    prefix = "./" * output.startswith("./")
    return os.path.abspath(path) if os.path.isabs(output) else prefix + os.path.relpath(path)


def _validate_paths(setting: str, paths: list[Path]) -> None:
    outputs = {path.resolve(): path for stage in STAGES.values() for path in stage.owned_paths}
    for path in paths:
        resolved = path.resolve()
        for resolved_output, output in outputs.items():
            if resolved.is_relative_to(resolved_output) or resolved_output.is_relative_to(resolved):
                raise TokenmillError(
                    f"{PARAMS}: {setting}: {path} overlaps {output}, which the workflow writes; "
                    "keep raw files in a separate directory, such as data/raw"
                )
