"""Section transclusion: {{#lst:}} by label, and {{#lsth:}} by heading."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

from tokenmill.wikitext.language import Language
from tokenmill.wikitext.markup.scanning import GAP
from tokenmill.wikitext.markup.tags import parse_attributes, strip_tags
from tokenmill.wikitext.site import Title
from tokenmill.wikitext.templates.frames import Builder, CompilerProtocol, Frame, Node
from tokenmill.wikitext.templates.limits import LOOKUP_STEPS, PARSE_STEPS

#: A search costs one step per byte, plus this for each "=": every marker and heading has one.
EQUAL_SIGN_STEPS = 200

_COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(rb"^(={1,6})([^\n]{1,500}?)\1[ \t]{0,20}$", re.MULTILINE)


#: Selects segments of a page's source from the two arguments after the title.
SectionSelector = Callable[[bytes, bytes, bytes, Language], list[bytes]]


@cache
def _compile_marker_pattern(language: Language) -> re.Pattern[bytes]:
    names = "|".join(map(re.escape, dict.fromkeys(language.get_spellings("section_tag"))))
    return re.compile(rf"<(?:{names})\s([^<>]{{0,300}})>".encode(), re.IGNORECASE)


def _find_markers(
    source: bytes, language: Language
) -> Iterator[tuple[re.Match[bytes], str, bytes]]:
    """Yield (tag, "end" or "begin", label) for each section tag; a tag may yield both."""
    for marker in _compile_marker_pattern(language).finditer(source):
        attributes = parse_attributes(marker[1].decode(errors="ignore"))
        for boundary in "end", "begin":
            for name in language.get_spellings(f"section_{boundary}"):
                if name.lower() in attributes:
                    yield marker, boundary, attributes[name.lower()].encode()
                    break


def _find_spans(
    source: bytes, first: bytes, last: bytes, language: Language
) -> Iterator[tuple[int, int]]:
    """Yield each span from a begin tag `first` (or the page start) to the next end tag `last`."""
    start = None if first else 0
    for marker, boundary, label in _find_markers(source, language):
        if start is None and (boundary, label) == ("begin", first):
            start = marker.end()
        elif start is not None and (boundary, label) == ("end", last):
            yield start, marker.start()
            start = None
    if start is not None:
        yield start, len(source)


def _select_by_label(source: bytes, first: bytes, last: bytes, language: Language) -> list[bytes]:
    return [source[start:end] for start, end in _find_spans(source, first, last or first, language)]


def _exclude_by_label(
    source: bytes, label: bytes, replacement: bytes, language: Language
) -> list[bytes]:
    segments: list[bytes] = []
    copied_end = 0
    for start, end in _find_spans(source, label, label, language) if label else ():
        segments += source[copied_end:start], replacement
        copied_end = end
    return [*segments, source[copied_end:]]


def _select_by_heading(source: bytes, first: bytes, last: bytes, _: Language) -> list[bytes]:
    """Return the text under the heading `first` (or the lead), up to `last` or the section end."""
    headings = list(_HEADING.finditer(source))
    names = [_normalize_heading(heading[2]) for heading in headings]
    start, level, next_index = 0, 6, 0
    if first:
        if _normalize_heading(first) not in names:
            return []
        next_index = names.index(_normalize_heading(first)) + 1
        start, level = headings[next_index - 1].end(), len(headings[next_index - 1][1])
    if last and _normalize_heading(last) in names[next_index:]:
        end = headings[names.index(_normalize_heading(last), next_index)].start()
    else:
        section_ends = (
            heading.start() for heading in headings[next_index:] if len(heading[1]) <= level
        )
        end = next(section_ends, len(source))
    return [source[start:end].removesuffix(b"\n")]


def _normalize_heading(name: bytes) -> str:
    return name.decode(errors="ignore").strip().casefold()


def _transclude_sections(
    select_sections: SectionSelector,
    frame: Frame,
    title: Title | None,
    first_argument: bytes,
    second_argument: bytes,
    nesting: int,
) -> bytes:
    context, compiler = frame.context, frame.context.compiler
    page = compiler.load_source(title) if title else None
    if page is None:
        context.missing_names.append(compiler.get_label(title) if title else "#lst")
        return bytes([GAP])
    title, source = page
    context.consume_budget(len(source) + EQUAL_SIGN_STEPS * source.count(b"="))
    segments = select_sections(
        _COMMENT.sub(b"", source), first_argument, second_argument, compiler.site.language
    )
    context.consume_budget(PARSE_STEPS * sum(map(len, segments)))
    context.increase_depth(nesting + 2)
    body = compiler.compile(strip_tags(b"".join(segments), compiler.word_table, included=True), 1)
    text = body(Frame(context, title, {}, frame))
    context.depth -= nesting + 2
    return context.consume_budget(0, text)


def transclude_labelled(
    frame: Frame, title: Title, begin: bytes, end: bytes, nesting: int
) -> bytes:
    """Expand {{#lst:title|begin|end}}."""
    return _transclude_sections(_select_by_label, frame, title, begin, end, nesting)


def _build_transclusion(
    select_sections: SectionSelector,
    compiler: CompilerProtocol,
    page: Node,
    parts: Sequence[bytes],
    nesting: int,
) -> Node:
    first_argument, second_argument, *_ = (
        compiler.compile_part(part, nesting) for part in [*parts[:2], b"", b""]
    )

    def transclude_section(frame: Frame) -> bytes:
        name = frame.context.consume_budget(LOOKUP_STEPS, page(frame)).decode(errors="ignore")
        title = compiler.site.parse_title(name)
        return _transclude_sections(
            select_sections, frame, title, first_argument(frame), second_argument(frame), nesting
        )

    return transclude_section


BUILDERS: dict[str, Builder] = {
    "lst": partial(_build_transclusion, _select_by_label),
    "lstx": partial(_build_transclusion, _exclude_by_label),
    "lsth": partial(_build_transclusion, _select_by_heading),
}
