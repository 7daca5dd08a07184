"""{{#formatdate:}}, which reorders the parts of a date without validating it."""

import re
from functools import cache

from tokenmill.wikitext.language import Language

_ISO = "ISO 8601"
_FORMATS = {
    "dmy": "{day} {month} {year}",
    "mdy": "{month} {day}, {year}",
    "ymd": "{year} {month} {day}",
    "ydm": "{year}, {day} {month}",
    "dm": "{day} {month}",
    "md": "{month} {day}",
}
_YEARLESS_STYLES = {"dmy": "dm", "mdy": "md"}
_ISO_DATE = re.compile(r"(?P<year>-?[0-9]{4})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-9]{2})")


def reformat_date(text: str, style: str, language: Language) -> str:
    """Format `text` in `style`: dmy, mdy, ymd or ISO 8601. A non-date is returned unchanged."""
    is_known_style = style in ("dmy", "mdy", "ymd", _ISO)
    if match := _ISO_DATE.fullmatch(text):
        if not is_known_style or style == _ISO:
            return text
        year, month_name = int(match["year"]), language.months[int(match["month"]) - 1]
        era_year = year if year > 0 else f"{1 - year} BC"
        return _FORMATS[style].format(day=int(match["day"]), month=month_name, year=era_year)

    month_numbers, patterns = _compile_patterns(language)
    for source_style, pattern in patterns.items():
        match = pattern.fullmatch(text)
        if match is None or match["month"].lower() not in month_numbers:
            continue
        fields, month = match.groupdict(), month_numbers[match["month"].lower()]
        if "year" not in fields:
            style = _YEARLESS_STYLES.get(style, source_style)
        elif style == _ISO:
            year = int(re.split("[ _]", fields["year"])[0])
            iso_year = f"-{year - 1:04}" if fields["year"].endswith("BC") else f"{year:04}"
            return f"{iso_year}-{month:02}-{int(fields['day']):02}"
        elif not is_known_style:
            style = source_style
        return _FORMATS[style].format_map(fields | {"month": language.months[month - 1]})
    return text


@cache
def _compile_patterns(language: Language) -> tuple[dict[str, int], dict[str, re.Pattern[str]]]:
    """Return month numbers by lower-case name, and the pattern of each input style."""
    month_numbers = {
        name.lower(): number
        for names in (language.months, language.months_short)
        for number, name in enumerate(names, 1)
    }
    day, month = "(?P<day>[0-9]{1,2})", f"(?P<month>{'|'.join(map(re.escape, month_numbers))})"
    year, comma = "(?P<year>[0-9]{1,4}(?:[ _]BC)?)", "(?: *+, *+| ++)"
    day_month, month_day = f"{day}[ _]{month}", f"{month}[ _]{day}"
    sources = {
        "dmy": day_month + comma + year,
        "mdy": month_day + comma + year,
        "ymd": year + comma + month_day,
        "ydm": year + comma + day_month,
        "dm": day_month,
        "md": month_day,
    }
    patterns = {style: re.compile(source, re.IGNORECASE) for style, source in sources.items()}
    return month_numbers, patterns
