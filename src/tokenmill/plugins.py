"""The interface for plugins: Python files that add document filters and source kinds.

docs/extending.md has examples.
"""

from tokenmill.corpus.filter.registry import DocumentFilter, register_filter
from tokenmill.extension.document import Document
from tokenmill.extension.loader import Plugin, PluginError, load_plugins
from tokenmill.settings import Range, SettingError, Settings, setting
from tokenmill.sources.registry import register_source
from tokenmill.utils.input_files import InputFile

__all__ = [
    "Document",
    "DocumentFilter",
    "InputFile",
    "Plugin",
    "PluginError",
    "Range",
    "SettingError",
    "Settings",
    "load_plugins",
    "register_filter",
    "register_source",
    "setting",
]
