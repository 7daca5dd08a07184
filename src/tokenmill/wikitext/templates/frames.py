"""The state of template expansion (frames, budget and result cache), and its interfaces.

`Context` refers to the compiler and the Lua engine through protocols, because both import this
module.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

from tokenmill.wikitext.markup.scanning import Int64Array
from tokenmill.wikitext.site import MAIN, Pages, Site, Title
from tokenmill.wikitext.templates.errors import BudgetExceededError
from tokenmill.wikitext.templates.limits import MAX_CACHE_BYTES, MAX_DEPTH, MAX_RESULT_BYTES

#: Compiled wikitext.
type Node = Callable[[Frame], bytes]
#: Builds the node of a parser function from (compiler, first argument, other parts, nesting).
type Builder = Callable[[CompilerProtocol, Node, Sequence[bytes], int], Node]
#: (remaining steps, overhead, missing name count, page access count) at the start of a call.
type Snapshot = tuple[float, float, int, int]


class Template(NamedTuple):
    title: Title
    body: Node
    steps: int
    #: The module that the template invokes, if it does nothing else.
    module: Title | None


class CompilerProtocol(Protocol):
    """The part of `compiler.Compiler` that nodes and Lua services use."""

    site: Site
    pages: Pages
    word_table: Int64Array

    def compile(self, source: bytes, nesting: int = 0) -> Node: ...
    def compile_part(self, part: bytes, nesting: int) -> Node: ...
    def compile_arguments(
        self, parts: Sequence[bytes], nesting: int
    ) -> Callable[[Frame], Arguments]: ...
    def transclude(
        self, title: Title, arguments: Arguments, caller: Frame, nesting: int = 1
    ) -> bytes: ...
    def find_function(self, name: bytes) -> Builder | None: ...
    def resolve_name(self, head: bytes, has_parts: bool, /) -> Title | Builder | None: ...
    def get_template(self, title: Title, /) -> Template | None: ...
    def get_label(self, title: Title) -> str: ...
    def load_source(self, title: Title) -> tuple[Title, bytes] | None: ...


class EngineProtocol(Protocol):
    """Runs Lua modules; implemented by `lua.engine.Engine`."""

    def invoke(self, function_name: bytes, frame: Frame) -> bytes: ...
    def close(self) -> None: ...


class LazyNode:
    """Wikitext that is compiled on first use."""

    __slots__ = ("nesting", "node", "source", "trim")

    def __init__(self, source: bytes, nesting: int, *, trim: bool) -> None:
        self.source, self.nesting, self.trim = source, nesting, trim
        self.node: Node | None = None

    def __call__(self, frame: Frame) -> bytes:
        if self.node is None:
            self.node = frame.context.compiler.compile(self.source, self.nesting)
        return self.node(frame).strip() if self.trim else self.node(frame)


Argument = bytes | LazyNode
Arguments = dict[bytes, Argument]


class Frame:
    """One template or module call. `values` is `arguments` with the expansions done so far."""

    __slots__ = ("arguments", "caller", "context", "title", "values")

    def __init__(
        self, context: Context, title: Title, arguments: Arguments, caller: Frame | None
    ) -> None:
        self.context, self.title, self.caller = context, title, caller
        self.arguments = self.values = arguments

    def expand_argument(self, name: bytes) -> bytes | None:
        value = self.values.get(name)
        if not isinstance(value, LazyNode):
            return value
        assert self.caller is not None
        context = self.context
        context.increase_depth(value.nesting)
        text = value(self.caller)
        context.depth -= value.nesting
        if self.values is self.arguments:
            self.values = dict(self.arguments)
        self.values[name] = text
        return text


class Context:
    """The state that a sequence of pages shares, including all cross-page result caching."""

    def __init__(
        self,
        compiler: CompilerProtocol,
        now: datetime,
        create_engine: Callable[[Context], EngineProtocol],
    ) -> None:
        self.compiler, self.now, self.create_engine = compiler, now, create_engine
        self.site: Site = compiler.site
        self.pages: Pages = compiler.pages
        self._results: dict[tuple[bytes, int], tuple[bytes, float, list[str], int]] = {}
        self._cached_bytes = 0
        self._engine: EngineProtocol | None = None
        #: The steps that Lua has spent on loading modules and collecting garbage.
        self.overhead: float = 0
        self.page_serial = 0
        self.start_page(Title(MAIN, "Page"), None)

    def start_page(self, title: Title, revision: int | None) -> None:
        self.page_serial += 1
        self._title, self._revision = title, revision
        self.root_frame = Frame(self, title, {}, None)
        self.steps: float = 0
        self.depth = 0
        #: The names of the missing templates that the page has called.
        self.missing_names: list[str] = []
        #: The bibliography probes that the page has requested.
        self.probes: set[object] = set()
        self.page_access_count = 0

    @property
    def namespace(self) -> int:
        return self._title.namespace

    @property
    def title(self) -> Title:
        self.page_access_count += 1
        return self._title

    @property
    def revision(self) -> int | None:
        self.page_access_count += 1
        return self._revision

    @property
    def engine(self) -> EngineProtocol:
        if self._engine is None:
            self._engine = self.create_engine(self)
        return self._engine

    def increase_depth(self, levels: int) -> None:
        self.depth += levels
        if self.depth > MAX_DEPTH:
            raise BudgetExceededError

    def consume_budget(self, steps: float, result: bytes = b"") -> bytes:
        """Subtract `steps` and the length of `result` from the budget, and return `result`."""
        self.steps -= steps + len(result)
        if self.steps < 0 or len(result) > MAX_RESULT_BYTES:
            raise BudgetExceededError
        return result

    def get_cached_result(self, call: bytes) -> bytes | None:
        """Return the cached result of `call`, or None. A hit consumes the original cost."""
        entry = self._results.get((call, self._title.namespace))
        if entry is None or entry[3] not in (0, self.page_serial):
            return None
        text, cost, missing_names, page_serial = entry
        self.consume_budget(cost)
        self.missing_names += missing_names
        self.page_access_count += page_serial > 0
        return text

    def take_snapshot(self) -> Snapshot:
        return self.steps, self.overhead, len(self.missing_names), self.page_access_count

    def cache_result(self, call: bytes, snapshot: Snapshot, text: bytes) -> bytes:
        """Cache and return `text`, the result of a call that does not read its caller's frame.

        If the call accessed the page's title or revision, the entry is valid for this page only.
        Its cost excludes the overhead; otherwise each repetition of a page's first call would be
        charged for loading its modules.
        """
        steps, overhead, missing_count, access_count = snapshot
        cost = max(steps - self.steps - (self.overhead - overhead), 0)
        page_serial = self.page_serial if self.page_access_count > access_count else 0
        self._cached_bytes += (
            len(call) + len(text) + 8 * (len(self.missing_names) - missing_count) + 400
        )
        if self._cached_bytes > MAX_CACHE_BYTES:
            self._results.clear()
            self._cached_bytes = 0
        entry = text, cost, self.missing_names[missing_count:], page_serial
        self._results[call, self._title.namespace] = entry
        return text

    def close(self) -> None:
        if self._engine:
            self._engine.close()
        self._results.clear()
