"""Summaries of documents, from stage statistics and Parquet metadata."""

from collections.abc import Iterable
from pathlib import Path

from rich.text import Text

from tokenmill.corpus.decontamination.settings import HITS_TOPIC, ITEMS_TOPIC, list_test_set_counts
from tokenmill.corpus.split.settings import SPLIT_SUMMARY_FILE
from tokenmill.documents.drops import describe_survivor
from tokenmill.documents.reader import read_tables
from tokenmill.documents.schema import Drop
from tokenmill.documents.stats import REWRITE_LABELS, Counts, SourceStats, StageStats
from tokenmill.inspection.console import Formatter, Line, Lines, dim, format_table
from tokenmill.inspection.discovery import StageOutput, read_record
from tokenmill.inspection.readers import read_part_metadata
from tokenmill.utils.formatting import collapse_whitespace, escape_line, format_bytes, format_count

PREVIEW_DOCUMENT_COUNT = 5


def summarize_documents(formatter: Formatter, stage: StageOutput) -> Lines:
    body, stats = formatter.body, stage.load_stats()
    yield from formatter.format_section("documents", _describe_storage(stage, stats))
    if stage.is_split:
        yield from formatter.format_section("splits", _format_split_table(stage))
    if stats.sources:
        yield from formatter.format_section("sources", _format_source_table(stats))
    if stats.total.dropped:
        yield from formatter.format_section("dropped", _format_drop_table(formatter, stats))
    yield from formatter.format_section("test sets", _format_test_set_table(stats))
    yield from formatter.format_section("notes", _format_notes(body, stats))
    yield from formatter.format_section("first", _format_first_documents(body, stage))


def summarize_stage(formatter: Formatter, stage: StageOutput) -> Lines:
    """Yield the kept and dropped amounts of `stage` in a few lines."""
    if stage.is_split:
        yield from _format_split_table(stage)
        return
    stats = stage.load_stats()
    read, kept = stats.total.read, stats.total.kept
    kept_count = kept.documents - stats.total.added_pieces
    yield (
        f"kept {kept_count:,} of {format_count(read.documents, 'document')}, "
        f"{format_bytes(kept.bytes)} of {format_bytes(read.bytes)}"
    )
    sources = sorted(stats.sources.items(), key=lambda item: -item[1].kept.bytes)
    sizes = [
        f"{escape_line(name)} {format_bytes(source_stats.kept.bytes)}"
        for name, source_stats in sources
    ]
    yield from formatter.format_list(sizes, max_lines=1)
    drop_labels = [
        f"{escape_line(reason)} {_format_dropped_amount(dropped)}"
        for reason, dropped in _sort_drops_by_size(stats.total)
    ]
    yield from map(
        dim,
        formatter.format_list([f"dropped {label}" for label in drop_labels[:1]] + drop_labels[1:]),
    )
    for label, counts in stats.list_rewrites().items():
        first, *others = (f"{escape_line(kind)} {count:,}" for kind, count in counts)
        yield from map(dim, formatter.format_list([f"{label} {first}", *others]))
    yield from _format_test_set_table(stats)


def describe_drop(directory: Path, drop: Drop) -> Lines:
    subject = "the document" if drop.whole else "a passage"
    size = f" ({drop.bytes:,} bytes)" if drop.bytes else ""
    title = Text.styled(escape_line(drop.title), "bold")
    yield Text.assemble(f"{escape_line(drop.id)}  ", title, f"  ({escape_line(drop.origin)})")
    yield escape_line(f"  {directory} dropped {subject}{size} as {drop.reason}")
    if drop.duplicate_of:
        yield f"  duplicate of {escape_line(describe_survivor(drop))}"
    if drop.text:
        yield dim(f"  > {collapse_whitespace(drop.text)}")


def _describe_storage(stage: StageOutput, stats: StageStats) -> Lines:
    if stage.directories:
        kept = stats.total.kept
        yield f"{kept.documents:,}, with {format_bytes(kept.bytes)} of text"
    else:
        files = [read_part_metadata(part) for part in stage.parts]
        groups = [file.row_group(index) for file in files for index in range(file.num_row_groups)]
        columns = (group.column(index) for group in groups for index in range(group.num_columns))
        size = sum(
            column.total_uncompressed_size for column in columns if column.path_in_schema == "text"
        )
        yield f"{sum(file.num_rows for file in files):,}, with about {format_bytes(size)} of text"
    stored_bytes = sum(part.stat().st_size for part in stage.parts)
    yield dim(f"{format_bytes(stored_bytes)} on disk, in {format_count(len(stage.parts), 'part')}")


