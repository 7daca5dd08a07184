"""Wikimedia's per-wiki configuration that a dump omits, by database name such as "eswiki"."""

import re
import tomllib
from functools import cache
from pathlib import Path

_FAMILIES = "wiki(?:books|news|quote|source|versity|voyage)|wiktionary"
_DATABASE = re.compile(rf"\w+?(?:({_FAMILIES})|wiki)")
_HOST = re.compile(rf"([\w-]+)\.(?:m\.)?(?:({_FAMILIES})|wikipedia)\.org")
#: The families in which "/" in an article's title separates a subpage.
_SUBPAGE_FAMILIES = ("wikibooks", "wikisource", "wikiversity")


def derive_database(host: str) -> str:
    """Return the database name of `host`, or "" if not Wikimedia's. Old dumps lack <dbname>."""
    match = _HOST.fullmatch(host)
    return match[1].replace("-", "_") + (match[2] or "wiki") if match else ""


def get_namespace_aliases(database: str) -> dict[str, int]:
    """Return the namespace number of each alias that the wiki adds to those of its language."""
    tables = _load_aliases()
    family_aliases = tables["families"].get(_parse_family(database), {})
    return family_aliases | tables["databases"].get(database, {})


def has_article_subpages(database: str) -> bool:
    return _parse_family(database) in _SUBPAGE_FAMILIES


def _parse_family(database: str) -> str:
    match = _DATABASE.fullmatch(database)
    return (match[1] or "wikipedia") if match else ""


@cache
def _load_aliases() -> dict[str, dict[str, dict[str, int]]]:
    with Path(__file__).with_name("namespace_aliases.toml").open("rb") as file:
        return tomllib.load(file)
