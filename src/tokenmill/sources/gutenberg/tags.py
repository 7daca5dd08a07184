"""Detection of proofreaders' tags: illustrations, pages, line numbers and footnotes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise

from tokenmill.sources.gutenberg.spans import (
    Span,
    find_bracket_end,
    find_line_start,
    iter_paragraphs,
)

#: A longer caption is a poem or a letter printed inside the illustration, so it is kept.
MAX_CAPTION_BYTES = 600
MAX_TAG_BYTES = 20_000
#: Consecutive page tags differ by at most this, which allows for plates and untagged pages.
MAX_PAGE_STEP = 10
MIN_PAGE_STEP_COUNT = 3
#: A page starts before a word, so tags that precede punctuation more often than this are citations.
MAX_PUNCTUATED_FRACTION = 0.3

_TAG = re.compile(
    r"""
      (?P<picture>\[[ _]{0,2}
        (?: Ill?ustra(?:tion|ci(?:o|ó|Ó)n|ção|cao|zione|tie)|Imagen|Picture|Frontispiece
          | Decoration|Decoraci(?:o|ó)n|Abbildung|Afbeelding|Kuvitus)(?:e?s)?(?![a-z])[ :._]*
      | \[[ ]?(?:Image|Imagem|Grabado|L(?:a|á)mina|Figura|Kuva|Bild|Plate|Music|圖|图|插圖)
        (?:[ ]?(?::|：)[ ]*|(?=\]|[ ](?:not[ ]|un)available|[ ]no[ ]disponible))
      | \[(?=(?:una[ ])?(?:barra|banda|letra|orla)[ ]decorativa))
    | (?P<page>[\[{]pg\.?\s?(?:\d{1,4}|[ivxlc]{1,8})[\]}]
      | \[(?:Blank[ ]page|P(?:a|á)gina[ ]en[ ]blanco)\.?\])
    | (?P<page_candidate>
        (?P<page_prefix>[\[{](?:page|p(?:a|á)g(?:ina)?|seite)\.?|[\[{](?-i:p\.)(?=[ ]?\d)|\{(?=\d))
        \s?(?P<page_number>\d{1,4}|[ivxlc]{1,8})[\]}])
    | (?P<note>\[(?:Footnote|Sidenote|Nota[ ]al[ ]pie|Nota[ ]marginal|Not[ae](?=[ ]\d))
        [ ]?(?P<mark>[\w*]{0,5})[:.]\s*)
    | (?P<style></?(?:i|b|u|em|sc|tb)/?>)
    """.encode(),
    re.IGNORECASE | re.VERBOSE,
)
_DROP_CAP = re.compile(rb"""['"]?([^\s\]'"]{1,2})['"]?\](?=[A-Za-z])""")
_NUMBER_IN_MARGIN = re.compile(rb"   (\d{0,3}[05])$", re.MULTILINE)
# "/*" and "*/", each on a line of its own, told a formatter not to rewrap what lay between.
_BLOCK_MARKER = re.compile(rb"/(?:(?<=\n/)[*#$]|(?<=\n[*#$]/))\n")
# The context of a TeX argument or a fraction: "x^{2}", "\sqrt[3]{8}", "\frac{1}{2}", "{1}/{2}".
_FORMULA_PREFIX = re.compile(rb"(?:[\^_}/]|\\[A-Za-z]+(?:\[\w*\])?)\Z")
_PUNCTUATION = b",", b".", b";", b":", b")"
_LINE_REMAINDER = re.compile(rb"[ \t]*\n")


def find_tag_spans(data: bytes, keep_captions: bool) -> Iterator[Span]:
    page_candidates: dict[bytes, list[re.Match[bytes]]] = defaultdict(list)
    for tag in _find_tags(data):
        start, match_end = tag.span()
        if tag["style"]:
            yield Span(start, match_end, None)
        elif tag["page"]:
            yield _extend_to_line(data, Span(start, match_end, "page_tag"))
        elif tag["page_candidate"]:
            if not _is_in_formula(data, start, match_end):
                page_candidates[tag["page_prefix"].lower()].append(tag)
        elif tag["note"]:
            yield Span(start, match_end, None, b"[%s] " % tag["mark"] if tag["mark"] else b"")
            if end := find_bracket_end(data, start, MAX_TAG_BYTES):
                yield Span(end - 1, end, None)
        else:
            yield from _find_illustration_spans(data, start, match_end, keep_captions)
    for candidates in page_candidates.values():
        for tag in _select_page_tags(data, candidates):
            yield _extend_to_line(data, Span(*tag.span(), "page_tag"))
    yield from _find_line_number_spans(data)
    for marker in _BLOCK_MARKER.finditer(data):
        yield Span(find_line_start(data, marker.start()), marker.end(), None)


def _find_tags(data: bytes) -> Iterator[re.Match[bytes]]:
    """Yield the matches of `_TAG`. `bytes.find` locates brackets ten times faster than `re`."""
    for opener in b"[{<":
        offset = -1
        while (offset := data.find(opener, offset + 1)) >= 0:
            if tag := _TAG.match(data, offset):
                yield tag


def _is_in_formula(data: bytes, start: int, end: int) -> bool:
    has_prefix = _FORMULA_PREFIX.search(data, max(0, start - 24), start)
    return bool(has_prefix) or data.startswith((b"{", b"/{"), end)


def _select_page_tags(data: bytes, candidates: list[re.Match[bytes]]) -> list[re.Match[bytes]]:
    """Return the `candidates` of one form that number pages, which they do in ascending order.

    Outside such a sequence, "[p. 23]" is a citation and "{2}" is a set.
    """
    punctuated_count = sum(data.startswith(_PUNCTUATION, tag.end()) for tag in candidates)
    if punctuated_count > MAX_PUNCTUATED_FRACTION * len(candidates):
        return []
    arabic = [tag for tag in candidates if tag["page_number"].isdigit()]
    ascending_pairs = [
        (tag, next_tag)
        for tag, next_tag in pairwise(arabic)
        if 0 < int(next_tag["page_number"]) - int(tag["page_number"]) <= MAX_PAGE_STEP
    ]
    if len(ascending_pairs) < max(MIN_PAGE_STEP_COUNT, 0.7 * len(arabic)):
        return []
    roman = [tag for tag in candidates if not tag["page_number"].isdigit()]
    return [*roman, *dict.fromkeys(chain.from_iterable(ascending_pairs))]


def _find_illustration_spans(
    data: bytes, start: int, match_end: int, keep_captions: bool
) -> Iterator[Span]:
    if drop_cap := _DROP_CAP.match(data, match_end):
        yield Span(start, drop_cap.end(), None, drop_cap[1])
        return
    bracket_end = find_bracket_end(data, start, MAX_TAG_BYTES)
    end = bracket_end or next(iter_paragraphs(data, start)).end
    if keep_captions or end - match_end > MAX_CAPTION_BYTES:
        yield Span(start, match_end, None)
        if bracket_end:
            yield Span(end - 1, end, None)
    else:
        yield _extend_to_line(data, Span(start, end, "illustration"))


def _find_line_number_spans(data: bytes) -> Iterator[Span]:
    """Yield the line numbers of school editions, which unlike table columns increase by five."""
    if not all(b"   %d\n" % number in data for number in (15, 20, 10)):
        return
    matches = list(_NUMBER_IN_MARGIN.finditer(data))
    ascending_pairs = [
        (current, following)
        for current, following in pairwise(matches)
        if int(following[1]) == int(current[1]) + 5
    ]
    if len(ascending_pairs) >= max(10, 0.7 * len(matches)):
        for number in chain.from_iterable(ascending_pairs):
            yield _extend_to_line(data, Span(*number.span(), "line_number"))


def _extend_to_line(data: bytes, span: Span) -> Span:
    """Extend a `span` that is alone on its line, since a blank line would split the paragraph."""
    remainder = _LINE_REMAINDER.match(data, span.end)
    indent = data[max(0, span.start - 80) : span.start].rpartition(b"\n")[2]
    if remainder and not indent.strip():
        return span._replace(start=span.start - len(indent), end=remainder.end())
    return span
