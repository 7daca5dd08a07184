"""From the user's language tags to the codes of the n-gram profiles and of CLD2."""

import re
from collections.abc import Iterable

import pycld2

UNKNOWN_LANGUAGE = "un"
#: The languages whose built-in profile includes prose, so that reference text adds little.
PROSE_LANGUAGES = {
    *("ar", "bg", "bn", "bs", "ca", "cs", "da", "de", "el", "en", "es", "fa", "fi", "fr", "he"),
    *("hi", "hr", "hu", "id", "is", "it", "ja", "ko", "lt", "lv", "mk", "ms", "nb", "nl", "pl"),
    *("pt", "ro", "ru", "sh", "sk", "sl", "sr", "sv", "ta", "tl", "tr", "uk", "ur", "vi", "zh"),
}

_CLD2_CODES = frozenset(
    code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES
)
# CLD2 has the codes of 2013.
_CLD2_ALIASES = {"he": "iw", "jv": "jw", "nb": "no", "ckb": "ku", "bho": "bh"}
# Wikipedia's codes take precedence: "als" is Alemannic there, and Tosk Albanian in ISO 639.
_ALIASES = {
    "als": "gsw",
    "bat-smg": "sgs",
    "be-x-old": "be",
    "bh": "bho",
    "eml": "egl",
    "fil": "tl",
    "fiu-vro": "vro",
    "iw": "he",
    "jv-x-bms": "map-bms",
    "jw": "jv",
    "mo": "ro",
    "nap-x-tara": "roa-tara",
    "no": "nb",
    "nrm": "nrf",
    "prs": "fa",
    "roa-rup": "rup",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
    "zh-yue": "yue",
}
# Wikipedia's codes that look like a language with a subtag.
_COMPOUND_CODES = ("map-bms", "roa-tara")
# Standards of one language, which neither identifier separates reliably.
_EQUIVALENT_LANGUAGES = [
    {"bs", "cnr", "hr", "sh", "sr"},
    {"id", "ms"},
    {"nb", "nn"},
    {"rn", "rw"},
    {"ak", "fat", "tw"},
]
# Languages that are kept with the key, although the key is not kept with them.
_INCLUDED_LANGUAGES = {"zh": {"lzh"}, "qu": {"qug"}}


def parse_language_tag(tag: str) -> tuple[str, list[str]]:
    """Return the language and the subtags: ("sr", ["latn"]) for "sr-Latn" and "srp_Latn"."""
    tag = tag.lower().replace("_", "-")
    if tag in _ALIASES or tag in _COMPOUND_CODES:
        return _ALIASES.get(tag, tag), []
    language, *subtags = tag.split("-")
    if len(language) == 3 and language not in _ALIASES and language not in _CLD2_CODES:
        from babel.core import get_global

        language = re.split("[-_]", get_global("language_aliases").get(language, language))[0]
    return _ALIASES.get(language, language), subtags


def get_accepted_languages(language: str) -> set[str]:
    """Return `language` and those that are not distinguished from it."""
    groups = (group for group in _EQUIVALENT_LANGUAGES if language in group)
    return {language}.union(_INCLUDED_LANGUAGES.get(language, ()), *groups)


def get_cld2_code(language: str) -> str | None:
    """Return CLD2's code for a result of `parse_language_tag`, or None if CLD2 lacks it."""
    code = _CLD2_ALIASES.get(language, language)
    return code if code in _CLD2_CODES else None


def get_cld2_codes(languages: Iterable[str]) -> set[str]:
    """Return the results of CLD2 that count as one of `languages`."""
    accepted = (each for language in languages for each in get_accepted_languages(language))
    return set(filter(None, map(get_cld2_code, accepted)))
