"""Conditional parser functions, which expand only the selected branch."""

import re
from collections.abc import Sequence

from tokenmill.wikitext.markup.scanning import AMPERSAND, NAME_SEPARATOR, VALUE
from tokenmill.wikitext.site import FILE, MEDIA, decode_references
from tokenmill.wikitext.templates.errors import ExpansionError, format_failure
from tokenmill.wikitext.templates.expressions import evaluate_expression
from tokenmill.wikitext.templates.frames import Builder, CompilerProtocol, Frame, LazyNode, Node
from tokenmill.wikitext.templates.missing import remove_value_gaps

MAX_DECODED_BYTES = 300
REFERENCE_STEPS = 200

_NAME_SEPARATOR = bytes([NAME_SEPARATOR])
_NUMERIC = re.compile(rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_ERROR = re.compile(rb'<(?:strong|span|p|div)\s[^<>]{0,200}?class="(?:[^"<>]{0,200}\s)?error[\s"]')


def format_frame_failure(frame: Frame, function_name: str) -> bytes:
    """Return a failure attributed to the template of `frame`, or at top level to the function."""
    return format_failure(
        frame.context.compiler.get_label(frame.title) if frame.caller else f"#{function_name}"
    )


def _compile_branches(
    compiler: CompilerProtocol, parts: Sequence[bytes], nesting: int
) -> tuple[Node, Node]:
    then_node, else_node, *_ = *parts, b"", b""
    return compiler.compile_part(then_node, nesting), compiler.compile_part(else_node, nesting)


def _build_if(compiler: CompilerProtocol, test: Node, parts: Sequence[bytes], nesting: int) -> Node:
    then_node, else_node = _compile_branches(compiler, parts, nesting)

    def choose_branch(frame: Frame) -> bytes:
        text = test(frame)
        return (
            then_node(frame)
            if text and (VALUE not in text or remove_value_gaps(text))
            else else_node(frame)
        )

    return choose_branch


def _build_ifeq(
    compiler: CompilerProtocol, left: Node, parts: Sequence[bytes], nesting: int
) -> Node:
    right = compiler.compile_part(parts[0] if parts else b"", nesting)
    then_node, else_node = _compile_branches(compiler, parts[1:], nesting)

    def choose_branch(frame: Frame) -> bytes:
        return (
            then_node
            if _get_comparison_key(left(frame), frame) == _get_comparison_key(right(frame), frame)
            else else_node
        )(frame)

    return choose_branch


def _build_iferror(
    compiler: CompilerProtocol, test: Node, parts: Sequence[bytes], nesting: int
) -> Node:
    then_node, else_node = _compile_branches(compiler, parts, nesting)

    def choose_branch(frame: Frame) -> bytes:
        text = frame.context.consume_budget(0, test(frame))
        if _ERROR.search(text):
            return then_node(frame)
        return else_node(frame) if len(parts) > 1 else text

    return choose_branch


def _build_ifexpr(
    compiler: CompilerProtocol, test: Node, parts: Sequence[bytes], nesting: int
) -> Node:
    then_node, else_node = _compile_branches(compiler, parts, nesting)

    def choose_branch(frame: Frame) -> bytes:
        expression = test(frame)
        frame.context.consume_budget(200 + 20 * len(expression))
        try:
            value = evaluate_expression(remove_value_gaps(expression).decode(errors="ignore"))
        except ExpansionError:
            return format_frame_failure(frame, "ifexpr")
        return then_node(frame) if value else else_node(frame)

    return choose_branch


def _build_ifexist(
    compiler: CompilerProtocol, name: Node, parts: Sequence[bytes], nesting: int
) -> Node:
    then_node, else_node = _compile_branches(compiler, parts, nesting)

    def choose_branch(frame: Frame) -> bytes:
        title = compiler.site.parse_title(
            frame.context.consume_budget(1000, name(frame)).decode(errors="ignore")
        )
        if title and title.namespace == MEDIA:
            title = title._replace(namespace=FILE)
        return then_node(frame) if title and title in compiler.pages else else_node(frame)

    return choose_branch


def _build_switch(
    compiler: CompilerProtocol, subject: Node, parts: Sequence[bytes], nesting: int
) -> Node:
    """Build {{#switch:}}: look up constant cases, and test dynamic ones before the match."""
    default_names = {
        name.lower().encode() for name in compiler.site.language.get_spellings("default")
    }
    default: Node = compiler.compile(b"")
    constant_cases: dict[bytes | float, tuple[int, Node]] = {}
    dynamic_cases: list[tuple[int, Node, Node]] = []
    pending_cases: list[bytes] = []  # cases that fall through to the next value
    for index, part in enumerate(parts):
        case, has_value, source = part.partition(_NAME_SEPARATOR)
        pending_cases.append(case.strip())
        if has_value:
            value = LazyNode(source, nesting, trim=True)
            for case in pending_cases:
                if b"{{" in case:
                    dynamic_cases.append((index, compiler.compile_part(case, nesting), value))
                else:
                    constant_cases.setdefault(_get_comparison_key(case), (index, value))
                    default = value if case.lower() in default_names else default
            pending_cases.clear()
    if pending_cases:
        default = LazyNode(pending_cases[-1], nesting, trim=True)
    no_match = len(parts), default

    def choose_case(frame: Frame) -> bytes:
        key = _get_comparison_key(subject(frame), frame)
        match_index, value = constant_cases.get(key, no_match)
        for index, case, dynamic_value in dynamic_cases:
            if index < match_index and _get_comparison_key(case(frame), frame) == key:
                return dynamic_value(frame)
        return value(frame)

    return choose_case


def _get_comparison_key(text: bytes, frame: Frame | None = None) -> bytes | float:
    """Return a number's value, or else `text` with its character references decoded."""
    if len(text) > MAX_DECODED_BYTES:
        return text
    if VALUE in text:
        text = remove_value_gaps(text)
    if AMPERSAND in text:
        if frame:
            frame.context.consume_budget(REFERENCE_STEPS * text.count(AMPERSAND))
        text = decode_references(text.decode(errors="ignore")).encode().strip()
    return float(text) if text < b":" and _NUMERIC.fullmatch(text) else text


BUILDERS: dict[str, Builder] = {
    "if": _build_if,
    "ifeq": _build_ifeq,
    "iferror": _build_iferror,
    "ifexpr": _build_ifexpr,
    "ifexist": _build_ifexist,
    "switch": _build_switch,
}
#: The builders whose result is one of their parts, or empty.
BRANCH_SELECTORS = {_build_if, _build_ifeq, _build_ifexpr, _build_ifexist, _build_switch}
