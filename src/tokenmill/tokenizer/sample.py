"""A seeded, stratified sample of a fixed size from every source.

A source's text is one byte stream, divided into equal strata, and one window is taken at a random
offset in each. So the size is exact to within a window, for any document length.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from random import Random

import numpy as np
import pyarrow as pa

from tokenmill.documents.stats import STATS_FILE, StageStats
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.documents.text_input.tables import read_inputs
from tokenmill.errors import TokenmillError
from tokenmill.settings import format_invalid_choice
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.utils.input_files import InputFile
from tokenmill.utils.string_array import StringArray

Batches = Iterator[tuple[str, StringArray]]

WINDOWS_PER_SOURCE = 4096
MIN_WINDOW_BYTES = 128
UNIT_BYTES = 1 << 20
# A space before a byte that cannot start whitespace: splitting there changes no piece.
_WORD_START = re.compile(rb" [!-~\xc3-\xe0\xe4-\xf4]")
_CHARACTER_START = re.compile(rb"[^\x80-\xbf]")


@dataclass
class SampleCounts:
    """A source's available and sampled amounts. A partial document counts as one document."""

    available_bytes: int = 0
    bytes: int = 0
    documents: int = 0


class TextSample:
    """A sample that streams the same batches on every pass, and holds only a few MB at a time."""

    def __init__(
        self,
        inputs: Sequence[Path | InputFile],
        settings: TrainSettings,
        text: TextSettings,
        worker_count: int | None,
    ) -> None:
        self.source_counts: dict[str, SampleCounts] = {}
        self.paths = [item.path if isinstance(item, InputFile) else Path(item) for item in inputs]
        self.name = ", ".join(map(str, self.paths[:3])) + ", ..." * (len(self.paths) > 3)
        self._inputs = inputs
        self._settings = settings
        self._text_settings = text
        self._worker_count = worker_count
        self._budget_bytes = round(settings.sample_mb * 1e6)
        self._available_bytes = _read_source_sizes(self.paths)

    def stream_batches[Result](self, consume: Callable[[Batches], Result]) -> Result:
        """Return `consume(batches)`, where each batch is a source name and its documents.

        Inputs without a stats file must be read to be measured. They usually fit in the sample, so
        that pass is also given to `consume`, which is called again only if they did not fit.
        """
        if self._available_bytes is None:
            result = consume(self._draw_sample(None))
            self._available_bytes = {
                name: counts.available_bytes for name, counts in self.source_counts.items()
            }
            scale = self._compute_scale(self._available_bytes)
            if all(scale * self._get_weight(name) in (0, 1) for name in self._available_bytes):
                return result
            del result
        return consume(self._draw_sample(self._compute_scale(self._available_bytes)))

    def require_text(self, piece_count: int) -> None:
        if not piece_count:
            raise TokenmillError(f"{self.name}: there is no text to train on")

    def _get_weight(self, source: str) -> float:
        is_selected = not self._settings.sources or source in self._settings.sources
        return self._settings.weights.get(source, 1.0) if is_selected else 0.0

    def _compute_scale(self, available_bytes: dict[str, int]) -> float:
        """Return the sampling fraction for weight 1, limited so that no text is sampled twice."""
        for setting in ("sources", "weights"):
            for source in getattr(self._settings, setting):
                if source not in available_bytes:
                    problem = format_invalid_choice(source, sorted(available_bytes))
                    raise TokenmillError(f"{setting}: as a source of the input, {problem}")
        weights = {name: self._get_weight(name) for name, size in available_bytes.items() if size}
        total = sum(weight * available_bytes[name] for name, weight in weights.items())
        return min(self._budget_bytes / total, 1 / max(weights.values())) if total else 1.0

    def _draw_sample(self, scale: float | None) -> Batches:
        """Yield the sample. With no `scale`, yield text up to the budget and count the rest."""
        source_counts: defaultdict[str, SampleCounts] = defaultdict(SampleCounts)
        selected_bytes = 0
        for source, text in self._read_batches():
            counts, weight = source_counts[source], self._get_weight(source)
            position = counts.available_bytes
            counts.available_bytes += text.nbytes
            selected_bytes += text.nbytes if weight else 0
            if not weight or (scale is None and selected_bytes > self._budget_bytes):
                continue
            if scale is not None and (fraction := scale * weight) < 1 - 1e-9:
                text = _extract_windows(
                    text, self._iterate_windows(source, fraction, position, text.nbytes)
                )
            counts.bytes += text.nbytes
            counts.documents += len(text)
            yield source, _normalize_nfc(text) if self._settings.nfc else text
        if any(
            source_counts[name].available_bytes != previous.available_bytes
            for name, previous in self.source_counts.items()
        ):
            raise TokenmillError(
                f"{self.name}: the size changed between two passes (a pipe, or a modified file)"
            )
        self.source_counts = dict(sorted(source_counts.items()))

    def _iterate_windows(
        self, source: str, fraction: float, position: int, size: int
    ) -> Iterator[tuple[int, int]]:
        """Yield the windows in `size` bytes from a source's `position`, relative to `position`."""
        target_bytes = fraction * (self._available_bytes or {}).get(source, 0)
        window_bytes = max(target_bytes / WINDOWS_PER_SOURCE, MIN_WINDOW_BYTES)
        stratum_bytes = window_bytes / fraction
        for index in range(
            int(position / stratum_bytes), int((position + size) / stratum_bytes) + 1
        ):
            jitter = Random(f"{self._settings.seed} {source} {index}").random() * (
                stratum_bytes - window_bytes
            )
            start = index * stratum_bytes + jitter - position
            yield max(round(start), 0), min(round(start + window_bytes), size)

    def _read_batches(self) -> Batches:
        columns, label = ["source", "text"], "read the sample"
        for table in read_inputs(
            self._inputs, self._text_settings, columns, worker_count=self._worker_count, label=label
        ):
            sources, texts = (column.chunk(0) for column in table.columns)
            documents = StringArray.from_arrow(texts)
            start = 0
            for source, count in _count_runs(sources):
                text = documents.slice_rows(start, start + count)
                yield source, _split_lines(text) if self._settings.lines else text
                start += count


