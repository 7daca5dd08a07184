"""The fetch stage: put remote files in a directory, reusing local copies where possible."""

import hashlib
import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import nullcontext, suppress
from pathlib import Path

from tokenmill.errors import TokenmillError
from tokenmill.fetch.client import MAX_CONNECTIONS, Client, NotFoundError, redact_url
from tokenmill.fetch.download import MismatchError, compute_verified_sha256, download_file
from tokenmill.fetch.lockfile import DownloadPaths, Lockfile, PinnedFile
from tokenmill.fetch.remote import RemoteFile
from tokenmill.fetch.settings import FetchSettings
from tokenmill.fetch.wikimedia import describe_available_dates
from tokenmill.utils.atomic import create_atomic_file
from tokenmill.utils.progress import Progress

#: Each save rewrites the lock file, so the hashes of small files are saved in batches.
SAVE_INTERVAL_SECONDS, SAVE_THRESHOLD_BYTES = 3.0, 10_000_000
#: A mirror is rejected if its absent books outnumber its present books by more than this.
MAX_EXCESS_ABSENT = 10


def fetch_files(
    files: Sequence[RemoteFile],
    output_directory: Path,
    settings: FetchSettings,
    download_paths: DownloadPaths,
    *,
    worker_count: int | None = None,
) -> Counter[str]:
    """Put `files` in `output_directory` atomically, and record their hashes in the lock file.

    Return the counts of downloaded, reused and absent files. The servers' limits, not
    `worker_count`, set the number of concurrent downloads.
    """
    with Client(settings, download_paths.state) as client:
        return _FetchJob(client, files, output_directory, download_paths).fetch_all()


