"""E-mail addresses, also percent-encoded or spelled out against harvesters."""

from collections.abc import Iterator
from itertools import islice

import regex

from tokenmill.masking.detector import Detector, Finding
from tokenmill.masking.regions import Regions

#: RFC 2606 reserves the domain.
EXAMPLE_ADDRESS = "user@example.com"

_AT_WORD = "at|arroba|arrobase|chiocciola|zavináč|małpa|собака"
_DOT_WORD = "dot|punto|ponto|punt|punkt|tečka|kropka|точка"
_MAIL_PROVIDER = "gmail|hotmail|yahoo|outlook|icloud|protonmail"
_SPELLED_DOT = rf" ?[\[({{] ?(?:{_DOT_WORD}|\.) ?[\])}}] ?| (?:{_DOT_WORD}) "
_DOT = rf"(?:\.|{_SPELLED_DOT}| \. (?=(?:com|org|net|es)\b)|\. (?=com\b(?! \w)))"
# Han, kana and Thai text abuts an address, so a part is either in such a script or has none of it.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_ALPHANUMERIC = rf"[[\p{{L}}\p{{M}}0-9]--[{_UNSPACED}]]"
# Markdown escapes an underscore with a backslash.
_LOCAL_WORD = rf"(?:{_ALPHANUMERIC}|\\_|[_+-]|(?<=\w)['’](?=\w)|%2B){{1,64}}+"
_LABEL = rf"(?:{_ALPHANUMERIC}(?:{_ALPHANUMERIC}|-){{0,62}}+|[{_UNSPACED}]{{1,20}}+)"

_AT_SIGN = regex.compile(
    rf"(?i)(?P<literal>@|%40|&#0*64;|&#x0*40;|&commat;)(?! )"
    rf"| ?[\[({{<] ?(?:{_AT_WORD}|@) ?[\])}}>] ?"
    rf"|(?P<spaced> @ ?|@ )| (?P<word>{_AT_WORD}) "
)
_LOCAL_PART = regex.compile(
    rf"(?V1ri)(?:(?:{_LOCAL_WORD}(?:\.|{_SPELLED_DOT})){{0,8}}{_LOCAL_WORD}\.?"
    rf'|"[^"\n]{{1,64}}"|[{_UNSPACED}]{{1,8}})'
)
_DOMAIN = regex.compile(
    rf"(?V1i)(?:{_LABEL}{_DOT}){{1,6}}"
    r"(?P<suffix>xn--[a-z0-9]+|(?-i:[a-z]{2,18}|[A-Z]{2,18})(?![a-z])|(?:com|org|net|es)"
    r"|рф|рус|укр|срб|бг|ελ|中国|公司|한국|ไทย|भारत|مصر)"
)
_EVIDENT_DOMAIN = regex.compile(rf"(?i)(?:{_MAIL_PROVIDER})\b|.*(?:{_SPELLED_DOT})")
_COMMON_SUFFIX = regex.compile(r"(?i)com|org|net|edu|gov|info|cat|gal|eus|[a-z]{2}")
# `logo@2x.png`, and the Spanish plural in `amig@s.Hoy`
_OTHER_THAN_DOMAIN = regex.compile(r"(?i)(?:s|[\d.]+x)\.\w+|.*\.(?:png|jpe?g|gif|svg|webp|css|js)")


def find_addresses(text: str, _: Regions) -> Iterator[Finding]:
    for at_sign in _AT_SIGN.finditer(text):
        if not (domain := _DOMAIN.match(text, at_sign.end())):
            continue
        local_part = _LOCAL_PART.match(text, max(at_sign.start() - 200, 0), at_sign.start())
        if local_part and _is_address(local_part[0], at_sign, domain):
            yield Finding(local_part.start(), domain.end(), EXAMPLE_ADDRESS)


def _is_address(local_part: str, at_sign: regex.Match[str], domain: regex.Match[str]) -> bool:
    if _OTHER_THAN_DOMAIN.fullmatch(domain[0]) or (local_part == "git" and at_sign["literal"]):
        return False
    if at_sign["spaced"] == " @" and local_part.isalpha():  # "addresses @gmail.com"
        return False
    if at_sign[0].lower() == " at " and not _EVIDENT_DOMAIN.match(domain[0]):  # "at a.org"
        return False
    if at_sign["word"] or at_sign["spaced"]:  # "follow @name.surname"
        return not domain[0].startswith("www.") and bool(_COMMON_SUFFIX.fullmatch(domain["suffix"]))
    return True


def _merge_words(words: str, length: int) -> str:
    """Return a class for each of the first `length` characters of the alternatives in `words`."""
    columns = zip(*words.split("|"), strict=False)
    letters = ("".join(column) for column in islice(columns, length))
    return "".join(f"[{each}{each.upper()}]" for each in letters)


_LONG_AT_WORD = _AT_WORD.removeprefix("at|")
_BRACKET = r"[\[({<（［]"
_TRIGGERS = (
    *("[@＠]", "%4", "&[#cC]", " [aA][tT] ", f"{_BRACKET} *[aA][tT]"),
    rf"[ \[({{<（［]{_merge_words(_LONG_AT_WORD, 5)}",
)
_PREFILTER = (
    rf"(?i:(?s:.)[@＠][^,\n]{{0,3}}[^\s,]* ?(?:[.．\[({{（［｛]|{_DOT_WORD})"
    rf"|%40|&#0*64;|&#x0*40;|&commat;|{_BRACKET} ?(?:{_AT_WORD}) ?[\])}}>）］]"
    rf"| (?:{_LONG_AT_WORD}) | at (?:{_MAIL_PROVIDER})| at \S+ ?[\[({{ ] ?(?:dot|\.))"
)
DETECTOR = Detector("email", find_addresses, _TRIGGERS, _PREFILTER)
