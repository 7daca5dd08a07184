"""The User-Agent policy. A mocked transport routes every host name to the loopback server."""

from urllib.parse import urlsplit

import pytest
from loopback import Fault
from requests.adapters import HTTPAdapter

from tokenmill.fetch.contact import MissingContactError
from tokenmill.fetch.settings import Download, DumpDownload, FetchSettings

CONTACT = "ana@example.org"


@pytest.fixture(autouse=True)
def sent_requests(fetch, server, monkeypatch):
    """The host of each request that reached the transport, and whether it had the contact."""
    records, send = [], HTTPAdapter.send

    def send_to_loopback(adapter, request, *args, **kwargs):
        parts = urlsplit(request.url)
        records.append((parts.hostname, CONTACT in str(request.headers)))
        routed = request.copy()
        routed.url = server.url + parts.path
        return send(adapter, routed, *args, **kwargs | {"proxies": {}})

    monkeypatch.setattr(HTTPAdapter, "send", send_to_loopback)
    server.add_file("a.txt", b"text")
    server.add_legacy("eswiki", "2026-12-01", {1: b"dump"})
    return records


def add_redirect(server, path, location):
    server.inject_faults(path, Fault(status=302, headers={"Location": location}))


@pytest.mark.parametrize("contact", [None, "", "  "])
def test_default_mirror_gets_no_request_without_contact(fetch, sent_requests, contact):
    fetch.update_settings(wikimedia_mirror=FetchSettings().wikimedia_mirror, contact=contact)
    with pytest.raises(MissingContactError, match=r"dumps\.wikimedia\.org: .*set fetch\.contact"):
        fetch(DumpDownload(wiki="eswiki"))
    assert sent_requests == []


@pytest.mark.parametrize("kind", [Download, DumpDownload])
@pytest.mark.parametrize(
    "host", ["dumps.wikimedia.org", "ES.Wikipedia.org.:443", "user@wikisource.org", "w.wiki"]
)
def test_wikimedia_url_requires_contact(fetch, sent_requests, kind, host):
    with pytest.raises(MissingContactError):
        fetch(kind(urls=(f"https://{host}/a.txt",)))
    assert sent_requests == []
    assert not fetch.lock_file.exists()


def test_redirect_to_wikimedia_requires_contact(fetch, server, sent_requests):
    add_redirect(server, "link.txt", "https://dumps.wikimedia.org/a.txt")
    with pytest.raises(MissingContactError):
        fetch(Download(urls=("https://example.org/link.txt",)))
    assert sent_requests == [("example.org", False)]


def test_contact_is_selected_for_each_redirect(fetch, server, sent_requests):
    fetch.update_settings(contact=CONTACT)
    add_redirect(server, "link.txt", "https://dumps.wikimedia.org/moved.txt")
    add_redirect(server, "moved.txt", "https://wikimedia.org.example.org/a.txt")
    assert fetch(Download(urls=("https://example.org/link.txt",))) == {"link.txt": b"text"}
    assert sent_requests == [
        ("example.org", False),
        ("dumps.wikimedia.org", True),
        ("wikimedia.org.example.org", False),
    ]


def test_private_mirror_needs_no_contact(fetch):
    assert list(fetch(DumpDownload(wiki="eswiki")).values()) == [b"dump"]


def test_contact_is_not_stored_or_printed_or_required_for_pinned_files(
    fetch, server, sent_requests, capsys
):
    fetch.update_settings(wikimedia_mirror=FetchSettings().wikimedia_mirror, contact=CONTACT)
    server.inject_faults("eswiki/", Fault(status=503))
    files = fetch(DumpDownload(wiki="eswiki"))
    assert set(sent_requests) == {("dumps.wikimedia.org", True)}
    stored = b"".join(path.read_bytes() for path in fetch.directory.rglob("*") if path.is_file())
    assert CONTACT not in stored.decode() + "".join(capsys.readouterr())
    fetch.update_settings(contact=None)
    assert fetch(DumpDownload(wiki="eswiki")) == files