def _format_split_table(stage: StageOutput) -> Lines:
    kept_by_split = {
        directory.name: StageStats.load(directory).total.kept for directory in stage.directories
    }
    total = sum(kept_by_split.values(), Counts())
    rows = [
        [
            escape_line(split_name),
            f"{kept.documents:,}",
            format_bytes(kept.bytes),
            _format_fraction(kept, total),
        ]
        for split_name, kept in kept_by_split.items()
    ]
    yield from format_table(["", "documents", "text", "share"], rows)
    for reason, dropped in _sort_drops_by_size(stage.load_stats().total):
        yield dim(f"dropped {escape_line(reason)} {_format_dropped_amount(dropped)}")
    with read_record(stage.path / SPLIT_SUMMARY_FILE) as summary:
        overlap = f"{summary['validation_in_train']:.2%}"
    if all(kept.documents for kept in kept_by_split.values()):
        yield dim(f"{overlap} of the validation text also occurs in training")


def _format_test_set_table(stats: StageStats) -> Iterable[Line]:
    rows = [
        [escape_line(name), f"{item_count:,}", f"{hit_count:,}"]
        for name, item_count, hit_count in list_test_set_counts(stats.notes)
    ]
    return format_table(["", "items", "paragraphs removed"], rows) if rows else []


def _format_source_table(stats: StageStats) -> Lines:
    rows = [
        [
            escape_line(name),
            f"{source_stats.read.documents:,}",
            f"{source_stats.kept.documents:,}",
            format_bytes(source_stats.kept.bytes),
            _format_fraction(source_stats.kept, stats.total.kept),
        ]
        for name, source_stats in sorted(
            stats.sources.items(), key=lambda item: -item[1].kept.bytes
        )
    ]
    return format_table(["", "read", "kept", "text", "share"], rows)


def _format_drop_table(formatter: Formatter, stats: StageStats) -> Lines:
    """Return the drops by reason, and with `show_all` also by source."""
    stats_by_source = sorted(stats.sources.items()) if formatter.show_all else [("", stats.total)]
    rows = [
        [
            escape_line(f"{source} {reason}".strip()),
            *(f"{count:,}" if count else "" for count in (dropped.documents, dropped.passages)),
            *(
                [format_bytes(dropped.bytes), _format_fraction(dropped, source_stats.read)]
                if dropped.bytes
                else ["", ""]
            ),
        ]
        for source, source_stats in stats_by_source
        for reason, dropped in _sort_drops_by_size(source_stats)
    ]
    return format_table(["", "documents", "passages", "text", "of all read"], rows)


def _format_notes(formatter: Formatter, stats: StageStats) -> Lines:
    for topic, counts in sorted(stats.notes.items()):
        if counts and topic not in (ITEMS_TOPIC, HITS_TOPIC):
            yield f"{escape_line(topic).replace('_', ' ')}: {counts.total():,}"
            items = [f"{escape_line(name)} {count:,}" for name, count in counts.most_common()]
            max_lines = len(items) if topic in REWRITE_LABELS else 1
            yield from map(dim, formatter.format_list(items, max_lines=max_lines))


def _format_first_documents(formatter: Formatter, stage: StageOutput) -> Iterable[Line]:
    """Return a table of the first documents, whose titles and row indices `inspect` accepts."""
    tables = (table for part in stage.parts for table in read_tables(part, ["title", "text"]))
    if (table := next(filter(len, tables), None)) is None:
        return []
    title_formatter = Formatter(formatter.width // 3)
    rows: list[list[Line]] = [
        [
            str(row_index),
            title_formatter.truncate_line(escape_line(row["title"])),
            dim(collapse_whitespace((row["text"] or "")[:200])),
        ]
        for row_index, row in enumerate(table[:PREVIEW_DOCUMENT_COUNT].to_pylist())
    ]
    lines = format_table(["row", "title", "text"], rows, "><")
    return map(Formatter(formatter.width).truncate_line, lines)


def _sort_drops_by_size(source_stats: SourceStats) -> list[tuple[str, Counts]]:
    return sorted(
        source_stats.dropped.items(), key=lambda item: (-item[1].bytes, -item[1].documents)
    )


def _format_dropped_amount(dropped: Counts) -> str:
    """Return the size, or the count for pages that were dropped before rendering."""
    return format_bytes(dropped.bytes) if dropped.bytes else f"×{dropped.documents:,}"


def _format_fraction(part: Counts, total: Counts) -> str:
    return f"{part.bytes / total.bytes:.1%}" if total.bytes else ""
