"""The interface of a detector, and the tests of a candidate's context that detectors share."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import regex

from tokenmill.masking.folding import DASHES, INVISIBLE, SPACES
from tokenmill.masking.regions import Regions

#: Fragments for triggers and prefilters, which search text that is not folded.
DIGIT = r"\p{Nd}"
SEPARATOR = rf"[-\s./()·・ー－．／（）{SPACES}{DASHES}{INVISIBLE}]"
#: Seven digits with only separators between them.
LONG_NUMBER_TRIGGER = f"{SEPARATOR}*".join([DIGIT] * 7)
#: A character that continues a token. Scripts without spaces are excluded: they abut numbers.
WORD_CHARACTER = r"[0-9\p{Latin}\p{Cyrillic}\p{Greek}]"
CONTEXT_CHARACTERS = 60

_UNITS = (
    r"\p{Sc}|%|‰|°|(?:eur|usd|gbp|chf|mxn|ars|cop|clp|brl|rub|czk|pln|huf|kč|zł|kr|kn|km[²³2]?|"
    r"m[²³23]?|kg|ha|t|[kmg]wh?|k?hz|[kmgt]b|hab|ptas?|pts|euro|yen|yuan|lei|people|einwohner|"
    r"menschen|abitanti|persone|dollar[ia]?|mil|mio|mrd|million\w*|руб\w*|грн|км|чел\w*|тонн\w*|"
    r"дол\w*|евро|ευρώ|تومان|ریال|ريال|نفر|रुपय\w*)\b|[円元人원]|บาท"
)
# A plural noun in the western European languages, but not an adverb, a preposition or a time.
_PLURAL = r"(?!antes|después|depois|despois|desprès|després|après|depuis|unless|gracias|todos)"
_PLURAL += r"(?!mañanas|tardes|noches|sábados|domingos|festivos|laborables|mornings|evenings)"
_PLURAL += r"(?!lunes|martes|miércoles|jueves|viernes|always|thanks)(?-i:\p{Ll}{4,}s)\b"
_UNIT_AFTER = regex.compile(rf"(?i) ?(?:de |of |d['’])?(?:{_UNITS})| (?:de |of )?{_PLURAL}")
_QUANTITY_BEFORE = regex.compile(
    r"(?ir)(?:\p{Sc}|[=×≈<±]|\b(?:eur|usd|gbp|rs\.?|total|población|population|habitantes|"
    r"precio|price|importe|suma?|unos|unas|casi|about|some|than)\b:?) ?"
)
_URL_BEFORE = regex.compile(r"(?r)(?://|www\.|\w\.\w+/|\w/\w+/|\b10\.\d{4,5}/)[^\s\"'<>]*")


class Finding(NamedTuple):
    """A span of the folded text, and what replaces it."""

    start: int
    end: int
    replacement: str


class Detector(NamedTuple):
    #: The name under which its findings are counted.
    kind: str
    find: Callable[[str, Regions], Iterable[Finding]]
    #: Patterns for `Scanner`, of which one occurs in every text in which `find` has a result.
    triggers: tuple[str, ...]
    #: A stricter RE2 pattern that such a text matches too.
    prefilter: str | None = None


def is_preceded_by(pattern: regex.Pattern[str], text: str, start: int) -> bool:
    """Return whether `pattern`, which has the REVERSE flag, matches up to `start`."""
    return bool(pattern.match(text, max(start - 4 * CONTEXT_CHARACTERS, 0), start))


def has_label(pattern: regex.Pattern[str], text: str, start: int) -> bool:
    """Return whether `pattern` occurs in the `CONTEXT_CHARACTERS` before `start`."""
    return bool(pattern.search(text, max(start - CONTEXT_CHARACTERS, 0), start))


def is_quantity(text: str, start: int, end: int) -> bool:
    """Return whether a currency, a unit or a counted noun adjoins `text[start:end]`."""
    has_unit = _UNIT_AFTER.match(text, end, end + CONTEXT_CHARACTERS)
    return bool(has_unit) or is_preceded_by(_QUANTITY_BEFORE, text, start)


def is_in_url(text: str, start: int) -> bool:
    return is_preceded_by(_URL_BEFORE, text, start)


def zero_digits(value: str) -> str:
    """Return `value` with 0 for each digit and X for each letter, a number that no one is given."""
    return "".join("0" if c.isdigit() else "X" if c.isalpha() else c for c in value)
