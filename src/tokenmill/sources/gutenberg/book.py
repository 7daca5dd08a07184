"""Cleaning of one raw book into its text, its metadata and the removed passages."""

from typing import NamedTuple

from tokenmill.sources.gutenberg.aozora import remove_aozora_notation
from tokenmill.sources.gutenberg.boilerplate import find_boilerplate_spans
from tokenmill.sources.gutenberg.metadata import Metadata, read_metadata
from tokenmill.sources.gutenberg.notes import find_note_spans
from tokenmill.sources.gutenberg.reader import RawBook
from tokenmill.sources.gutenberg.settings import GutenbergSettings
from tokenmill.sources.gutenberg.spans import Passage, remove_spans
from tokenmill.sources.gutenberg.tags import find_tag_spans
from tokenmill.sources.gutenberg.unlabelled_notes import find_unlabelled_note_spans
from tokenmill.sources.gutenberg.unwrap import unwrap_lines

TITLE_CHARACTERS = 100
#: A footer names its book within this many characters; the remainder is the licence.
FOOTER_CHARACTERS = 600


class Book(NamedTuple):
    text: str
    metadata: Metadata
    removed: list[Passage]


def clean_book(raw_book: RawBook, settings: GutenbergSettings) -> Book:
    removed: list[Passage] = []
    data = raw_book.data.replace("\N{NO-BREAK SPACE}".encode(), b" ")
    spans = find_boilerplate_spans(data)
    header = data[: spans[0].end].decode(errors="replace")
    data = remove_spans(data, spans, removed)
    first_passage, *other_passages = [passage.text for passage in removed] or [""]
    boilerplate = "\n\n".join(
        [first_passage, *(text[:FOOTER_CHARACTERS] for text in other_passages)]
    )
    metadata = read_metadata(header, boilerplate, data[:300].decode(errors="ignore"), raw_book.name)
    data = remove_aozora_notation(data, removed)
    data = remove_spans(
        data, [*find_note_spans(data), *find_tag_spans(data, settings.captions)], removed
    )
    data = remove_spans(data, find_unlabelled_note_spans(data), removed)
    text = str(unwrap_lines(data, settings.unwrap).data, "utf-8", "replace").strip()
    title = metadata.title or text[:TITLE_CHARACTERS].partition("\n")[0]
    return Book(text, metadata._replace(title=title), removed)
