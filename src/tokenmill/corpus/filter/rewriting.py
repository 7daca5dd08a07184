"""The filters that rewrite documents and drop none: repair, then masking.

Both precede every drop, so no drop record shows what was masked. Their libraries are imported
on use, since Wikipedia and books need neither.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokenmill.corpus.filter.filters import FilterBatch
from tokenmill.corpus.filter.registry import FilterKind
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.utils.string_array import replace_values

#: The source kinds that are repaired and masked unless a setting says otherwise.
DEFAULT_KINDS = ("text", "web")


def apply_repair(batch: FilterBatch, settings: FilterSettings, _: FilterKind) -> None:
    """Repair texts, titles and authors, and count the repairs in the notes, as `repairs`."""

    def repair_table(table: pa.Table) -> pa.Table:
        from tokenmill.corpus.filter.repair.repairer import repair_column

        is_web = [kind == "web" for kind in table["kind"].to_pylist()]
        for name in ("text", "title", "author"):
            column = table[name].fill_null("")
            repaired = repair_column(column, is_web, batch.writer.stats.notes["repairs"])
            table = replace_values(table, name, repaired)
        return table

    batch.table = _rewrite_rows(batch.table, settings.repair, repair_table)


def apply_masking(batch: FilterBatch, settings: FilterSettings, _: FilterKind) -> None:
    """Mask every column, and count the replacements in the notes, as `masked`."""

    def mask_rows(table: pa.Table) -> pa.Table:
        from tokenmill.masking.tables import mask_table

        return mask_table(table, settings.languages, batch.writer.stats.notes["masked"])

    batch.table = _rewrite_rows(batch.table, settings.mask, mask_rows)


def _rewrite_rows(
    table: pa.Table, is_enabled: bool | None, rewrite_table: Callable[[pa.Table], pa.Table]
) -> pa.Table:
    """Rewrite all rows or none, or if `is_enabled` is None, those of `DEFAULT_KINDS`."""
    if is_enabled is not None:
        return rewrite_table(table) if is_enabled else table
    is_selected = pc.is_in(table["kind"], pa.array(DEFAULT_KINDS)).to_numpy()
    if is_selected.all() or not is_selected.any():
        return _rewrite_rows(table, bool(is_selected.any()), rewrite_table)
    parts = [rewrite_table(table.filter(is_selected)), table.filter(~is_selected)]
    source_rows = np.argsort(~is_selected, kind="stable")
    return pa.concat_tables(parts).take(np.argsort(source_rows))
