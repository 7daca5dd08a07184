"""Lookup of a Wikipedia by language code, in the generated table wikipedias.tsv."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE_PATH = Path(__file__).with_suffix(".tsv")


class Wikipedia(NamedTuple):
    database: str
    #: The value for `filter.languages`.
    language: str


def find_wikipedia(tag: str) -> Wikipedia | None:
    """Return the Wikipedia for a lowercase wiki code, BCP 47 tag or ISO 639 code.

    Subtags are removed from the end until one matches (RFC 4647 lookup), so pt-br gives ptwiki.
    """
    table = _load_table()
    # In an extended language tag such as zh-wuu or ar-arz, the second subtag is the language.
    if tag not in table and re.match(r"[a-z]{2,3}-[a-z]{3}(?:-|$)", tag):
        tag = tag.partition("-")[2]
    while tag and tag not in table:
        tag = tag.rpartition("-")[0]
    return table.get(tag)


@cache
def _load_table() -> dict[str, Wikipedia]:
    lines = TABLE_PATH.read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {
        code: Wikipedia(database, language)
        for database, language, codes in rows
        for code in codes.split()
    }
