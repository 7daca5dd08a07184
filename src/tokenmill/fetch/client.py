"""An HTTP client with a User-Agent, per-server rate limits and retries."""

import hashlib
import os
import ssl
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import requests
import tenacity
import urllib3
from filelock import FileLock, Timeout
from requests.adapters import HTTPAdapter

from tokenmill.errors import TokenmillError
from tokenmill.fetch.contact import get_user_agent
from tokenmill.fetch.settings import GUTENBERG_PAUSE_SECONDS, FetchSettings
from tokenmill.utils.formatting import format_bytes, format_duration

#: Wikimedia's limit per IP address, which is also applied to other servers.
MAX_CONNECTIONS = 2
MAX_BACKOFF_SECONDS = 120
LOCK_POLL_SECONDS = 0.05
#: A longer Retry-After fails the run, which can be resumed later.
MAX_RETRY_AFTER_SECONDS = 3600
#: A longer wait is logged, so that the run does not appear to hang.
QUIET_WAIT_SECONDS = 10
#: An index or a catalog is read into memory. The largest, Gutenberg's, has about 20 MB.
MAX_INDEX_BYTES = 200_000_000
_RETRYABLE_STATUS_CODES = {408, 425, 429, 500, 502, 503, 504, *range(520, 525)}
_GUTENBERG_DOMAINS = (".gutenberg.org", ".pglaf.org")


class NotFoundError(TokenmillError):
    """The server returned 404 or 410."""


class TransientError(Exception):
    """A retryable HTTP or connection error. `retry_after_seconds` is from Retry-After, or 0."""

    def __init__(self, message: str, retry_after_seconds: float = 0) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class _UserAgentAdapter(HTTPAdapter):
    """Sets the User-Agent per request. Unlike a session header, it also covers each redirect."""

    def __init__(self, settings: FetchSettings) -> None:
        super().__init__()
        self._settings = settings

    def send(
        self, request: requests.PreparedRequest, *args: Any, **kwargs: Any
    ) -> requests.Response:
        request.headers["User-Agent"] = get_user_agent(request.url or "", self._settings)
        return super().send(request, *args, **kwargs)


class Client:
    """Clients with the same `state_directory` share each server's limits across processes."""

    def __init__(self, settings: FetchSettings, state_directory: Path) -> None:
        self.settings, self.state_directory = settings, state_directory
        self._cancelled = threading.Event()
        self._session = requests.Session()
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, _UserAgentAdapter(settings))
        # Ranges and checksums count the bytes of the file itself.
        self._session.headers["Accept-Encoding"] = "identity"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._session.close()

    def cancel(self) -> None:
        """Make `sleep` raise `CancelledError` in every thread that uses this client."""
        self._cancelled.set()

    def sleep(self, seconds: float) -> None:
        if self._cancelled.wait(seconds):
            raise CancelledError

    def acquire_lock(self, *names: str) -> AbstractContextManager[object]:
        """Wait for any of the lock files `names` in `state_directory`, or until `cancel`."""
        locks = [FileLock(self.state_directory / name) for name in names]
        while True:
            for lock in locks:
                with suppress(Timeout):
                    return lock.acquire(blocking=False)
            self.sleep(LOCK_POLL_SECONDS)

    def fetch_bytes(self, url: str) -> bytes:
        """Return the complete body of `url`, which is at most `MAX_INDEX_BYTES` long."""
        previous_length = None

        def send_request() -> bytes:
            nonlocal previous_length
            body = bytearray()
            with self.open_response(url) as response:
                for chunk in response.iter_content(1 << 16):
                    body += chunk
                    if len(body) > MAX_INDEX_BYTES:
                        limit = format_bytes(MAX_INDEX_BYTES)
                        raise TokenmillError(f"{redact_url(url)}: the index is larger than {limit}")
                # Without a length or chunking, a truncated body is indistinguishable from a
                # complete one.
                is_framed = get_content_length(response) is not None or response.raw.chunked
            if not is_framed and len(body) != previous_length:
                previous_length = len(body)
                raise TransientError("no Content-Length, so the response may be truncated")
            return bytes(body)

        return self.call_with_retries(url, send_request)

    def fetch_size(self, url: str) -> int | None:
        def send_request() -> int | None:
            with self.open_response(url, method="HEAD", extra_statuses=(405, 501)) as response:
                return get_content_length(response) if response.ok else None

        return self.call_with_retries(url, send_request)

    def call_with_retries[T](self, url: str, send_request: Callable[[], T]) -> T:
        """Call `send_request`, and retry with exponential backoff after a `TransientError`."""
        initial_delay, max_attempts = self.settings.backoff, self.settings.retries + 1

        def log_retry(state: tenacity.RetryCallState) -> None:
            error = state.outcome and state.outcome.exception()
            assert isinstance(error, TransientError)
            delay = format_duration(max(state.upcoming_sleep, error.retry_after_seconds))
            print(f"{redact_url(url)}: {error}; retrying in {delay}", file=sys.stderr, flush=True)

        try:
            return tenacity.Retrying(
                retry=tenacity.retry_if_exception_type(TransientError),
                stop=tenacity.stop_after_attempt(max_attempts),
                wait=tenacity.wait_exponential(initial_delay, MAX_BACKOFF_SECONDS)
                + tenacity.wait_random(0, initial_delay / 2),
                sleep=self.sleep,
                before_sleep=log_retry,
                reraise=True,
            )(send_request)
        except TransientError as error:
            raise TokenmillError(
                f"{redact_url(url)}: {error}; failed after {max_attempts} attempts. "
                "Run again to resume, or set another mirror under fetch in params.yaml"
            ) from None

    @contextmanager
    def open_response(
        self,
        url: str,
        headers: Mapping[str, str] | None = None,
        *,
        method: str = "GET",
        extra_statuses: tuple[int, ...] = (),
    ) -> Iterator[requests.Response]:
        """Send one request, and yield the unread response. Its status is 200 or an extra one."""
        with self._acquire_connection(url):
            try:
                with self._session.request(
                    method, url, headers=headers, stream=True, timeout=self.settings.timeout
                ) as response:
                    if response.status_code not in (200, *extra_statuses):
                        raise _make_status_error(url, response)
                    yield response
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                raise _make_connection_error(url, error, self.settings.timeout) from None

    @contextmanager
    def _acquire_connection(self, url: str) -> Iterator[None]:
        """Wait for a free connection slot, and then for the server's pause or Retry-After."""
        connection_count, pause_seconds = self.get_limits(url)
        server_key = hashlib.sha256(_get_netloc(url).encode()).hexdigest()[:12]
        # The modification time of this file is the earliest time for the next request.
        timestamp_path = self.state_directory / f"{server_key}.rest"
        with self.acquire_lock(*(f"{server_key}.{slot}" for slot in range(connection_count))):
            remaining_seconds = _read_next_request_time(timestamp_path) - time.time()
            delay = min(max(0, remaining_seconds), MAX_RETRY_AFTER_SECONDS)
            if delay > pause_seconds + QUIET_WAIT_SECONDS:
                message = f"waiting {format_duration(delay)}, as required by Retry-After"
                print(f"{redact_url(url)}: {message}", file=sys.stderr, flush=True)
            self.sleep(delay)
            try:
                yield
            except TransientError as error:
                pause_seconds = max(pause_seconds, error.retry_after_seconds)
                raise
            finally:
                next_request_time = time.time() + pause_seconds
                if pause_seconds and next_request_time > _read_next_request_time(timestamp_path):
                    timestamp_path.touch()
                    os.utime(timestamp_path, (next_request_time, next_request_time))

    def get_limits(self, url: str) -> tuple[int, float]:
        """Return the server's maximum connection count and the seconds between requests."""
        pause_seconds = self.settings.gutenberg_pause
        if f".{urlsplit(url).hostname}".endswith(_GUTENBERG_DOMAINS):
            return 1, max(pause_seconds, GUTENBERG_PAUSE_SECONDS)
        if _get_netloc(url) == _get_netloc(self.settings.gutenberg_mirror):
            return 1, pause_seconds
        return MAX_CONNECTIONS, 0


