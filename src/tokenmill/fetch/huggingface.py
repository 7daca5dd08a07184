"""Listing the files of a dataset on the Hugging Face Hub."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote, urlsplit

from tokenmill.errors import TokenmillError
from tokenmill.fetch.client import Client, NotFoundError, redact_url
from tokenmill.fetch.lockfile import Part
from tokenmill.fetch.remote import join_url

MAX_LISTED_PATHS = 5
#: The Hub answers 401 both for a private dataset and for one that does not exist.
_ACCESS_STATUSES = (401, 403)


def find_dataset_files(client: Client, dataset: str, revision: str, pattern: str) -> list[Part]:
    """Return the files that match the glob `pattern`, sorted, with paths that name the commit."""
    api_url = join_url(client.settings.huggingface_mirror, f"api/datasets/{dataset}")
    # Listing only the pattern's directory avoids thousands of pages for a multilingual dataset.
    directory = re.split(r"[*?[]", pattern)[0].rpartition("/")[0]
    try:
        revision_url = f"{api_url}/revision/{quote(revision, safe='')}?expand=sha"
        commit = quote(_fetch_json(client, revision_url)[0]["sha"], safe="")
        tree_url = f"{api_url}/tree/{commit}/{quote(directory, safe='')}".removesuffix("/")
        entries = _fetch_pages(client, f"{tree_url}?recursive=true")
        files = {entry["path"]: entry for entry in entries if entry["type"] == "file"}
        parts = [
            Part(
                f"datasets/{dataset}/resolve/{commit}/{quote(path)}",
                int(entry["size"]),
                f"sha256={entry['lfs']['oid']}" if entry.get("lfs") else "",
            )
            for path, entry in sorted(files.items())
            if PurePosixPath(path).full_match(pattern)
        ]
    except NotFoundError as error:
        raise TokenmillError(f"{error}; check `dataset`, `revision` and `files`") from None
    except (KeyError, TypeError, ValueError) as error:
        raise TokenmillError(f"{redact_url(api_url)}: unexpected response ({error!r})") from None
    if not parts:
        examples = ", ".join(map(repr, sorted(files)[-MAX_LISTED_PATHS:]))
        raise TokenmillError(f"{dataset} has no file that matches {pattern!r}; it has {examples}")
    return parts


def _fetch_pages(client: Client, first_url: str) -> Iterator[dict[str, Any]]:
    """Yield the entries of each page. The Link header has the URL of the next page."""
    url, visited_urls = first_url, set()
    while url:
        if url in visited_urls or urlsplit(url).hostname != urlsplit(first_url).hostname:
            raise ValueError("the next page repeats an earlier one, or is on another host")
        visited_urls.add(url)
        entries, url = _fetch_json(client, url)
        yield from entries


def _fetch_json(client: Client, url: str) -> tuple[Any, str]:
    """Return the decoded body, and the URL of the next page or ""."""

    def send_request() -> tuple[Any, str]:
        with client.open_response(url, extra_statuses=_ACCESS_STATUSES) as response:
            if response.status_code in _ACCESS_STATUSES:
                raise TokenmillError(
                    f"{redact_url(url)}: the dataset does not exist, or requires a login. Download "
                    "a private or gated dataset with `hf download`, and list it under `paths`"
                )
            return response.json(), response.links.get("next", {}).get("url", "")

    return client.call_with_retries(url, send_request)
