"""A job: one command of the workflow, with the files that it owns and a key of its settings."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from tokenmill.pipeline.paths import LOGS
from tokenmill.pipeline.raw_inputs import RawInput
from tokenmill.pipeline.stages import STAGES, TEMPORARY_STAGES, Stage

#: The name of a stage's last or only job. A name from params.yaml cannot start with `_`.
STAGE_JOB = "_stage"


@dataclass(frozen=True)
class Job:
    """A named job owns a subdirectory of its stage's directory, and the stage job owns the rest.

    `key` is a hash of the job's settings and code. `members` are the other jobs of a stage job's
    stage. `arguments` complete the command of the job's rule.
    """

    stage_name: str
    name: str
    key: str
    #: The outputs that the job's rule declares, relative to `directory`; if none, its stamp.
    output_names: Sequence[str] = ()
    raw_inputs: Sequence[RawInput] = ()
    #: Outputs of other jobs that the job reads only under some settings.
    extra_inputs: Sequence[str] = ()
    members: Sequence[str] = ()
    arguments: Sequence[str] = ()
    #: The size of the raw files behind the job, and an estimate of their text, in bytes.
    raw_bytes: int = 0
    text_bytes: int = 0
    #: The number of jobs per phase; 0 for a stage that cannot run in partitions.
    partition_count: int = 0

    @property
    def stage(self) -> Stage:
        return STAGES.get(self.stage_name) or TEMPORARY_STAGES[self.stage_name]

    @property
    def label(self) -> str:
        if self.name != STAGE_JOB:
            return f"{self.stage_name}.{self.name}"
        return "shard.card" if self.stage_name == "shard" else self.stage_name

    @property
    def directory(self) -> Path:
        return self.stage.directory if self.name == STAGE_JOB else self.stage.directory / self.name

    @property
    def stamp_path(self) -> Path:
        return self.stage.stamp_directory / f"{self.name}.json"

    @property
    def outputs(self) -> list[Path]:
        return [self.directory / name for name in self.output_names] or [self.stamp_path]

    @property
    def generated_files(self) -> list[str]:
        return [path for raw_input in self.raw_inputs for path in raw_input.generated]

    @property
    def has_command(self) -> bool:
        """False for a stage job that only checks its members and deletes leftover files."""
        return self.name != STAGE_JOB or bool(self.output_names)

    @property
    def log_path(self) -> Path:
        name = self.stage_name if self.name == STAGE_JOB else f"{self.stage_name}/{self.name}"
        return LOGS / f"{name}.log"

    @property
    def usage_path(self) -> Path:
        return self.log_path.with_suffix(".usage.json")

    def to_json(self) -> dict[str, Any]:
        """Omit the raw files, which a rule that runs before the job may still change."""
        raw_inputs = [asdict(replace(raw_input, files=())) for raw_input in self.raw_inputs]
        return {**vars(self), "raw_inputs": raw_inputs}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        raw_inputs = [RawInput(**raw_input).find_files() for raw_input in values["raw_inputs"]]
        return cls(**{**values, "raw_inputs": raw_inputs})
