"""Detect bibliography entries without formatting them.

A list item that starts with a citation is dropped, and a citation module takes ten times as long as
most others. Such a module is therefore run on probes instead of the entry: each field alone, with a
placeholder for any value that does not occur in the module's source. A few hundred probes cover all
entries of a wiki, and the result depends only on the call.
"""

import re
from datetime import UTC, datetime
from functools import lru_cache
from itertools import starmap

from tokenmill.wikitext.markup.blocks import join_blocks
from tokenmill.wikitext.markup.parser import flatten_markup
from tokenmill.wikitext.markup.scanning import BLOCK
from tokenmill.wikitext.site import MAIN, MODULE, Title
from tokenmill.wikitext.templates.errors import BudgetExceededError
from tokenmill.wikitext.templates.frames import Arguments, CompilerProtocol, Context, Frame

#: Lua source size, including dependencies. A smaller module is fast enough to run on every entry.
MIN_SOURCE_BYTES = 30_000
MAX_SOURCE_BYTES = 8 << 20
#: Probes are shared between pages and charged to none, so these limit the work per page.
PROBE_STEPS, MAX_PROBES_PER_PAGE, MAX_NAME_BYTES = 5_000_000, 500, 100

#: Renders like any citation at the start of a list item.
_CITATION = b'<cite class="citation"></cite>'
_PLACEHOLDER = b"Lorem ipsum"
_PROBE_DATE = datetime(2020, 1, 1, tzinfo=UTC)
_STRING = re.compile(rb"""(?=(['"])([^\n]{1,100}?)\1)""")
_KEY = re.compile(rb"\b(\w+)\s*=")
_MAY_END_ITEM = re.compile(rb"[\n<%c]" % BLOCK)


class Bibliography:
    """Expands the calls that start list items. Probes run in a separate Lua state."""

    def __init__(self, compiler: CompilerProtocol) -> None:
        self._compiler = compiler
        self._context: Context | None = None
        self._get_terms = lru_cache(128)(self._read_terms)
        self._is_citation = lru_cache(1 << 15)(self._run_probe)

    def transclude(self, title: Title, arguments: Arguments, page_frame: Frame) -> bytes:
        compiler, context = self._compiler, page_frame.context
        template = compiler.get_template(title)
        is_named = arguments and not arguments.get(b"1")
        terms = template and template.module and is_named and self._get_terms(template.module)
        if not (template and terms):
            return compiler.transclude(title, arguments, page_frame)
        if self._context is None:
            self._context = Context(compiler, _PROBE_DATE, context.create_engine)
            self._context.start_page(Title(MAIN, _PLACEHOLDER.decode()), None)
        frame = Frame(context, title, arguments, page_frame)
        values = [frame.expand_argument(name) or b"" for name in arguments]
        scope = template.title, context.namespace
        probes = [
            (scope, name[:MAX_NAME_BYTES], value if value.lower() in terms else _PLACEHOLDER)
            for name, value in zip(arguments, values, strict=True)
        ]
        context.probes.update(probes)
        if (
            len(context.probes) <= MAX_PROBES_PER_PAGE
            and not _MAY_END_ITEM.search(b"".join(values))
            and all(starmap(self._is_citation, probes))
        ):
            return context.consume_budget(template.steps, _CITATION)
        return compiler.transclude(title, frame.values, page_frame)

    def _run_probe(self, scope: tuple[Title, int], name: bytes, value: bytes) -> bool:
        title, namespace = scope
        context = self._context
        assert context is not None
        if namespace != context.namespace:  # modules load some of their data again for each page
            context.start_page(Title(namespace, _PLACEHOLDER.decode()), None)
        context.steps, context.depth = PROBE_STEPS, 0
        context.missing_names.clear()
        try:
            text = self._compiler.transclude(title, {name: value}, context.root_frame)
        except BudgetExceededError, RecursionError:
            return False
        return join_blocks(flatten_markup(b"*%b A\nB" % text, self._compiler.word_table)) == b"B"

    def _read_terms(self, module: Title) -> frozenset[bytes]:
        """Return the strings and table keys of `module` and its dependencies.

        The set is empty if their size is outside MIN_SOURCE_BYTES to MAX_SOURCE_BYTES.
        """
        terms = {b"", b"0", b"1"}  # Module:Yesno compares these as numbers
        modules, visited, source_bytes = [module], {module}, 0
        for title in modules:
            source = self._compiler.pages.get(title) or b""
            source_bytes += len(source)
            if source_bytes > MAX_SOURCE_BYTES:
                return frozenset()
            strings = dict.fromkeys(string for _, string in _STRING.findall(source))
            terms.update(strings, _KEY.findall(source))
            for name in (string.decode(errors="ignore") for string in strings if b":" in string):
                dependency = self._compiler.site.parse_title(name)
                if dependency and dependency.namespace == MODULE and dependency not in visited:
                    visited.add(dependency)
                    modules.append(dependency)
        return frozenset(map(bytes.lower, terms) if source_bytes >= MIN_SOURCE_BYTES else ())
