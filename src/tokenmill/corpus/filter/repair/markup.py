"""Character references, scripts and tags that a conversion from HTML left behind.

Markup that is the subject of the text stays: in code, in a line that mentions it, and in the
listings of a document that names HTML or introduces them as code.
"""

import html
import re
from html.entities import html5

from tokenmill.corpus.filter.repair.code import (
    CODE_PATTERNS,
    FENCED_BLOCK,
    INLINE_CODE,
    TABLE_ROW,
    SpanSet,
)
from tokenmill.corpus.filter.repair.removal import apply_removals

_REFERENCE_NAME = r"(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
ENTITY_TRIGGERS = ("&[A-Za-z#][A-Za-z0-9]*;",)
ENTITY_PREFILTER = f"&{_REFERENCE_NAME}"
_ENTITY = re.compile(f"&(?:amp;){{0,4}}({_REFERENCE_NAME})")

_BLOCK_ELEMENTS = (
    "article|aside|blockquote|body|br|center|dd|div|dl|dt|figcaption|figure|footer|form|h[1-6]|"
    "head|header|hr|html|li|main|nav|ol|p|section|title|ul"
)
# `sup` and `sub` stay, since 10<sup>23</sup> is not 1023.
_INLINE_ELEMENTS = (
    "a|abbr|b|big|button|cite|em|embed|font|i|iframe|img|input|ins|label|link|mark|meta|noscript|"
    "o:p|object|param|picture|s|small|source|span|strike|strong|time|u|video|wbr"
)
_ATTRIBUTE = (
    r"""\s++(?:[\w:-]++ ?= ?(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++)|async|defer|allowfullscreen)"""
)
_TAG = re.compile(
    rf"<(?P<slash>/?)(?P<name>(?P<block>{_BLOCK_ELEMENTS})|{_INLINE_ELEMENTS})"
    rf"(?P<attributes>(?:{_ATTRIBUTE})*+) ?/?>|<!DOCTYPE html[^<>]*+>",
    re.IGNORECASE,
)
_SHORTCODES = r"b|i|u|url|img|quote|color|size|font|center|caption|embed|vc_\w+|et_pb_\w+"
_SHORTCODE = re.compile(
    rf"\[(/?)({_SHORTCODES})(?:=[^\[\]\n]*+| \w+=[^\[\]\n]*+)?\]", re.IGNORECASE
)
# The content excludes another opening tag, so that an unclosed one costs linear time.
_SCRIPT = re.compile(
    r"<(?P<name>script|style)\b(?P<attributes>[^<>]*+)>(?P<content>(?:[^<]++|<(?!/?(?P=name)\b))*+)"
    r"</(?P=name) ?>|<!--(?P<comment>(?:[^<-]++|<(?!!--)|-(?!->))*+)-->",
    re.IGNORECASE,
)
_PROGRAM_TEXT = re.compile(r"[;{=]|\w\(")
MARKUP_TRIGGERS = "<[A-Za-z/!]", r"\[/"
MARKUP_PREFILTER = (
    rf"(?i:</?(?:{_BLOCK_ELEMENTS}|{_INLINE_ELEMENTS}|script|style)[\s/>]|<!--"
    rf"|\[/(?:{_SHORTCODES})\])"
)

_MARKUP_LANGUAGE = re.compile(
    r"(?<![./<\w\"'-])(?<!DOCTYPE )"
    r"(?:X?HTML5?|XML|html|CSS|JSX|PHP|BBCode)(?![\w/=-])"
)
_MENTION = re.compile(
    r"(?i)\b(?:tags?|elemento?s?|entity|entities|entidad(?:es)?|etiquetas?|balises?|entité|тег\w*|"
    r"escrib\w+|written|write|escape\w*)(?: as| como)?:? [\"'«“]?(?:</?\w+>|&#?\w+;[\s.,\"'»”])"
)
_LISTING_INTRODUCTION = re.compile(
    r"(?i)\b(?:c[oó]digo|code|codice|codi|kod|код|snippet|plantilla|template)\b[^.<>]{0,60}:\s*$"
)
_HTML_LISTING = re.compile(
    r"<(pre|code|table)\b[^<>]*+>(?:[^<]++|<(?!/?\1\b))*+</\1>", re.IGNORECASE
)
_CLOSING_TAG = re.compile(r"</([\w:]+) ?>")
_LINE = re.compile(r".+")
_VOID_ELEMENTS = ("br", "hr", "wbr", "p", "li")


