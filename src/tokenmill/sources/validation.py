"""The check that the extraction of a source produced at least one document."""

from tokenmill.documents.stats import SourceStats, StageStats
from tokenmill.errors import TokenmillError
from tokenmill.utils.formatting import escape_line
from tokenmill.utils.input_files import describe_skipped_files

#: The key in `StageStats.notes` that counts unread archive members by suffix.
SKIPPED_MEMBERS = "skipped_archive_members"

_DROP_REASON_CAUSES = {
    "namespace": "outside the selected namespaces; set `namespaces` (--namespace)",
    "redirect": "redirects",
    "no_text": "without text in the dump; use a pages-articles dump, not a stub dump",
    "not_wikitext": "in a content model other than wikitext",
    "no_prose": "without prose; supply all parts of the dump, with its templates",
    "empty": "empty",
}


def require_documents(stats: StageStats, source: str) -> None:
    """Raise `TokenmillError` with the main cause if `stats` has no kept document of `source`.

    `stats` must be the sum over all extraction jobs of `source`, since one job may keep none.
    """
    source_stats = stats.sources.get(source, SourceStats())
    if source_stats.kept.documents:
        return
    causes = [_describe_main_cause(source_stats)]
    if skipped := describe_skipped_files(stats.notes.get(SKIPPED_MEMBERS, {})):
        causes.append(f"in archives, {skipped}")
    raise TokenmillError(f"source '{escape_line(source)}' yields no documents: {'; '.join(causes)}")


def _describe_main_cause(source_stats: SourceStats) -> str:
    if not (read_count := source_stats.read.documents):
        return "its files contain no pages, books or records"
    reason = max(
        sorted(source_stats.dropped), key=lambda reason: source_stats.dropped[reason].documents
    )
    cause = _DROP_REASON_CAUSES.get(reason, f"dropped as {reason}")
    drop_count = source_stats.dropped[reason].documents
    return f"{drop_count:,} of {read_count:,} read {'is' if drop_count == 1 else 'are'} {cause}"
