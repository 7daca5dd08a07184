"""The whole of `tokenmill dedup` against the first steps of rensa and of datatrove.

Usage: python benchmarks/dedup.py DATA [--small]

The input is the Spanish and English books, whole or cut in pages of 4 KB. The peers read it and
hash it; they verify nothing and write no text. datatrove would take minutes, so it gets a slice,
and its time without start-up is scaled to the whole.
"""

import shutil
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from harness import (
    TOKENMILL_COMMAND,
    Command,
    build_peer_command,
    create_parser,
    extract_books,
    measure_command,
    run_main,
    time_commands,
)
from peers import JOBS

from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.schema import Document
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter

PAGE_CHARACTERS = 4000
SLICE_BYTES = 8_000_000


def split_into_pages(books: Iterable[Document]) -> Iterator[Document]:
    for book in books:
        start = 0
        while start < len(book.text):
            end = book.text.find("\n\n", start + PAGE_CHARACTERS - 300)
            end = len(book.text) if end < 0 else end
            yield book._replace(id=f"{book.id}#{start}", text=book.text[start:end], book=None)
            start = end + 2


def write_parts(directory: Path, parts: Iterable[Iterable[Document]]) -> StageStats:
    directory.mkdir()
    part_stats = []
    for part_index, documents in enumerate(parts):
        with PartWriter(directory, part_index) as part:
            for document in documents:
                part.write_document(document)
        part_stats.append(part.stats)
    return StageStats.merge_all(part_stats)


def write_slice(directory: Path, documents: Iterable[Document], size: int) -> int:
    """Write about `size` bytes, in an equal part for each process."""
    parts: list[list[Document]] = [[] for _ in range(JOBS)]
    remaining_bytes = [size // JOBS] * JOBS
    for document in documents:
        worker_index = remaining_bytes.index(max(remaining_bytes))
        if not remaining_bytes[worker_index]:
            break
        parts[worker_index].append(
            document._replace(text=document.text[: remaining_bytes[worker_index]])
        )
        remaining_bytes[worker_index] -= len(parts[worker_index][-1].text)
    return write_parts(directory, parts).total.kept.bytes


def compare_with_peers(directory: Path, size: int, work_directory: Path, small: bool) -> None:
    output_path = work_directory / "out"

    def remove_output() -> None:
        shutil.rmtree(output_path, ignore_errors=True)

    def time_datatrove(name: str, size: int) -> tuple[int, float]:
        documents = islice(read_documents(find_parts([directory])), 0, None, 5)
        written_bytes = write_slice(work_directory / name, documents, size)
        remove_output()
        return written_bytes, measure_command(
            build_peer_command("hash_with_datatrove", work_directory / name, output_path)
        ).seconds

    commands: dict[str, Command] = {
        "tokenmill": [*TOKENMILL_COMMAND, "dedup", directory, "-o", output_path],
        "rensa": build_peer_command("index_with_rensa", directory),
    }
    print(f"\n{directory.name}: {size / 1e6:.0f} MB\n")
    tokenmill_seconds = time_commands(commands, 1 if small else 3, reset=remove_output)[
        "tokenmill"
    ].seconds
    _, startup_seconds = time_datatrove(f"{directory.name}-start", 2000)
    slice_bytes, seconds = time_datatrove(
        f"{directory.name}-slice", SLICE_BYTES // (40 if small else 1)
    )
    scaled = startup_seconds + max(0, seconds - startup_seconds) * size / slice_bytes
    ratio = scaled / tokenmill_seconds
    print(f"| datatrove, from {slice_bytes / 1e6:.0f} MB | {scaled:.0f} | | {ratio:.0f}x |")


def main(options: Namespace, work_directory: Path) -> None:
    books = extract_books(options, work_directory, "es", "en")
    measure_command(
        [*TOKENMILL_COMMAND, "dedup", books, "-o", work_directory / "out"]
    )  # compiles the kernels
    compare_with_peers(
        books, StageStats.load(books).total.kept.bytes, work_directory, options.small
    )
    parts = (split_into_pages(read_documents([part])) for part in find_parts([books]))
    size = write_parts(work_directory / "pages", parts).total.kept.bytes
    compare_with_peers(work_directory / "pages", size, work_directory, options.small)


if __name__ == "__main__":
    run_main(main, create_parser(__doc__))
