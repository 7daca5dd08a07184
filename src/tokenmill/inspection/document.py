"""Resolution of the DOCUMENT argument of `tokenmill inspect`."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.inspection.console import Formatter, Line, Lines, dim, format_table
from tokenmill.inspection.discovery import Artifacts, discover_artifacts, expand_to_project
from tokenmill.inspection.document_view import describe_outcome, render_document
from tokenmill.inspection.lineage import trace_lineage
from tokenmill.inspection.search import (
    find_exact_matches,
    find_similar_matches,
    get_id_at_row,
    read_labels,
)
from tokenmill.utils.formatting import escape_line, format_count

#: Candidates listed for an ambiguous or unknown name: by default, and with `--all`.
DEFAULT_CANDIDATE_COUNT, MAX_CANDIDATE_COUNT = 8, 100


def inspect_document(
    formatter: Formatter, path: Path, name: str | int, tokenizer: Path | None = None
) -> Lines:
    """Yield a document's lineage. An `int`, or digits that match nothing, is a row index."""
    artifacts = discover_artifacts(path)
    if not (artifacts.stages or artifacts.shards):
        hint = "run" if artifacts.is_project else "tokenize"
        raise TokenmillError(f"{path}: contains no documents; did you mean `tokenmill {hint}`?")
    project_artifacts = expand_to_project(artifacts)
    document_id = (
        get_id_at_row(artifacts, name)
        if isinstance(name, int)
        else _resolve_name(formatter, project_artifacts, name)
    )
    if document_id is None:
        yield dim(f"No book number or title matches {name}; using it as a row index.")
        document_id = get_id_at_row(artifacts, int(name))
    yield from render_document(
        formatter, project_artifacts, trace_lineage(project_artifacts, [document_id])[0], tokenizer
    )


def _resolve_name(formatter: Formatter, artifacts: Artifacts, name: str) -> str | None:
    """Return the id of the only match for `name`, or None if it can only be a row index."""
    labels = read_labels(artifacts)
    ids = find_exact_matches(labels, name)
    if len(ids) == 1:
        return ids[0]
    if ids:
        message = f"{format_count(len(ids), 'document')} match {name!r}; pass one of their ids"
    elif name.isdecimal():
        return None
    else:
        ids = find_similar_matches(labels, name)
        message = f"no document is named {name!r}" + "; similar names:" * bool(ids)
    raise TokenmillError(
        "\n".join([escape_line(message), *_format_candidates(formatter, artifacts, ids)])
    )


def _format_candidates(formatter: Formatter, artifacts: Artifacts, ids: list[str]) -> Iterator[str]:
    if listed_ids := ids[: MAX_CANDIDATE_COUNT if formatter.show_all else DEFAULT_CANDIDATE_COUNT]:
        title_formatter = Formatter(formatter.width // 3, formatter.show_all)
        rows: list[list[Line]] = [
            [
                title_formatter.truncate_line(escape_line(lineage.document.title)),
                describe_outcome(lineage),
                escape_line(shlex.quote(lineage.id)),
            ]
            for lineage in trace_lineage(artifacts, listed_ids)
        ]
        yield from (f"  {line}" for line in format_table([], rows, "<"))
    if len(ids) > len(listed_ids):
        yield "  and more; " + ("narrow the name" if formatter.show_all else "--all lists them")
