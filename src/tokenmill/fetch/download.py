"""A resumable download, which is renamed to its target only after verification.

A partial file is resumed only if the checksum, or else the ETag or Last-Modified header, can
confirm that both ranges belong to the same file.
"""

import hashlib
import os
import re
import shutil
from pathlib import Path

import requests

from tokenmill.errors import TokenmillError
from tokenmill.fetch.client import Client, TransientError, get_content_length, redact_url
from tokenmill.utils.formatting import format_bytes
from tokenmill.utils.progress import Progress

CHUNK_BYTES = 1 << 20


class MismatchError(TokenmillError):
    """The downloaded file does not have the expected size or checksum."""


def download_file(
    client: Client, url: str, target: Path, size: int | None, checksum: str, progress: Progress
) -> str:
    """Download `url` to `target`, verify `size` and `checksum`, and return the file's SHA-256.

    Resume the partial file of an earlier call, if any. Set the total of `progress` if it has none.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    transfer = _Transfer(client, url, target, size, checksum, progress)
    for is_last_attempt in (False, True):
        while not client.call_with_retries(url, transfer.download_next_range):
            pass
        if sha256 := compute_verified_sha256(transfer.partial_path, checksum):
            break
        # The corrupt bytes may come from an earlier response, so restart once from offset 0.
        should_restart = transfer.is_resumed and not is_last_attempt
        transfer.discard_partial()
        if not should_restart:
            raise MismatchError(f"{redact_url(url)}: the file does not match {checksum}")
    assert sha256
    transfer.partial_path.replace(target)
    transfer.validator_path.unlink(missing_ok=True)
    return sha256


def compute_verified_sha256(path: Path, checksum: str) -> str | None:
    """Return the file's SHA-256, or None if it fails `checksum` ("sha1=HEX"; "" for no check)."""
    algorithm, _, expected = checksum.partition("=")
    hashes = {name: hashlib.new(name) for name in {"sha256", algorithm} if name}
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            for digest in hashes.values():
                digest.update(chunk)
    if checksum and hashes[algorithm].hexdigest() != expected:
        return None
    return hashes["sha256"].hexdigest()


