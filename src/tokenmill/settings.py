"""The base class of every stage's settings, and the declaration of one setting.

A dataclass field holds a setting's type, range, default, description and CLI flag. The commands,
params.yaml and docs/parameters.md are derived from it. Settings validate themselves with the
standard library alone, so `bench-embed` needs no validation library.
"""

import json
import math
from collections.abc import Callable, Iterable
from copy import deepcopy
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from tokenmill.errors import TokenmillError


class SettingError(TokenmillError, ValueError):
    """The setting `name` has an invalid value."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(name, problem)
        self.name, self.problem = name, problem

    def __str__(self) -> str:
        return f"{self.name}: {self.problem}" if self.name else self.problem


@dataclass(frozen=True)
class Range:
    """Inclusive bounds of a number, used as `Annotated[int, Range(1)]`."""

    low: float
    high: float = math.inf

    def check_value(self, name: str, value: float) -> None:
        if value > self.high:
            raise SettingError(name, f"{value} is too large; the largest valid is {self.high}")
        if not value >= self.low:  # also rejects NaN
            raise SettingError(name, f"{value} is too small; the smallest valid is {self.low}")


def setting[T](
    default: T,
    description: str,
    *,
    flag: str | None = None,
    metavar: str | None = None,
    parse_option: Callable[[T], T] | None = None,
    option_default: T | None = None,
) -> T:
    """Declare a dataclass field with a `description`, and configure its CLI option.

    `flag` defaults to the field's name with dashes, and `metavar` to the type's name.
    `parse_option` converts the option's value to the field's. `option_default` replaces `default`
    on the command line.
    """
    metadata = {
        "description": description,
        "flag": flag,
        "metavar": metavar,
        "parse_option": parse_option,
        "option_default": option_default,
    }
    if isinstance(default, dict | list):
        return field(default_factory=lambda: deepcopy(default), metadata=metadata)
    return field(default=default, metadata=metadata)


@dataclass(frozen=True, kw_only=True)
class SettingSpec:
    """A field's declaration, with its annotation decomposed."""

    name: str
    default: Any
    description: str
    flag: str
    metavar: str | None
    parse_option: Callable[[Any], Any] | None
    option_default: Any
    #: `tuple`, `list` or `dict`; None for a scalar.
    container: type | None = None
    #: The type of the scalar, or of the container's values.
    value_type: Any = None
    nullable: bool = False
    choices: tuple[Any, ...] = ()
    range: Range | None = None

    @property
    def clear_flag(self) -> str:
        """The flag that sets a bool to False, a container to empty, and any other type to None."""
        name = self.flag[2:] if self.value_type is bool else self.name.replace("_", "-")
        return f"--no-{name}"

    def get_scalars(self, value: Any) -> Iterable[Any]:
        """Return the scalars in `value`, a value of this setting."""
        if value is None and self.nullable:
            return ()
        if self.container is dict:
            return tuple(value.values())
        return tuple(value) if self.container else (value,)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Validates `Range` and `Literal` fields. A subclass adds checks in `__post_init__`."""

    def __post_init__(self) -> None:
        for spec in get_setting_specs(type(self)):
            if spec.choices or spec.range:
                for value in spec.get_scalars(getattr(self, spec.name)):
                    if spec.range:
                        spec.range.check_value(spec.name, value)
                    elif value not in spec.choices:
                        raise SettingError(spec.name, format_invalid_choice(value, spec.choices))


def get_setting_specs(settings_class: type[Settings]) -> tuple[SettingSpec, ...]:
    """Return a spec for each field of `settings_class`, in declaration order."""
    annotations = get_type_hints(settings_class, include_extras=True)
    specs = []
    for dataclass_field in fields(settings_class):
        factory, metadata = dataclass_field.default_factory, dataclass_field.metadata
        default = factory() if callable(factory) else dataclass_field.default
        option_default = metadata.get("option_default")
        specs.append(
            SettingSpec(
                name=dataclass_field.name,
                default=default,
                description=metadata.get("description", ""),
                flag=metadata.get("flag") or f"--{dataclass_field.name.replace('_', '-')}",
                metavar=metadata.get("metavar"),
                parse_option=metadata.get("parse_option"),
                option_default=default if option_default is None else option_default,
                **_parse_annotation(annotations[dataclass_field.name]),
            )
        )
    return tuple(specs)


def _parse_annotation(annotation: Any) -> dict[str, Any]:
    """Return the attributes of `SettingSpec` that `annotation` determines."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    non_null = tuple(argument for argument in arguments if argument not in (None, NoneType))
    if origin is Annotated:
        bounds = next((argument for argument in arguments if isinstance(argument, Range)), None)
        return _parse_annotation(arguments[0]) | {"range": bounds}
    if origin in (Union, UnionType) and len(non_null) == 1:
        return _parse_annotation(non_null[0]) | {"nullable": True}
    if origin is Literal:
        return {"value_type": type(non_null[0]), "choices": non_null, "nullable": None in arguments}
    if origin is list or (origin is tuple and arguments[1:] == (...,)):
        value_annotation = arguments[0]
    elif origin is dict and arguments[0] is str:
        value_annotation = arguments[1]
    else:
        return {"value_type": annotation}
    attributes = _parse_annotation(value_annotation)
    if "container" in attributes or attributes.get("nullable"):
        attributes = {"value_type": value_annotation}
    return attributes | {"container": origin}


def format_options(settings: Settings) -> list[str]:
    """Return the arguments that reproduce `settings` in its stage's command, without defaults.

    Each is one word, `--flag=value`, so a value may begin with a dash. They are not shell-quoted.
    """
    arguments = []
    for spec in get_setting_specs(type(settings)):
        value = getattr(settings, spec.name)
        if value == spec.option_default:
            continue
        if value is True:
            arguments.append(spec.flag)
        elif value is None or value is False or (spec.container and not value):
            arguments.append(spec.clear_flag)
        elif spec.container is dict:
            arguments += (f"{spec.flag}={_format_pair(spec, *pair)}" for pair in value.items())
        else:
            arguments += (f"{spec.flag}={scalar}" for scalar in spec.get_scalars(value))
    return arguments


def _format_pair(spec: SettingSpec, key: str, value: Any) -> str:
    """Return KEY=VALUE. A key that contains `=` or `"` is written as a JSON string."""
    if "=" in key or '"' in key:
        key = json.dumps(key, ensure_ascii=False)
    if spec.value_type not in (str, int, float):
        value = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return f"{key}={value}"


def format_invalid_choice(value: object, choices: Iterable[object]) -> str:
    """Return the error message for a `value` that is not in `choices`, with the closest match."""
    names = [str(choice) for choice in choices]
    matches = get_close_matches(str(value), names, n=1, cutoff=0)
    if not matches:
        return f"{value!r} is not valid, and there is nothing to choose from"
    return f"{value!r} is not valid; did you mean {matches[0]!r}? (one of: {', '.join(names)})"
