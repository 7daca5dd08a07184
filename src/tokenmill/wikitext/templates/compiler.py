"""Compile wikitext with template calls to Python closures.

A template is compiled once. Its closures hold everything that is independent of the arguments:
names are resolved, constant arguments are in a prebuilt dict, and {{#switch:}} is a dict lookup.
Arguments and branches are expanded lazily.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from tokenmill.wikitext.markup.braces import ITEM_START, LINE_START, PARAMETER, split_calls
from tokenmill.wikitext.markup.keywords import build_keyword_table
from tokenmill.wikitext.markup.scanning import GAP, LEFT_BRACE, NAME_SEPARATOR, PART_SEPARATOR
from tokenmill.wikitext.markup.tags import strip_tags
from tokenmill.wikitext.site import MODULE, TEMPLATE, Pages, Site, Title
from tokenmill.wikitext.templates import (
    builders,
    conditions,
)
from tokenmill.wikitext.templates.bibliography import Bibliography
from tokenmill.wikitext.templates.boxes import remove_hidden_elements
from tokenmill.wikitext.templates.errors import BudgetExceededError, format_failure
from tokenmill.wikitext.templates.frames import Arguments, Builder, Frame, LazyNode, Node, Template
from tokenmill.wikitext.templates.limits import FUNCTION_STEPS, MAX_NAME_BYTES, MAX_RESULT_BYTES
from tokenmill.wikitext.templates.magic_words import MagicWords
from tokenmill.wikitext.templates.missing import choose_gap

MAX_NESTING = 40  # of calls within one text
MAX_REDIRECTS = 2
UNCHARGED_BYTES = 1000  # shorter results are covered by the fixed cost of a call
TRANSCLUSION_STEPS = 300
PART_STEPS = 15  # for each argument of a template, and each call in it

_PART_SEPARATOR, _NAME_SEPARATOR, _GAP = (
    bytes([PART_SEPARATOR]),
    bytes([NAME_SEPARATOR]),
    bytes([GAP]),
)
_LINE_MARKUP = (b"{|", b":", b";", b"#", b"*")
_MAY_START_LINE = re.compile(rb"[%b%b]\s*[{:;#*]" % (_PART_SEPARATOR, _NAME_SEPARATOR))
_ONLY_INCLUDE = b"<onlyinclude>", b"</onlyinclude>"
# The idiom that lets a template be substituted: {{ {{{|safesubst:}}}#if: ... }}.
_SUBSTITUTION = re.compile(rb"\s*\{\{\{[^{}|]*\|safesubst:\}\}\}", re.IGNORECASE)
_PLAIN_PARAMETER = re.compile(rb"\{\{\{([^][{}|]*)\|([^][{}|]*)\}\}\}")
_SINGLE_FUNCTION_CALL = re.compile(
    rb"\{\{\s*(?:\{\{\{\|)?(?:safesubst:)?(?:\}\}\})?([^{}|:]*):([^{}|]*)\|[^{}]*\}\}\s*"
)
_SWITCH = re.compile(rb"__(?<![^\s>|}_]__)(?:[A-Z\x80-\xff]{1,40}_){1,6}_(?![\w\x80-\xff])")
_POSITIONAL_NAMES = [b"%d" % number for number in range(64)]


class Compiler:
    """Compiles one wiki's wikitext. Its caches never change a result."""

    def __init__(self, site: Site, pages: Pages) -> None:
        self.site, self.pages, self.word_table = site, pages, build_keyword_table(site)
        self._magic_words = MagicWords(site.language)
        self.get_template = lru_cache(1 << 12)(self._load_template)
        self.find_target = lru_cache(1 << 16)(self._find_target)
        self.resolve_name = lru_cache(1 << 16)(self._resolve_name)
        self._bibliography = Bibliography(self)

    def compile(self, source: bytes, nesting: int = 0) -> Node:
        """Compile wikitext whose comments and extension tags are resolved."""
        if not _has_call(source):
            return lambda frame: source
        if nesting > MAX_NESTING:
            return _raise_budget_exceeded
        segments = remove_hidden_elements(split_calls(source))
        nodes = [self.compile_call(call, nesting + 1) for call in segments[1::2]]
        if len(nodes) != 1:
            return _build_sequence(segments, nodes)
        (before, _, after), (node,) = segments, nodes
        return (lambda frame: before + node(frame) + after) if before or after else node

    def compile_part(self, part: bytes, nesting: int) -> Node:
        """Compile and trim one part of a call, treating "=" as literal text."""
        source = part.replace(_NAME_SEPARATOR, b"=").strip()
        if match := _PLAIN_PARAMETER.fullmatch(source):
            return _build_trimmed_parameter(match[1].strip(), match[2].strip())
        node = self.compile(source, nesting)
        if source.startswith(b"{{") or source.endswith(b"}}"):
            return lambda frame: node(frame).strip()
        return node

    def compile_call(self, call: bytes, nesting: int) -> Node:
        """Compile a call in the format of `split_calls`."""
        head, *parts = call[1:].split(_PART_SEPARATOR)
        if call[0] == PARAMETER:
            return self._compile_parameter(head, parts, nesting)
        if _has_call(head) and (substitution := _SUBSTITUTION.match(head)):
            head = head[substitution.end() :]
        call_position = call[0]
        name, colon, first_argument = head.partition(b":")
        while colon and not _has_call(name):
            builder, is_modifier = self._magic_words.find_function(name)
            if builder:
                node = builder(self, self.compile_part(first_argument, nesting), parts, nesting)
                if isinstance(builder, partial) and nesting > 1 and not _has_call(call):
                    return partial(_expand_cached, call, _wrap_line_markup(node, call_position))
                is_plain = builder in conditions.BRANCH_SELECTORS and not _MAY_START_LINE.search(
                    call
                )
                return node if is_plain else _wrap_line_markup(node, call_position)
            if not is_modifier:
                break
            head = first_argument
            name, colon, first_argument = head.partition(b":")
        if _has_call(head):
            return self._compile_dynamic_call(
                self.compile(head, nesting), parts, call_position, nesting
            )
        node = self._compile_static_call(head, parts, call_position, nesting)
        if nesting > 1 and not _has_call(call):
            return partial(_expand_cached, call, node)
        return node

    def expand_call(self, call: bytes, target: Title | None, frame: Frame) -> bytes:
        """Expand a call that runs once. A known `target` needs no compilation."""
        if target is None:
            return self.compile_call(call, 1)(frame)
        transclude = self._bibliography.transclude if call[0] == ITEM_START else self.transclude
        text = transclude(
            target, self.compile_arguments(call.split(_PART_SEPARATOR)[1:], 1)(frame), frame
        )
        return b"\n" + text if call[0] != LINE_START and text.startswith(_LINE_MARKUP) else text

    def compile_arguments(
        self, parts: Sequence[bytes], nesting: int
    ) -> Callable[[Frame], Arguments]:
        """Compile the arguments of a call. Named ones are trimmed, as in MediaWiki."""
        arguments: Arguments = {}
        dynamic_arguments = []
        position = 0
        for part in parts:
            name, is_named, value = part.partition(_NAME_SEPARATOR)
            if is_named:
                name, value = name.strip(), value.strip()
            else:
                position += 1
                name, value = (
                    _POSITIONAL_NAMES[position] if position < 64 else b"%d" % position,
                    name,
                )
            argument = (
                LazyNode(value, nesting, trim=bool(is_named)) if LEFT_BRACE in value else value
            )
            if LEFT_BRACE in name:
                dynamic_arguments.append((self.compile_part(name, nesting), argument))
            else:
                arguments[name] = argument
        if dynamic_arguments:
            return lambda frame: (
                arguments | {name(frame): value for name, value in dynamic_arguments}
            )
        return lambda frame: arguments

    def transclude(
        self, title: Title, arguments: Arguments, caller: Frame, nesting: int = 1
    ) -> bytes:
        context = caller.context
        template = self.get_template(title)
        if template is None:
            context.missing_names.append(label := self.get_label(title))
            return context.consume_budget(PART_STEPS, choose_gap(label))
        ancestor = caller
        while ancestor.caller is not None:
            if ancestor.title == template.title:
                return context.consume_budget(
                    TRANSCLUSION_STEPS, format_failure(self.get_label(title))
                )
            ancestor = ancestor.caller
        context.increase_depth(nesting)
        text = template.body(Frame(context, template.title, arguments, caller))
        context.depth -= nesting
        return context.consume_budget(template.steps + PART_STEPS * len(arguments), text)

    def find_function(self, name: bytes) -> Builder | None:
        return self._magic_words.find_function(name)[0]

    def load_source(self, title: Title) -> tuple[Title, bytes] | None:
        """Follow redirects from `title`; return the final title and its wikitext, or None."""
        for _ in range(MAX_REDIRECTS + 1):
            source = self.pages.get(title)
            if source is None:
                return None
            target = self.site.find_redirect_target(source)
            if target is None:
                return title, source
            title = target
        return None

    def get_label(self, title: Title) -> str:
        """Return the name under which `title` is counted as missing or failed."""
        return title.name if title.namespace == TEMPLATE else self.site.get_full_name(title)

    def _find_target(self, head: bytes) -> Title | str | None:
        """Return the template that a call names statically, its label if it is missing, or None.

        `head` is the marked call up to and including its first PART_SEPARATOR.
        """
        name = head[1:].removesuffix(_PART_SEPARATOR)
        prefix, colon, _ = name.partition(b":")
        if (
            head[0] == PARAMETER
            or _has_call(name)
            or (colon and any(self._magic_words.find_function(prefix)))
        ):
            return None
        title = self.resolve_name(name, head.endswith(_PART_SEPARATOR))
        if not isinstance(title, Title):
            return None
        return title if self.get_template(title) else self.get_label(title)

    def _compile_static_call(
        self, head: bytes, parts: Sequence[bytes], call_position: int, nesting: int
    ) -> Node:
        target = self.resolve_name(head[:MAX_NAME_BYTES], bool(parts))
        if isinstance(target, Title):
            arguments, transclude = self.compile_arguments(parts, nesting), self.transclude
            return _wrap_line_markup(
                lambda frame: transclude(target, arguments(frame), frame, nesting), call_position
            )
        if target is None:  # not a valid title: MediaWiki would show the braces
            return lambda frame: _GAP
        return _wrap_line_markup(target(self, lambda frame: b"", parts, nesting), call_position)

    def _compile_dynamic_call(
        self, head: Node, parts: Sequence[bytes], call_position: int, nesting: int
    ) -> Node:
        """Compile a call whose name is known only after expansion."""

        @lru_cache(64)
        def compile_named_call(name: bytes) -> Node:
            escaped_name = name.replace(b"{{", b"&#123;&#123;")
            return self.compile_call(
                _PART_SEPARATOR.join([b"%c%b" % (call_position, escaped_name), *parts]), nesting
            )

        steps = FUNCTION_STEPS + sum(map(len, parts))
        return lambda frame: compile_named_call(frame.context.consume_budget(steps, head(frame)))(
            frame
        )

    def _compile_parameter(self, head: bytes, parts: Sequence[bytes], nesting: int) -> Node:
        # MediaWiki prints an undefined parameter as {{{name}}}, which is not prose.
        default = self.compile(parts[0] if parts else _GAP, nesting)
        if _has_call(head):
            name_node = self.compile_part(head, nesting)
            return lambda frame: (
                default(frame)
                if (value := frame.expand_argument(name_node(frame))) is None
                else value
            )
        name = head.strip()
        constant = None if parts and _has_call(parts[0]) else parts[0] if parts else _GAP

        def expand_parameter(frame: Frame) -> bytes:
            value = frame.values.get(name)
            if value is None:
                return default(frame) if constant is None else constant
            text = value if isinstance(value, bytes) else frame.expand_argument(name) or b""
            return text if len(text) < UNCHARGED_BYTES else frame.context.consume_budget(0, text)

        return expand_parameter

    def _resolve_name(self, head: bytes, has_parts: bool) -> Title | Builder | None:
        name = head.strip().decode(errors="replace")
        if not has_parts and (variable := self._magic_words.find_variable(name)):
            return variable
        if name.startswith("#"):
            return builders.make_unknown_builder(name.partition(":")[0])
        return self.site.parse_title(name, TEMPLATE)

    def _load_template(self, title: Title) -> Template | None:
        page = self.load_source(title)
        if page is None:
            return None
        title, source = page
        start, end = _ONLY_INCLUDE
        if start in source and end in source:
            source = b"".join(segment.partition(end)[0] for segment in source.split(start)[1:])
        source = _SWITCH.sub(_remove_switch, strip_tags(source, self.word_table, included=True))
        steps = TRANSCLUSION_STEPS + PART_STEPS * source.count(b"{{")
        return Template(title, self.compile(source, 1), steps, self._find_wrapped_module(source))

    def _find_wrapped_module(self, source: bytes) -> Title | None:
        match = _SINGLE_FUNCTION_CALL.fullmatch(source)
        if not match or self.find_function(match[1]) is not builders.build_invoke:
            return None
        return self.site.parse_title(match[2].decode(errors="ignore").strip(), MODULE)


