"""Convert dates to the arithmetic forms of the other calendars that {{#time:}} supports."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

_GREGORIAN_REFORM = date(1582, 10, 15).toordinal()
#: Japan adopted the Gregorian calendar in 1873, the sixth year of Meiji.
_JAPANESE_REFORM_YEAR = 1873
_JAPANESE_ERAS = {
    "令和": date(2019, 5, 1),
    "平成": date(1989, 1, 8),
    "昭和": date(1926, 12, 25),
    "大正": date(1912, 7, 30),
    "明治": date(1868, 1, 1),
}
#: In a Hebrew leap year, these two months replace the sixth.
_ADAR_I, _ADAR_II = 13, 14


class CalendarDate(NamedTuple):
    """A date in any calendar. `day` is 1-based, and `day_of_year` is 0-based."""

    year: int
    month: int
    day: int
    days_in_month: int
    day_of_year: int


def to_iranian(gregorian_date: date) -> CalendarDate:
    """Convert to the Iranian calendar, with 8 leap years in 33."""
    return _convert_ordinal(
        gregorian_date.toordinal(),
        gregorian_date.year - 620,
        lambda year: 226_530 + 365 * year + (8 * year + 21) // 33,
        lambda year_length: dict(enumerate([31] * 6 + [30] * 5 + [year_length - 336], 1)),
    )


def to_hijri(gregorian_date: date) -> CalendarDate:
    """Convert to the tabular Hijri calendar. As in MediaWiki, a pre-reform date is Julian."""
    ordinal = gregorian_date.toordinal()
    if ordinal < _GREGORIAN_REFORM:
        century = (gregorian_date.year - (gregorian_date.month < 3)) // 100
        ordinal += century - century // 4 - 2
    return _convert_ordinal(
        ordinal,
        (ordinal - 227_015) * 30 // 10_631 + 2,
        lambda year: 226_661 + 354 * year + (11 * year + 3) // 30,
        lambda year_length: dict(enumerate([30, 29] * 5 + [30, year_length - 325], 1)),
    )


def to_hebrew(gregorian_date: date) -> CalendarDate:
    """Convert to the Hebrew calendar, with Tishrei as month 1."""
    return _convert_ordinal(
        gregorian_date.toordinal(),
        gregorian_date.year + 3761,
        _compute_rosh_hashanah,
        _get_hebrew_month_lengths,
    )


def get_thai_year(gregorian_date: date) -> int:
    """Return the Thai solar year. From 1912 to 1940 the year began in April."""
    return (
        gregorian_date.year
        + 543
        - (1912 <= gregorian_date.year <= 1940 and gregorian_date.month < 4)
    )


def format_japanese_year(gregorian_date: date) -> str:
    """Return the Japanese era and year; before 1873, the year of the Common Era."""
    for era, start in _JAPANESE_ERAS.items():
        if (
            gregorian_date.year >= _JAPANESE_REFORM_YEAR
            and gregorian_date.toordinal() >= start.toordinal()
        ):
            era_year = gregorian_date.year - start.year + 1
            return f"{era}{era_year if era_year > 1 else '元'}"
    return f"西暦{gregorian_date.year}"


def _convert_ordinal(
    ordinal: int,
    year: int,
    get_year_start: Callable[[int], int],
    get_month_lengths: Callable[[int], dict[int, int]],
) -> CalendarDate:
    """Convert a day `ordinal` to a date in `year` or earlier.

    `get_month_lengths` maps a year's length in days to the length of each month.
    """
    while get_year_start(year) > ordinal:
        year -= 1
    day = day_of_year = ordinal - get_year_start(year)
    for month, days in get_month_lengths(get_year_start(year + 1) - get_year_start(year)).items():
        if day < days:
            return CalendarDate(year, month, day + 1, days, day_of_year)
        day -= days
    raise AssertionError(f"the month lengths of year {year} sum to less than its length")


def _compute_rosh_hashanah(year: int) -> int:
    """Return the ordinal of the new year: the new moon, postponed to keep year lengths valid."""
    previous_day, day, next_day = (_compute_new_moon(year + offset) for offset in (-1, 0, 1))
    return day - 1_373_427 + (2 if next_day - day == 356 else day - previous_day == 382)


def _compute_new_moon(year: int) -> int:
    """Return Tishrei's new moon in days since the epoch; never a Sunday, Wednesday or Friday."""
    months = (235 * year - 234) // 19
    day = 29 * months + (12_084 + 13_753 * months) // 25_920
    return day + (day % 7 in (2, 4, 6))


def _get_hebrew_month_lengths(year_length: int) -> dict[int, int]:
    autumn = {1: 30, 2: 29 + (year_length % 10 == 5), 3: 30 - (year_length % 10 == 3), 4: 29, 5: 30}
    adar = {_ADAR_I: 30, _ADAR_II: 29} if year_length > 380 else {6: 29}
    return autumn | adar | {month: 29 + month % 2 for month in range(7, 13)}
