"""Masking of a column of strings: one scan selects segments for the detectors to search."""

from collections import defaultdict
from functools import cache
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tokenmill.masking.api_keys import PRIVATE_KEY_DETECTOR
from tokenmill.masking.detector import Detector
from tokenmill.masking.phones import DETECTOR as PHONE_DETECTOR
from tokenmill.masking.strings import DETECTORS, MaskedText, mask_segment
from tokenmill.utils.scanner import Scanner
from tokenmill.utils.string_array import StringArray, find_newlines

#: Most runs of seven digits are in dates, ranges of years or UUIDs, which need no detector. What
#: replaces them still matches the prefilter of keys, since a UUID may be assigned as one.
_DATE_OR_UUID = (
    r"(^|[^\w\s).+=/-]\s*|[A-Za-z][./]?\s*)"
    r"(?:[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d|(?:1\d|20)\d\d ?[-–/] ?(?:1\d|20)\d\d"
    r"|(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d(?:T[\d:.]+Z?)?"
    r"|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})([^\w.@-]|\.\s|$)"
)
_DATE_REPLACEMENT = rf"\1{'_' * 16}\2"
#: A line that starts with one of these bytes may continue a number, or follow its label.
_IS_CONTINUATION = np.isin(np.arange(256), [*b"0123456789+( \t\r\n"])


def mask_column(
    column: pa.Array | pa.ChunkedArray, languages: tuple[str, ...]
) -> dict[int, MaskedText]:
    """Return, by index, the masked form of each string in `column` that has personal data."""
    if column.null_count == len(column):
        return {}
    texts = StringArray.from_arrow(column.fill_null(""))
    segments, is_suspect = _scan_segments(texts)
    if not len(indices := np.flatnonzero(is_suspect)):
        return {}
    suspects = segments.to_arrow().take(indices)
    flags = _select_detectors(suspects)
    needs_detector = flags.any(axis=1)
    edits = defaultdict[int, list[tuple[int, int, MaskedText]]](list)
    columns = indices[needs_detector], flags[needs_detector], suspects.filter(needs_detector)
    for index, segment_flags, segment in zip(*(each.tolist() for each in columns), strict=True):
        masked = mask_segment(segment, languages, [*compress(DETECTORS, segment_flags)])
        if masked.items:
            start, end = segments.offsets[index : index + 2]
            row = int(np.searchsorted(texts.offsets, start, side="right")) - 1
            edits[row].append((start, end, masked))
    return {row: _apply_edits(texts, row, row_edits) for row, row_edits in edits.items()}


@cache
def _get_scanner() -> Scanner[Detector]:
    return Scanner({detector: detector.triggers for detector in DETECTORS})


def _scan_segments(texts: StringArray) -> tuple[StringArray, NDArray[np.bool]]:
    """Return the segments of `texts`, and whether each has a trigger of any detector.

    A segment is a line, together with those that one finding may depend on.
    """
    first, last = texts.offsets[[0, -1]]
    line_starts = find_newlines(texts.data[first : max(last - 1, first)]) + first + 1
    line_starts = line_starts[~_IS_CONTINUATION[texts.data[line_starts]]]
    segments = StringArray(texts.data, np.sort(np.append(texts.offsets, line_starts)))
    triggers = _get_scanner().scan_strings(segments)
    if triggers[PRIVATE_KEY_DETECTOR].any():
        has_pem_block = np.asarray(pc.match_substring_regex(texts.to_arrow(), "PRIVATE KEY"))
        rows = np.searchsorted(texts.offsets, line_starts, side="right") - 1
        offsets = np.append(texts.offsets, line_starts[~has_pem_block[rows]])
        segments = StringArray(texts.data, np.sort(offsets))
        triggers = _get_scanner().scan_strings(segments)
    return segments, np.any([*triggers.values()], axis=0)


def _select_detectors(segments: pa.Array) -> NDArray[np.bool]:
    """Return for each segment and detector whether its triggers and its prefilter match."""
    has_number = _get_scanner().scan_strings(StringArray.from_arrow(segments))[PHONE_DETECTOR]
    replaced = pc.replace_substring_regex(
        segments.filter(has_number), _DATE_OR_UUID, _DATE_REPLACEMENT
    )
    without_dates = pc.replace_with_mask(segments, pa.array(has_number), replaced)
    triggers = _get_scanner().scan_strings(StringArray.from_arrow(without_dates))
    for detector, flags in triggers.items():
        if detector.prefilter and flags.any():
            flags[flags] = pc.match_substring_regex(without_dates.filter(flags), detector.prefilter)
    return np.column_stack([*triggers.values()])


def _apply_edits(
    texts: StringArray, row: int, edits: list[tuple[int, int, MaskedText]]
) -> MaskedText:
    pieces: list[str] = []
    offset = texts.offsets[row]
    for start, end, masked in edits:
        pieces += str(texts.data[offset:start].data, "utf-8"), masked.text
        offset = end
    pieces.append(str(texts.data[offset : texts.offsets[row + 1]].data, "utf-8"))
    return MaskedText("".join(pieces), [item for *_, masked in edits for item in masked.items])