def _has_call(text: bytes) -> bool:
    """Return whether `text` contains "{{". The one-byte test first is ten times as fast."""
    return LEFT_BRACE in text and text.find(b"{{") >= 0


def _remove_switch(match: re.Match[bytes]) -> bytes:
    """Drop a behavior switch such as __DISAMBIG__, which a template may set in any language."""
    text = match[0].decode(errors="replace")
    return b"" if text == text.upper() and text.replace("_", "").isalpha() else match[0]


def _expand_cached(call: bytes, node: Node, frame: Frame) -> bytes:
    context = frame.context
    text = context.get_cached_result(call)
    return (
        context.cache_result(call, context.take_snapshot(), node(frame)) if text is None else text
    )


def _build_trimmed_parameter(name: bytes, default: bytes) -> Node:
    """Build a fast node for a trimmed {{{name|default}}}, the test of nearly every {{#if:}}."""

    def expand_parameter(frame: Frame) -> bytes:
        value = frame.values.get(name, default)
        text = value if isinstance(value, bytes) else frame.expand_argument(name) or b""
        return (
            text if len(text) < UNCHARGED_BYTES else frame.context.consume_budget(0, text)
        ).strip()

    return expand_parameter


def _build_sequence(segments: list[bytes], nodes: list[Node]) -> Node:
    pairs = list(zip(nodes, segments[2::2], strict=True))

    def expand_sequence(frame: Frame) -> bytes:
        text = segments[0]
        for node, after in pairs:
            text = text + node(frame) + after
        return text if len(text) < UNCHARGED_BYTES else frame.context.consume_budget(0, text)

    def expand_long_sequence(frame: Frame) -> bytes:
        """Check the size before joining: a long argument may repeat thousands of times."""
        texts, size = segments[:1], 0
        for node, after in pairs:
            if text := node(frame):
                size += len(text)
                if size > MAX_RESULT_BYTES:
                    raise BudgetExceededError
                texts.append(text)
            texts.append(after)
        return frame.context.consume_budget(0, b"".join(texts))

    return expand_sequence if len(nodes) < 6 else expand_long_sequence


def _wrap_line_markup(node: Node, call_position: int) -> Node:
    """Prepend a newline to a result that starts with list or table markup, as MediaWiki does."""
    if call_position == LINE_START:
        return node
    return lambda frame: b"\n" + text if (text := node(frame)).startswith(_LINE_MARKUP) else text


def _raise_budget_exceeded(frame: Frame) -> bytes:
    raise BudgetExceededError
