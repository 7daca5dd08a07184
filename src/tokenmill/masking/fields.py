"""The fields inside an id or a JSON object, which are masked one by one.

In the serialized form, an escape could hide an item and a replacement could break the syntax.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from tokenmill.masking.phone_labels import find_label

#: Takes a label, which is only context, and a field's text. Returns the text to store.
FieldFunction = Callable[[str, str], str]
#: A smaller JSON number is a count or an offset, unless its key says that it is a telephone number.
MIN_UNLABELLED_NUMBER = 10**10

_ID = re.compile(r"([^:]*:)(.*?)((?:#\d+)?:[0-9a-f]{8})", re.DOTALL)
_NOT_LETTERS = re.compile(r"[\W\d_]+")


def map_id(document_id: str, function: FieldFunction) -> str:
    """Apply `function` to the locator alone: a hash may look like a national id."""
    if match := _ID.fullmatch(document_id):
        return match[1] + function("", match[2]) + match[3]
    return function("", document_id)


def map_json(text: str, function: FieldFunction) -> str:
    """Apply `function` to the keys and scalars of `text`. A key is the label of its values."""
    try:
        value = json.loads(text)
        mapped = _map_value(value, "", function)
    except ValueError, RecursionError:  # a column that another program wrote
        return function("", text)
    return text if mapped == value else json.dumps(mapped, ensure_ascii=False)


def _map_value(value: Any, label: str, function: FieldFunction) -> Any:
    if isinstance(value, str):
        return function(label, value)
    if isinstance(value, list):
        return [_map_value(item, label, function) for item in value]
    if isinstance(value, dict):
        return {
            function("", key): _map_value(item, _NOT_LETTERS.sub(" ", key).strip() + ": ", function)
            for key, item in value.items()
        }
    if (
        value
        and value % 1 == 0
        and (value >= MIN_UNLABELLED_NUMBER or find_label(label, len(label)))
    ):
        digits = str(int(value))
        return value if (mapped := function(label, digits)) == digits else mapped
    return value
