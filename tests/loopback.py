"""A loopback HTTP server with Wikimedia's and Project Gutenberg's layouts and fault injection."""

import csv
import gzip
import hashlib
import io
import json
import re
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

CATALOG_PATH = "cache/epub/feeds/pg_catalog.csv.gz"


@dataclass(frozen=True)
class Fault:
    """A fault to inject into one response. The defaults give a correct response."""

    status: int | None = None
    #: Headers to add. A value of None removes the header.
    headers: dict = field(default_factory=dict)
    #: Replaces the content of the file.
    body: bytes | None = None
    #: Close the connection after this many bytes of the body.
    truncate_at: int | None = None
    #: Block after the body until `release_connections` is called.
    stall: bool = False
    disconnect: bool = False
    delay: float = 0
    ignore_range: bool = False
    ignore_if_range: bool = False
    #: Start a range this many bytes before the requested offset.
    range_shift: int = 0
    #: Send at most this many bytes of a range, with a matching Content-Range.
    short_range: int | None = None
    chunked: bool = False


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    time: float
    sent_bytes: int = 0


class Server:
    def __init__(self):
        self.files = {}
        self.requests = []
        self.default_fault = Fault()
        self.max_concurrency = self._active_request_count = 0
        self._faults = defaultdict(deque)
        self._lock, self._release_event = threading.Lock(), threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release_connections()
        self._http.shutdown()
        self._http.server_close()

    def release_connections(self):
        """Close the stalled connections, and disable stalling for later ones."""
        self._release_event.set()

    def add_file(self, path, data):
        self.files[path] = data
        return f"{self.url}/{path}"

    def inject_faults(self, path, *faults):
        """Answer the next GET requests for `path` with `faults`, one each."""
        self._faults[path].extend(faults)

    def remove_files(self, substring):
        self.files = {path: data for path, data in self.files.items() if substring not in path}

    def list_downloads(self):
        """Return the paths of the dumps and books that were sent completely or partially."""
        return [
            request.path
            for request in self.requests
            if request.sent_bytes and request.path.endswith((".bz2", ".txt"))
        ]

    def add_export(self, wiki, date, parts, complete=True):
        """Add a content export of `parts` (bytes by first page id), and return their paths."""
        directory = f"other/mediawiki_content_current/{wiki}/{date}/xml/bzip2"
        files = {
            f"{wiki}-{date}-p{first_page}p{first_page + 9}.xml.bz2": parts[first_page]
            for first_page in parts
        }
        checksum_lines = [
            f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files)
        ]
        if complete:
            self.add_file(f"{directory}/SHA256SUMS", "".join(checksum_lines).encode())
        self.files.update({f"{directory}/{name}": data for name, data in files.items()})
        return [f"{directory}/{name}" for name in files]

    def add_legacy(self, wiki, date, parts, complete=True):
        """Add a legacy dump, like `add_export`. Several parts also get a recombined file."""
        directory = f"{wiki}/{date.replace('-', '')}"
        stem = f"{directory}/{directory.replace('/', '-')}-pages-articles-multistream"
        recombined = {
            f"{stem}.xml.bz2": b"".join(parts.values()),
            f"{stem}-index.txt.bz2": b"index",
        }
        split = {}
        for index, (first_page, data) in enumerate(parts.items(), 1):
            split[f"{stem}{index}.xml-p{first_page}p{first_page + 9}.bz2"] = data
            split[f"{stem}-index{index}.txt-p{first_page}p{first_page + 9}.bz2"] = b"index"
        jobs = {"articlesmultistreamdump": split, "articlesmultistreamdumprecombine": recombined}
        if len(parts) == 1:
            jobs = {"articlesmultistreamdump": recombined}
        status = {name: _build_job_status(files, complete) for name, files in jobs.items()}
        self.add_file(f"{directory}/dumpstatus.json", json.dumps({"jobs": status}).encode())
        self.add_file(f"{wiki}/latest/{wiki}-latest-md5sums.txt", b"")
        for files in jobs.values():
            self.files.update(files)
        return [path for path in jobs["articlesmultistreamdump"] if "-index" not in path]

    def add_book(self, book_number, data, edition="-0"):
        digits = f"{book_number:02}"
        path = f"{'/'.join(digits[:-1])}/{book_number}/{book_number}{edition}.txt"
        self.add_file(path, data)
        return path

    def add_catalog(self, *books):
        """Add a catalog. Each book is (number, languages, authors[, type])."""
        text = io.StringIO()
        text.write("Text#,Type,Issued,Title,Language,Authors,Subjects,LoCC,Bookshelves\r\n")
        for book_number, languages, authors, *book_type in books:
            row = [
                book_number,
                *(book_type or ["Text"]),
                "2004-05-01",
                'Un "título",\nen dos líneas',
            ]
            csv.writer(text).writerow([*row, languages, authors, "Fiction; Spain", "PQ", ""])
        self.add_file(CATALOG_PATH, gzip.compress(text.getvalue().encode()))

    def _get_content(self, path):
        """Return the body and content type of a file or directory listing."""
        if path in self.files:
            return self.files[path], "application/octet-stream"
        relative_paths = [name.removeprefix(path) for name in self.files if name.startswith(path)]
        if not (relative_paths and path.endswith("/")):
            return None, None
        entries = sorted({"../", *(re.match("[^/]*/?", name)[0] for name in relative_paths)})
        links = "".join(f'<a href="{name}">{name}</a>  01-Dec-2026 09:00  -\n' for name in entries)
        return f"<html><body><pre>{links}</pre></body></html>".encode(), "text/html"


