"""A list of domains and URL prefixes, held as eight bytes an entry."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, compress, islice, repeat
from pathlib import Path

import numpy as np
from xxhash import xxh3_64_intdigest

from tokenmill.corpus.filter.quality.urls import Url, parse_url
from tokenmill.documents.text_input.archives import read_members
from tokenmill.documents.text_input.blocks import read_lines
from tokenmill.errors import TokenmillError
from tokenmill.utils.input_files import FileKind, expand_pattern
from tokenmill.utils.string_array import HashArray

_ANY_FILE = FileKind("blocklists", lambda _: True)
#: Nearly every line of a large list: a domain in normal form, alone or as a line of a hosts file.
_PLAIN_LINE = re.compile(r"(?:0\.0\.0\.0 |127\.0\.0\.1[ \t])?((?:[a-z0-9_-]+\.)+[a-z0-9-]+)")
_COMMENT = re.compile(r"^(?:[#!;]|// |\[Adblock).*|\s#.*")
_HOSTS_ADDRESS = re.compile(r"[0-9.]+|[0-9a-f]*:[0-9a-f]*:[0-9a-f:%lo]*")
#: Adblock's `||example.com^$options`, and dnsmasq's `address=/example.com/0.0.0.0`.
_RULE = re.compile(r"\|\|([^$^]+)\^?(?:\$.*)?|(?:address|server|local)=/([^/]+)/.*")
_HOST = re.compile(r"[a-z0-9_-]+(?:\.[a-z0-9_-]+)*|\[.+\]")


@dataclass(frozen=True)
class Blocklist:
    #: Sorted hashes: of each domain; of each prefix, as host and path; and of its host and "/".
    hashes: HashArray
    #: The distinct lengths of the prefixes' paths, in ascending order.
    path_lengths: tuple[int, ...]
    #: How many lines were neither an entry nor a comment.
    skipped_line_count: int

    def is_blocked(self, url: str | None) -> bool:
        """An entry covers its subdomains, and `www.example.com` covers `example.com` too."""
        if not (parsed := parse_url(url)):
            return False
        labels = parsed.host.split(".")[-127:]  # the most that a DNS name has
        hosts = [f"www.{parsed.host}", *(".".join(labels[start:]) for start in range(len(labels)))]
        if self._find_keys(hosts):
            return True
        path = f"{parsed.path}/"
        return any(
            self._find_keys([key[:-1] + path[:n] for n in self.path_lengths if n <= len(path)])
            for key in self._find_keys([f"{host}/" for host in hosts])
        )

    def _find_keys(self, keys: list[str]) -> list[str]:
        if not len(self.hashes):
            return []
        hashes = np.fromiter(map(_hash_key, keys), np.uint64, len(keys))
        is_found = self.hashes.take(self.hashes.searchsorted(hashes), mode="clip") == hashes
        return list(compress(keys, is_found.tolist()))


def load_blocklist(patterns: Iterable[Path | str]) -> Blocklist:
    """Read the files that `patterns` name, which may be compressed or archives.

    Published lists have a few lines in other syntaxes, which are skipped. A file that consists
    mostly of such lines is an error.
    """
    hashes, path_lengths, skipped_line_count = array("Q"), set[int](), 0
    for path in chain.from_iterable(map(expand_pattern, patterns)):
        entry_count, invalid_count, first_invalid = 0, 0, ""
        for name, line in _read_lines(path):
            if match := _PLAIN_LINE.fullmatch(line):
                hashes.append(_hash_key(match[1]))
                entry_count += 1
            elif fields := _split_fields(line, name):
                entries = _parse_fields(fields)
                for host, url_path in entries:
                    if url_path == "/":
                        hashes.append(_hash_key(host))
                    else:
                        hashes.extend([_hash_key(f"{host}/"), _hash_key(host + url_path)])
                        path_lengths.add(len(url_path))
                if entries:
                    entry_count += 1
                elif not _HOSTS_ADDRESS.fullmatch(fields[0]):  # as in `127.0.0.1 localhost`
                    invalid_count, first_invalid = invalid_count + 1, first_invalid or line
        if invalid_count > entry_count:
            raise TokenmillError(
                f"{path}: is not a blocklist; {invalid_count:,} of {invalid_count + entry_count:,} "
                f"lines are neither a domain nor a URL prefix, such as {first_invalid[:80]!r}"
            )
        skipped_line_count += invalid_count
    sorted_hashes = np.frombuffer(hashes, np.uint64)
    sorted_hashes.sort()
    return Blocklist(sorted_hashes, tuple(sorted(path_lengths)), skipped_line_count)


def _read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """Yield each line, stripped, after the name of its file or archive member."""
    for member in read_members(path, _ANY_FILE):
        for block in read_lines(member.stream, None):
            yield from zip(repeat(member.name), map(str.strip, block.decode().splitlines()))


def _split_fields(line: str, file_name: str) -> list[str]:
    line = _COMMENT.sub("", line.lstrip("\ufeff"))  # files that were concatenated keep their BOMs
    # A URL's path may have commas, and so may the domains before Adblock's `##selector`.
    if file_name.lower().endswith(".csv") or not ("/" in line or "#" in line):
        line = line.replace(",", " ").replace(";", " ")
    return [field for field in (field.strip("\"',;") for field in line.split()) if field]


def _parse_fields(fields: list[str]) -> list[Url]:
    """Return every name of a line of a hosts file, or else the first entry in `fields`."""
    if len(fields) > 1 and _HOSTS_ADDRESS.fullmatch(fields[0]):
        return list(filter(None, map(_parse_entry, fields[1:])))
    return list(islice(filter(None, map(_parse_entry, fields)), 1))


def _parse_entry(field: str) -> Url | None:
    if rule := _RULE.fullmatch(field):
        field = rule[1] or rule[2]
    url = parse_url(field.removeprefix("*://").removesuffix("*"))
    if not url or "*" in url.path:
        return None
    host = url.host.removeprefix("*").removeprefix(".")
    # A word such as the column heading `site` is no top-level domain, but `*.site` is.
    is_domain = _HOST.fullmatch(host) and ("." in url.host or host.startswith("["))
    return Url(host, url.path) if is_domain else None


def _hash_key(key: str) -> int:
    return xxh3_64_intdigest(key.encode())
