"""File name suffixes of compression and archive formats. All comparisons ignore case."""

from pathlib import PurePosixPath

#: Formats that compress one stream.
COMPRESSION_SUFFIXES = (
    *(".gz", ".gzip", ".bgz", ".bz2", ".bzip2", ".xz", ".lzma"),
    *(".zst", ".zstd", ".lz4", ".br"),
)
#: Each abbreviates `.tar` and a compression suffix.
TAR_ABBREVIATIONS = (".tgz", ".tbz", ".tbz2", ".txz", ".tzst")
#: Formats that contain several files.
ARCHIVE_SUFFIXES = (".tar", ".zip", *TAR_ABBREVIATIONS)


def strip_compression(name: str) -> str:
    """Return `name` without its compression suffixes: `a.txt` for `a.txt.gz`."""
    while name.lower().endswith(COMPRESSION_SUFFIXES):
        name = name.rpartition(".")[0]
    return name


def is_archive(name: str) -> bool:
    """Return whether `name` denotes a zip or tar archive, compressed or not."""
    return strip_compression(name).lower().endswith(ARCHIVE_SUFFIXES)


def is_compressed(name: str) -> bool:
    """Return whether `name` denotes a compressed stream or archive, which a plain `.tar` is not."""
    name = name.lower()
    return name.endswith(COMPRESSION_SUFFIXES + ARCHIVE_SUFFIXES) and not name.endswith(".tar")


def get_suffix(name: str) -> str:
    """Return the lower-case suffix with any compression suffixes: `.pdf`, `.sql.gz` or ``."""
    stripped = strip_compression(name)
    return (PurePosixPath(stripped).suffix + name.removeprefix(stripped)).lower()
