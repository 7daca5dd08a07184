"""Node builders for {{#invoke:}} and the parser functions that are not conditionals."""

from collections.abc import Sequence

from tokenmill.wikitext.markup.keywords import EXTENSION_TAGS
from tokenmill.wikitext.markup.scanning import BLOCK, ZERO_WIDTH
from tokenmill.wikitext.markup.tags import DROP_BLOCK, DROP_INLINE
from tokenmill.wikitext.site import MODULE, Title
from tokenmill.wikitext.templates import conditions, functions
from tokenmill.wikitext.templates.errors import ExpansionError
from tokenmill.wikitext.templates.frames import Builder, CompilerProtocol, Frame, Node
from tokenmill.wikitext.templates.limits import FUNCTION_STEPS, MAX_NAME_BYTES
from tokenmill.wikitext.templates.missing import VALUE_GAP

_VALUE_GAP = VALUE_GAP.decode()
_DROPPED_TAGS = {
    name.encode(): bytes([marker])
    for action, marker in ((DROP_INLINE, ZERO_WIDTH), (DROP_BLOCK, BLOCK))
    for name in EXTENSION_TAGS[action].split()
}


def build_eager_function(
    function: functions.Function,
    compiler: CompilerProtocol,
    first_argument: Node,
    parts: Sequence[bytes],
    nesting: int,
) -> Node:
    """Build a node that expands all arguments and passes them to `function` as strings."""
    nodes = [first_argument, *(compiler.compile_part(part, nesting) for part in parts)]

    def call_function(frame: Frame) -> bytes:
        context = frame.context
        arguments = [
            context.consume_budget(0, node(frame)).decode(errors="ignore") for node in nodes
        ]
        context.consume_budget(FUNCTION_STEPS + 20 * len(arguments[0]))
        if _VALUE_GAP in arguments:  # {{#time:Y|}} would give the current year
            return VALUE_GAP
        try:
            return context.consume_budget(0, function(context, *arguments).encode())
        except ExpansionError:
            name = functions.FAILURE_NAMES.get(function, function.__name__)
            return conditions.format_frame_failure(frame, name)

    return call_function


def build_tag(compiler: CompilerProtocol, name: Node, parts: Sequence[bytes], nesting: int) -> Node:
    """Build {{#tag:}}. The content of dropped tags, such as references, is never expanded."""
    element = build_eager_function(functions.FUNCTIONS["#tag"], compiler, name, parts, nesting)

    def expand_tag(frame: Frame) -> bytes:
        tag_name = name(frame).lower()
        if tag_name == b"pages":  # `strip_tags` has rewritten it to a call
            return compiler.compile(element(frame), nesting)(frame)
        return _DROPPED_TAGS.get(tag_name) or element(frame)

    return expand_tag


def build_silent_function(*_: object) -> Node:
    return lambda frame: b""


def make_unknown_builder(name: str) -> Builder:
    """Return a builder for an unsupported function such as {{#property:}}.

    Its node returns VALUE_GAP, which conditionals treat as the empty string.
    """

    def record_missing(frame: Frame) -> bytes:
        frame.context.missing_names.append(name[:64].lower())
        return VALUE_GAP

    return lambda *_: record_missing


def build_invoke(
    compiler: CompilerProtocol, module: Node, parts: Sequence[bytes], nesting: int
) -> Node:
    function = compiler.compile_part(parts[0] if parts else b"", nesting)
    arguments = compiler.compile_arguments(parts[1:], nesting)

    def invoke_module(frame: Frame) -> bytes:
        context = frame.context
        title = compiler.resolve_name(b"Module:" + module(frame)[:MAX_NAME_BYTES], True)
        if not isinstance(title, Title) or title.namespace != MODULE:
            return conditions.format_frame_failure(frame, "invoke")
        context.increase_depth(nesting + 2)
        text = context.engine.invoke(
            function(frame), Frame(context, title, arguments(frame), frame)
        )
        context.depth -= nesting + 2
        return text

    return invoke_module
