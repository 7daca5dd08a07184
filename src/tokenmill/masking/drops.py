"""Drop records of extraction, which precedes the filter and does not know its languages."""

import regex

from tokenmill.documents.schema import Document, Drop
from tokenmill.masking.detector import zero_digits
from tokenmill.masking.fields import map_id
from tokenmill.masking.strings import mask_segment

# Any of these may be a national telephone number or id.
_LONG_NUMBER = regex.compile(r"\d(?:\W{0,3}\d){6,}")


def create_masked_drop(document: Document, reason: str) -> Drop:
    """Return a drop record for `document`, with its labels masked and with no excerpt."""

    def mask_label(text: str) -> str:
        return mask_segment(text, ()).text

    return Drop(
        id=map_id(document.id, lambda _, locator: mask_label(locator)),
        source=document.source,
        origin=mask_label(document.origin),
        title=_LONG_NUMBER.sub(lambda match: zero_digits(match[0]), mask_label(document.title)),
        reason=reason,
        whole=True,
        bytes=len(document.text.encode()),
        text="",
        duplicate_of=None,
    )
