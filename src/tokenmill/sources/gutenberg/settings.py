"""Settings and file name patterns for Gutenberg books."""

from dataclasses import dataclass

from tokenmill.settings import Settings, setting
from tokenmill.utils.input_files import FileKind
from tokenmill.utils.suffixes import is_archive, strip_compression

TEXT_SUFFIXES = (".txt", ".txt.utf8", ".txt.utf-8")
BOOK_FILES = FileKind(
    ".txt files (plain, compressed, or in zip or tar archives)",
    lambda name: strip_compression(name).endswith(TEXT_SUFFIXES) or is_archive(name),
)


@dataclass(frozen=True, kw_only=True)
class GutenbergSettings(Settings):
    unwrap: bool = setting(
        True,
        "Join the lines of hard-wrapped prose; verse, lists and tables keep their line breaks.",
    )
    captions: bool = setting(
        False, "Keep illustration captions as paragraphs; most repeat a line of the text."
    )
