"""A wiki's configuration (language and namespaces) and title parsing."""

import html
import re
from collections.abc import Mapping
from typing import NamedTuple, Protocol
from urllib.parse import quote

from tokenmill.wikitext.language import collect_namespace_names, get_language
from tokenmill.wikitext.wikimedia import get_namespace_aliases, has_article_subpages

MEDIA, MAIN, PROJECT, FILE, MESSAGE, TEMPLATE, HELP, CATEGORY = -2, 0, 4, 6, 8, 10, 12, 14
MODULE = 828
MAX_TITLE_LENGTH = 255

_SPACES = re.compile(r"[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_DIRECTION_MARKS = re.compile(r"[\u200e\u200f\u202a-\u202e]")
_ILLEGAL_CHARACTER = re.compile(r"[<>\[\]{|}\x00-\x1f\x7f]")
_CHARACTER_REFERENCE = re.compile(r"&#?\w{1,32};")


class Title(NamedTuple):
    """A normalized page title. `name` has no namespace prefix, and spaces for underscores."""

    namespace: int
    name: str


class Pages(Protocol):
    """The pages that are available for transclusion, `require` and existence checks."""

    def __contains__(self, title: Title, /) -> bool: ...

    def get(self, title: Title, /) -> bytes | None: ...


class Site:
    """A wiki's language and namespaces. `code` is None if the dump declares no language.

    `database`, such as "eswiki", selects Wikimedia's configuration of that wiki.
    """

    def __init__(
        self,
        code: str | None,
        namespaces: Mapping[int, str] | None = None,
        *,
        name: str = "Wikipedia",
        server: str = "",
        database: str = "",
        case_sensitive: frozenset[int] = frozenset(),
    ) -> None:
        self.language = get_language(code or "en")
        self.is_language_declared = code is not None
        self.name, self.server, self.database = name, server, database
        self._has_article_subpages = has_article_subpages(database)
        self._case_sensitive = case_sensitive
        self.aliases = self.language.namespaces | get_namespace_aliases(database)
        aliases = self.aliases if code else collect_namespace_names() | self.aliases
        self.canonical_names = {MAIN: "", PROJECT: "Project", PROJECT + 1: "Project talk"}
        for alias, number in get_language("en").namespaces.items():
            self.canonical_names.setdefault(number, alias)
        self.namespace_names = {**self.canonical_names, **(namespaces or {})}
        #: Namespace number by lower-case name or alias.
        self.namespace_numbers = {alias.lower(): number for alias, number in aliases.items()}
        for names in self.canonical_names, self.namespace_names:
            self.namespace_numbers |= {name.lower(): number for number, name in names.items()}
        redirect_words = "|".join(map(re.escape, self.language.get_spellings("redirect")))
        self._redirect = re.compile(
            rf"\s*(?:{redirect_words})\s*:?\s*\[\[([^\]|\n]*)", re.IGNORECASE
        )

    def parse_title(self, text: str, namespace: int = MAIN) -> Title | None:
        """Parse a link target, with `namespace` as the default. Return None if it is invalid."""
        text = _DIRECTION_MARKS.sub("", decode_references(text)).partition("#")[0]
        text = _SPACES.sub(" ", text).strip(" ")
        if text.startswith(":"):
            namespace, text = MAIN, text[1:].lstrip(" ")
        prefix, colon, remainder = text.partition(":")
        if colon and (number := self.namespace_numbers.get(prefix.rstrip().lower())):
            namespace, text = number, remainder.lstrip(" ")
        if not 0 < len(text) <= MAX_TITLE_LENGTH or _ILLEGAL_CHARACTER.search(text):
            return None
        return Title(
            namespace, text if namespace in self._case_sensitive else capitalize_first(text)
        )

    def get_full_name(self, title: Title) -> str:
        prefix = self.namespace_names.get(title.namespace)
        return f"{prefix}:{title.name}" if prefix else title.name

    def is_capitalized(self, namespace: int) -> bool:
        return namespace not in self._case_sensitive

    def has_subpages(self, namespace: int) -> bool:
        if namespace == MAIN:
            return self._has_article_subpages
        return namespace > MAIN and namespace not in (FILE, CATEGORY)

    def get_content_model(self, title: Title) -> str:
        """Return the default content model of `title`."""
        if title.namespace in (MESSAGE, TEMPLATE, MODULE):
            if title.name.endswith(".json") and title.namespace != TEMPLATE:
                return "json"
            if title.name.endswith(".css"):
                return "css" if title.namespace == MESSAGE else "sanitized-css"
        is_module = title.namespace == MODULE and not title.name.endswith("/doc")
        return "Scribunto" if is_module else "wikitext"

    def find_redirect_target(self, wikitext: bytes) -> Title | None:
        """Return the redirect target in `wikitext`, or None. Old dumps do not flag redirects."""
        match = self._redirect.match(wikitext[: 4 * MAX_TITLE_LENGTH].decode(errors="ignore"))
        return self.parse_title(match[1]) if match else None


def encode_url_title(text: str) -> str:
    return quote(text.replace(" ", "_"), safe=";@$!*(),/~:")


def capitalize_first(text: str) -> str:
    """Title-case the first character. ß and Georgian letters have no initial capital form."""
    capital = text[:1].title()
    return capital + text[1:] if len(capital) == 1 else text


def decode_references(text: str) -> str:
    """Decode character references. Unlike a browser, MediaWiki requires the semicolon."""
    return (
        _CHARACTER_REFERENCE.sub(lambda match: html.unescape(match[0]), text)
        if "&" in text
        else text
    )
