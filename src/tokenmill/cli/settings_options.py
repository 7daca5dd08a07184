"""CLI options generated from a settings class: the inverse of `settings.format_options`."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

import click

from tokenmill.settings import SettingError, Settings, SettingSpec, get_setting_specs

Command = Callable[..., Any]

_PAIR = re.compile(r'(?:("(?:[^"\\]|\\.)*")|([^=]*))=(.*)', re.DOTALL)


def add_settings_options(
    settings_class: type[Settings], parameter: str = "settings"
) -> Callable[[Command], Command]:
    """Add an option for each field, and pass the command an instance as `parameter`."""
    specs = get_setting_specs(settings_class)

    def decorate_command(command: Command) -> Command:
        @wraps(command)
        def call_with_settings(**arguments: Any) -> Any:
            values = {
                spec.name: _convert_value(
                    spec,
                    arguments.pop(f"{parameter}_{spec.name}"),
                    is_cleared=arguments.pop(f"{parameter}_{spec.name}__clear", False),
                )
                for spec in specs
            }
            return command(**arguments, **{parameter: settings_class(**values)})

        for spec in reversed(specs):
            name = f"{parameter}_{spec.name}"
            if _needs_clear_option(settings_class, spec):
                effect = "an empty list" if spec.container else "no value"
                description = f"Use {effect} instead of the default of {spec.flag}."
                click.option(spec.clear_flag, f"{name}__clear", is_flag=True, help=description)(
                    call_with_settings
                )
            _create_option(spec, name)(call_with_settings)
        return call_with_settings

    return decorate_command


def _create_option(spec: SettingSpec, name: str) -> Callable[[Command], Command]:
    flag = spec.flag
    attributes: dict[str, Any] = {
        "type": click.Choice(spec.choices) if spec.choices else spec.value_type,
        "default": spec.option_default,
        "show_default": spec.option_default not in ("", {}),
        "metavar": spec.metavar,
        "multiple": bool(spec.container),
        "help": spec.description + (" Repeatable." if spec.container else ""),
    }
    if spec.container is dict:
        attributes |= {"type": str, "default": (), "metavar": spec.metavar or "KEY=VALUE"}
    elif spec.value_type is bool and not spec.container:
        flag += f"/{spec.clear_flag}"
    return click.option(flag, name, **attributes)


def _needs_clear_option(settings_class: type[Settings], spec: SettingSpec) -> bool:
    """Return whether None or an empty container is valid for `spec`, and is not its default."""
    cleared_value = spec.container() if spec.container else None
    if not (spec.container or spec.nullable) or spec.option_default == cleared_value:
        return False
    try:
        replace(settings_class(), **{spec.name: cleared_value})
    except SettingError:
        return False
    return True


def _convert_value(spec: SettingSpec, value: Any, *, is_cleared: bool) -> Any:
    """Convert the `value` that click parsed to the field's type."""
    if spec.container is dict:
        value = dict(_parse_pair(spec, pair) for pair in value) or dict(spec.option_default)
    elif spec.container:
        value = spec.container(value)
    if is_cleared:
        if value != spec.option_default:
            raise click.UsageError(f"{spec.flag} and {spec.clear_flag} are mutually exclusive")
        return spec.container() if spec.container else None
    return spec.parse_option(value) if spec.parse_option else value


def _parse_pair(spec: SettingSpec, pair: str) -> tuple[str, Any]:
    """Parse KEY=VALUE. KEY may be a JSON string; a VALUE that is not a scalar is JSON."""
    parse_value = spec.value_type if spec.value_type in (str, int, float) else json.loads
    try:
        if match := _PAIR.fullmatch(pair):
            quoted_key, key, value = match.groups()
            return json.loads(quoted_key) if quoted_key else key, parse_value(value)
    except ValueError:
        pass
    message = f"expected {spec.metavar or 'KEY=VALUE'}, got {pair!r}"
    raise click.BadParameter(message, param_hint=repr(spec.flag))