def _build_job_status(files, complete):
    entries = {
        path.rpartition("/")[2]: {
            "size": len(data),
            "url": f"/{path}",
            "md5": hashlib.md5(data).hexdigest(),
            "sha1": hashlib.sha1(data).hexdigest(),
        }
        for path, data in sorted(files.items())
    }
    if not complete:
        return {"status": "in-progress", "files": {name: {} for name in entries}}
    return {"status": "done", "files": entries}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        owner, path = self.server.owner, unquote(urlsplit(self.path).path)[1:]
        request = Request(self.command, path, dict(self.headers), time.monotonic())
        with owner._lock:
            owner.requests.append(request)
            queue = owner._faults[path] if self.command == "GET" else None
            fault = queue.popleft() if queue else owner.default_fault
            owner._active_request_count += 1
            owner.max_concurrency = max(owner.max_concurrency, owner._active_request_count)
        time.sleep(fault.delay)
        with owner._lock:
            owner._active_request_count -= 1
        if fault.disconnect:
            self.close_connection = True
        else:
            self._send_response(
                request, fault, *self._build_response(*owner._get_content(path), fault)
            )

    do_HEAD = do_GET

    def _build_response(self, data, content_type, fault):
        # Reject an HTTP library's default User-Agent, as Wikimedia does.
        has_valid_user_agent = re.match(r"[\w-]+/[\d.]+ \(.+\)", self.headers.get("User-Agent", ""))
        data = data if fault.body is None else fault.body
        if status := fault.status or (
            403 if not has_valid_user_agent else 404 if data is None else None
        ):
            return status, {"Content-Type": "text/html"}, b"<html>No.</html>"
        headers = {"Content-Type": content_type, "ETag": f'"{hashlib.md5(data).hexdigest()}"'}
        validators = (headers | fault.headers).values()
        range_match = re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        is_modified = "If-Range" in self.headers and self.headers["If-Range"] not in validators
        if not range_match or fault.ignore_range or (is_modified and not fault.ignore_if_range):
            return 200, headers, data
        range_start = int(range_match[1]) - fault.range_shift
        if range_start >= len(data):
            return 416, {"Content-Range": f"bytes */{len(data)}"}, b""
        body = data[range_start:][: fault.short_range]
        headers["Content-Range"] = f"bytes {range_start}-{range_start + len(body) - 1}/{len(data)}"
        return 206, headers, body

    def _send_response(self, request, fault, status, headers, body):
        headers["Content-Length"] = len(body)
        if fault.chunked:
            headers |= {"Content-Length": None, "Transfer-Encoding": "chunked"}
            body = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body)
        headers |= fault.headers
        self.send_response(status)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            request.sent_bytes = len(body[: fault.truncate_at]) if status < 300 else 0
            self.wfile.write(body[: fault.truncate_at])
        if fault.stall:
            self.server.owner._release_event.wait()
        self.close_connection = fault.truncate_at is not None or headers["Content-Length"] is None
