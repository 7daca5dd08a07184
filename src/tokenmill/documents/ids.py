"""Id suffixes: `~2` marks a repeated id, and `#1` a piece. A piece of a piece is `#1#2`."""

import re

ID_SUFFIX_PATTERN = r"(~\d+)?(#\d+)*$"
# An id from another program may end in `#1`, so a suffix counts only after the content hash.
_SUFFIX_AFTER_HASH = re.compile(rf"(?<=:[0-9a-f]{{8}}){ID_SUFFIX_PATTERN}")
PIECE_ID_PATTERN = r":[0-9a-f]{8}(~\d+)?(#\d+)+$"
_PIECE_SUFFIX = re.compile(r"(#\d+)+$")


def get_original_id(document_id: str) -> str:
    """Return the id that the extract stage assigned."""
    return _SUFFIX_AFTER_HASH.sub("", document_id)


def get_parent_id(document_id: str) -> str:
    """Return the id of the whole document that the piece `document_id` was cut from."""
    return _PIECE_SUFFIX.sub("", document_id)


def get_piece_numbers(document_id: str) -> list[int]:
    """Return the numbers of a piece's suffixes, which sort pieces in the order of their text."""
    return list(map(int, document_id.removeprefix(get_parent_id(document_id)).split("#")[1:]))
