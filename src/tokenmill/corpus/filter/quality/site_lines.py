"""Removes the lines that recur across the pages of a site: menus, footers and cookie notices."""

from collections.abc import Iterator, Sequence

import numpy as np

from tokenmill.corpus.filter.quality import line_counts as columns
from tokenmill.corpus.filter.quality.blocks import Mask, classify_lines
from tokenmill.corpus.filter.quality.site_counts import (
    MIN_PAGE_COUNT,
    SiteCounts,
    hash_lines,
    hash_site,
)
from tokenmill.utils.parallel import group_by_size
from tokenmill.utils.string_array import Int64Array, StringArray

#: A line recurs if it is on half of a site's pages, or on a tenth and at least this many.
MANY_PAGES = 10
#: A page has content if it has a line of the first size, or lines that add up to the second.
MIN_PARAGRAPH_BYTES, MIN_CONTENT_BYTES = 80, 200
#: Paragraphs of this total size on fewer than `MANY_PAGES` are an article, not a notice.
MIN_ARTICLE_BYTES = 1000
#: Between a page's own paragraphs, a smaller run of recurring lines is a heading.
MAX_HEADING_BYTES = 40

_FENCED = -1


def remove_site_lines(
    urls: Sequence[str | None], texts: Sequence[bytes], site_counts: SiteCounts
) -> Iterator[tuple[int, bytes, int]]:
    """Yield the index of each text that changes, what remains, and the number of lines removed."""
    sites = [hash_site(url) or 0 for url in urls]
    site_sizes = site_counts.get_page_counts(np.array(sites, np.uint64))
    candidates = np.flatnonzero(site_sizes).tolist()
    for group in group_by_size(candidates, lambda index: len(texts[index]), columns.GROUP_BYTES):
        block_ids = _find_blocks(StringArray.from_items(texts[index] for index in group))
        for index in group:
            lines = texts[index].split(b"\n")
            page_block_ids, block_ids = block_ids[: len(lines)], block_ids[len(lines) :]
            stripped_lines = [*map(bytes.strip, lines)]
            page_counts = site_counts.get_page_counts(hash_lines(sites[index], stripped_lines))
            page_counts[page_counts < _get_min_page_count(int(site_sizes[index]))] = 0
            if not page_counts.any():
                continue
            sizes = np.fromiter(map(len, stripped_lines), np.int64, len(lines))
            is_removed = page_counts > _get_content_count(page_counts, sizes)
            is_removed &= ~_find_own_blocks(is_removed, sizes, page_block_ids)
            is_removed &= ~_find_headings(is_removed, sizes)
            if removed_count := int(np.count_nonzero(is_removed)):
                yield index, _join_remaining(lines, is_removed, sizes), removed_count


def _get_min_page_count(site_size: int) -> float:
    return min(max(MIN_PAGE_COUNT, site_size / 2), max(MANY_PAGES, site_size / 10))


def _get_content_count(page_counts: Int64Array, sizes: Int64Array) -> int:
    """Return the highest page count among the lines that are the page's content.

    The content is its rarest lines. It is 0 unless the page is a version of another one, or is
    empty, so an article survives however often it was crawled.
    """
    is_paragraph = sizes >= MIN_PARAGRAPH_BYTES
    is_rare_paragraph = is_paragraph & (page_counts > 0) & (page_counts < MANY_PAGES)
    if sizes[is_rare_paragraph].sum() >= MIN_ARTICLE_BYTES:
        return int(page_counts[is_rare_paragraph].min())
    order = page_counts.argsort()
    has_content = is_paragraph[order] | (sizes[order].cumsum() >= MIN_CONTENT_BYTES)
    return int(page_counts[order[has_content.argmax() if has_content.any() else -1]])


def _find_blocks(texts: StringArray) -> Int64Array:
    """Return for each line a positive id of its table or code, `_FENCED`, or 0."""
    lines = columns.count_lines(texts)
    is_filled = ~columns.find_blank_lines(lines)
    classes = classify_lines(lines[is_filled])
    is_block = classes.is_code | classes.is_table
    block_ids = np.zeros(len(lines), np.int64)
    block_ids[is_filled] = np.where(
        classes.is_fenced, _FENCED, (np.cumsum(~is_block) + 1) * is_block
    )
    return block_ids


def _find_own_blocks(is_removed: Mask, sizes: Int64Array, block_ids: Int64Array) -> Mask:
    """Return the lines of fenced code, and of the blocks of which a third or more remains."""
    if not block_ids[is_removed].any():
        return np.zeros_like(is_removed)
    indices = np.unique(block_ids, return_inverse=True)[1]
    is_own = 3 * np.bincount(indices, sizes * ~is_removed) >= np.bincount(indices, sizes)
    return np.where(block_ids > 0, is_own[indices], block_ids == _FENCED)


def _find_headings(is_removed: Mask, sizes: Int64Array) -> Mask:
    """Return the lines of the small runs of `is_removed` between two remaining paragraphs."""
    is_remaining = ~is_removed & (sizes > 0)
    paragraphs_before = np.cumsum(is_remaining & (sizes >= MIN_PARAGRAPH_BYTES))
    is_in_body = (paragraphs_before > 0) & (paragraphs_before < paragraphs_before[-1])
    run_indices = np.cumsum(is_remaining)
    run_sizes = np.bincount(run_indices, sizes * is_removed)
    return np.where(is_in_body, run_sizes[run_indices] < MAX_HEADING_BYTES, False)


def _join_remaining(lines: list[bytes], is_removed: Mask, sizes: Int64Array) -> bytes:
    """Between two remaining lines, keep the first run of blank lines only."""
    remaining: list[bytes] = []
    skips_blank_lines = True
    for line, removed, size in zip(lines, is_removed.tolist(), sizes.tolist(), strict=True):
        if removed:
            skips_blank_lines = not (remaining and remaining[-1].strip())
        elif size or not skips_blank_lines:
            remaining.append(line)
            skips_blank_lines = False
    return b"\n".join(remaining).rstrip()
