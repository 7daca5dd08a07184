"""Lookup of a document's raw text in the input files that params.yaml lists."""

import math
import time
from contextlib import chdir
from pathlib import Path

from tokenmill.documents.schema import Document
from tokenmill.errors import TokenmillError
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.raw_inputs import find_raw_input
from tokenmill.pipeline.stages import STAGES
from tokenmill.sources.raw_lookup import read_raw_texts
from tokenmill.sources.registry import SOURCE_KINDS
from tokenmill.utils.input_files import InputFile

#: A dump has no index, and scanning several gigabytes takes minutes.
SEARCH_TIMEOUT_SECONDS = 2.0


def read_raw_text(project: Path, document: Document, *, disable_timeout: bool) -> str:
    """Return the raw text of `document`, or raise `TokenmillError` with the cause."""
    with chdir(project):
        if not (source := load_params().sources.get(document.source)):
            raise TokenmillError(f"params.yaml has no source {document.source!r} any more")
        download_directories = STAGES["fetch"].directory.glob(f"{document.source}*/")
        paths = [
            directory / document.origin
            for directory in download_directories
            if directory.name.split(".")[0] == document.source
        ]
        files = [InputFile(path, document.origin) for path in paths if path.is_file()]
        files += find_raw_input(f"sources.{document.source}.paths", source.paths, source.kind).files
        start_time, timeout_seconds = (
            time.monotonic(),
            math.inf if disable_timeout else SEARCH_TIMEOUT_SECONDS,
        )
        raw_texts = read_raw_texts(
            files, source.settings, [document], timeout_seconds=timeout_seconds
        )
    if raw_texts:
        return raw_texts[document.id]
    if time.monotonic() - start_time > timeout_seconds:
        raise TokenmillError(
            f"not found in {document.origin} within {timeout_seconds:g} s; --all has no timeout"
        )
    if SOURCE_KINDS[source.kind].plugin_file:
        condition = "an unchanged UTF-8 file that contains one document"
        raise TokenmillError(f"the plugin kind {source.kind!r} has a raw form only for {condition}")
    raise TokenmillError(f"{document.origin} has moved or changed since it was extracted")
