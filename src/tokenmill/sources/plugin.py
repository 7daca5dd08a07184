"""Extraction for a plugin's source kind: ids, parts, counters and worker processes."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import Any

from tokenmill.documents.ids import get_original_id
from tokenmill.documents.schema import Document, make_document_id
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter, create_documents_directory
from tokenmill.extension import document as plugin_document
from tokenmill.extension.loader import PLUGIN_EXCEPTIONS, PluginError, load_plugins
from tokenmill.settings import Settings
from tokenmill.sources.registry import SOURCE_KINDS, get_source_kind
from tokenmill.utils.input_files import InputFile, find_inputs
from tokenmill.utils.parallel import group_by_size, map_processes
from tokenmill.utils.progress import report_progress

#: Input bytes per part. A file is never divided between parts.
PART_BYTES = 8 << 20


def extract_plugin_source(
    inputs: Sequence[Path | InputFile],
    output_directory: Path,
    settings: Settings,
    *,
    source: str,
    worker_count: int | None = None,
) -> StageStats:
    """Write the documents that the plugin yields. `settings` is of its kind's `settings_class`."""
    kind = get_source_kind(settings)
    assert kind.plugin_file
    files = find_inputs(inputs, kind.files)
    sizes = {file: file.path.stat().st_size for file in files}
    parts = list(group_by_size(files, sizes.__getitem__, PART_BYTES))
    part_sizes = [sum(sizes[file] for file in part) for part in parts]
    with create_documents_directory(output_directory, (file.path for file in files)) as directory:
        # A spawned worker cannot unpickle a plugin's classes, so it gets names and plain values.
        arguments = kind.plugin_file, kind.name, asdict(settings), source, directory
        write_part = partial(_write_part, *arguments)
        results = map_processes(write_part, enumerate(parts), worker_count if parts[1:] else 1)
        stats = StageStats.merge_all(report_progress(f"extract {source}", results, part_sizes))
        stats.save(directory)
    return stats


def _write_part(
    plugin_file: Path,
    kind_name: str,
    values: dict[str, Any],
    source: str,
    directory: Path,
    task: tuple[int, list[InputFile]],
) -> StageStats:
    load_plugins([plugin_file])
    settings = SOURCE_KINDS[kind_name].settings_class(**values)
    index, files = task
    with PartWriter(directory, index) as writer:
        for file in files:
            for document in _read_documents(file, settings, source):
                if document.text and not document.text.isspace():
                    writer.write_document(document)
                else:
                    writer.drop_document(document, "empty")
    return writer.stats


def _read_documents(file: InputFile, settings: Settings, source: str) -> Iterator[Document]:
    """Yield the plugin's documents of `file` with their ids, and attribute its errors."""
    kind = get_source_kind(settings)
    assert kind.read_documents
    assert kind.plugin_file
    document_number = 1
    try:
        has_settings = len(signature(kind.read_documents).parameters) == 2
        items = kind.read_documents(file, settings) if has_settings else kind.read_documents(file)
        if items is None or isinstance(items, str | bytes | Mapping | plugin_document.Document):
            raise PluginError(f"the function must yield documents, but returned {items!r:.80}")
        for item in items:
            document = _convert_document(item, source, file.origin, document_number)
            yield document._replace(kind=kind.name)
            document_number += 1
    except PLUGIN_EXCEPTIONS as error:
        [plugin] = load_plugins([kind.plugin_file])
        action = f"source kind {kind.name!r} failed on document {document_number} of {file.origin}"
        raise plugin.create_error(action, error, kind.read_documents) from error


def _convert_document(item: object, source: str, origin: str, document_number: int) -> Document:
    """Validate a yielded `item`, and return it as a stored document."""
    if isinstance(item, str):
        item = plugin_document.Document(item)
    if not isinstance(item, plugin_document.Document):
        raise PluginError(f"expected a Document or a str, got {item!r:.80}")
    if item.id or item.source or item.origin:
        raise PluginError("id, source and origin are assigned by tokenmill; leave them unset")
    values = {name: getattr(item, name) for name in plugin_document.FIELD_NAMES}
    if not isinstance(item.metadata, dict):
        raise PluginError(f"Document.metadata must be a dict, not {item.metadata!r:.80}")
    metadata = json.dumps(item.metadata, ensure_ascii=False, allow_nan=False)
    values["metadata"] = metadata if item.metadata else None
    for name, value in values.items():
        if isinstance(value, str):
            value.encode()  # raises for a lone surrogate, which Parquet cannot store
        elif value is not None or name == "text":
            raise PluginError(f"Document.{name} must be a str, not {value!r:.80}")
    document_id = make_document_id(source, f"{origin}#{document_number}", item.text)
    title = item.title or Path(origin).stem
    values.update(id=document_id, source=source, origin=origin, title=title)
    return Document(**values)


def read_raw_file(
    file: InputFile, documents: list[Document], settings: Settings
) -> Iterator[dict[str, str]]:
    """Yield the text of a UTF-8 `file` that holds one document; others have no raw form."""
    extracted = list(islice(_read_documents(file, settings, documents[0].source), 2))
    if len(extracted) == 1:
        with suppress(UnicodeDecodeError):
            text = file.path.read_text("utf-8-sig")
            yield {
                document.id: text
                for document in documents
                if get_original_id(document.id) == extracted[0].id
            }
