"""What the web filters look up. It is fixed before the first verdict, and shared by the workers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pyarrow as pa

from tokenmill.corpus.filter.quality.blocklist import Blocklist, load_blocklist
from tokenmill.corpus.filter.quality.site_counts import SiteCounts, merge_runs, write_run
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.documents.reader import read_tables
from tokenmill.utils.parallel import map_processes
from tokenmill.utils.string_array import StringArray


class LookupTables(NamedTuple):
    blocklist: Blocklist | None = None
    site_counts: SiteCounts | None = None


@contextmanager
def build_lookup_tables(
    parts: Sequence[Path], settings: FilterSettings, directory: Path, worker_count: int | None
) -> Iterator[LookupTables]:
    """Read the blocklists and count the lines of web pages, in a subdirectory of `directory`."""
    blocklist = load_blocklist(settings.url_blocklist) if settings.url_blocklist else None
    web_parts = [] if settings.repair is False else list(filter(_has_web_pages, parts))
    if not web_parts:
        yield LookupTables(blocklist)
        return
    with TemporaryDirectory(prefix=".sites-", dir=directory) as name:
        write_runs = partial(_write_runs, Path(name))
        runs = map_processes(write_runs, enumerate(web_parts), worker_count if web_parts[1:] else 1)
        yield LookupTables(blocklist, merge_runs([*chain.from_iterable(runs)], Path(name)))


def get_page_urls(table: pa.Table) -> list[str | None]:
    """Return the URL of each web document, and None for the others."""
    rows = zip(table["kind"].to_pylist(), table["url"].to_pylist(), strict=True)
    return [url if kind == "web" else None for kind, url in rows]


def _has_web_pages(part: Path) -> bool:
    return any("web" in table["kind"].to_pylist() for table in read_tables(part, ["kind"]))


def _write_runs(directory: Path, task: tuple[int, Path]) -> list[Path]:
    part_index, part = task
    runs = []
    for index, table in enumerate(filter(len, read_tables(part, ["kind", "url", "text"]))):
        runs.append(directory / f"run-{part_index}-{index}")
        write_run(runs[-1], get_page_urls(table), StringArray.from_arrow(table["text"]).to_list())
    return runs
