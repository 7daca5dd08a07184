"""Validation of telephone numbers by phonenumbers, and the notations that resemble them."""

import re
from functools import cache, lru_cache
from itertools import pairwise

import phonenumbers
from phonenumbers import PhoneMetadata, PhoneNumber, PhoneNumberFormat

THOUSANDS = re.compile(r"\d{1,3}([. ])\d{3}(?:\1\d{3})+")

_YEAR, _DAY = r"(?:1[5-9]\d\d|20[0-4]\d)", r"[0-3]?\d"
_OTHER_NOTATIONS = {
    "date": rf"(?:.*\D)?(?:{_DAY} ?(?P<mark>[-./]) ?{_DAY} ?(?P=mark) ?{_YEAR}|{_DAY}/{_YEAR}"
    rf"|{_YEAR} ?[-./] ?[01]?\d ?[-./] ?{_DAY})(?:\D.*)?",
    "short date": rf"{_DAY}[-./][01]?\d[-./]\d\d[- ]+\d\d?(?:[-./]\d\d?){{0,2}}",
    "compact date": rf"{_YEAR}[01]\d[0-3]\d",
    "years": rf"(?:(?:{_DAY}[-./ ]+){{1,2}}{_YEAR}|1\d{{3}}|20\d\d)"
    r"(?:\W+(?:1\d|20)\d\d)*(?:[-./ ]+\d\d?)*"
    rf"|.*\({_YEAR}(?:-\d+)?\).*|.*(?:\. |/){_YEAR}|{_YEAR}(?: \d{{1,3}})?(?: \d{{3}})+",
    "opening hours": r"[012]?\d\.[0-5][05] ?- ?[012]?\d\.[0-5][05]",
    "decimals": r"\d+\.\d+(?:(?:\s| ?[-/] ?)\d+\.\d+)*",
    "range of figures": r"\d{1,3}(?:\.\d{3})+ ?[-/\s] ?[\d.]+",
    "scores": r"\d+/\d+(?:\D+\d+/\d+)+|\d\d?/\d\d?(?: \d\d?(?:/\d\d?)?)+",
    "page links": r"\d{1,3}(?: \d){3,}(?: \d\d)*",
    "ISBN": r"97[89]-?\d\d?-.*|\d\d?-\d+-\d+-\d",
    "numbered lines": r"(?=.*\n).*\..*",
    "masked value": r"[0\W]+",
    "postal code": r"[1-9]\d{4}-\d{3,4}",
}
_OTHER_NOTATION = re.compile("|".join(_OTHER_NOTATIONS.values()), re.DOTALL)
# An area code, then groups with spaces and hyphens, or with periods alone. Only a group at the
# start has a single digit, unlike in a row of a table.
_REGULAR_SPELLING = re.compile(r"(?:\d? ?\(\d+\)[- ]?|0\d+ ?/ ?)?\d+(?:[- ]\d\d+)*|\d+(?:\.\d\d+)+")
_DIGITS = re.compile(r"[0-9]+")
_NOT_DIALLED = re.compile(r"%2B|(?<=[0-9]) ?\(0\)")


def extract_digits(candidate: str) -> str:
    """Return the digits of `candidate`, without the trunk prefix in "+44 (0)20"."""
    if "%" in candidate or "(0)" in candidate:
        candidate = _NOT_DIALLED.sub("", candidate)
    return "".join(_DIGITS.findall(candidate))


def is_other_notation(candidate: str) -> bool:
    return bool(_OTHER_NOTATION.fullmatch(candidate))


def is_number_list(figure: str) -> bool:
    """Return whether the groups of `figure` are all round, as in "640 480 320", or equidistant.

    That holds for 1 in 260 random numbers of three groups.
    """
    values = [int(group) for group in _DIGITS.findall(figure)]
    steps = {second - first for first, second in pairwise(values)}
    return len(steps) == 1 or all(value % 10 == 0 or value % 16 == 0 for value in values)


def matches_national_format(candidate: str, regions: tuple[str, ...], *, is_strict: bool) -> bool:
    """Return whether `candidate` is a valid number with the trunk prefix that its region writes.

    If `is_strict`, it must also be long, and have its area code as its first group.
    """
    groups = _DIGITS.findall(candidate)
    digits = "".join(groups)
    min_digits = 10 if is_strict and "(" not in candidate else 8
    if len(digits) < min_digits or not _REGULAR_SPELLING.fullmatch(candidate):
        return False
    if is_strict and THOUSANDS.fullmatch(candidate):
        return False
    for region in regions:
        if number := parse_number(digits, region):
            formatted = phonenumbers.format_number(number, PhoneNumberFormat.NATIONAL)
            expected_groups = _DIGITS.findall(formatted)
            has_area_code = groups[0] in (expected_groups[0], "1") or "(" in candidate
            if digits.endswith("".join(expected_groups)) and (has_area_code or not is_strict):
                return True
    return False


def parse_number(digits: str, region: str | None) -> PhoneNumber | None:
    """Return the number that `digits` are when dialled in `region`, if it is valid."""
    if region and not _compile_region_pattern(region).fullmatch(digits):
        return None
    return _parse_valid_number(digits, region)


@lru_cache(maxsize=16)
def _parse_valid_number(digits: str, region: str | None) -> PhoneNumber | None:
    try:
        number = phonenumbers.parse(digits, region)
    except phonenumbers.NumberParseException:
        return None
    return number if phonenumbers.is_valid_number(number) else None


@cache
def _compile_region_pattern(region: str) -> re.Pattern[str]:
    """Return a necessary condition for a valid number, which is much faster than parsing."""
    metadata = PhoneMetadata.metadata_for_region(region)
    if not (metadata and metadata.general_desc):
        return re.compile("(?!)")
    if metadata.national_prefix_transform_rule:  # parsing rewrites the number
        return re.compile(r"\d{7,14}")
    prefix = f"(?:{metadata.country_code})?(?:{metadata.national_prefix_for_parsing or ''})?"
    return re.compile(f"{prefix}(?:{metadata.general_desc.national_number_pattern})")
