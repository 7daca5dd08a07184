"""Parse and format dates as {{#time:}} does. All times are UTC."""

import calendar
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from tokenmill.wikitext.language import Language, get_language
from tokenmill.wikitext.templates import calendars, numerals
from tokenmill.wikitext.templates.errors import ExpansionError

MAX_LENGTH = 200

_ENGLISH = get_language("en")
_MONTHS = {"sept": 9} | {
    name.lower(): number
    for names in (_ENGLISH.months, _ENGLISH.months_short)
    for number, name in enumerate(names, 1)
}
_DAYS = "|".join(_ENGLISH.days + _ENGLISH.days_short).lower()
_SECONDS = {"sec": 1, "second": 1, "min": 60, "minute": 60, "hour": 3600, "day": 86400}
_SECONDS |= {"week": 7 * 86400, "fortnight": 14 * 86400}
_MONTH = rf"(?P<month>{'|'.join(sorted(_MONTHS, key=len, reverse=True))})(?![a-z])"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\d:])"
_UNIT = rf"(?P<unit>{'|'.join(_SECONDS)}|month|year)s?\b"
#: The formats of PHP's date parser that wikis use, longest first.
_DATE_PATTERNS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"@(?P<epoch>-?\d+)",
        r"(?P<edge>first|last) day of\b",
        rf"(?P<amount>[-+]* *\d+|next|last) *{_UNIT}(?P<ago> +ago)?",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)"
        r"(?:t?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d))?(?!\d)",
        r"\+?(?P<year>\d{4})[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!\d)",
        r"(?P<day>\d\d?)[-.](?P<month>\d\d?)[-.](?P<year>\d{4})",
        r"(?P<year>\d{1,3})-(?P<month>\d\d?)-(?P<day>\d\d?)(?!\d)",
        r"(?P<month>\d\d?)/(?P<day>\d\d?)(?:/(?P<year>\d{1,4}))?",
        r"t?(?P<hour>\d\d?):(?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:\.\d+)?)?"
        r"(?: *(?P<half>[ap])\.?m\.?)?(?: *(?P<zone>[-+]\d\d:?\d\d))?",
        rf"(?P<year>\d{{4}})[-. ]*{_MONTH}(?:[-. ]*{_DAY})?",
        rf"{_DAY}[-. ]*{_MONTH}(?:[-., ]*(?P<year>\d{{1,4}})(?![\d:]))?",
        rf"{_MONTH}[-. ]*{_DAY}(?:[., ]+(?P<year>\d{{1,4}})(?![\d:]))?",
        rf"{_MONTH}(?:[-., ]*(?P<year>\d{{4}}))?",
        r"(?P<year>\d{4})(?!\d)",
        r"(?P<word>today|midnight|yesterday|tomorrow)\b",
        rf"[\s,.]+|(?:now|utc|gmt|z|{_DAYS})\b",
    )
]
_FORMAT_CODE = re.compile(r'\\.|"[^"]*"|x[ijkmot]?.|.', re.DOTALL)
#: Codes that select the numeral system of the next number.
_NUMERALS: dict[str, Callable[[int], str]] = {
    "xr": numerals.format_roman,
    "xh": numerals.format_hebrew,
}
_NUMERIC_CODES: dict[str, Callable[[datetime], object]] = {
    "Y": lambda moment: f"{moment.year:04}",
    "y": lambda moment: f"{moment.year % 100:02}",
    "L": lambda moment: int(calendar.isleap(moment.year)),
    "o": lambda moment: moment.isocalendar().year,
    "n": lambda moment: moment.month,
    "m": lambda moment: f"{moment.month:02}",
    "t": lambda moment: calendar.monthrange(moment.year, moment.month)[1],
    "W": lambda moment: f"{moment.isocalendar().week:02}",
    "j": lambda moment: moment.day,
    "d": lambda moment: f"{moment.day:02}",
    "z": lambda moment: moment.timetuple().tm_yday - 1,
    "N": lambda moment: moment.isoweekday(),
    "w": lambda moment: moment.isoweekday() % 7,
    "g": lambda moment: moment.hour % 12 or 12,
    "h": lambda moment: f"{moment.hour % 12 or 12:02}",
    "G": lambda moment: moment.hour,
    "H": lambda moment: f"{moment.hour:02}",
    "i": lambda moment: f"{moment.minute:02}",
    "s": lambda moment: f"{moment.second:02}",
    "U": lambda moment: int(moment.timestamp()),
    "I": lambda moment: 0,
    "Z": lambda moment: 0,
    "xkY": calendars.get_thai_year,
    "xoY": lambda moment: moment.year - 1911,
    "xtY": calendars.format_japanese_year,
    "xiY": lambda moment: calendars.to_iranian(moment).year,
    "xiy": lambda moment: f"{calendars.to_iranian(moment).year % 100:02}",
    "xin": lambda moment: calendars.to_iranian(moment).month,
    "xit": lambda moment: calendars.to_iranian(moment).days_in_month,
    "xij": lambda moment: calendars.to_iranian(moment).day,
    "xiz": lambda moment: calendars.to_iranian(moment).day_of_year,
    "xmY": lambda moment: calendars.to_hijri(moment).year,
    "xmn": lambda moment: calendars.to_hijri(moment).month,
    "xmj": lambda moment: calendars.to_hijri(moment).day,
    "xjY": lambda moment: calendars.to_hebrew(moment).year,
    "xjn": lambda moment: calendars.to_hebrew(moment).month,
    "xjt": lambda moment: calendars.to_hebrew(moment).days_in_month,
    "xjj": lambda moment: calendars.to_hebrew(moment).day,
}
_TEXT_CODES: dict[str, Callable[[datetime, Language], str]] = {
    "F": lambda moment, language: language.months[moment.month - 1],
    "M": lambda moment, language: language.months_short[moment.month - 1],
    "xg": lambda moment, language: language.months_genitive[moment.month - 1],
    "xiF": lambda moment, language: language.months_iranian[calendars.to_iranian(moment).month - 1],
    "xmF": lambda moment, language: language.months_hijri[calendars.to_hijri(moment).month - 1],
    "xjF": lambda moment, language: language.months_hebrew[calendars.to_hebrew(moment).month - 1],
    "xjx": lambda moment, language: language.months_hebrew_genitive[
        calendars.to_hebrew(moment).month - 1
    ],
    "l": lambda moment, language: language.days[moment.isoweekday() % 7],
    "D": lambda moment, language: language.days_short[moment.isoweekday() % 7],
    "a": lambda moment, _: "am" if moment.hour < 12 else "pm",
    "A": lambda moment, _: "AM" if moment.hour < 12 else "PM",
    "c": lambda moment, _: moment.isoformat(),
    "r": lambda moment, _: format_date("D, d M Y H:i:s O", moment, _ENGLISH),
}
_CONSTANTS = {"e": "UTC", "T": "UTC", "O": "+0000", "P": "+00:00"}


