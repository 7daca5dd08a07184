"""The rendering of one document, from its raw text to its tokens or the stage that dropped it."""

from collections import defaultdict
from pathlib import Path

from rich.text import Text

from tokenmill.documents.drops import describe_survivor
from tokenmill.documents.excerpts import find_common_excerpt
from tokenmill.documents.ids import get_piece_numbers
from tokenmill.documents.schema import EXCERPT_CHARACTERS, Document, Drop
from tokenmill.errors import TokenmillError
from tokenmill.inspection.console import Formatter, Line, Lines, dim, format_table
from tokenmill.inspection.discovery import Artifacts
from tokenmill.inspection.lineage import Lineage, StageRecord, trace_lineage
from tokenmill.inspection.readers import find_vocabulary, map_shard
from tokenmill.inspection.shards import format_token_ids
from tokenmill.utils.formatting import collapse_whitespace, escape_line, format_bytes, format_count


def render_document(
    formatter: Formatter, artifacts: Artifacts, lineage: Lineage, tokenizer: Path | None
) -> Lines:
    document, body = lineage.document, formatter.body
    yield formatter.truncate_line(Text.styled(escape_line(document.title or lineage.id), "bold"))
    yield from map(dim, _format_metadata(formatter, lineage.id, document))
    is_unreadable = bool(lineage.records) and _is_unreadable(lineage.records[0])
    if artifacts.is_project and lineage.records and not is_unreadable:
        yield from formatter.format_section("raw", _format_raw_text(body, artifacts.path, document))
    text = None
    for record in lineage.records:
        yield from formatter.format_section(
            record.stage.name, _format_stage_record(body, record, text)
        )
        if record.rows and not (record.stage.is_split and text):
            text = record.text
    if text is not None and not (
        lineage.records[-1].document_drop and lineage.records[-1].document_drop.duplicate_of
    ):
        yield from formatter.format_section("text", body.format_quote(text))
    yield from formatter.format_section(
        "tokens", _format_shard_rows(body, lineage, text, tokenizer)
    )


def describe_outcome(lineage: Lineage) -> str:
    """Return the document's drop reason, its splits, or "kept"."""
    if not lineage.records:
        return ""
    last_record = lineage.records[-1]
    if last_record.document_drop:
        return f"dropped as {escape_line(last_record.document_drop.reason)}"
    return " and ".join(_describe_splits(last_record)) if last_record.stage.is_split else "kept"


def _is_unreadable(record: StageRecord) -> bool:
    """Return whether extraction dropped the file without decoding it, so it has no raw text."""
    drop = record.document_drop
    return drop is not None and drop.reason in ("too_large", "not_text") and not drop.bytes


def _format_metadata(formatter: Formatter, document_id: str, document: Document) -> Lines:
    if document.title:
        yield escape_line(document_id)
    values = [
        document.author,
        document.book and f"book {document.book}",
        document.revision and f"revision {document.revision}",
        document.language,
        document.license,
    ]
    yield from formatter.format_list([escape_line(value) for value in values if value], " · ")
    if document.url:
        yield escape_line(document.url)


def _format_raw_text(formatter: Formatter, project: Path, document: Document) -> Lines:
    from tokenmill.inspection.raw import read_raw_text  # params.yaml needs pydantic

    try:
        raw_text = read_raw_text(project, document, disable_timeout=formatter.show_all)
    except TokenmillError as error:
        yield dim(f"not shown: {escape_line(error)}")
    else:
        yield f"{_format_size(raw_text)} in {escape_line(document.origin)}"
        yield from formatter.format_quote(raw_text)


def _format_stage_record(
    formatter: Formatter, record: StageRecord, input_text: str | None
) -> Lines:
    """Yield what one stage did to the document. `input_text` is None if it is unknown."""
    passages = [drop for drop in record.drops if not drop.whole]
    drop, kept_label = record.document_drop, Text.styled("kept ", "green")
    if drop:
        yield Text.styled(f"dropped as {escape_line(drop.reason)}", "red")
    elif record.stage.is_split:
        yield Text(", ").join(
            Text.assemble((split_name, "green"), f" {description}")
            for split_name, description in _describe_splits(record).items()
        )
    elif not record.rows:
        yield "its text is missing from this stage"
    elif passages:
        removed = format_count(len(passages), "passage")
        yield kept_label + f"{_format_size(record.text)}, and removed {removed}"
    else:
        yield kept_label + ("unchanged" if record.text == input_text else _format_size(record.text))
    yield from _format_passages(formatter, passages)
    if drop and drop.duplicate_of:
        yield from _format_duplicate(formatter, record, drop, input_text or drop.text)
    elif drop and input_text is None and drop.text:
        yield from formatter.format_quote(drop.text)


