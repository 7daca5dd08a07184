"""Wikisource's <pages> tag (the ProofreadPage extension): a range of scanned pages as one text.

Each scan is transcribed on its own wiki page, such as "Página:Libro.djvu/12", with its running
header and footer in <noinclude>. `strip_tags` rewrites the tag to {{#pages:ATTRIBUTES}}.
"""

import re
from collections.abc import Iterator, Sequence

from tokenmill.wikitext.markup.scanning import BLOCK, END_VERBATIM, GAP, VERBATIM, ZERO_WIDTH
from tokenmill.wikitext.markup.tags import parse_attributes
from tokenmill.wikitext.site import MAIN, Title, decode_references
from tokenmill.wikitext.templates.errors import ExpansionError, format_failure
from tokenmill.wikitext.templates.frames import CompilerProtocol, Context, Frame, Node
from tokenmill.wikitext.templates.limits import LOOKUP_STEPS
from tokenmill.wikitext.templates.sections import transclude_labelled

MAX_PAGE_COUNT = 1000  # of one tag, as in ProofreadPage
MAX_PAGE_NUMBER = 99_999
NUMBER_STEPS = 50  # for each page number in an interval
#: The Wikisources in these languages join pages without a space.
UNSPACED_LANGUAGES = ("ja", "th", "zh")

_FIRST_CUSTOM_NAMESPACE = 100
_INTERVAL = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_LINK_TARGET = re.compile(r"\[\[([^\[\]|\n]{1,300})[|\]]")
#: A hyphen that ends a word, before any closing emphasis and section markers.
_FINAL_HYPHEN = re.compile(rb"(?<=[^\s|-])-((?:''+|%c)*)\Z" % ZERO_WIDTH)
_HYPHEN_SEARCH_BYTES = 32
_LINE_MARKUP = (b"{|", b"|", b":", b";", b"#", b"*", b"=", b"----")
_VERBATIM_MARKS = bytes([VERBATIM, END_VERBATIM])


def build_pages(
    compiler: CompilerProtocol, attribute_node: Node, parts: Sequence[bytes], nesting: int
) -> Node:
    """Compile {{#pages:}}; `attribute_node` returns the tag's attributes as escaped text."""

    def transclude_pages(frame: Frame) -> bytes:
        source = frame.context.consume_budget(LOOKUP_STEPS, attribute_node(frame)).translate(
            None, _VERBATIM_MARKS
        )
        attributes = parse_attributes(decode_references(source.decode(errors="ignore")))
        try:
            titles = _select_titles(frame.context, attributes)
        except ExpansionError:
            return format_failure("pages")
        separator = b"" if compiler.site.language.code in UNSPACED_LANGUAGES else b" "
        text = join_pages(_transclude_titles(frame, titles, attributes, nesting), separator)
        return frame.context.consume_budget(0, b"%c\n%b\n%c" % (BLOCK, text, BLOCK))

    return transclude_pages


def join_pages(texts: Iterator[bytes], separator: bytes) -> bytes:
    """Join `texts` with `separator`, or without it and the hyphen where a page ends in one."""
    segments: list[bytes] = []
    for text in filter(None, texts):
        previous = segments[-1] if segments else b"\n"
        if hyphen := _FINAL_HYPHEN.search(previous, len(previous) - _HYPHEN_SEARCH_BYTES):
            # ZERO_WIDTH keeps the apostrophes of two emphasised halves from merging into one run.
            segments[-1] = b"%b%b%c" % (previous[: hyphen.start()], hyphen[1], ZERO_WIDTH)
        elif not previous.endswith(b"\n") and not text.startswith(b"\n"):
            needs_newline = text.startswith(_LINE_MARKUP) or previous.endswith(b"==")
            segments.append(b"\n" if needs_newline else separator)
        segments.append(text)
    return b"".join(segments)


def _transclude_titles(
    frame: Frame, titles: Sequence[Title | None], attributes: dict[str, str], nesting: int
) -> Iterator[bytes]:
    compiler = frame.context.compiler
    only_section = attributes.get("onlysection", "")
    for index, title in enumerate(titles):
        begin = only_section or (attributes.get("fromsection", "") if index == 0 else "")
        end = only_section or (attributes.get("tosection", "") if index == len(titles) - 1 else "")
        frame.context.consume_budget(LOOKUP_STEPS)
        if title is None or title not in compiler.pages:
            frame.context.missing_names.append("<pages>")
            yield bytes([GAP])
        elif begin or end:
            yield transclude_labelled(frame, title, begin.encode(), end.encode(), nesting)
        else:
            yield compiler.transclude(title, {}, frame, nesting)


