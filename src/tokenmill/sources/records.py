"""Extraction and raw lookup for the source kinds that read records: `text` and `web`."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path

from tokenmill.documents.ids import get_original_id
from tokenmill.documents.schema import Document
from tokenmill.documents.stats import StageStats
from tokenmill.documents.text_input.records import IndexedChunk, TextReader, make_record_id
from tokenmill.documents.writer import PartWriter, create_documents_directory
from tokenmill.sources.validation import SKIPPED_MEMBERS
from tokenmill.utils.input_files import InputFile, find_inputs
from tokenmill.utils.parallel import group_by_size, map_processes
from tokenmill.utils.progress import Progress

#: Uncompressed input bytes per part. A part is the unit of work of this stage and of the filter.
PART_BYTES = 16 << 20


def extract_records(
    inputs: Sequence[Path | InputFile],
    output_directory: Path,
    reader: TextReader,
    source: str,
    worker_count: int | None,
) -> StageStats:
    """Read chunks in this process, and parse and write them in workers, one part at a time."""
    files = find_inputs(inputs, reader.file_kind)
    skipped: Counter[str] = Counter()
    with (
        create_documents_directory(output_directory, (file.path for file in files)) as directory,
        Progress(f"extract {source}", sum(file.path.stat().st_size for file in files)) as progress,
    ):
        chunks = reader.read_chunks(files, progress.add_completed, skipped)
        tasks = enumerate(group_by_size(chunks, lambda chunk: chunk.size, PART_BYTES))
        first_tasks = list(islice(tasks, 2))
        write_part = partial(_write_part, directory, reader, source)
        results = map_processes(
            write_part, chain(first_tasks, tasks), worker_count if first_tasks[1:] else 1
        )
        stats = StageStats.merge_all(results)
        if skipped:
            stats.notes[SKIPPED_MEMBERS] = skipped
        stats.save(directory)
    return stats


def _write_part(
    directory: Path, reader: TextReader, source: str, task: tuple[int, list[IndexedChunk]]
) -> StageStats:
    part_index, chunks = task
    with PartWriter(directory, part_index) as writer:
        for origin, first_index, chunk in chunks:
            records = map(reader.extract_content, chunk.parse_records())
            for index, record in enumerate(records, first_index):
                document = reader.create_document(record, source, origin, index)
                if record.drop_reason or not record.text or record.text.isspace():
                    from tokenmill.masking.drops import create_masked_drop

                    writer.record_drop(create_masked_drop(document, record.drop_reason or "empty"))
                else:
                    writer.write_document(document)
    return writer.stats


def read_raw_records(
    file: InputFile, documents: list[Document], reader: TextReader
) -> Iterator[dict[str, str]]:
    """Yield, for each chunk of `file`, the raw texts of those `documents` that it contains.

    An id includes a hash of the word lengths, so a record is not found if an edit changed those.
    """
    locators = (get_original_id(d.id).rpartition(":")[0].rpartition("#")[2] for d in documents)
    indices = [int(locator) if locator.isdecimal() else 0 for locator in locators]
    for origin, first_index, chunk in reader.read_chunks([file]):
        raw_texts, end_index = {}, first_index + chunk.record_count
        for document, index in zip(documents, indices, strict=True):
            if first_index <= index < end_index:
                for record in islice(chunk.parse_records(), index - first_index, None):
                    text = reader.extract_content(record).text
                    record_id = make_record_id(document.source, origin, index, text)
                    if record_id == get_original_id(document.id):
                        raw_texts[document.id] = record.text
                    break
        yield raw_texts
