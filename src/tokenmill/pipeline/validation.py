"""The checks of a whole stage's output, which no single job of the stage can make."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from tokenmill.documents.stats import StageStats
from tokenmill.errors import TokenmillError
from tokenmill.sources.validation import require_documents

HINTS = {
    "other_language": "check filter.languages in params.yaml",
    "too_short": "check filter.min_document_bytes in params.yaml",
    "blocked_url": "check filter.url_blocklist in params.yaml",
    "not_text": "check the sources' paths and encodings in params.yaml",
}


def validate_extraction(directories: Sequence[Path]) -> None:
    """Require a document from each source. A directory is named SOURCE or SOURCE.PARTITION."""
    for source, group in groupby(directories, lambda path: path.name.partition(".")[0]):
        require_documents(StageStats.merge_all(map(StageStats.load, group)), source)


def validate_filtering(directories: Sequence[Path]) -> None:
    """Require that the filter kept a document."""
    stats = StageStats.merge_all(map(StageStats.load, directories))
    total = stats.total
    if total.kept.documents:
        return
    reason = max(total.dropped, key=lambda reason: total.dropped[reason].bytes)
    languages = stats.notes["foreign_bytes"].most_common(1) if reason == "other_language" else []
    language = f" (mostly {languages[0][0]!r})" if languages else ""
    raise TokenmillError(
        f"filter dropped all {total.read.documents:,} documents, chiefly as {reason}{language}; "
        f"{HINTS.get(reason, 'check its settings')}. `tokenmill dropped data/filtered` shows them"
    )
