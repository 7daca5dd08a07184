"""Validation of the settings classes that plugins declare."""

from dataclasses import MISSING, dataclass

from tokenmill.extension.loader import PluginError
from tokenmill.settings import Settings, get_setting_specs

_SUPPORTED_TYPES = (
    "bool, int, float, str, a Literal, one of these | None, list[...] or dict[str, ...]"
)


def prepare_settings_class(settings_class: type[Settings]) -> None:
    """Make `settings_class` a dataclass if it is not one, and check that options can express it."""
    for base in reversed(settings_class.__mro__):
        if issubclass(base, Settings) and "__dataclass_fields__" not in vars(base):
            dataclass(frozen=True, kw_only=True)(base)
    for spec in get_setting_specs(settings_class):
        name = f"{settings_class.__name__}.{spec.name}"
        if spec.default is MISSING:
            raise PluginError(f"{name} needs a default value")
        if spec.value_type not in (bool, int, float, str) or (spec.container and spec.nullable):
            raise PluginError(f"{name} has an unsupported type; use {_SUPPORTED_TYPES}")
        if spec.value_type is bool and spec.nullable and spec.default is not None:
            raise PluginError(f"{name} is an optional bool, so its default must be None")
        if spec.container and not isinstance(spec.default, spec.container):
            raise PluginError(f"{name} needs a {spec.container.__name__} as its default")
    settings_class()  # validates the defaults
