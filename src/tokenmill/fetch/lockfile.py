"""The lock file, which records the result of each server query and the hash of each file.

It is sorted JSON Lines with one entry per line, so that git can merge it and a user can delete an
entry to have it resolved again.
"""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from filelock import FileLock

from tokenmill.errors import TokenmillError
from tokenmill.fetch.remote import RemoteFile
from tokenmill.utils.atomic import create_atomic_file


@dataclass(frozen=True)
class DownloadPaths:
    """The paths of the download state that persists between jobs.

    `store` contains partial and complete downloads. `state` contains the lock files that coordinate
    requests. The subdirectories of `previous_downloads` are searched for reusable files.
    """

    lock_file: Path
    store: Path
    state: Path
    previous_downloads: Path | None = None


class Part(NamedTuple):
    """A file of a dump or dataset, as its server lists it."""

    path: str
    bytes: int | None
    checksum: str


class Dump(NamedTuple):
    wiki: str
    date: str
    layout: str
    parts: list[Part]


class CatalogResult(NamedTuple):
    """The result of a catalog query: the matching authors and book numbers."""

    people: list[str]
    books: list[int]


class PinnedFile(NamedTuple):
    """A file as it was first downloaded. `sha256` is None if the server did not have it."""

    path: str | None = None
    bytes: int | None = None
    sha256: str | None = None
    checked_against: str = ""


@dataclass
class Lockfile:
    dumps: dict[str, Dump] = field(default_factory=dict)
    catalog_results: dict[str, CatalogResult] = field(default_factory=dict)
    datasets: dict[str, list[Part]] = field(default_factory=dict)
    files: dict[str, PinnedFile] = field(default_factory=dict)
    sizes: dict[str, int | None] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        lock = cls()
        for line_number, line in enumerate(
            path.read_bytes().splitlines() if path.exists() else [], 1
        ):
            try:
                if line.strip():
                    lock._add_entry(json.loads(line))
            except ValueError, KeyError, TypeError, AttributeError:
                raise TokenmillError(
                    f"{path}: line {line_number} is not a valid entry; fix or delete it"
                ) from None
        return lock

    def get_pin(self, remote: RemoteFile) -> PinnedFile | None:
        """Return the pin of `remote`, unless its checksum or `optional` flag invalidates it."""
        pin = self.files.get(remote.name)
        if pin is None or not (pin.sha256 or remote.optional):
            return None
        return pin if remote.checksum in ("", pin.checked_against) else None

    def contains_all(self, other: Lockfile) -> bool:
        return self._merge_entries(other) == self

    def merge_into(self, download_paths: DownloadPaths) -> None:
        """Merge these entries into the lock file, preserving those written by other jobs."""
        if self == Lockfile():
            return
        with FileLock(download_paths.state / "lock-file"):
            if not (existing := Lockfile.read(download_paths.lock_file)).contains_all(self):
                with create_atomic_file(download_paths.lock_file) as temporary_path:
                    temporary_path.write_text(existing._merge_entries(self).to_text(), "utf-8")

    def _merge_entries(self, other: Lockfile) -> Lockfile:
        return Lockfile(
            **{kind: entries | vars(other)[kind] for kind, entries in vars(self).items()}
        )

    def _add_entry(self, entry: dict[str, Any]) -> None:
        if name := entry.pop("dump", None):
            parts = [Part(**part) for part in entry.pop("parts")]
            self.dumps[name] = Dump(**entry, parts=parts)
        elif name := entry.pop("catalog", None):
            self.catalog_results[name] = CatalogResult(
                entry["people"], [int(book) for book in entry["books"]]
            )
        elif name := entry.pop("dataset", None):
            self.datasets[name] = [Part(**part) for part in entry["parts"]]
        elif name := entry.pop("size", None):
            self.sizes[name] = entry["bytes"] and int(entry["bytes"])
        else:
            name = entry.pop("file")
            self.files[name] = PinnedFile(**entry)

    def to_text(self) -> str:
        entries: list[dict[str, Any]] = []
        for name, dump in sorted(self.dumps.items()):
            parts = [part._asdict() for part in dump.parts]
            entries.append({"dump": name, **dump._asdict(), "parts": parts})
        for name, result in sorted(self.catalog_results.items()):
            entries.append({"catalog": name, **result._asdict()})
        for name, files in sorted(self.datasets.items()):
            entries.append({"dataset": name, "parts": [part._asdict() for part in files]})
        entries += [{"size": name, "bytes": size} for name, size in sorted(self.sizes.items())]
        for name, pin in sorted(self.files.items()):
            fields = {key: value for key, value in pin._asdict().items() if value not in ("", None)}
            entries.append({"file": name, **fields, "sha256": pin.sha256})
        return "".join(json.dumps(entry, ensure_ascii=False) + "\n" for entry in entries)