class _Transfer:
    def __init__(
        self,
        client: Client,
        url: str,
        target: Path,
        size: int | None,
        checksum: str,
        progress: Progress,
    ) -> None:
        self._client, self._url, self._size, self._checksum = client, url, size, checksum
        self._progress, self._reported_bytes = progress, 0
        self._is_gzip = target.suffix.lower() == ".gz"
        self.partial_path = target.with_name(f".{target.name}.part")
        #: Stores the source key and the ETag or Last-Modified of the bytes in `partial_path`.
        self.validator_path = target.with_name(f".{target.name}.from")
        #: Whether `partial_path` contains bytes from more than one response.
        self.is_resumed = False
        self._max_length = 0
        self._previous_length: int | None = None

    def discard_partial(self) -> None:
        self.validator_path.unlink(missing_ok=True)
        self.partial_path.unlink(missing_ok=True)
        self.is_resumed, self._max_length = False, 0

    def download_next_range(self) -> bool:
        """Send one request, and return whether the file is complete.

        A failed request that extends the partial file beyond its previous maximum consumes no
        retry, so that a long download survives an unreliable connection.
        """
        self._max_length = max(self._max_length, self._get_partial_size())
        try:
            return self._send_request()
        except TransientError:
            if self._get_partial_size() > self._max_length:
                return False
            raise
        except OSError as error:
            raise TokenmillError(
                f"{self.partial_path}: {error.strerror}; run again to resume"
            ) from None

    def _send_request(self) -> bool:
        validator_record = (
            self.validator_path.read_text("utf-8", "replace")
            if self.validator_path.exists()
            else ""
        )
        source_key, _, validator = validator_record.partition("\n")
        can_resume = source_key == self._get_source_key() and bool(self._checksum or validator)
        offset = self._get_partial_size() if can_resume else 0
        if offset and offset == self._size:
            return self._mark_complete(offset)
        headers = {"Range": f"bytes={offset}-"} if offset else {}
        if offset and not self._checksum:
            headers["If-Range"] = validator
        with self._client.open_response(
            self._url, headers, extra_statuses=(206, 416) * bool(offset)
        ) as response:
            if (
                response.status_code == 200
            ):  # no range was sent, or If-Range failed, or it was ignored
                return self._receive_body(response, 0, get_content_length(response))
            range_start, total = _parse_content_range(response)
            if response.status_code == 416 and total == offset:
                return self._mark_complete(offset)
            if range_start == offset and (self._checksum or _get_validator(response) == validator):
                return self._receive_body(response, offset, total)
        self.validator_path.unlink()
        raise TransientError("the response does not continue the partial file")

    def _receive_body(self, response: requests.Response, offset: int, total: int | None) -> bool:
        # Decode an unrequested Content-Encoding, except for a .gz file: some servers report its
        # compression as an encoding.
        encoding = response.headers.get("Content-Encoding", "identity").lower()
        should_decode = encoding != "identity" and not self._is_gzip
        is_framed = total is not None or (not offset and response.raw.chunked)
        if should_decode and offset:
            self.validator_path.unlink()
            raise TransientError("the range response has a Content-Encoding")
        total = None if should_decode else total
        self._validate_response(response, offset, total)
        self._report_existing_bytes(offset, total)
        self.is_resumed = offset > 0
        if not offset:
            self.validator_path.unlink(missing_ok=True)
        with self.partial_path.open("ab" if offset else "wb") as file:
            if not offset and not should_decode:
                self.validator_path.write_text(
                    f"{self._get_source_key()}\n{_get_validator(response)}", "utf-8"
                )
            while chunk := response.raw.read1(CHUNK_BYTES, decode_content=should_decode):
                file.write(chunk)
                file.flush()  # so that a killed download resumes from here
                self._reported_bytes += len(chunk)
                self._progress.add_completed(len(chunk))
                self._client.sleep(0)
                if self._size is not None and file.tell() > self._size:
                    raise self._make_size_error(f"over {self._size:,}")
            os.fsync(file.fileno())
        if not self._get_partial_size() and is_framed and not total and not self._checksum:
            raise TokenmillError(f"{redact_url(self._url)}: the server sent an empty file")
        return self._is_complete(self._size if total is None else total, is_framed)

    def _validate_response(
        self, response: requests.Response, offset: int, total: int | None
    ) -> None:
        """Check the content type, size and free disk space before reading the body."""
        if response.headers.get("Content-Type", "").startswith("text/html") and not self._checksum:
            raise TokenmillError(
                f"{redact_url(self._url)}: the server sent a web page, not a file; "
                "the URL may be a download page, or the network may require a login. "
                "To accept the file, append #sha256=HEX to its URL"
            )
        if total is None:
            return
        if self._size not in (None, total):
            raise self._make_size_error(f"{total:,}")
        required_bytes = total - (offset or self._get_partial_size())
        if required_bytes > (free_bytes := shutil.disk_usage(self.partial_path.parent).free):
            raise TokenmillError(
                f"{self.partial_path.parent}: {redact_url(self._url)} needs "
                f"{format_bytes(required_bytes)} more, "
                f"and the disk has {format_bytes(free_bytes)} free"
            )

    def _is_complete(self, total: int | None, is_framed: bool) -> bool:
        length = self._get_partial_size()
        if total is not None:
            if length != total:
                raise TransientError(f"got {length:,} of {total:,} bytes")
            return True
        # Without a length or chunking, a truncated body is indistinguishable from a complete one.
        # Require a matching checksum, or a second response of the same length.
        if is_framed or (length == self._previous_length and not self.is_resumed):
            return True
        if self._checksum and compute_verified_sha256(self.partial_path, self._checksum):
            return True
        self._previous_length = length
        raise TransientError("no Content-Length, so the file may be truncated")

    def _mark_complete(self, length: int) -> bool:
        self._report_existing_bytes(length, length)
        self.is_resumed = True
        return True

    def _report_existing_bytes(self, length: int, total: int | None) -> None:
        self._progress.total = self._progress.total or total
        self._progress.add_skipped(length - self._reported_bytes)
        self._reported_bytes = length

    def _make_size_error(self, size: str) -> MismatchError:
        return MismatchError(f"{redact_url(self._url)}: has {size} bytes, not {self._size:,}")

    def _get_source_key(self) -> str:
        """Return the checksum, which lets another mirror resume the file, or the URL's hash."""
        return self._checksum or hashlib.sha256(self._url.encode()).hexdigest()

    def _get_partial_size(self) -> int:
        return self.partial_path.stat().st_size if self.partial_path.exists() else 0


def _get_validator(response: requests.Response) -> str:
    """Return a strong ETag, or else Last-Modified. A weak ETag does not imply equal bytes."""
    etag = response.headers.get("ETag", "")
    return etag if etag.startswith('"') else response.headers.get("Last-Modified", "")


def _parse_content_range(response: requests.Response) -> tuple[int | None, int | None]:
    """Return the offset of the body and the total size of the file."""
    match = re.fullmatch(
        r"bytes (?:(\d+)-\d+|\*)/(?:(\d+)|\*)", response.headers.get("Content-Range", "")
    )
    range_start, total = (
        int(group) if group else None for group in (match.groups() if match else ("", ""))
    )
    return range_start, total
