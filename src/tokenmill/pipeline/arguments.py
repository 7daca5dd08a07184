"""The Snakemake options that tokenmill acts on, for which a Snakefile has no documented API."""

import re
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import dataclass

_READ_ONLY_OPTION = re.compile(
    r"""-[fFkpqrt]*[nlDS][a-zA-Z]*$ | --(dry-?run|dag|d3dag|(rule|file)graph|(detailed-)?summary
    |list.*|lint|unlock|report|help|version|cleanup-.*|print-compilation|containerize)(=|$)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class SnakemakeArguments:
    #: True for a dry run, and for the options that only print information.
    is_read_only: bool
    #: True if -f, -F or -R is present.
    is_forced: bool
    #: The values of -R.
    forced_names: list[str]
    #: The other words, including the targets.
    remainder: list[str]


def parse_arguments(arguments: Sequence[str]) -> SnakemakeArguments:
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("-R", "--forcerun", nargs="*")
    parser.add_argument("-f", "-F", "--force", "--forceall", action="store_true")
    for flag in "npkrtq":  # these may precede -R or -F in one word
        parser.add_argument(f"-{flag}", action="store_true")
    options, remainder = parser.parse_known_args(arguments)
    return SnakemakeArguments(
        is_read_only=any(map(_READ_ONLY_OPTION.match, arguments)),
        is_forced=options.force or options.forcerun is not None,
        forced_names=options.forcerun or [],
        remainder=remainder,
    )
