"""The web filters that the registry names. They import their kernels on use."""

import numpy as np
import pyarrow as pa

from tokenmill.corpus.filter.filters import FilterBatch
from tokenmill.corpus.filter.quality.lookup_tables import get_page_urls
from tokenmill.corpus.filter.registry import FilterKind
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.utils.string_array import StringArray


def apply_site_line_removal(batch: FilterBatch, settings: FilterSettings, kind: FilterKind) -> None:
    """Remove recurring lines. It runs first, because the lines were counted as extracted."""
    if not (site_counts := batch.lookup_tables.site_counts):
        return
    from tokenmill.corpus.filter.quality.site_lines import remove_site_lines

    texts = StringArray.from_arrow(batch.table["text"]).to_list()
    results = list(remove_site_lines(get_page_urls(batch.table), texts, site_counts))
    for row, text, line_count in results:
        texts[row] = text
        batch.writer.stats.notes["repairs"][kind.name] += line_count
    if results:
        _set_column(batch, "text", StringArray.from_items(texts).to_arrow())


def apply_blocklist(batch: FilterBatch, settings: FilterSettings, kind: FilterKind) -> None:
    """Drop the documents, of any kind, whose URL is on the blocklist."""
    if blocklist := batch.lookup_tables.blocklist:
        urls = batch.input_urls.to_pylist()
        for row in [row for row in batch.texts if blocklist.is_blocked(urls[row])]:
            batch.drop_row(row, kind.name)


def apply_quality_filter(batch: FilterBatch, settings: FilterSettings, _: FilterKind) -> None:
    """Fill in the `quality` column, and drop the documents under `settings.min_quality`."""
    kinds = batch.table["kind"].to_pylist()
    rows = [
        row
        for row in batch.texts
        if (kinds[row] == "web" if settings.quality is None else settings.quality)
    ]
    if not rows:
        return
    from tokenmill.corpus.filter.quality.model import score_texts

    scores, reasons = score_texts([batch.texts[row] for row in rows])
    column = batch.table["quality"].to_numpy().copy()
    column[rows] = scores
    _set_column(batch, "quality", pa.array(column, mask=np.isnan(column)))
    for index in np.flatnonzero(scores < np.float32(settings.min_quality)).tolist():
        batch.drop_row(rows[index], reasons[index])


def _set_column(batch: FilterBatch, name: str, column: pa.Array) -> None:
    batch.table = batch.table.set_column(batch.table.column_names.index(name), name, column)
