"""Validation of language codes. An unnoticed typo would disable the language filter."""

import re
from difflib import get_close_matches

from tokenmill.settings import SettingError

_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,9})*")
# Codes that name Wikipedias, and that CLDR lacks.
_WIKI_CODES = {"bat", "eml", "fat", "fiu", "map", "nah", "roa"}
_KEEP_ALL_HINT = "to keep every language, give [] (on the command line, `any`)"


def validate_language_code(setting: str, value: str) -> None:
    """Accept "es", "spa", "pt-BR" or "ltg", whether or not the identifier knows the language."""
    from babel import Locale
    from babel.core import get_global

    lowercase = value.lower()
    if lowercase in ("all", "any"):  # also ISO 639-3 codes, for which the filter would be skipped
        raise SettingError(setting, f"{value!r} is not valid; {_KEEP_ALL_HINT}")
    tag = _TAG.fullmatch(lowercase)
    code_tables = (_WIKI_CODES, get_global("likely_subtags"), get_global("language_aliases"))
    if tag and any(tag[1] in codes for codes in code_tables):
        return

    problem = f"{value!r} is not a language code"
    tokens = re.findall(r"[\w-]+", lowercase)
    if tokens[1:] and all(map(_TAG.fullmatch, tokens)):
        raise SettingError(setting, f"{problem}; write several as a list: [{', '.join(tokens)}]")
    english_names = {code: name for code, name in Locale("en").languages.items() if "_" not in code}
    if code := _suggest_code(lowercase.strip(), english_names):
        raise SettingError(setting, f"{problem}; did you mean {code!r} ({english_names[code]})?")
    raise SettingError(setting, f"{problem}, such as 'es' or 'pt-BR'; {_KEEP_ALL_HINT}")


def _suggest_code(value: str, english_names: dict[str, str]) -> str | None:
    """Suggest a code, reading `value` as a country code or a language's English or native name."""
    from babel import Locale, localedata
    from babel.core import get_global

    country = get_global("likely_subtags").get(f"und_{value.upper()}", "").partition("_")[0]
    if country in english_names:
        return str(country)
    names = {"castellano": "es", "castilian": "es"}  # otherwise Catalan is the closest match
    for code in sorted(english_names, key=lambda code: (len(code), code)):
        names.setdefault(english_names[code].lower(), code)
        if len(code) == 2 and localedata.exists(code):
            names.setdefault((Locale(code).get_language_name() or code).lower(), code)
    matches = get_close_matches(value, names, n=1, cutoff=0.6)
    return names[matches[0]] if matches else None
