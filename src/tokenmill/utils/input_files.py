"""Discovery of input files, and their naming without absolute paths."""

import glob
import hashlib
import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.utils.formatting import escape_line, format_count
from tokenmill.utils.suffixes import get_suffix

MAX_LISTED_SUFFIXES = 8
#: A fingerprint covers this many bytes at each end of a file, so its cost is constant.
FINGERPRINT_BYTES = 1 << 16

# Files that accompany data and hold none: checksums, signatures, indexes and status files.
_COMPANION_FILE = re.compile(
    r"""(md5|sha\d+|check)sums?(\.\w+)?$ | \.(md5|sha\d+|asc|sig|crc|gzi)$
    | multistream-index | -rss\.xml$ | ^dump(status|runinfo)\.
    | ^_(success$|dropped-|.*\.json$) | ^(thumbs\.db|desktop\.ini)$""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class InputFile:
    """A file to read. `origin` is its name in documents, independent of the project's path."""

    path: Path
    origin: str


@dataclass(frozen=True)
class FileKind:
    """The files that a reader selects in a directory. `matches` takes a lower-case file name."""

    description: str
    matches: Callable[[str], bool]
    #: Selects further files by their content. It does not apply to archive members.
    matches_content: Callable[[Path], bool] | None = None

    def matches_file(self, path: Path) -> bool:
        if self.matches(path.name.lower()):
            return True
        return self.matches_content is not None and self.matches_content(path)


def find_inputs(paths: Iterable[Path | str | InputFile], kind: FileKind) -> list[InputFile]:
    """Expand files, directories and glob patterns to distinct files, sorted by origin.

    An explicit file path is accepted with any suffix, and an `InputFile` is passed through.
    An origin is the path below the given directory. Equal origins get a fingerprint of the
    content, as in `notes~1f0c93ab.txt`, so no origin depends on the location of `paths`.
    """
    input_files: list[InputFile] = []
    depths: dict[Path, int] = {}
    for argument in _expand_patterns(paths):
        if isinstance(argument, InputFile):
            input_files.append(argument)
            continue
        path = _make_absolute(argument)
        if not path.exists():
            raise TokenmillError(f"{argument}: no such file or directory")
        files = [path]
        if path.is_dir():
            files = [file for file in _walk_files(path) if kind.matches_file(file)]
        if not files:
            skipped = describe_skipped_files(count_skipped_files([path], kind))
            message = f"{argument}: the directory contains no {kind.description}"
            raise TokenmillError(f"{message}; {skipped}" if skipped else message)
        for file in files:
            depth = max(1, len(file.parts) - len(path.parts))
            depths[file] = max(depth, depths.get(file, 0))
    return sorted([*input_files, *_assign_origins(depths)], key=lambda file: file.origin)


def expand_pattern(pattern: Path | str) -> list[Path]:
    """Return the matches of a glob `pattern`, or else the pattern as a path."""
    path = Path(os.path.expanduser(pattern))
    matches = [] if path.exists() else sorted(glob.glob(str(path), recursive=True))
    return list(map(Path, matches)) or [path]


def count_skipped_files(paths: Iterable[Path | str | InputFile], kind: FileKind) -> dict[str, int]:
    """Count by suffix the files below the directories of `paths` that `find_inputs` omits.

    Hidden files and companion files are not counted. The most frequent suffix comes first.
    """
    input_paths = {
        path.path if isinstance(path, InputFile) else _make_absolute(path)
        for path in _expand_patterns(paths)
    }
    files = {
        file for path in input_paths if path.is_dir() for file in _walk_files(path)
    } - input_paths
    counts = count_suffixes(file.name.lower() for file in files if not kind.matches_file(file))
    return dict(_sort_by_count(counts))


def count_suffixes(names: Iterable[str]) -> Counter[str]:
    """Count skipped file `names` by suffix, except companion files such as checksum lists."""
    return Counter(
        decode_file_name(get_suffix(name)) or "no suffix"
        for name in names
        if not _COMPANION_FILE.search(name)
    )


def describe_skipped_files(counts: Mapping[str, int]) -> str:
    """Return one line for the result of `count_skipped_files`, or "" if `counts` is empty."""
    if not counts:
        return ""
    sorted_counts = _sort_by_count(counts)
    entries = [
        f"{escape_line(suffix)}: {count:,}" for suffix, count in sorted_counts[:MAX_LISTED_SUFFIXES]
    ]
    if other_count := sum(count for _, count in sorted_counts[MAX_LISTED_SUFFIXES:]):
        entries.append(f"other: {other_count:,}")
    total = format_count(sum(counts.values()), "file")
    return f"skipped {total} of unsupported type ({', '.join(entries)})"


def decode_file_name(name: str) -> str:
    """Escape the bytes of `name` that are not UTF-8, which Arrow and JSON cannot store."""
    return os.fsencode(name).decode(errors="backslashreplace")


def _expand_patterns(paths: Iterable[Path | str | InputFile]) -> Iterator[Path | InputFile]:
    for path in paths:
        yield from [path] if isinstance(path, InputFile) else expand_pattern(path)


def _sort_by_count(counts: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _make_absolute(path: Path | str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _walk_files(directory: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield the files that are not hidden, following links unless they form a loop."""
    if (resolved_directory := directory.resolve()) in ancestors:
        return
    for path in directory.iterdir():
        if path.name.startswith("."):
            continue
        if path.is_dir():
            yield from _walk_files(path, (*ancestors, resolved_directory))
        else:
            yield path


def _assign_origins(depths: dict[Path, int]) -> Iterator[InputFile]:
    """Name each path by its last `depth` parts, plus a fingerprint where that name is shared."""
    paths_by_name: dict[str, list[Path]] = defaultdict(list)
    for path, depth in depths.items():
        paths_by_name[decode_file_name("/".join(path.parts[-depth:]))].append(path)
    used_origins = set(paths_by_name)
    for name, paths in sorted(paths_by_name.items()):
        if len(paths) == 1:
            yield InputFile(paths[0], name)
            continue
        stem_length = len(name) - len(get_suffix(name))
        stem, suffix = name[:stem_length], name[stem_length:]
        for fingerprint, path in _sort_by_content(paths):
            origin, copy_number = f"{stem}~{fingerprint}{suffix}", 1
            while origin in used_origins:
                copy_number += 1
                origin = f"{stem}~{fingerprint}-{copy_number}{suffix}"
            used_origins.add(origin)
            yield InputFile(path, origin)


def _sort_by_content(paths: list[Path]) -> Iterator[tuple[str, Path]]:
    """Yield fingerprints and paths. Only files with equal fingerprints are read in full."""
    paths_by_fingerprint: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(paths):
        paths_by_fingerprint[_compute_fingerprint(path)].append(path)
    for fingerprint, group in sorted(paths_by_fingerprint.items()):
        for path in sorted(group, key=_compute_digest) if len(group) > 1 else group:
            yield fingerprint, path


def _compute_fingerprint(path: Path) -> str:
    """Hash the size and both ends of a file. A pipe is not read: that would consume its data."""
    digest = hashlib.sha256()
    if path.is_file():
        size = path.stat().st_size
        with path.open("rb") as file:
            digest.update(b"%d:%b" % (size, file.read(FINGERPRINT_BYTES)))
            file.seek(max(file.tell(), size - FINGERPRINT_BYTES))
            digest.update(file.read())
    return digest.hexdigest()[:8]


def _compute_digest(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