def _select_titles(context: Context, attributes: dict[str, str]) -> Sequence[Title | None]:
    """Return the selected titles in order, with None for a missing page.

    Raise ExpansionError for an invalid attribute.
    """
    index_title = context.site.parse_title(f":{attributes.get('index', '')}")
    if index_title is None:
        raise ExpansionError
    index_name, language = context.site.get_full_name(index_title), context.site.language
    first, last, step = (attributes.get(name, "") for name in ("from", "to", "step"))
    if not (first or last or attributes.get("include")):
        return []  # a table of contents, which is navigation
    if any(bound and not language.parse_number(bound).isdecimal() for bound in (first, last)):
        return _select_linked_titles(context, index_name, first, last)

    first, last, step = map(language.parse_number, (first, last, step or "1"))
    stride = min(_parse_intervals(context, step), default=1)
    numbers = _parse_intervals(context, attributes.get("include", ""))
    is_open_ended = bool(first and not last)
    if first or last:
        start = min(_parse_intervals(context, first), default=1)
        end = last or min(start + MAX_PAGE_COUNT * stride - 1, MAX_PAGE_NUMBER)
        numbers |= _parse_intervals(context, f"{start}-{end}")
    ordered = sorted(numbers - _parse_intervals(context, attributes.get("exclude", "")))
    selected = [number for number in ordered if (number - ordered[0]) % stride == 0]
    if len(selected) > MAX_PAGE_COUNT and not is_open_ended:
        raise ExpansionError
    titles = _find_numbered_titles(context, index_name, selected[:MAX_PAGE_COUNT])
    # A dump lacks the file's page count, so an open range ends at the last page that exists.
    while is_open_ended and len(titles) > 1 and titles[-1] is None:
        titles.pop()
    return titles


def _parse_intervals(context: Context, text: str) -> set[int]:
    """Return the page numbers of a list such as "1-10,23"."""
    items = text.replace(" ", "").split(",") if text else []
    numbers: set[int] = set()
    for item in items:
        match = _INTERVAL.fullmatch(item)
        if match is None:
            raise ExpansionError
        start, end = int(match[1]), int(match[2] or match[1])
        if not 1 <= start <= end <= MAX_PAGE_NUMBER:
            raise ExpansionError
        context.consume_budget(NUMBER_STEPS * (end - start + 1))
        numbers.update(range(start, end + 1))
    return numbers


def _find_numbered_titles(
    context: Context, index_name: str, numbers: list[int]
) -> list[Title | None]:
    """Return the title of each page number, in the language's digits if that page exists."""
    namespaces = _list_namespaces(context, "page")
    titles = []
    for number in numbers:
        suffixes = dict.fromkeys([context.site.language.localize_digits(str(number)), str(number)])
        names = [f"{index_name}/{suffix}" for suffix in suffixes]
        names += [index_name] * (number == 1)  # the page of a single image has no number
        title = _find_title(context, namespaces, names)
        namespaces = [title.namespace] if title else namespaces
        titles.append(title)
    return titles


def _select_linked_titles(context: Context, index_name: str, first: str, last: str) -> list[Title]:
    """Return the pages from `first` to `last` that an index of separate images links to."""
    site = context.site
    index_title = _find_title(context, _list_namespaces(context, "index"), [index_name])
    source = context.consume_budget(
        0, (context.pages.get(index_title) if index_title else None) or b""
    )
    targets = _LINK_TARGET.findall(source.decode(errors="ignore"))
    context.consume_budget(LOOKUP_STEPS * len(targets))
    links = [title for target in targets if (title := site.parse_title(target))]
    bounds = [site.parse_title(name) for name in (first, last)]
    names = [bound.name for bound in bounds if bound]
    namespace = next((link.namespace for link in links if link.name in names), None)
    titles = [link for link in links if link.namespace == namespace != MAIN]
    positions = {title.name: position for position, title in enumerate(titles)}
    if not names or not positions.keys() >= set(names):
        raise ExpansionError
    start = positions[names[0]] if bounds[0] else 0
    return titles[start : positions[names[-1]] + 1 if bounds[1] else None]


def _list_namespaces(context: Context, canonical_name: str) -> list[int]:
    """Return the candidates for the Page or Index namespace, whose numbers vary by wiki."""
    site = context.site
    if canonical_name in site.namespace_numbers:
        return [site.namespace_numbers[canonical_name]]
    return sorted(n for n in site.namespace_names if n >= _FIRST_CUSTOM_NAMESPACE and n % 2 == 0)


def _find_title(context: Context, namespaces: list[int], names: list[str]) -> Title | None:
    context.consume_budget(LOOKUP_STEPS * len(namespaces) * len(names))
    candidates = (Title(namespace, name) for namespace in namespaces for name in names)
    return next((title for title in candidates if title in context.pages), None)
