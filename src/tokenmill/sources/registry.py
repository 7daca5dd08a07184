"""The registry of source kinds, built-in and from plugins."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, make_dataclass
from inspect import getdoc, signature
from pathlib import Path
from typing import Any, get_type_hints

from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.extension.loader import (
    PluginError,
    add_registration,
    get_loading_plugin,
    validate_name,
)
from tokenmill.extension.settings import prepare_settings_class
from tokenmill.fetch.settings import BookDownload, DatasetDownload, Download, DumpDownload
from tokenmill.settings import Settings, get_setting_specs
from tokenmill.sources.gutenberg.settings import BOOK_FILES, GutenbergSettings
from tokenmill.sources.web.settings import WEB_FILES, WebSettings
from tokenmill.sources.wikipedia.settings import DUMP_FILES, WikipediaSettings
from tokenmill.utils.input_files import FileKind

#: A source's own keys in params.yaml, and the options of `tokenmill extract`.
RESERVED_NAMES = (
    *("kind", "paths", "download", "filter", "downloads", "partition", "allow-empty"),
    *("weight", "max-mb", "out", "source", "plugin", "jobs", "stamp", "help"),
)


@dataclass(frozen=True, kw_only=True)
class SourceKind:
    """A format of input files, and the code that turns them into documents."""

    name: str
    #: The help text of `tokenmill extract NAME`.
    description: str
    files: FileKind
    #: No two kinds have the same class.
    settings_class: type[Settings]
    download_class: type[Download] = Download
    #: "module:function", imported on use: (inputs, output_directory, settings, *, source,
    #: worker_count) -> StageStats.
    extract: str
    #: "module:function": (file, documents, settings) -> iterator of {document id: raw text}.
    read_raw: str
    #: A plugin's function: (file, settings), or (file) if it has no settings.
    read_documents: Callable[..., Iterable[Any]] | None = None
    plugin_file: Path | None = None


SOURCE_KINDS = {
    kind.name: kind
    for kind in (
        SourceKind(
            name="wikipedia",
            description="MediaWiki XML dumps, plain or compressed. Give all parts together.",
            files=DUMP_FILES,
            settings_class=WikipediaSettings,
            download_class=DumpDownload,
            extract="tokenmill.sources.wikipedia.extract:extract_wikipedia",
            read_raw="tokenmill.sources.raw_lookup:read_raw_pages",
        ),
        SourceKind(
            name="gutenberg",
            description="Project Gutenberg .txt files, also compressed or in archives.",
            files=BOOK_FILES,
            settings_class=GutenbergSettings,
            download_class=BookDownload,
            extract="tokenmill.sources.gutenberg.extract:extract_gutenberg",
            read_raw="tokenmill.sources.raw_lookup:read_raw_books",
        ),
        SourceKind(
            name="text",
            description="Text, JSON Lines, CSV, Parquet and Arrow, also compressed or in archives.",
            files=TEXT_FILES,
            settings_class=TextSettings,
            download_class=DatasetDownload,
            extract="tokenmill.sources.text.extract:extract_text",
            read_raw="tokenmill.sources.text.extract:read_raw_text",
        ),
        SourceKind(
            name="web",
            description="WARC, WET, HTML and every format of `text`, filtered as web pages.",
            files=WEB_FILES,
            settings_class=WebSettings,
            download_class=DatasetDownload,
            extract="tokenmill.sources.web.extract:extract_web",
            read_raw="tokenmill.sources.web.extract:read_raw_web",
        ),
    )
}


def get_source_kind(settings: Settings) -> SourceKind:
    """Return the kind that `settings` configure."""
    [kind] = (kind for kind in SOURCE_KINDS.values() if type(settings) is kind.settings_class)
    return kind


def register_source[Reader: Callable[..., Iterable[Any]]](
    name: str, *, suffixes: Iterable[str], data_files: Iterable[str] = ()
) -> Callable[[Reader], Reader]:
    """Register a function that yields the documents of one file, as `Document`s or strings.

    It takes an `InputFile` and, optionally, a parameter annotated with a `Settings` subclass.
    `suffixes` select the files of a directory. `data_files` are other files that it reads,
    relative to the plugin; editing one reruns the extraction.
    """
    validate_name(name)
    suffixes = [suffixes] if isinstance(suffixes, str) else suffixes
    endings = tuple(f".{suffix.lower().lstrip('*.')}" for suffix in suffixes)
    if not endings:
        raise PluginError(f"source {name!r} needs at least one suffix")
    files = FileKind(f"{' or '.join(endings)} files", lambda filename: filename.endswith(endings))

    def register_function(read_documents: Reader) -> Reader:
        base_class = _get_settings_class(read_documents)
        # A subclass for each kind, so that `get_source_kind` works if two share `base_class`.
        settings_class = make_dataclass(base_class.__name__, [], bases=(base_class,), frozen=True)
        if plugin := get_loading_plugin():
            kind = SourceKind(
                name=name,
                description=getdoc(read_documents) or f"Read {files.description}.",
                files=files,
                settings_class=settings_class,
                extract="tokenmill.sources.plugin:extract_plugin_source",
                read_raw="tokenmill.sources.plugin:read_raw_file",
                read_documents=read_documents,
                plugin_file=plugin.path,
            )
            add_registration(plugin, SOURCE_KINDS, name, kind, data_files)
            plugin.source_kinds.append(name)
        return read_documents

    return register_function


def _get_settings_class(read_documents: Callable[..., object]) -> type[Settings]:
    """Return the annotation of the second parameter of `read_documents`, or else `Settings`."""
    parameters = list(signature(read_documents).parameters)
    if len(parameters) == 1:
        return Settings
    annotation = get_type_hints(read_documents).get(parameters[1]) if len(parameters) == 2 else None
    if not (isinstance(annotation, type) and issubclass(annotation, Settings)):
        raise PluginError(
            "a source function takes (file), or (file, settings: MySettings) "
            "where MySettings is a subclass of Settings"
        )
    prepare_settings_class(annotation)
    for spec in get_setting_specs(annotation):
        if spec.name in RESERVED_NAMES or spec.flag[2:] in RESERVED_NAMES:
            raise PluginError(f"{annotation.__name__}.{spec.name}: the name is reserved")
    return annotation
