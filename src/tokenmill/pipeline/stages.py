"""The stage table: each stage's output directory, in topological order."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Stage:
    """A stage owns `directory`, or `only` these entries. A temporary one serves its `parent`."""

    name: str
    directory: Path
    only: tuple[str, ...] = ()
    parent: str | None = None

    @property
    def stamp_directory(self) -> Path:
        return self.directory / ".stamps"

    @property
    def owned_paths(self) -> list[Path]:
        """The paths that DVC versions for this stage, and that a run may replace."""
        if not self.only:
            return [self.directory]
        return [self.stamp_directory, *(self.directory / name for name in self.only)]


STAGES = {
    stage.name: stage
    for stage in (
        Stage("fetch", Path("data/fetched")),
        Stage("extract", Path("data/extracted")),
        Stage("filter", Path("data/filtered")),
        Stage("dedup", Path("data/deduplicated")),
        Stage("decontaminate", Path("data/decontaminated")),
        Stage("split", Path("data/split")),
        Stage("train", Path("data/tokenizers")),
        Stage("evaluate", Path("data/evaluation")),
        Stage("shard", Path("data/shards")),
        Stage("embed", Path("data/benchmark")),
        Stage("report", Path("results"), only=("report.html", "metrics.json", "plots")),
    )
}
#: The page store of a sliced wiki. It is temporary, and .dvcignore excludes it.
PAGES = Stage("pages", STAGES["extract"].directory / ".scratch-_pages", parent="extract")
#: By stage, the temporary directories of its phase jobs, if it runs in partitions.
PHASE_STAGES = {
    name: Stage(f"{name}-phases", Path(f"data/.scratch-{name}"), parent=name) for name in STAGES
}
TEMPORARY_STAGES = {stage.name: stage for stage in (PAGES, *PHASE_STAGES.values())}