def decode_entities(text: str, *, is_web: bool) -> tuple[str, int]:
    """Return `text` with its stray character references decoded, and their number."""
    protected = _find_protected_spans(text, *CODE_PATTERNS)
    quoted = _find_protected_spans(text, FENCED_BLOCK, INLINE_CODE)
    requires_word = not is_web and (_MARKUP_LANGUAGE.search(text) or _MENTION.search(text))
    count = 0

    def decode_entity(match: re.Match[str]) -> str:
        nonlocal count
        start, end = match.span()
        is_in_word = text[start - 1 : start].isalpha() or text[end : end + 1].isalpha()
        decoded = f"&{match[1]}"
        if match[1].startswith("#") or match[1] in html5:
            decoded = html.unescape(decoded)
        if is_in_word and decoded.isalpha():  # a paragraph of prose may be indented too
            is_stray = start not in quoted
        else:
            is_stray = start not in protected and (is_in_word or not requires_word)
        count += is_stray and decoded != match[0]
        return decoded if is_stray else match[0]

    return _ENTITY.sub(decode_entity, text), count


def remove_markup(text: str, *, is_web: bool) -> tuple[str, int]:
    """Return `text` without scripts, style sheets, comments and stray tags, and their number."""
    text, script_count = _remove_scripts(text)
    text, tag_count = _remove_tags(text)
    text, shortcode_count = _remove_shortcodes(text) if is_web else (text, 0)
    return text, script_count + tag_count + shortcode_count


def strip_elements(text: str) -> str:
    """Return `text` without any script, style sheet, comment or tag."""
    return _TAG.sub("", _SCRIPT.sub("", text))


def _remove_scripts(text: str) -> tuple[str, int]:
    protected = _find_protected_spans(text, *CODE_PATTERNS, _HTML_LISTING)
    edits = [
        (*match.span(), " ")
        for match in _SCRIPT.finditer(text)
        if match.start() not in protected
        and (not match["name"] or _PROGRAM_TEXT.search(match["attributes"] + match["content"]))
    ]
    return apply_removals(text, edits), len(edits)


def _remove_tags(text: str) -> tuple[str, int]:
    protected = _find_protected_spans(text, *CODE_PATTERNS, _HTML_LISTING, TABLE_ROW)
    closed_names = {name.lower() for name in _CLOSING_TAG.findall(text)} | {*_VOID_ELEMENTS}
    edits = [
        (*tag.span(), _get_separator(tag))
        for tag in _TAG.finditer(text)
        if tag.start() not in protected and _is_stray(tag, closed_names)
    ]
    return apply_removals(text, edits), len(edits)


def _is_stray(tag: re.Match[str], closed_names: set[str]) -> bool:
    """A bare tag that stands in a sentence like a word is a mention; `List<a>` is never closed."""
    if tag["attributes"] or not tag["name"]:
        return True
    before, after = tag.string[tag.start() - 2 : tag.start()], tag.string[tag.end() : tag.end() + 2]
    is_word = re.fullmatch(r"[\w,] |.[\"'«“(]", before) and re.match(
        r" [^\W\d]|[.,;:\"'»”)]", after
    )
    is_mention = is_word and not after[1:].isupper()
    return not is_mention and tag["name"].lower() in closed_names


def _get_separator(tag: re.Match[str]) -> str:
    if not tag["block"]:
        return ""
    return "\n" if tag["block"].lower() in ("br", "li", "dd", "dt") else "\n\n"


def _remove_shortcodes(text: str) -> tuple[str, int]:
    """Remove the BBCode and WordPress tags of which `text` has a closing one."""
    protected = _find_protected_spans(text, *CODE_PATTERNS)
    tags = [tag for tag in _SHORTCODE.finditer(text) if tag.start() not in protected]
    closed_names = {tag[2].lower() for tag in tags if tag[1]}
    edits = [(*tag.span(), "") for tag in tags if tag[2].lower() in closed_names]
    return apply_removals(text, edits), len(edits)


def _find_protected_spans(text: str, *patterns: re.Pattern[str]) -> SpanSet:
    """Return the matches of `patterns`, and the lines that discuss or list markup."""
    spans = SpanSet(text, patterns)
    is_about_markup = False
    for line in _LINE.finditer(text):
        if _MARKUP_LANGUAGE.search(line[0]) or _MENTION.search(line[0]):
            spans.add_span(*line.span())
            is_about_markup = True
        elif _LISTING_INTRODUCTION.search(line[0]):
            is_about_markup = True
        elif is_about_markup and line[0].lstrip().startswith(("<", "&lt;")):
            spans.add_span(*line.span())
    return spans
