"""The extract stage for Gutenberg files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tokenmill.documents.schema import Document, make_document_id
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter, create_documents_directory
from tokenmill.errors import TokenmillError
from tokenmill.sources.gutenberg.book import clean_book
from tokenmill.sources.gutenberg.reader import EncodedBook, RawBook, decode_book, read_books
from tokenmill.sources.gutenberg.settings import BOOK_FILES, GutenbergSettings
from tokenmill.sources.validation import SKIPPED_MEMBERS
from tokenmill.utils.input_files import InputFile, find_inputs
from tokenmill.utils.parallel import group_by_size, map_processes
from tokenmill.utils.progress import Progress
from tokenmill.utils.suffixes import is_archive

PART_BYTES = 8 << 20
#: Cleaning this book loads the kernels and tables once, so that forked workers inherit them.
_WARM_UP_BOOK = RawBook("", b"Language: English\n*** START OF THE PROJECT GUTENBERG EBOOK\na\nb")


class _Task(NamedTuple):
    """A file that a worker opens, or a book of a large archive, and its size in the input."""

    item: InputFile | EncodedBook
    stored_bytes: int


def extract_gutenberg(
    inputs: Sequence[Path | InputFile],
    output_directory: Path,
    settings: GutenbergSettings,
    *,
    source: str = "gutenberg",
    worker_count: int | None = None,
) -> StageStats:
    """Write a document for every text file, including archive members and duplicate editions."""
    files = find_inputs(inputs, BOOK_FILES)
    total_bytes = sum(file.path.stat().st_size for file in files)
    skipped: Counter[str] = Counter()
    part_stats = []
    with (
        create_documents_directory(output_directory, (file.path for file in files)) as directory,
        Progress(f"extract {source}", total_bytes) as progress,
    ):
        clean_book(_WARM_UP_BOOK, settings)
        parts = enumerate(group_by_size(_create_tasks(files, skipped), _get_task_size, PART_BYTES))
        write_part = partial(_write_part, directory, source, settings)
        for stats, size in map_processes(
            write_part, parts, worker_count if total_bytes > PART_BYTES else 1
        ):
            part_stats.append(stats)
            progress.add_completed(size)
        stats = StageStats.merge_all(part_stats)
        if skipped:
            stats.notes[SKIPPED_MEMBERS].update(skipped)
        stats.save(directory)
    return stats


def _create_tasks(files: list[InputFile], skipped: Counter[str]) -> Iterator[_Task]:
    """Yield a task per file, or per book of an archive over `PART_BYTES` to parallelize it."""
    for file in files:
        size = file.path.stat().st_size
        if size <= PART_BYTES or not is_archive(file.path.name):
            yield _Task(file, size)
            continue
        read_sizes: list[int] = []
        for book in read_books(file, skipped, read_sizes.append):
            yield _Task(book, sum(read_sizes))
            read_sizes.clear()


def _get_task_size(task: _Task) -> int:
    return len(task.item.data or b"") if isinstance(task.item, EncodedBook) else task.stored_bytes


def _write_part(
    directory: Path,
    source: str,
    settings: GutenbergSettings,
    indexed_tasks: tuple[int, list[_Task]],
) -> tuple[StageStats, int]:
    """Write one part, and return its statistics and the on-disk size of its input."""
    index, tasks = indexed_tasks
    skipped: Counter[str] = Counter()
    with PartWriter(directory, index) as writer:
        for item, _ in tasks:
            for book in read_books(item, skipped) if isinstance(item, InputFile) else [item]:
                _write_book(writer, book, source, settings)
    if skipped:
        writer.stats.notes[SKIPPED_MEMBERS] = skipped
    return writer.stats, sum(task.stored_bytes for task in tasks)


def _write_book(
    writer: PartWriter, book: EncodedBook, source: str, settings: GutenbergSettings
) -> None:
    try:
        raw_book = decode_book(book)
    except TokenmillError:
        if not book.in_archive:
            raise
        # A user cannot delete one member of a bulk archive, so it must not stop the extraction.
        document = Document(
            make_document_id(source, book.id_path, ""), source, book.origin, book.name, ""
        )
        writer.drop_document(document, "too_large" if book.data is None else "not_text")
        writer.stats.notes["unreadable_books"][book.id_path] += 1
        return
    text, metadata, removed = clean_book(raw_book, settings)
    document_id = make_document_id(source, book.id_path, text)
    document = Document(
        document_id, source, book.origin, text=text, kind="gutenberg", **metadata._asdict()
    )
    for passage in removed:
        writer.drop_document(document, passage.reason, passage=passage.text)
    if replacement_count := text.count("\ufffd"):
        writer.stats.notes["undecodable_characters"][book.id_path] = replacement_count
    if text:
        writer.write_document(document)
    else:
        writer.drop_document(document, "empty")
        writer.stats.notes["empty_books"][book.id_path] += 1
