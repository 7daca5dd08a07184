"""Wikimedia's User-Agent policy: which requests require `fetch.contact`, and which receive it."""

import re
from urllib.parse import urlsplit

from tokenmill import __version__
from tokenmill.errors import TokenmillError
from tokenmill.fetch.settings import FetchSettings

CONTACT_HINT = "set fetch.contact in params.yaml to your e-mail address, URL or wiki user name"

_WIKIMEDIA_HOST = re.compile(
    r"""(?:.+\.)?(?:
        wiki(?:books|data|functions|media|mediafoundation|news|pedia|quote|source|versity|voyage)\.org
        | (?:mediawiki|toolforge|wiktionary|wmcloud|wmflabs|wmfusercontent)\.org
        | wiki(?:media|pedia)\.com
        | w\.wiki
    )\.?""",
    re.VERBOSE,
)


class MissingContactError(TokenmillError):
    """A request to a Wikimedia host was not sent, because `fetch.contact` is not set."""


def get_user_agent(url: str, settings: FetchSettings) -> str:
    """Return the User-Agent for `url`. Only Wikimedia and `wikimedia_mirror` get the contact."""
    host, port = _get_address(url)
    contact = (settings.contact or "").strip()
    is_wikimedia = _WIKIMEDIA_HOST.fullmatch(host)
    if is_wikimedia and not contact:
        raise MissingContactError(
            f"{host}: no request was sent, because Wikimedia's User-Agent policy requires a "
            f"contact; {CONTACT_HINT}"
        )
    if contact and (is_wikimedia or (host, port) == _get_address(settings.wikimedia_mirror)):
        return f"tokenmill/{__version__} ({contact})"
    return f"tokenmill/{__version__} (text corpus builder)"


def _get_address(url: str) -> tuple[str, int | None]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port
