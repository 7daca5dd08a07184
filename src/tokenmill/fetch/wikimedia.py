"""Discovery of a wiki's dump in Wikimedia's legacy and content export layouts."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tokenmill.errors import TokenmillError
from tokenmill.fetch.client import Client, NotFoundError, redact_url
from tokenmill.fetch.lockfile import Dump, Part
from tokenmill.fetch.remote import join_url
from tokenmill.fetch.settings import DumpDownload


@dataclass(frozen=True)
class _Layout:
    """`index` lists a wiki's dump runs. A run's `manifest` lists its files when it is complete."""

    index: str
    format_run_path: Callable[[str], str]
    manifest: str
    parse: Callable[[str], dict[str, tuple[int | None, str]]]


def _parse_status(text: str) -> dict[str, tuple[int | None, str]]:
    # This job lists a large wiki's parts; a later job recombines them. Skip the index files.
    job = json.loads(text)["jobs"].get("articlesmultistreamdump", {})
    entries = job.get("files") or {}
    files = {name: file or {} for name, file in entries.items() if "-index" not in name}
    # A job can be "done" before every size and checksum is published. Its dump is not complete.
    is_verifiable = all(file.get("size") and file.get("sha1") for file in files.values())
    if job.get("status") != "done" or not is_verifiable:
        return {}
    return {
        name: (int(file["size"]), f"sha1={file['sha1'].lower()}") for name, file in files.items()
    }


def _parse_checksums(text: str) -> dict[str, tuple[int | None, str]]:
    files: dict[str, tuple[int | None, str]] = {}
    for line in filter(str.strip, text.splitlines()):
        if not (match := re.fullmatch(r"([0-9a-fA-F]{64}) [ *](?:.*/)?(\S+)\s*", line)):
            raise ValueError(line)
        if ".xml" in match[2]:
            files[match[2]] = None, f"sha256={match[1].lower()}"
    return files


#: In order of preference: a legacy dump is smaller, because it omits talk and user pages.
_LAYOUTS = {
    "legacy": _Layout("{}/", lambda date: date.replace("-", ""), "dumpstatus.json", _parse_status),
    "export": _Layout(
        "other/mediawiki_content_current/{}/",
        lambda date: f"{date}/xml/bzip2",
        "SHA256SUMS",
        _parse_checksums,
    ),
}


def find_dump(client: Client, download: DumpDownload) -> Dump:
    """Return the complete dump of `download.date`, or the newest one for "latest"."""
    wiki = str(download.wiki)
    layouts = [name for name in _LAYOUTS if download.layout in ("any", name)]
    if download.date == "latest":
        runs = _list_runs(client, wiki, layouts)
    else:
        runs = [(download.date, layout) for layout in layouts]
    for date, layout, parts in _iter_complete_runs(client, wiki, runs):
        mirror = client.settings.wikimedia_mirror
        sized_parts = [
            part._replace(bytes=part.bytes or client.fetch_size(join_url(mirror, part.path)))
            for part in parts
        ]
        return Dump(wiki, date, layout, sized_parts)
    description = "dump" if download.layout == "any" else f"{download.layout} dump"
    date_suffix = "" if download.date == "latest" else f" of {download.date}"
    available_dates = describe_available_dates(client, wiki)
    raise TokenmillError(f"{wiki} has no complete {description}{date_suffix}; {available_dates}")


def describe_available_dates(client: Client, wiki: str) -> str:
    """Return a list of the wiki's complete dumps, for an error message."""
    mirror = redact_url(client.settings.wikimedia_mirror)
    layouts: dict[str, list[str]] = {}
    try:
        for date, layout, _ in _iter_complete_runs(
            client, wiki, _list_runs(client, wiki, list(_LAYOUTS))
        ):
            layouts.setdefault(date, []).append(layout)
    except TokenmillError as error:
        return f"the available dates could not be listed ({error})"
    dates = [f"{date} ({', '.join(names)})" for date, names in layouts.items()]
    return f"{mirror} offers {', '.join(dates) or 'no dumps; check the wiki name'}"


def _list_runs(client: Client, wiki: str, layouts: list[str]) -> list[tuple[str, str]]:
    """Return the date and layout of each run that the server lists, newest first."""
    runs = []
    for layout in layouts:
        page = _fetch_text(client, _LAYOUTS[layout].index.format(wiki))
        dates = set(re.findall(r"""href=["'][^"']*?(\d{4})-?(\d\d)-?(\d\d)/?["']""", page))
        runs += [("-".join(date), layout) for date in dates]
    return sorted(runs, key=lambda run: run[0], reverse=True)


def _iter_complete_runs(
    client: Client, wiki: str, runs: list[tuple[str, str]]
) -> Iterator[tuple[str, str, list[Part]]]:
    for date, name in runs:
        layout = _LAYOUTS[name]
        directory = f"{layout.index.format(wiki)}{layout.format_run_path(date)}"
        text = _fetch_text(client, f"{directory}/{layout.manifest}")
        try:
            files = layout.parse(text) if text else {}
        except ValueError, LookupError, TypeError, AttributeError:
            url = join_url(client.settings.wikimedia_mirror, f"{directory}/{layout.manifest}")
            raise TokenmillError(f"{redact_url(url)}: is not a valid dump manifest") from None
        if files:
            names = sorted(files, key=_get_part_sort_key)
            yield date, name, [Part(f"{directory}/{name}", *files[name]) for name in names]


def _get_part_sort_key(name: str) -> tuple[int, str]:
    match = re.search(r"-p(\d+)", name)
    return int(match[1]) if match else 0, name


def _fetch_text(client: Client, path: str) -> str:
    """Return the text at `path` on the mirror, or "" if it does not exist."""
    try:
        return client.fetch_bytes(join_url(client.settings.wikimedia_mirror, path)).decode(
            errors="replace"
        )
    except NotFoundError:
        return ""
