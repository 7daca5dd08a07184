"""Test items: the strings of a test set, and how much of each a paragraph must share.

A short question identifies a benchmark, but its answer, such as a country's name, does not. So
the minimum size of a match depends on whether the string is the main text of its record.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenmill.corpus.decontamination.index import MIN_ITEM_LETTERS
from tokenmill.corpus.decontamination.records import PlainText, Row, read_records
from tokenmill.corpus.decontamination.settings import TEST_SET_FILES, DecontaminateSettings
from tokenmill.corpus.letters import extract_letters
from tokenmill.documents.text_input.archives import read_members
from tokenmill.documents.text_input.chunks import describe_missing_field
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.errors import TokenmillError
from tokenmill.utils.input_files import InputFile, find_inputs
from tokenmill.utils.string_array import Int64Array, StringArray

#: The letters and spaces from which a string matches inside a paragraph, and not only as one.
MIN_MAIN_SIZE, MIN_SECONDARY_SIZE = 20, 40
#: The widths of the lines of a wrapped paragraph.
WRAPPED_WIDTHS = range(30, 101)
STRINGS_PER_BATCH = 4096

_MAIN_KEY = re.compile(
    r"question|query|prompt|sentence|premis[ea]|hypothesis|problem|input|instruc|pregunta|enunciado",
    re.IGNORECASE,
)
_LIST_MARKER = re.compile(r"\s*[(\[]?\d{1,5}(?:[.):\]]-?\s|[、．])")
_SENTENCE_END = re.compile(r"[.!?…。！？؟।][\"'”»」)]*\s*$")


class HeldOutFile(NamedTuple):
    """A test set. If `fields` is empty, every string in it is read."""

    file: InputFile
    fields: Sequence[str] = ()
    encoding: str | None = None
    #: False for evaluation text, which may have no item and need not have the settings' fields.
    is_required: bool = True


class Items(NamedTuple):
    letters: StringArray
    #: The one-based number of each item's record, or of its line in plain text.
    numbers: Int64Array
    #: Whether the item matches only a paragraph that has no other text.
    is_standalone: NDArray[np.bool]


class _String(NamedTuple):
    number: int
    text: str
    is_main: bool
    #: Whether other strings have this one's n-grams, so that it is needed only if it is short.
    is_redundant: bool = False


def find_test_sets(
    paths: Iterable[Path],
    settings: DecontaminateSettings,
    text_paths: Iterable[Path] = (),
    text_settings: TextSettings | None = None,
) -> list[HeldOutFile]:
    """Return the test sets at `paths`, and the evaluation texts at `text_paths`."""
    test_sets = {
        file.origin: HeldOutFile(file, settings.fields, settings.encoding)
        for file in find_inputs(paths, TEST_SET_FILES)
    }
    text = text_settings or TextSettings()
    for file in find_inputs(text_paths, TEXT_FILES):
        name = file.origin
        while name in test_sets:
            name = f"evaluate/{name}"
        named_file = InputFile(file.path, name)
        test_sets[name] = HeldOutFile(named_file, [text.field], text.encoding, is_required=False)
    return list(test_sets.values())


class ItemReader:
    """Reads test sets, and records which of the requested fields they have."""

    def __init__(self, ngram_letters: int, max_file_bytes: int) -> None:
        self._ngram_letters, self._max_file_bytes = ngram_letters, max_file_bytes
        self.found_fields: set[str] = set()
        #: The dotted names of the string fields of all files with requested fields, in order.
        self.available_fields: dict[str, None] = {}

    def read_items(self, test_set: HeldOutFile) -> Iterator[Items]:
        """Yield the items of `test_set` in batches."""
        try:
            for strings in batched(self._read_strings(test_set), STRINGS_PER_BATCH, strict=False):
                yield self._select_items(strings)
        except RecursionError:
            raise TokenmillError(f"{test_set.file.path}: its JSON is nested too deeply") from None

    def _read_strings(self, test_set: HeldOutFile) -> Iterator[_String]:
        file, fields, encoding, _ = test_set
        records = (
            record
            for member in read_members(file.path, TEST_SET_FILES)
            for record in read_records(member, fields, encoding, self._max_file_bytes)
        )
        matches_by_path: dict[tuple[str, ...], list[str]] = {}
        has_plain_text = False
        for number, record in enumerate(records, 1):
            if isinstance(record, PlainText):
                has_plain_text = True
                yield from _split_plain_text(record.text)
            elif not fields:
                yield from _list_record_strings(number, record)
            else:
                for path, text in _walk_strings(record):
                    if path not in matches_by_path:
                        matches_by_path[path] = [f for f in fields if _matches_field(path, f)]
                    if matches_by_path[path]:
                        yield _String(number, text, is_main=True)
        names = list(map(".".join, matches_by_path))
        if names and not has_plain_text and not any(matches_by_path.values()):
            raise TokenmillError(f"{file.path}: {describe_missing_field(fields[0], names)}")
        if test_set.is_required:
            self.found_fields.update(*matches_by_path.values())
            self.available_fields |= dict.fromkeys(names)

    def _select_items(self, strings: Sequence[_String]) -> Items:
        numbers, texts, is_main, is_redundant = zip(*strings, strict=True)
        array = StringArray.from_items(text.encode(errors="replace") for text in texts)
        starts, ends = array.offsets[:-1], array.offsets[1:]
        letter_counts = np.diff(extract_letters(array.data, starts, ends).offsets)
        is_short = letter_counts < self._ngram_letters
        sizes = letter_counts + [len(text.split(maxsplit=MIN_SECONDARY_SIZE)) - 1 for text in texts]
        min_sizes = np.where(list(map(_is_sentence, texts)), MIN_MAIN_SIZE, MIN_SECONDARY_SIZE)
        is_distinctive = (letter_counts >= MIN_ITEM_LETTERS) & ((sizes >= min_sizes) | is_main)
        is_item = np.where(is_short, is_distinctive, np.logical_not(is_redundant))
        letters = extract_letters(array.data, starts[is_item], ends[is_item])
        return Items(letters, np.array(numbers)[is_item], sizes[is_item] < MIN_MAIN_SIZE)


def _walk_strings(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each string in `value`, with the keys that lead to it."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from _walk_strings(child, (*path, key))
    elif isinstance(value, list | tuple):
        for child in value:
            yield from _walk_strings(child, path)


def _matches_field(path: tuple[str, ...], field: str) -> bool:
    return f".{field}.".casefold() in f".{'.'.join(path)}.".casefold()


def _list_record_strings(number: int, record: Any) -> Iterator[_String]:
    """The main texts are the string with most words, and those with a key such as `question`."""
    strings = list(_walk_strings(record))
    longest = max((text for _, text in strings), key=_compute_length_key, default="")
    for path, text in strings:
        yield _String(number, text, text == longest or any(map(_MAIN_KEY.search, path[-1:])))
    if isinstance(record, Row) and len(record) > 1:
        yield _String(number, " ".join(record.values()), is_main=False, is_redundant=True)


def _compute_length_key(text: str) -> tuple[int, int]:
    """Return the word and character counts. Without spaces, six continuation bytes are a word."""
    continuation_count = len(text.encode(errors="replace")) - len(text)
    return text.count(" ") or continuation_count // 6, len(text)


def _split_plain_text(text: str) -> Iterator[_String]:
    """Yield each line, also without its list number, and each run that may be wrapped text."""
    run: list[str] = []
    for number, line in enumerate([*text.split("\n"), ""], 1):
        is_wrapped = len(line) in WRAPPED_WIDTHS and not _SENTENCE_END.search(line[-20:])
        # The last line of a paragraph may be any common phrase.
        is_tail = bool(run) and line.lstrip()[:1].islower() and not line[-1].isalnum()
        for cell in filter(str.strip, line.split("\t")):
            yield _String(number, cell, not is_tail, is_redundant=is_wrapped or bool(run))
        if marker := _LIST_MARKER.match(line):
            yield _String(number, line[marker.end() :], is_main=True, is_redundant=True)
        run.append(line)
        if not is_wrapped:
            if len(run) > 1:
                yield _String(number + 1 - len(run), "\n".join(run), is_main=True)
            run = []


def _is_sentence(text: str) -> bool:
    return not text.lstrip()[:1].islower() and bool(_SENTENCE_END.search(text[-20:]))
