"""What `decontaminate` removes, and what `split` leaves on both sides, on the Spanish books.

Usage: python benchmarks/held_out.py DATA [--small]

The test items are the sentences of UD Spanish GSD. Each is planted in a book, as a paragraph or
inside one, unchanged or in another case, punctuation or wrapping. The overlap of the splits is
counted over all word n-grams, by code that shares nothing with the stage.
"""

import re
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
from dedup import write_parts
from harness import TOKENMILL_COMMAND, create_parser, extract_books, measure_command, run_main

from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.schema import Document
from tokenmill.documents.stats import StageStats

EDITS = [
    str,
    str.upper,
    lambda text: re.sub(r"[^\w\s]", "", text.lower()),
    lambda text: textwrap.fill(text, 30),
]
NGRAM_WORDS = (13, 20)
#: Follows each planted item. It has no letters, so it does not affect the match.
MARKER = "\u2063"
#: Shorter items are matched only as a paragraph of their own.
MIN_INLINE_CHARACTERS = 25


def iterate_documents(directory: Path) -> Iterator[Document]:
    return read_documents(find_parts([directory]))


def plant_items(books: Path, items: list[str], directory: Path) -> None:
    rng, book_count = Random(0), StageStats.load(books).total.kept.documents
    shares = (items[index::book_count] for index in range(book_count))

    def plant_in_book(book: Document) -> Document:
        paragraphs = book.text.split("\n\n")
        for item in next(shares):
            text, index = rng.choice(EDITS)(item) + MARKER, rng.randrange(len(paragraphs))
            if rng.random() < 0.5 and len(item) >= MIN_INLINE_CHARACTERS:
                paragraphs[index] += f" {text}"
            else:
                paragraphs.insert(index, text)
        return book._replace(text="\n\n".join(paragraphs))

    write_parts(directory, (map(plant_in_book, read_documents([p])) for p in find_parts([books])))


def count_other_bytes(directory: Path) -> int:
    """Return the bytes of the paragraphs that have no planted item."""
    paragraphs = (p for d in iterate_documents(directory) for p in d.text.split("\n\n"))
    return sum(len(text.strip().encode()) for text in paragraphs if MARKER not in text)


def hash_ngrams(text: str) -> list[np.ndarray]:
    words = np.fromiter(map(hash, re.findall(r"[^\W_]+", text.lower())), np.int64)
    hashes, hashes_by_length = words, []
    for length in range(2, max(NGRAM_WORDS) + 1):
        hashes = hashes[:-1] * 1099511628211 + words[length - 1 :]
        hashes_by_length += [hashes] * (length in NGRAM_WORDS)
    return hashes_by_length


def measure_overlaps(split: Path) -> list[float]:
    """Return, for each of `NGRAM_WORDS`, the fraction of validation's n-grams in training."""
    pieces = [hash_ngrams(document.text) for document in iterate_documents(split / "validation")]
    validation = [np.sort(np.concatenate(hashes)) for hashes in zip(*pieces, strict=True)]
    shared: list[list[np.ndarray]] = [[] for _ in NGRAM_WORDS]
    for document in iterate_documents(split / "train"):
        for index, hashes in enumerate(map(np.sort, hash_ngrams(document.text))):
            nearest = validation[index].take(validation[index].searchsorted(hashes), mode="clip")
            shared[index].append(hashes[nearest == hashes])
    return [np.isin(v, np.concatenate(s)).mean() for v, s in zip(validation, shared, strict=True)]


def time_stage(*arguments: str | Path) -> float:
    """Return the seconds of a second run, for which the kernels are compiled."""
    return [measure_command([*TOKENMILL_COMMAND, *arguments]).seconds for _ in range(2)][-1]


def measure_decontamination(books: Path, data: Path, work_directory: Path) -> None:
    test_sets = sorted((data / "text").glob("es_gsd-ud-*.txt"))
    items = [line for path in test_sets for line in path.read_text().splitlines() if line.strip()]
    planted, clean = work_directory / "planted", work_directory / "clean"
    plant_items(books, items, planted)
    seconds = time_stage("decontaminate", planted, "--against", *test_sets, "-o", clean)
    remaining = sum(document.text.count(MARKER) for document in iterate_documents(clean))
    total = StageStats.load(clean).total
    other_fraction = 1 - count_other_bytes(clean) / count_other_bytes(planted)
    print("| Text | Items planted | Items left | Other text removed | Seconds |\n|" + "--:|" * 5)
    print(
        f"| {total.read.bytes / 1e6:.0f} MB | {len(items):,} | {remaining:,} "
        f"| {other_fraction:.4%} | {seconds:.1f} |\n"
    )


def main(options: Namespace, work_directory: Path) -> None:
    books, split = extract_books(options, work_directory, "es"), work_directory / "split"
    measure_decontamination(books, options.data, work_directory)
    measure_command([*TOKENMILL_COMMAND, "dedup", books, "-o", work_directory / "unique"])
    headings = " | ".join(f"{length}-word n-grams in training" for length in NGRAM_WORDS)
    print(f"| Input | Validation | Dropped | {headings} | Seconds |\n|---|" + "--:|" * 5)
    for name, directory in (("As extracted", books), ("Deduplicated", work_directory / "unique")):
        seconds = time_stage("split", directory, "-o", split)
        size = StageStats.load(directory).total.kept.bytes
        train, validation = (StageStats.load(split / n).total for n in ("train", "validation"))
        dropped = sum(stats.read.bytes - stats.kept.bytes for stats in (train, validation))
        overlaps = " | ".join(f"{fraction:.3%}" for fraction in measure_overlaps(split))
        fractions = f"{validation.kept.bytes / size:.2%} | {dropped / size:.2%}"
        print(f"| {name} | {fractions} | {overlaps} | {seconds:.1f} |")


if __name__ == "__main__":
    run_main(main, create_parser(__doc__))
