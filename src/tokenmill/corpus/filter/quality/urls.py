"""The normal form of a URL, in which two spellings of one address are equal."""

import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote

_URL = re.compile(
    r"(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#@]*@)?)?"
    r"(?P<host>\[[0-9a-f:.]+\]|[^\s/?#:@]+)(?::[0-9]*)?(?P<path>[/?][^#]*|$)",
    re.IGNORECASE,
)


class Url(NamedTuple):
    #: In lower case and Punycode, without a port or a final dot.
    host: str
    #: With the query, and percent-decoded. It starts with a slash.
    path: str


def parse_url(url: str | None) -> Url | None:
    """Return None if `url` has no host. The scheme is optional."""
    if not (url and (match := _URL.match(url.strip()))):
        return None
    host, path = match["host"].lower().rstrip("."), unquote(match["path"])
    if not host.isascii():
        # The "idna" codec follows IDNA 2003, which turns "straße" into another domain.
        labels = unicodedata.normalize("NFKC", host).split(".")
        host = ".".join(
            x if x.isascii() else f"xn--{x.encode('punycode').decode()}" for x in labels
        )
    return Url(host, path if path.startswith("/") else f"/{path}")
