"""Settings from YAML or JSON values, validated by pydantic."""

import datetime
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tokenmill.settings import (
    SettingError,
    Settings,
    SettingSpec,
    format_invalid_choice,
    get_setting_specs,
)

#: A number whose `.` or `,` may be a thousands separator, such as 500.000.
GROUPED_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")


@contextmanager
def prefix_errors(key: str) -> Iterator[None]:
    """Qualify the name in a `SettingError` with the enclosing `key`."""
    try:
        yield
    except SettingError as error:
        raise SettingError(f"{key}.{error.name}" if error.name else key, error.problem) from None


def parse_mapping(values: object) -> dict[str, Any]:
    """Return `values` with string keys; None is an empty mapping."""
    if values is not None and not isinstance(values, Mapping):
        raise SettingError("", f"expected keys and values, got {values!r}")
    return {str(key): value for key, value in (values or {}).items()}


def reject_unknown_keys(values: Iterable[str], known_keys: list[str]) -> None:
    for key in values:
        if key not in known_keys:
            raise SettingError(key, f"the key {format_invalid_choice(key, known_keys)}")


def list_keys(*settings_classes: type[Settings]) -> list[str]:
    return [spec.name for cls in settings_classes for spec in get_setting_specs(cls)]


def parse_settings[S: Settings](
    settings_class: type[S], values: object, other_keys: Iterable[str] = ()
) -> S:
    """Validate the mapping `values`, which may also have `other_keys`.

    Strings are converted to the fields' types, since `--config` passes numbers as strings.
    """
    mapping, specs = parse_mapping(values), get_setting_specs(settings_class)
    reject_unknown_keys(mapping, [*other_keys, *list_keys(settings_class)])
    arguments = {s.name: _normalize_value(s, mapping[s.name]) for s in specs if s.name in mapping}
    try:
        return TypeAdapter(settings_class).validate_python(arguments)
    except ValidationError as error:
        details = error.errors()[0]
    if isinstance(cause := details.get("ctx", {}).get("error"), SettingError):
        raise cause
    name = str(details["loc"][0]) if details["loc"] else ""
    if choices := next((spec.choices for spec in specs if spec.name == name), ()):
        raise SettingError(name, format_invalid_choice(details["input"], choices))
    raise SettingError(
        name, str(cause or f"{details['input']!r} is not valid; {details['msg'].lower()}")
    )


def _normalize_value(spec: SettingSpec, value: Any) -> Any:
    """Accept None for an empty container, and a scalar for a list of one element."""
    if spec.container is dict:
        with prefix_errors(spec.name):
            mapping = parse_mapping(value)
        return {key: _normalize_scalar(spec, item) for key, item in mapping.items()}
    if spec.container:
        items = value if isinstance(value, list | tuple) else [] if value is None else [value]
        return [_normalize_scalar(spec, item) for item in items]
    return _normalize_scalar(spec, value)


def _normalize_scalar(spec: SettingSpec, value: Any) -> Any:
    if spec.value_type is str and type(value) in (int, float, datetime.date):
        return str(value)
    if spec.value_type in (int, float):
        if isinstance(value, bool):
            raise SettingError(spec.name, f"{value} is not valid; expected a number")
        if isinstance(value, str) and GROUPED_NUMBER.fullmatch(value):
            return _parse_grouped_number(spec, value)
    return value


def _parse_grouped_number(spec: SettingSpec, text: str) -> float:
    """Accept `text` as a decimal only if its reading with thousands separators is out of range."""
    integer = int(re.sub("[.,]", "", text))
    integer_part, fraction, *other_groups = re.split("[.,]", text)
    if other_groups:
        raise SettingError(spec.name, f"{text} has thousands separators; write {integer}")
    if "." in text and spec.range and not spec.range.low <= integer <= spec.range.high:
        return float(text)
    # A decimal with exactly three fractional digits needs a fourth to be unambiguous.
    decimal = f"{integer_part}.{fraction}".rstrip("0").rstrip(".") + "0" * (fraction[-1] != "0")
    problem = f"{text} is ambiguous, as {text[-4]!r} may be a thousands or a decimal separator"
    alternative = f" or {decimal}" if spec.value_type is float or "." not in decimal else ""
    raise SettingError(spec.name, f"{problem}; write {integer}{alternative}")