def _read_source_sizes(paths: Sequence[Path]) -> dict[str, int] | None:
    directories = {path.resolve() for path in paths}
    if not all((directory / STATS_FILE).is_file() for directory in directories):
        return None
    try:
        stats = StageStats.merge_all(map(StageStats.load, directories))
    except TokenmillError:
        return None  # the sizes are then measured in an extra pass
    return {source: source_stats.kept.bytes for source, source_stats in stats.sources.items()}


def _count_runs(column: pa.Array) -> list[tuple[str, int]]:
    if column[1:].equals(column[:-1]):
        return [(column[0].as_py(), len(column))]
    return [(value, len(list(run))) for value, run in groupby(column.to_pylist())]


def _split_lines(text: StringArray) -> StringArray:
    start, stop = text.offsets[[0, -1]]
    line_ends = start + 1 + np.flatnonzero(text.data[start:stop] == ord("\n"))
    return StringArray(text.data, np.union1d(text.offsets, line_ends))


def _normalize_nfc(text: StringArray) -> StringArray:
    documents = (unicodedata.normalize("NFC", document.decode()) for document in text.to_list())
    return StringArray.from_items(map(str.encode, documents))


def _extract_windows(text: StringArray, windows: Iterable[tuple[int, int]]) -> StringArray:
    """Return the text in `windows`, with edges advanced to the next word or else character."""
    first, last = text.offsets[[0, -1]].tolist()
    view = text.data.data

    def find_boundary(offset: int) -> int:
        if offset == first:
            return offset
        match = _WORD_START.search(view, offset, min(offset + 64, last))
        match = match or _CHARACTER_START.search(view, offset, last)
        return match.start() if match else int(last)

    parts = []
    for start, stop in windows:
        if start < stop:
            parts += text.slice_bytes(
                find_boundary(first + start), find_boundary(first + stop)
            ).to_list()
    return StringArray.from_items(filter(None, parts))


def iterate_work_units(batches: Batches) -> Iterator[StringArray]:
    return (unit for _, text in batches for unit in _split_work_units(text))


def _split_work_units(text: StringArray) -> Iterator[StringArray]:
    """Yield units of about `UNIT_BYTES`, split between documents or at a safe piece boundary."""
    start, last = text.offsets[[0, -1]].tolist()
    while start < last:
        min_stop = min(start + UNIT_BYTES, last)
        stop = int(text.offsets[np.searchsorted(text.offsets, min_stop)])
        if match := _WORD_START.search(text.data.data, min_stop, stop):
            stop = match.start()
        yield text.slice_bytes(start, stop)
        start = stop
