"""Cases beyond recorded/calendars.yaml: consecutive days, and dates with bugs in MediaWiki."""

from datetime import date, timedelta
from itertools import pairwise

import pytest
from wiki_support import Wiki

from tokenmill.wikitext.templates import calendars


@pytest.mark.parametrize(
    "convert_date", [calendars.to_iranian, calendars.to_hijri, calendars.to_hebrew]
)
@pytest.mark.parametrize("start_date", [date.min, date(1990, 1, 1), date(9960, 1, 1)])
def test_consecutive_days_convert_to_consecutive_dates(convert_date, start_date):
    days = (convert_date(start_date + timedelta(offset)) for offset in range(40 * 365))
    for previous, day in pairwise(days):
        if previous.day < previous.days_in_month:
            assert day == previous._replace(
                day=previous.day + 1, day_of_year=previous.day_of_year + 1
            )
        elif day.month == 1:
            assert (day.year, day.day, day.day_of_year) == (previous.year + 1, 1, 0)
        else:
            assert (day.year, day.day, day.day_of_year) == (
                previous.year,
                1,
                previous.day_of_year + 1,
            )


def test_dates_with_mediawiki_bugs_are_correct():
    wiki = Wiki({}, "en")
    assert wiki("Nowruz: {{#time:xij xiF xiY|1500-03-21}}") == "Nowruz: 1 Farvardin 879"
    assert wiki("Leap month: {{#time:xij/xit|2025-03-20}}") == "Leap month: 30/30"
    assert wiki("Era: {{#time:xtY|1912-07-30}} {{#time:xtY|1926-12-25}}") == "Era: 大正元 昭和元"
    assert wiki("{{#time:xtY|1872-12-31}} {{#time:xtY|1873-01-01}}") == "西暦1872 明治6"
