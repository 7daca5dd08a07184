"""Masking of one string."""

from collections.abc import Sequence
from typing import NamedTuple

from tokenmill.masking import (
    api_keys,
    emails,
    ip_addresses,
    national_ids,
    payment,
    phones,
)
from tokenmill.masking.detector import Detector
from tokenmill.masking.folding import FoldedText
from tokenmill.masking.regions import Regions, get_regions

MAX_PASSES = 4
#: Where findings overlap, that of the earlier detector is used.
DETECTORS = (
    api_keys.PRIVATE_KEY_DETECTOR,
    api_keys.DETECTOR,
    emails.DETECTOR,
    payment.IBAN_DETECTOR,
    ip_addresses.DETECTOR,
    national_ids.DETECTOR,
    payment.CARD_DETECTOR,
    phones.DETECTOR,
)


class Item(NamedTuple):
    """An item of personal data that was replaced."""

    kind: str
    original: str
    replacement: str


class MaskedText(NamedTuple):
    text: str
    items: list[Item]


def mask_segment(
    text: str, languages: tuple[str, ...], detectors: Sequence[Detector] = DETECTORS
) -> MaskedText:
    """Apply `detectors` without a prefilter, until the result is stable.

    A replacement changes the context of its neighbours, so one pass is not idempotent.
    """
    items: list[Item] = []
    for _ in range(MAX_PASSES):
        text, new_items = _replace_findings(text, get_regions(languages), detectors)
        if not new_items:
            break
        items += new_items
    return MaskedText(text, items)


def _replace_findings(text: str, regions: Regions, detectors: Sequence[Detector]) -> MaskedText:
    folded = FoldedText(text)
    is_claimed = bytearray(len(folded.text))
    edits = []
    for detector in detectors:
        for start, end, replacement in detector.find(folded.text, regions):
            if not any(is_claimed[start:end]):
                is_claimed[start:end] = b"\1" * (end - start)
                if replacement != folded.text[start:end]:
                    edits.append((*folded.get_original_span(start, end), detector, replacement))
    pieces: list[str] = []
    items, offset = [], 0
    for start, end, detector, replacement in sorted(edits):
        pieces += text[offset:start], replacement
        items.append(Item(detector.kind, text[start:end], replacement))
        offset = end
    return MaskedText("".join(pieces) + text[offset:], items)