def _describe_splits(record: StageRecord) -> dict[str, str]:
    texts = defaultdict(list)
    for row, document in record.pieces:
        texts[escape_line(row.file.parent.name)].append(document.text)
    if len(record.rows) == 1:
        return dict.fromkeys(texts, "has all of it")
    return {
        split_name: f"has {_format_size(''.join(pieces))} in {format_count(len(pieces), 'piece')}"
        for split_name, pieces in sorted(texts.items())
    }


def _format_passages(formatter: Formatter, passages: list[Drop]) -> Lines:
    """Yield the longest passage for each drop reason, or with `show_all` every passage."""
    groups = defaultdict(list)
    for index, drop in enumerate(passages):
        groups[index if formatter.show_all else drop.reason].append(drop)
    examples = [max(drops, key=lambda drop: drop.bytes) for drops in groups.values()]
    rows: list[list[Line]] = [
        [
            Text.styled(f"− {escape_line(drops[0].reason)}", "red")
            + f" ×{len(drops):,}" * (len(drops) > 1),
            format_bytes(sum(drop.bytes for drop in drops)),
        ]
        for drops in groups.values()
    ]
    for line, example in zip(format_table([], rows), examples, strict=True):
        yield formatter.truncate_line(line, "  ", dim(collapse_whitespace(example.text)))
        if example.duplicate_of:
            yield f"  duplicate of a passage in {escape_line(describe_survivor(example))}"


def _format_duplicate(formatter: Formatter, record: StageRecord, drop: Drop, text: str) -> Lines:
    yield f"duplicate of {escape_line(describe_survivor(drop))}"
    (lineage,) = trace_lineage(
        Artifacts(record.stage.path, [record.stage]), [drop.duplicate_of or ""]
    )
    kept_text = lineage.records[0].text if lineage.records else ""
    if kept_text:
        # The kept document may be a collection, so both excerpts start where they match.
        offsets = find_common_excerpt(text, kept_text, EXCERPT_CHARACTERS, drop.duplicate_offset)
        if formatter.show_all or not offsets:
            offsets = 0, drop.duplicate_offset or 0
        dropped_offset, kept_offset = offsets
        kept_title = f"{_format_size(kept_text)}: {escape_line(lineage.document.title)}"
        yield from formatter.format_columns(
            (Text.styled("dropped, ", "red") + format_bytes(drop.bytes), text[dropped_offset:]),
            (Text.styled("kept, ", "green") + kept_title, kept_text[kept_offset:]),
        )
    else:
        yield from formatter.format_quote(text)


def _format_shard_rows(
    formatter: Formatter, lineage: Lineage, text: str | None, tokenizer: Path | None
) -> Lines:
    rows = [
        lineage.shard_rows[document_id]
        for document_id in sorted(lineage.shard_rows, key=get_piece_numbers)
    ]
    if not rows:
        return
    pieces = [map_shard(file)["input_ids"][row_index].values for file, row_index in rows]
    token_count = sum(map(len, pieces))
    compression = (
        f", {len(text.encode()) / max(token_count - len(rows), 1):.2f} bytes each" if text else ""
    )
    yield format_count(token_count, "token") + compression
    vocabulary = find_vocabulary(rows[0].file, tokenizer)
    for (file, row_index), ids in formatter.take_items(zip(rows, pieces, strict=True), 1):
        yield dim(
            f"{format_count(len(ids), 'token')} in " * (len(rows) > 1)
            + f"row {row_index} of {escape_line(file)}"
        )
        yield from format_token_ids(formatter, ids, vocabulary)


def _format_size(text: str) -> str:
    return format_bytes(len(text.encode()))
