"""Masking of every column of a table of documents or drop records."""

import re
from collections import Counter, defaultdict
from functools import partial

import pyarrow as pa

from tokenmill.masking.columns import mask_column
from tokenmill.masking.fields import FieldFunction, map_id, map_json
from tokenmill.masking.strings import Item
from tokenmill.utils.string_array import replace_values

_PLAIN_COLUMNS = ("origin", "title", "text", "author", "language", "url", "license")
_FIELD_MAPPERS = {"id": map_id, "metadata": map_json}
# A shorter token may be another number than the item that it equals.
_TOKEN = re.compile(r"(?<![0-9A-Za-z])[0-9A-Za-z]{8,}+")
# A substring search for each of this many tokens is faster than a lookup of each word.
_MAX_SEARCHED_TOKENS = 20
_PUNCTUATION = re.compile(r"[\W_]+")


def mask_table(table: pa.Table, languages: tuple[str, ...], counts: Counter[str]) -> pa.Table:
    """Return `table` masked, and add the number of replacements to `counts`, by kind.

    A number that is recognized once is also replaced where it has no label, as in the row's URL.
    """
    names = [name for name in (*_PLAIN_COLUMNS, *_FIELD_MAPPERS) if name in table.column_names]
    items = defaultdict[int, list[Item]](list)
    changes: dict[str, dict[int, str]] = {}
    for name in names:
        mask_values = partial(_mask_fields, name) if name in _FIELD_MAPPERS else _mask_strings
        changes[name] = mask_values(table[name], languages, items)
    for row, row_items in items.items():
        counts.update(item.kind for item in row_items)
        replace_tokens = _create_token_replacer(row_items, counts)
        for name in names:
            if value := changes[name].get(row) or table[name][row].as_py():
                mapper = _FIELD_MAPPERS.get(name)
                value = mapper(value, replace_tokens) if mapper else replace_tokens("", value)
                changes[name][row] = value
    for name in names:
        table = replace_values(table, name, changes[name])
    return table


def _mask_strings(
    column: pa.ChunkedArray, languages: tuple[str, ...], items: dict[int, list[Item]]
) -> dict[int, str]:
    """Return the values that change and add their items to `items`, both by row."""
    results = mask_column(column, languages)
    for row, masked in results.items():
        items[row] += masked.items
    return {row: masked.text for row, masked in results.items()}


def _mask_fields(
    name: str, column: pa.ChunkedArray, languages: tuple[str, ...], items: dict[int, list[Item]]
) -> dict[int, str]:
    """As `_mask_strings`, for a column whose values consist of fields."""
    map_fields, values = _FIELD_MAPPERS[name], column.to_pylist()
    fields: list[tuple[int, str, str]] = []
    replacements = defaultdict[int, dict[tuple[str, str], str]](dict)

    def record_field(row: int, label: str, field: str) -> str:
        fields.append((row, label, field))
        return field

    def replace_field(row: int, label: str, field: str) -> str:
        return replacements[row].get((label, field), field)

    for row, value in enumerate(values):
        if value:
            map_fields(value, partial(record_field, row))
    strings = pa.array([label + field for _, label, field in fields], pa.string())
    for index, masked in mask_column(strings, languages).items():
        row, label, field = fields[index]
        replacements[row][label, field] = masked.text.removeprefix(label)
        items[row] += masked.items
    return {row: map_fields(values[row], partial(replace_field, row)) for row in replacements}


def _create_token_replacer(items: list[Item], counts: Counter[str]) -> FieldFunction:
    """Return a function that replaces `items` where they are written without punctuation."""
    by_token = {_PUNCTUATION.sub("", item.original).upper(): item for item in items}
    encoded_tokens = [token.encode() for token in by_token]

    def replace_token(match: re.Match[str]) -> str:
        if item := by_token.get(match[0].upper()):
            counts[item.kind] += 1
        return item.replacement if item else match[0]

    def replace_tokens(_: str, field: str) -> str:
        uppercase = field.encode(errors="replace").upper()
        if len(by_token) > _MAX_SEARCHED_TOKENS or any(
            each in uppercase for each in encoded_tokens
        ):
            return _TOKEN.sub(replace_token, field)
        return field

    return replace_tokens
