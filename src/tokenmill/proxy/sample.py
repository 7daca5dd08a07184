"""The texts that all proxy models share: evenly spaced passages of each source, up to a size.

`tokenizer.sample` serves word counts, and its windows can be shorter than a model's context.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa

from tokenmill.dataset.settings import MixSettings
from tokenmill.documents.reader import find_parts, read_tables
from tokenmill.documents.stats import STATS_FILE
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.proxy.settings import Budget
from tokenmill.settings import SettingError, format_invalid_choice
from tokenmill.utils.input_files import find_inputs

#: A passage is up to this many contexts long, so that most windows lie within one.
CONTEXTS_PER_PASSAGE = 8
COLUMNS = ["source", "text"]

Passages = list[str]
#: Returns a new iterator over the same tables of `COLUMNS` on every call.
TableReader = Callable[[], Iterable[pa.Table]]


@dataclass(frozen=True)
class Texts:
    #: By source.
    train: dict[str, Passages]
    validation: dict[str, Passages]
    #: By origin.
    files: dict[str, Passages]

    @property
    def scored(self) -> dict[tuple[str, str], Passages]:
        """The texts to score, by their section and their name in the result."""
        sections = {"sources": self.validation, "files": self.files}
        return {
            (section, name): passages
            for section, texts in sections.items()
            for name, passages in texts.items()
        }


def read_texts(
    split_directory: Path,
    files: Sequence[Path],
    budget: Budget,
    text_settings: TextSettings,
    mix: MixSettings,
    *,
    allow_absent: bool,
) -> Texts:
    """Sample both sides of a split, and each of `files`. `mix` applies to training alone."""
    sample = partial(sample_passages, max_length=CONTEXTS_PER_PASSAGE * budget.context_bytes)

    def sample_side(name: str, size_mb: float, side_mix: MixSettings) -> dict[str, Passages]:
        if not (directory := split_directory / name).is_dir():
            raise TokenmillError(
                f"{split_directory}: has no directory {name}; expected the output of "
                "`tokenmill split`, such as data/split"
            )
        reader = partial(_read_documents, directory)
        if not (passages := sample(reader, size_mb * 1e6, side_mix, allow_absent=allow_absent)):
            setting = "split.validation_share" if name == "validation" else "the sources' weights"
            raise TokenmillError(f"{directory}: has no text to use; check {setting}")
        return passages

    file_samples = {
        name: sample(reader, budget.evaluate_mb * 1e6, MixSettings())
        for name, reader in _find_readers(files, text_settings).items()
    }
    return Texts(
        validation=sample_side("validation", budget.evaluate_mb, MixSettings()),
        train=sample_side("train", budget.train_mb, mix),
        files={
            name: list(chain.from_iterable(passages.values()))
            for name, passages in file_samples.items()
            if passages
        },
    )


def sample_passages(
    read: TableReader,
    max_bytes: float,
    mix: MixSettings,
    *,
    max_length: int,
    allow_absent: bool = False,
) -> dict[str, Passages]:
    """Return about `max_bytes` of passages, or all if there are fewer, by source.

    A source's share is proportional to its size times its passes. Each passage adds its share of
    bytes to its source's deficit, and is taken while that is positive. So the sample is evenly
    spaced, has every source, and exceeds each source's share by less than one passage.

    Unless `allow_absent`, each source that `mix` names must have text.
    """
    sizes: Counter[str] = Counter()
    for source, passage in _iterate_passages(read(), max_length):
        sizes[source] += len(passage.encode())
    for source in () if allow_absent else mix.source_names:
        if source not in sizes:
            raise SettingError("weights", format_invalid_choice(source, sorted(sizes)))
    passes = {source: mix.compute_passes(source, size) for source, size in sizes.items()}
    weighted_size = sum(size * passes[source] for source, size in sizes.items())
    scale = max_bytes / max(weighted_size, max_bytes)
    deficits: defaultdict[str, float] = defaultdict(float)
    samples: defaultdict[str, Passages] = defaultdict(list)
    for source, passage in _iterate_passages(read(), max_length):
        size = len(passage.encode())
        deficits[source] += scale * passes[source] * size
        while deficits[source] > 0:
            samples[source].append(passage)
            deficits[source] -= size
    return dict(sorted(samples.items()))


def split_passages(text: str, max_length: int) -> Iterator[str]:
    """Split `text` at line ends, else spaces, and strip the passages: a separator joins them."""
    start = 0
    while start < len(text):
        stop = start + max_length
        if stop < len(text):
            indices = (text.rfind(space, start + max_length // 2, stop) for space in "\n ")
            stop = next((index for index in indices if index > start), stop)
        if passage := text[start:stop].strip():
            yield passage
        start = stop


def count_bytes(passages: Iterable[str]) -> int:
    return sum(len(passage.encode()) for passage in passages)


def _iterate_passages(tables: Iterable[pa.Table], max_length: int) -> Iterator[tuple[str, str]]:
    for table in tables:
        for source, text in zip(*(table[name].to_pylist() for name in COLUMNS), strict=True):
            yield from ((source, passage) for passage in split_passages(text, max_length))


def _read_documents(directory: Path) -> Iterator[pa.Table]:
    return chain.from_iterable(read_tables(part, COLUMNS) for part in find_parts([directory]))


def _find_readers(paths: Sequence[Path], settings: TextSettings) -> dict[str, TableReader]:
    """Return a reader for each documents directory and for each raw file, by name."""
    directories = [path for path in paths if (path / STATS_FILE).is_file()]
    readers: dict[str, TableReader] = {}
    for directory in directories:
        name = directory.resolve().name
        readers[str(directory) if name in readers else name] = partial(_read_documents, directory)
    if raw_paths := [path for path in paths if path not in directories]:
        if sys.version_info < (3, 14):
            raise TokenmillError(
                f"{raw_paths[0]}: reading raw text requires Python 3.14; pass the documents "
                "directory that `tokenmill extract text` makes of it"
            )
        from tokenmill.documents.text_input.tables import read_inputs

        for file in find_inputs(raw_paths, TEXT_FILES):
            readers[file.origin] = partial(read_inputs, [file], settings, COLUMNS)
    return readers
