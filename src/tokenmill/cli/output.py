"""The summaries and notes that several commands print."""

import sys
from collections.abc import Sequence
from pathlib import Path

from tokenmill.documents.stats import StageStats
from tokenmill.utils.formatting import format_bytes, format_count
from tokenmill.utils.input_files import FileKind, count_skipped_files, describe_skipped_files


def print_stats(stats: StageStats) -> None:
    read, kept = stats.total.read, stats.total.kept
    size = format_bytes(kept.bytes)
    kept_count = f"{kept.documents - stats.total.added_pieces:,}"
    kept_count += f" in {kept.documents:,} pieces" * bool(stats.total.added_pieces)
    print(f"read {format_count(read.documents, 'document')}, kept {kept_count} ({size})")
    print_drops(stats)
    for label, kind_counts in stats.list_rewrites().items():
        print(f"  {label}: {', '.join(f'{kind} {count:,}' for kind, count in kind_counts)}")


def print_drops(stats: StageStats) -> None:
    for reason, dropped in sorted(stats.total.dropped.items()):
        counts = {"document": dropped.documents, "passage": dropped.passages}
        amount = " and ".join(format_count(count, noun) for noun, count in counts.items() if count)
        size_suffix = f" ({format_bytes(dropped.bytes)})" if dropped.bytes else ""
        print(f"  dropped as {reason}: {amount}{size_suffix}")


def print_skipped_files(paths: Sequence[Path], kind: FileKind) -> None:
    """Print the counts to stderr. Call it after `find_inputs`, whose error has them too."""
    if description := describe_skipped_files(count_skipped_files(paths, kind)):
        print(f"note: {description}; only {kind.description} are read", file=sys.stderr)
