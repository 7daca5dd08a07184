"""The regions whose national number formats apply to a set of languages, from CLDR."""

from functools import cache
from typing import NamedTuple

from babel.core import get_global, parse_locale


class Regions(NamedTuple):
    """ISO 3166 codes."""

    #: The likeliest region of each language. Its numbers need the least evidence.
    primary: tuple[str, ...]
    #: The primary regions first, then the others where a language is official.
    all: tuple[str, ...]


@cache
def get_regions(languages: tuple[str, ...]) -> Regions:
    aliases, likely_locales = get_global("language_aliases"), get_global("likely_subtags")
    codes = [language.replace("_", "-").partition("-")[0].lower() for language in languages]
    codes = [aliases.get(code, code).partition("_")[0] for code in codes]
    locales = [parse_locale(likely_locales[code]) for code in codes if code in likely_locales]
    primary = dict.fromkeys(locale[1] for locale in locales if locale[1])
    official = dict.fromkeys(
        region
        for region, spoken in sorted(get_global("territory_languages").items())
        for locale, usage in spoken.items()
        if locale.partition("_")[0] in codes and usage["official_status"]
    )
    return Regions(tuple(primary), tuple(primary | official))