def redact_url(url: str) -> str:
    """Return `url` without its credentials and query, which may contain a token."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{_get_netloc(url)}{parts.path}{'?...' if parts.query else ''}"


def get_content_length(response: requests.Response) -> int | None:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else None


def _get_netloc(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2].lower()


def _read_next_request_time(timestamp_path: Path) -> float:
    return timestamp_path.stat().st_mtime if timestamp_path.exists() else 0


def _make_status_error(url: str, response: requests.Response) -> Exception:
    status = response.status_code
    message = f"the server returned {status} {response.reason}"
    if status in _RETRYABLE_STATUS_CODES:
        try:
            retry_after_seconds = urllib3.Retry().parse_retry_after(
                response.headers.get("Retry-After", "0")
            )
        except urllib3.exceptions.InvalidHeader:
            retry_after_seconds = 0
        if retry_after_seconds <= MAX_RETRY_AFTER_SECONDS:
            return TransientError(message, retry_after_seconds)
        message += f" with Retry-After of {format_duration(retry_after_seconds)}; retry later"
    if status == 403:
        message += (
            ". The server may reject automated clients, or rate-limit this IP address:"
            " set contact (for Wikimedia dumps) or another mirror under fetch in params.yaml"
        )
    error_class = NotFoundError if status in (404, 410) else TokenmillError
    return error_class(f"{redact_url(url)}: {message}")


def _make_connection_error(url: str, error: BaseException, timeout: float) -> Exception:
    """Convert `error` using its root cause, because the outer messages contain the full URL."""
    is_permanent = isinstance(error, ValueError | requests.TooManyRedirects)
    while cause := error.__cause__ or error.__context__:
        error = cause
    if isinstance(error, TimeoutError):
        return TransientError(f"no data received for {timeout:g} s (fetch.timeout)")
    if isinstance(error, urllib3.exceptions.IncompleteRead):
        return TransientError("the response was truncated")
    message = getattr(error, "strerror", None) or error
    if is_permanent or isinstance(error, ssl.SSLCertVerificationError):
        return TokenmillError(f"{redact_url(url)}: {message}")
    return TransientError(f"the connection failed ({message})")
