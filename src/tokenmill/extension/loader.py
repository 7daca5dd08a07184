"""Plugin files, the registries that they add to, and the attribution of their errors."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from traceback import extract_tb
from typing import Any

from tokenmill.errors import TokenmillError
from tokenmill.extension.imports import find_imported_files, import_file
from tokenmill.utils.formatting import escape_line

#: Anything that plugin code raises, `sys.exit()` included; KeyboardInterrupt is not a failure.
PLUGIN_EXCEPTIONS = (Exception, SystemExit)


class PluginError(TokenmillError):
    """A plugin is invalid or has failed."""


@dataclass
class Plugin:
    """A loaded plugin file. All paths are absolute."""

    path: Path
    #: The names that it registered, in order.
    filters: list[str] = field(default_factory=list)
    source_kinds: list[str] = field(default_factory=list)
    #: `path`, the local modules that it imports, and its `data_files`: all that a job key covers.
    local_files: set[Path] = field(default_factory=set)
    module_names: list[str] = field(default_factory=list)

    def create_error(
        self, action: str, cause: BaseException, function: object = None
    ) -> PluginError:
        """Return an error that names the innermost local frame of `cause`, or else `function`."""
        code = getattr(function, "__code__", None)
        locations = [(Path(code.co_filename), code.co_firstlineno)] if code else []
        locations += (
            (Path(frame.filename), frame.lineno) for frame in extract_tb(cause.__traceback__)
        )
        if isinstance(cause, SyntaxError) and cause.filename:
            locations.append((Path(cause.filename), cause.lineno))
        local_locations = [location for location in locations if location[0] in self.local_files]
        file, line_number = local_locations[-1] if local_locations else (self.path, None)
        location = _format_path(file) + (f":{line_number}" if line_number else "")
        if file != self.path:
            location += f" (imported by {_format_path(self.path)})"
        prefix = "" if isinstance(cause, TokenmillError) else f"{type(cause).__name__}: "
        return PluginError(escape_line(f"{location}: {action}: {prefix}{cause}"))


_plugins: dict[Path, Plugin] = {}
_loading: list[Plugin] = []
#: For each name that a plugin registered: the plugin, and the registry that holds the name.
_registrations: list[tuple[Plugin, dict[str, Any], str]] = []


def load_plugins(paths: Iterable[Path | str], *, exclusive: bool = False) -> list[Plugin]:
    """Import each file of `paths` once per process, and return their records in that order.

    With `exclusive`, plugins that were loaded for another project are unloaded first.
    """
    files = list(dict.fromkeys(Path(path).expanduser().resolve() for path in paths))
    if exclusive and files != list(_plugins):
        for plugin in list(_plugins.values()):
            _unload_plugin(plugin)
    return [_plugins.get(file) or _load_plugin(file) for file in files]


def _load_plugin(path: Path) -> Plugin:
    if path.suffix != ".py" or not path.is_file():
        problem = "a plugin must be a .py file" if path.exists() else "no such plugin file"
        raise PluginError(f"{_format_path(path)}: {problem}")
    plugin = _plugins[path] = Plugin(path, local_files=find_imported_files(path))
    _loading.append(plugin)
    try:
        modules = import_file(path)
    except PLUGIN_EXCEPTIONS as error:
        _unload_plugin(plugin)
        raise plugin.create_error("cannot load the plugin", error) from error
    finally:
        _loading.pop()
    plugin.module_names += modules
    plugin.local_files.update(modules.values())
    return plugin


def _unload_plugin(plugin: Plugin) -> None:
    for owner, registry, name in _registrations:
        if owner is plugin:
            del registry[name]
    _registrations[:] = [entry for entry in _registrations if entry[0] is not plugin]
    for name in plugin.module_names:
        sys.modules.pop(name, None)
    del _plugins[plugin.path]
    if str(plugin.path.parent) in sys.path:
        sys.path.remove(str(plugin.path.parent))


def get_loading_plugin() -> Plugin | None:
    """Return the plugin whose file is being executed; None under a plain import, as in a test."""
    return _loading[-1] if _loading else None


def add_registration(
    plugin: Plugin, registry: dict[str, Any], name: str, entry: object, data_files: Iterable[str]
) -> None:
    """Add `entry` to `registry`, and `data_files` (relative to the plugin) to its local files."""
    if name in registry:
        owner = registry[name].plugin_file
        problem = f"registered by {_format_path(owner)}" if owner else "built in"
        raise PluginError(f"the name {name!r} is already {problem}")
    for data_file in [data_files] if isinstance(data_files, str) else data_files:
        if not (file := plugin.path.parent / data_file).is_file():
            raise PluginError(f"data_files: no such file: {_format_path(file)}")
        plugin.local_files.add(file)
    registry[name] = entry
    _registrations.append((plugin, registry, name))


def validate_name(name: object) -> None:
    """Reject a `name` that is unsafe in a command, and a decorator that lacks its arguments."""
    if not isinstance(name, str):
        raise PluginError('the decorator needs a name, as in @register_filter("my_name")')
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,63}", name):
        raise PluginError(f"{name!r} must be a letter and up to 63 letters, digits, - and _")


def _format_path(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
