"""Samples the reference text from which a language is learned."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tokenmill.corpus.filter.language.codes import PROSE_LANGUAGES, parse_language_tag
from tokenmill.documents.reader import find_parts, read_tables
from tokenmill.documents.stats import STATS_FILE
from tokenmill.documents.text_input.settings import TEXT_FILES, TextSettings
from tokenmill.documents.text_input.tables import read_inputs
from tokenmill.errors import TokenmillError
from tokenmill.utils.input_files import find_inputs

#: The number of characters that is read from the files, and from each source of documents.
SAMPLE_CHARACTERS = 2_000_000
#: Less text does not describe a language.
MIN_REFERENCE_CHARACTERS = 3000
#: The number of a source's parts over which its sample is spread.
MAX_SAMPLED_PARTS = 16

#: Pairs of a language and its text.
References = tuple[tuple[str, str], ...]


def sample_references(patterns: Sequence[str], tags: Sequence[str]) -> References:
    """Read `patterns`, which name text files or documents directories, for the languages `tags`.

    A stored document that names its language is used for that language, if it is one of `tags`.
    Other text is used for the first language that has no built-in prose, or else for the first.
    """
    if not (patterns and tags):
        return ()
    languages = [parse_language_tag(tag)[0] for tag in tags]
    default_language = min(languages, key=PROSE_LANGUAGES.__contains__)
    directories = [Path(each) for each in patterns if Path(each, STATS_FILE).is_file()]
    texts = defaultdict[str, list[str]](list)
    for tag, text in _sample_documents(directories):
        texts[parse_language_tag(tag)[0] if tag else default_language].append(text)
    if file_patterns := [each for each in patterns if Path(each) not in directories]:
        sample = _sample_files(file_patterns)
        if (size := sum(map(len, sample))) < MIN_REFERENCE_CHARACTERS:
            raise TokenmillError(
                f"reference: {', '.join(file_patterns)}: only {size:,} characters of text; "
                f"at least {MIN_REFERENCE_CHARACTERS:,} are required"
            )
        texts[default_language] += sample
    samples = ((language, "\n".join(texts[language])) for language in dict.fromkeys(languages))
    return tuple(sample for sample in samples if len(sample[1]) >= MIN_REFERENCE_CHARACTERS)


def _sample_files(patterns: Sequence[str]) -> list[str]:
    """Return the beginning of each file, up to an equal share of what remains of the sample."""
    files = sorted(find_inputs(patterns, TEXT_FILES), key=lambda file: file.path.stat().st_size)
    sample, remaining_size = list[str](), SAMPLE_CHARACTERS
    for index, file in enumerate(files):
        tables = read_inputs([file], TextSettings(), ["text"], worker_count=1)
        texts = ((None, text) for table in tables for text in table["text"].to_pylist())
        for _, text in _truncate_texts(texts, remaining_size // (len(files) - index)):
            sample.append(text)
            remaining_size -= len(text)
    return sample


def _sample_documents(directories: Sequence[Path]) -> Iterator[tuple[str | None, str]]:
    """Yield the language tags and texts at the beginning of evenly spaced parts of each source.

    The parts of a wiki have the same names and contents however it is sliced into directories.
    """
    parts_by_source = defaultdict[str, list[Path]](list)
    for part in sorted(find_parts(directories), key=lambda part: part.name):
        for table in filter(len, read_tables(part, ["source"])):
            parts_by_source[table["source"][0].as_py()].append(part)
            break
    for _, parts in sorted(parts_by_source.items()):
        part_count = min(len(parts), MAX_SAMPLED_PARTS)
        for index in range(part_count):
            tables = read_tables(parts[index * len(parts) // part_count], ["language", "text"])
            rows = ((row["language"], row["text"]) for each in tables for row in each.to_pylist())
            yield from _truncate_texts(rows, SAMPLE_CHARACTERS // part_count)


def _truncate_texts[Tag](rows: Iterator[tuple[Tag, str]], size: int) -> Iterator[tuple[Tag, str]]:
    for tag, text in rows:
        yield tag, text[:size]
        if (size := size - len(text)) <= 0:
            return
