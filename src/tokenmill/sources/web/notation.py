"""Superscripts and subscripts of a page. The extractors strip their tags, so 10²³ would be 1023."""

import re
from html import escape, unescape

#: Limits the text before and after an element that tells an exponent from an ordinal.
_CONTEXT_CHARACTERS = 24

_ELEMENT = re.compile(
    r"<(su[pb])(?:\s[^<>]{0,200})?>((?:(?!</?su[pb]\b).){1,300}+)</\1\s*>",
    re.IGNORECASE | re.DOTALL,
)
_TAG = re.compile(r"<[^<>]*>")


def convert_scripts(html: str) -> str:
    """Replace each `<sup>` and `<sub>` of `html` with plain text, by the rules for wikitext."""
    return _ELEMENT.sub(_convert_element, html)


def _convert_element(match: re.Match[str]) -> str:
    from tokenmill.wikitext.markup.elements import LOWERED, RAISED  # imports Numba
    from tokenmill.wikitext.markup.inline import ASIDE_GAP, convert_script

    html, (start, end) = match.string, match.span()
    before = _strip_markup(html[max(start - _CONTEXT_CHARACTERS, 0) : start])
    after = _strip_markup(html[end : end + _CONTEXT_CHARACTERS])
    if not (text := _strip_markup(match[2])).strip():
        return match[0]
    format_flag = RAISED if match[1].lower() == "sup" else LOWERED
    converted = convert_script(format_flag, before, text, after)
    if converted.startswith(("^", "_")) and not before[-1:].strip():  # small print, with no base
        return match[0]
    return "" if converted == ASIDE_GAP else escape(converted)  # a footnote mark, such as [5]


def _strip_markup(html: str) -> str:
    return unescape(_TAG.sub("", html))
