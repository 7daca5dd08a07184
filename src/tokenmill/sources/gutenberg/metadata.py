"""Parsing of the title, author, language, book number and licence from a book's header."""

import re
from functools import cache
from pathlib import PurePosixPath
from typing import NamedTuple

from babel import Locale

PUBLIC_DOMAIN = "Public domain in the USA"
COPYRIGHTED = "Copyrighted; distributed by Project Gutenberg with permission"

_NUMBER = re.compile(
    r"\[\s*E-?(?:book|text)\s*(?:#|No\.?)\s*(\d{1,6})\b|\bE-?(?:book|text) ?# ?(\d{1,6})\b", re.I
)
# Since 2023 some files have only this marker as a header. It has the lowest priority, because a
# title can also be a number.
_NUMBER_IN_MARKER = re.compile(r"OF THE PROJECT GUTENBERG EBOOK (\d{1,6}) ?\*", re.I)
_NUMBER_IN_FOOTER = re.compile(r"This file should be named (\d{1,6})(?:-\w)?\.")
_NUMBER_IN_NAME = re.compile(
    r"(?P<prefix>.*_)?(?P<pg>pg)?(?P<number>\d{1,6})(?P<encoding>-[058])?\.txt(?:\.utf-?8)?", re.I
)
_TITLE_LINE = re.compile(
    r"Project Gutenberg(?:'s)? E-?(?:book|text),?(?: of)? +(.+?)(?:,? +by +(.+?))?[ *]*$",
    re.IGNORECASE | re.MULTILINE,
)
_IS_COPYRIGHTED = re.compile(
    r"(?:This is a|START OF TH(?:E|IS)) COPYRIGHTED Project Gutenberg"
    r"|SMALL PRINT!?[* ]*FOR COPYRIGHT",
    re.IGNORECASE,
)
_START_MARKER = re.compile(r"\* *START OF ", re.IGNORECASE)
_COPYRIGHT_NOTICE = re.compile(
    r"""^\W*(?:Copyright,?[ ](?:\(C\)|\d{4}|by[ ])|\(C\)[ ]?\d{4})
      | ^\W*(?-i:Copyright:?[ ][A-Z][a-z].*\d{4})
      | © | All[ ]rights[ ]reserved | derechos[ ]reservados | droits[ ]réservés
      | Rechte[ ]vorbehalten | Creative[ ]Commons | \bCC[- ]BY\b""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_GUTENBERG_HEADER = re.compile(r"Proje[ck]t\s+Gutenberg|Gutenberg\s+E-?(?:book|text)", re.I)


class Metadata(NamedTuple):
    """The field names match the columns of a document."""

    title: str
    author: str | None
    language: str | None
    url: str | None
    book: int | None
    license: str | None


def read_metadata(header: str, boilerplate: str, body_prefix: str, file_name: str) -> Metadata:
    """Parse the metadata of a book.

    `boilerplate` is its `header` and footer, and `body_prefix` is the text just after the header.
    """
    header = _START_MARKER.split(header, maxsplit=1)[0]
    title_line = _TITLE_LINE.search(boilerplate)
    title, author = title_line.groups() if title_line else ("", None)
    # Project Gutenberg Australia has separate book numbers and follows Australian copyright.
    is_american = "Gutenberg of Australia" not in header
    book_number = (
        _parse_book_number(boilerplate, body_prefix, PurePosixPath(file_name).name)
        if is_american
        else None
    )
    return Metadata(
        title=_parse_field(header, "Title")
        or ("" if title == str(book_number) else title.strip('"')),
        author=_parse_field(header, "Authors?") or author,
        language=_parse_language_codes(_parse_field(header, "Languages?")),
        url=f"https://www.gutenberg.org/ebooks/{book_number}" if book_number else None,
        book=book_number,
        license=_detect_license(header, boilerplate),
    )


def _detect_license(header: str, boilerplate: str) -> str | None:
    """Return the licence. Only a header without a copyright notice indicates public domain.

    The markers and the licence text in the footer are the same for copyrighted books.
    """
    if _IS_COPYRIGHTED.search(boilerplate):
        return COPYRIGHTED
    if not _GUTENBERG_HEADER.search(header) or _COPYRIGHT_NOTICE.search(header):
        return None
    return "Public domain in Australia" if "Gutenberg of Australia" in header else PUBLIC_DOMAIN


def _parse_field(header: str, name: str) -> str | None:
    """Return the value of the header field `name`, including indented continuation lines."""
    match = re.search(rf"^ ?{name}: *(\S.*(?:\n {{2,}}\S.*)*)", header, re.MULTILINE)
    return " ".join(match[1].split()) if match else None


def _parse_book_number(boilerplate: str, body_prefix: str, file_name: str) -> int | None:
    # Notices about better editions name those by number, in capitals and without brackets.
    text_match = (
        _NUMBER.search(boilerplate)
        or _NUMBER_IN_FOOTER.search(boilerplate)
        or _NUMBER.search(body_prefix)
    )
    if text_match := text_match or _NUMBER_IN_MARKER.search(boilerplate):
        return int(text_match[text_match.lastindex or 0])
    if not (name_match := _NUMBER_IN_NAME.fullmatch(file_name)):
        return None
    # Any file can be named "1.txt" or "vol_1.txt", so require two of the three indicators.
    evidence = [not name_match["prefix"], name_match["pg"] or name_match["encoding"], boilerplate]
    return int(name_match["number"]) if sum(map(bool, evidence)) >= 2 else None


def _parse_language_codes(names: str | None) -> str | None:
    """Convert "Spanish and English" to "es,en". Unknown names are returned unchanged."""
    if not names:
        return None
    languages = re.split(r"\s*(?:[,;/&]|\b(?:and|with)\b)[\s,]*", names)
    return ",".join(_load_language_codes().get(name.lower(), name) for name in languages if name)


@cache
def _load_language_codes() -> dict[str, str]:
    names = sorted(Locale("en").languages.items(), key=lambda item: -len(item[0]))
    return {name.lower(): code for code, name in names}
