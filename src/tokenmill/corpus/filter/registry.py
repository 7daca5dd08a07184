"""The registry of filters, built-in and from plugins, by drop reason."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tokenmill.extension.document import Document
from tokenmill.extension.loader import (
    Plugin,
    PluginError,
    add_registration,
    get_loading_plugin,
    validate_name,
)
from tokenmill.extension.settings import prepare_settings_class
from tokenmill.settings import SettingError, Settings


@dataclass(frozen=True, kw_only=True)
class DocumentFilter(Settings):
    """The base class of a plugin's filter. Annotated class attributes are its settings."""

    def should_keep(self, document: Document) -> bool:
        """Return False to drop `document`. The result must not depend on other documents."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class FilterKind:
    """A registered filter."""

    #: The name of the drop reason; a built-in filter may record several.
    name: str
    #: "module:function", imported on use. It takes a `FilterBatch`, the settings and this kind.
    apply: str
    #: A plugin's class. The settings of the built-in filters are in `FilterSettings`.
    filter_class: type[DocumentFilter] | None = None
    plugin_file: Path | None = None


_MODULE = "tokenmill.corpus.filter.filters"
_WEB_MODULE = "tokenmill.corpus.filter.quality.filters"
_TEXT_QUALITY = FilterKind(name="not_text", apply=f"{_MODULE}:apply_text_quality_filter")

#: The built-in filters run in this order, and before those of plugins.
FILTER_KINDS = {
    "site_lines": FilterKind(name="site_lines", apply=f"{_WEB_MODULE}:apply_site_line_removal"),
    "repair": FilterKind(name="repair", apply="tokenmill.corpus.filter.rewriting:apply_repair"),
    "mask": FilterKind(name="mask", apply="tokenmill.corpus.filter.rewriting:apply_masking"),
    "not_text": _TEXT_QUALITY,
    "too_short": _TEXT_QUALITY,
    "blocked_url": FilterKind(name="blocked_url", apply=f"{_WEB_MODULE}:apply_blocklist"),
    "other_language": FilterKind(name="other_language", apply=f"{_MODULE}:apply_language_filter"),
    "quality": FilterKind(name="quality", apply=f"{_WEB_MODULE}:apply_quality_filter"),
}


def register_filter[F: DocumentFilter](
    name: str, *, data_files: Iterable[str] = ()
) -> Callable[[type[F]], type[F]]:
    """Register a `DocumentFilter` subclass. `name` is its key in params.yaml and its drop reason.

    `data_files` are the files that it reads, relative to the plugin; editing one reruns the filter.
    """
    validate_name(name)

    def register_class(filter_class: type[F]) -> type[F]:
        if not (isinstance(filter_class, type) and issubclass(filter_class, DocumentFilter)):
            raise PluginError(f"filter {name!r} must be a subclass of DocumentFilter")
        if filter_class.should_keep is DocumentFilter.should_keep:
            raise PluginError(f"filter {name!r} must define should_keep(self, document)")
        prepare_settings_class(filter_class)
        if plugin := get_loading_plugin():
            kind = FilterKind(
                name=name,
                apply=f"{_MODULE}:apply_plugin_filter",
                filter_class=filter_class,
                plugin_file=plugin.path,
            )
            add_registration(plugin, FILTER_KINDS, name, kind, data_files)
            plugin.filters.append(name)
        return filter_class

    return register_class


def resolve_extra_filters(extra: dict[str, Any], plugins: Sequence[Plugin]) -> dict[str, Any]:
    """Validate `extra`. Return, for each filter of `plugins`, all its settings, or False if off."""
    names = [name for plugin in plugins for name in plugin.filters]
    if not (names or extra):
        return {}
    from tokenmill.settings_parser import parse_settings, prefix_errors, reject_unknown_keys

    resolved: dict[str, Any] = {}
    with prefix_errors("extra"):
        if not names:
            problem = "no plugin registers a filter; list its file under `plugins` (--plugin)"
            raise SettingError(next(iter(extra)), problem)
        reject_unknown_keys(extra, names)
        for name in names:
            # `--config` passes booleans as strings.
            values, filter_class = extra.get(name), FILTER_KINDS[name].filter_class
            assert filter_class
            with prefix_errors(name):
                if values is False or values in ("false", "False"):
                    resolved[name] = False
                else:
                    values = None if values is True or values in ("true", "True") else values
                    resolved[name] = asdict(parse_settings(filter_class, values))
    return resolved
