"""The options of the commands that can run in phases and partitions."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from tokenmill.cli import options
from tokenmill.cli.settings_options import Command
from tokenmill.corpus.execution import DEFAULT_MEMORY_MB, MERGE_PHASE, MIN_MEMORY_MB, Execution


def add_execution_options(phase_names: Sequence[str]) -> Callable[[Command], Command]:
    """Add the options of `Execution`, and pass the command an instance as `execution`."""

    def decorate_command(command: Command) -> Command:
        @options.worker_count
        @click.option(
            "--memory-mb",
            type=click.IntRange(MIN_MEMORY_MB),
            default=DEFAULT_MEMORY_MB,
            help="Memory to use, in megabytes; does not affect the output.",
        )
        @click.option(
            "--phase",
            type=click.Choice([*phase_names, MERGE_PHASE]),
            help="Run only this phase, after all partitions of the earlier ones.",
        )
        @click.option(
            "--partition",
            metavar="K/N",
            default="1/1",
            callback=options.parse_fraction,
            help=f"With --phase, run the Kth of N partitions. {MERGE_PHASE} runs once, as 1/N.",
        )
        @click.option(
            "--work",
            "work_directory",
            metavar="DIR",
            type=options.PATH,
            help="With --phase, the directory for the intermediate files that the jobs share.",
        )
        @wraps(command)
        def call_with_execution(
            worker_count: int | None,
            memory_mb: int,
            phase: str | None,
            partition: tuple[int, int],
            work_directory: Path | None,
            **arguments: Any,
        ) -> Any:
            if (phase is None) != (work_directory is None):
                raise click.UsageError("--phase and --work require each other")
            if phase is None and partition != (0, 1):
                raise click.UsageError("--partition requires --phase and --work")
            execution = Execution(
                worker_count=worker_count,
                memory_mb=memory_mb,
                work_directory=work_directory,
                phase=phase,
                partition_index=partition[0],
                partition_count=partition[1],
            )
            return command(**arguments, execution=execution)

        return call_with_execution

    return decorate_command