class _FetchJob:
    def __init__(
        self,
        client: Client,
        files: Sequence[RemoteFile],
        output_directory: Path,
        download_paths: DownloadPaths,
    ) -> None:
        self._client, self._files = client, files
        self._output_directory, self._download_paths = output_directory, download_paths
        self._lock = Lockfile.read(download_paths.lock_file)
        previous_root = download_paths.previous_downloads
        previous_directories = sorted(previous_root.glob("[!.]*")) if previous_root else []
        # Search the store last, because a concurrent job may move a file there.
        self._search_directories = [output_directory, *previous_directories, download_paths.store]
        total_bytes = sum(file.size or 0 for file in files)
        self._has_byte_progress = len(files) == 1 or all(file.size for file in files)
        self._progress = (
            Progress("download", total_bytes)
            if self._has_byte_progress
            else Progress("download", len(files), unit="files")
        )

    def fetch_all(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        new_entries, absent, last_save_time = Lockfile(), [], time.monotonic()
        has_books = any(file.server == "gutenberg" for file in self._files)
        pool = ThreadPoolExecutor(1 if has_books else MAX_CONNECTIONS)
        futures = {pool.submit(self._fetch_file, file): file for file in self._files}
        try:
            with self._progress:
                for future in as_completed(futures):
                    file, (outcome, pin) = futures[future], future.result()
                    counts[outcome] += 1
                    if outcome == "absent" and not self._lock.get_pin(file):
                        absent.append(file)
                    else:
                        new_entries.files[file.name] = pin
                    if len(absent) > len(new_entries.files) + MAX_EXCESS_ABSENT:
                        break
                    if (
                        time.monotonic() - last_save_time > SAVE_INTERVAL_SECONDS
                        or (pin.bytes or 0) >= SAVE_THRESHOLD_BYTES
                    ):
                        new_entries.merge_into(self._download_paths)
                        last_save_time = time.monotonic()
            self._validate_absent_files(absent, len(new_entries.files))
            new_entries.files.update((file.name, PinnedFile()) for file in absent)
        finally:
            self._client.cancel()
            pool.shutdown(cancel_futures=True)
            new_entries.merge_into(self._download_paths)
        return counts

    def _validate_absent_files(self, absent: list[RemoteFile], present_count: int) -> None:
        names = ", ".join(file.name for file in absent)
        if absent and (not present_count or len(absent) > present_count + MAX_EXCESS_ABSENT):
            mirror = redact_url(self._client.settings.gutenberg_mirror)
            raise TokenmillError(f"{mirror}: has no text of {names}; the mirror may be incomplete")
        if absent:
            print(f"skipped books that have no plain text on the mirror: {names}", file=sys.stderr)

    def _fetch_file(self, file: RemoteFile) -> tuple[str, PinnedFile]:
        pin = self._lock.get_pin(file)
        outcome, new_pin = "absent", pin
        if pin is None or pin.sha256:
            # Two sources may request the same file. Lock striping limits the lock files to 256.
            lock_name = f"file-{hashlib.sha256(file.name.encode()).hexdigest()[:2]}"
            with self._client.acquire_lock(lock_name):
                outcome, new_pin = "reused", self._reuse_local_copy(file, pin)
                if not new_pin:
                    new_pin = self._download_file(file, pin)
                    outcome = "downloaded" if new_pin else "absent"
        if outcome == "reused" or pin == PinnedFile():
            self._progress.add_skipped((file.size or 0) if self._has_byte_progress else 1)
        elif not self._has_byte_progress:
            self._progress.add_completed()
        return outcome, new_pin or PinnedFile()

    def _reuse_local_copy(self, file: RemoteFile, pin: PinnedFile | None) -> PinnedFile | None:
        size, checksum = _get_size_and_checksum(file, pin)
        for path in (directory / file.name for directory in self._search_directories if checksum):
            with suppress(FileNotFoundError, NotADirectoryError):
                length = path.stat().st_size
                if size in (None, length) and (sha256 := compute_verified_sha256(path, checksum)):
                    self._link_to_output(path, file)
                    return pin or _make_pin(file, file.paths[0], length, sha256)
        return None

    def _download_file(self, file: RemoteFile, pin: PinnedFile | None) -> PinnedFile | None:
        target = self._download_paths.store / file.name
        for path in [pin.path] if pin and pin.path else file.paths:
            url = file.build_url(path, self._client.settings)
            file_progress = (
                nullcontext(self._progress) if self._has_byte_progress else Progress(target.name)
            )
            try:
                with file_progress as progress:
                    sha256 = download_file(
                        self._client, url, target, *_get_size_and_checksum(file, pin), progress
                    )
            except NotFoundError as error:
                not_found_error = error
            except MismatchError as error:
                raise self._make_mismatch_error(error, file) from None
            else:
                self._link_to_output(target, file)
                return pin or _make_pin(file, path, target.stat().st_size, sha256)
        if file.optional and not pin:
            return None
        raise self._make_not_found_error(not_found_error, file, pin)

    def _link_to_output(self, path: Path, file: RemoteFile) -> None:
        with create_atomic_file(self._output_directory / file.name) as temporary_path:
            try:
                os.link(path, temporary_path)
            except OSError:  # another file system, or one without hard links
                shutil.copyfile(path, temporary_path)

    def _make_mismatch_error(self, error: MismatchError, file: RemoteFile) -> TokenmillError:
        if file.checksum:
            return TokenmillError(
                f"{error}, which its publisher specifies. Retry, or use another mirror"
            )
        lock_file = self._download_paths.lock_file
        return TokenmillError(
            f"{error}: it has changed since {lock_file} was written. {self._format_pin_hint(file)}"
        )

    def _make_not_found_error(
        self, error: NotFoundError, file: RemoteFile, pin: PinnedFile | None
    ) -> TokenmillError:
        if file.server == "wikimedia":
            available_dates = describe_available_dates(self._client, file.name.split("-")[0])
            return TokenmillError(
                f"{error}. Dumps are kept for a few months; {available_dates}. `dvc pull` "
                "restores this one if it was pushed. "
                "To use another dump, set its date in params.yaml"
            )
        if pin:
            return TokenmillError(f"{error}. {self._format_pin_hint(file)}")
        if file.server == "gutenberg":
            mirror = redact_url(self._client.settings.gutenberg_mirror)
            return TokenmillError(f"{mirror}: has no plain text of book {file.name[2:-4]}")
        return error

    def _format_pin_hint(self, file: RemoteFile) -> str:
        return (
            "`dvc pull` restores the recorded file if it was pushed. To accept the server's "
            f"version, delete the line of {file.name} from {self._download_paths.lock_file}"
        )


def _get_size_and_checksum(file: RemoteFile, pin: PinnedFile | None) -> tuple[int | None, str]:
    """Return the expected size and checksum of `file`: None and "" if unknown."""
    if pin:
        return pin.bytes, file.checksum or f"sha256={pin.sha256}"
    # The size of any other file is an estimate from a HEAD request or from a deleted pin.
    return file.size if file.server in ("wikimedia", "huggingface") else None, file.checksum


def _make_pin(file: RemoteFile, path: str, size: int, sha256: str) -> PinnedFile:
    # Omit a URL: it is already in params.yaml, and may contain a token.
    return PinnedFile(None if file.server == "web" else path, size, sha256, file.checksum)
