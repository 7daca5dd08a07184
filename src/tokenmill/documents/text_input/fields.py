"""The conversion of a record's other fields to attribution columns and `metadata`."""

import json
from datetime import date, time
from typing import Any

#: Fields that have their own column in a document.
ATTRIBUTION_FIELDS = ("title", "author", "language", "url", "license")


def convert_fields(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the `Document` values of the attribution columns and of `metadata`.

    Null fields are omitted. A field that does not fit its column stays in `metadata`.
    """
    columns: dict[str, str | None] = {}
    metadata = {}
    for name, value in fields.items():
        if name in ATTRIBUTION_FIELDS and (text := _format_attribution(value)) is not None:
            columns[name] = text
        elif value is not None:
            metadata[name] = value
    # Dolma and datatrove nest the attribution under "metadata", and HPLT names the URL "u".
    if isinstance(nested := metadata.get("metadata"), dict):
        for name in ATTRIBUTION_FIELDS:
            columns[name] = columns.get(name) or _format_attribution(nested.get(name))
    if isinstance(url := metadata.get("u"), str) and url.startswith(("http://", "https://")):
        columns["url"] = columns.get("url") or replace_surrogates(url)
    return columns | {
        "title": columns.get("title") or "",
        "metadata": _format_json(metadata) if metadata else None,
    }


def replace_surrogates(text: str) -> str:
    """Replace lone surrogates with U+FFFD. JSON can escape them, but UTF-8 cannot encode them."""
    if not text.isascii():
        try:
            text.encode("utf-16")
        except UnicodeEncodeError:
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _format_attribution(value: object) -> str | None:
    """Format a scalar or a list of scalars; return None for any other value."""
    values = value if isinstance(value, list) else [value]
    if values and all(isinstance(item, str | int | float) for item in values):
        return replace_surrogates("; ".join(map(str, values)))
    return None


def _format_other_type(value: object) -> str | None:
    if isinstance(value, bytes):
        return None
    return value.isoformat() if isinstance(value, date | time) else str(value)


_encode_json = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, default=_format_other_type
).encode


def _format_json(metadata: dict[str, Any]) -> str:
    try:
        return replace_surrogates(_encode_json(metadata))
    except ValueError:  # NaN and infinities are not valid JSON, so they become null
        lenient_json = json.dumps(metadata, default=_format_other_type)
        return _format_json(json.loads(lenient_json, parse_constant=lambda _: None))