def parse_date(text: str, now: datetime) -> datetime:
    """Parse `text` as a date, taking omitted fields from `now`."""
    if len(text) > MAX_LENGTH:
        raise ExpansionError
    text, index = text.lower(), 0
    fields: dict[str, str] = {}
    months = seconds = 0
    while index < len(text):
        match = next(
            (match for pattern in _DATE_PATTERNS if (match := pattern.match(text, index))), None
        )
        if match is None:
            raise ExpansionError
        index = match.end()
        groups = {name: value for name, value in match.groupdict().items() if value}
        if unit := groups.get("unit"):
            amount = _parse_amount(groups["amount"]) * (-1 if "ago" in groups else 1)
            months += amount * {"month": 1, "year": 12}.get(unit, 0)
            seconds += amount * _SECONDS.get(unit, 0)
        elif groups.keys() & fields.keys():
            raise ExpansionError
        else:
            fields |= groups
    seconds += 86400 * {"yesterday": -1, "tomorrow": 1}.get(fields.get("word", ""), 0)
    try:
        return _build_datetime(fields, months, now) + timedelta(seconds=seconds)
    except (ValueError, OverflowError) as error:
        raise ExpansionError from error


def format_date(date_format: str, moment: datetime, language: Language) -> str:
    segments = []
    numeral_code = ""  # "xn" for plain digits, or a code of _NUMERALS
    use_ascii_digits = False
    for code in _FORMAT_CODE.findall(date_format):
        if code in _NUMERIC_CODES:
            number = str(_NUMERIC_CODES[code](moment))
            if numeral_code in _NUMERALS and number.isdigit():
                number = _NUMERALS[numeral_code](int(number))
            segments.append(
                number if numeral_code or use_ascii_digits else language.localize_digits(number)
            )
            numeral_code = ""
        elif code in _TEXT_CODES:
            segments.append(_TEXT_CODES[code](moment, language))
        elif code == "xn" or code in _NUMERALS:
            numeral_code = code
        elif code == "xN":
            use_ascii_digits = not use_ascii_digits
        elif code[0] in '\\"' and len(code) > 1:
            segments.append(code[1:-1] if code[0] == '"' else code[1])
        else:
            segments.append(_CONSTANTS.get(code, code[-1]))
    return "".join(segments)


def _parse_amount(text: str) -> int:
    if text.isalpha():
        return 1 if text == "next" else -1
    return int(text.lstrip("+- ")) * (-1 if text.count("-") % 2 else 1)


def _build_datetime(fields: dict[str, str], added_months: int, now: datetime) -> datetime:
    """Build a datetime from `fields`. As in PHP, excess days overflow into the next month."""
    if "epoch" in fields:
        now, fields = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=int(fields["epoch"])), {}
    year = int(fields.get("year", now.year))
    if len(fields.get("year", "now")) < 3:
        year += 2000 if year < 70 else 1900
    month = _MONTHS.get(fields.get("month", "")) or int(fields.get("month", now.month))
    day = int(fields.get("day", 1 if fields.keys() >= {"year", "month"} else now.day))
    hour, minute, second = (
        int(fields.get(name, 0 if fields else getattr(now, name)))
        for name in ("hour", "minute", "second")
    )
    if month > 12 or day > 31 or hour > 24 or minute > 59 or second > 60:
        raise ExpansionError
    if "half" in fields:
        hour = hour % 12 + 12 * (fields["half"] == "p")
    if zone := fields.get("zone"):
        minute -= int(zone[0] + "1") * (60 * int(zone[1:3]) + int(zone[-2:]))
    year, month = divmod(12 * year + month - 1 + added_months, 12)
    if "edge" in fields:
        day = 1 if fields["edge"] == "first" else calendar.monthrange(year, month + 1)[1]
    offset = timedelta(days=day - 1, hours=hour, minutes=minute, seconds=second)
    return datetime(year, month + 1, 1, tzinfo=UTC) + offset
