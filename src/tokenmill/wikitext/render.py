"""Render a page's wikitext to plain text. The passes, in order:

markup.tags         removes comments and references; escapes <nowiki>, <math> and <pre>
markup.braces       finds template calls, except in tables
templates.compiler  expands the calls, with parser functions and Lua
markup.parser       resolves links, emphasis, HTML and tables
markup.inline       converts superscripts, subscripts and fractions to plain text
markup.blocks       joins lines into paragraphs, lists and headings
markup.holes        removes sentences that lack the words of a missing template
markup.gaps         repairs the punctuation around other missing templates
"""

import re
from collections import Counter
from datetime import datetime

from tokenmill.wikitext.lua.engine import Engine
from tokenmill.wikitext.markup.blocks import join_blocks
from tokenmill.wikitext.markup.braces import split_calls
from tokenmill.wikitext.markup.gaps import close_gaps
from tokenmill.wikitext.markup.holes import remove_incomplete_sentences
from tokenmill.wikitext.markup.parser import flatten_markup
from tokenmill.wikitext.markup.scanning import (
    ASIDE,
    END_VERBATIM,
    GAP,
    INDENT,
    PART_SEPARATOR,
    VERBATIM,
)
from tokenmill.wikitext.markup.tags import strip_tags
from tokenmill.wikitext.site import Title
from tokenmill.wikitext.templates.compiler import Compiler
from tokenmill.wikitext.templates.errors import FAILURE_PATTERN, BudgetExceededError
from tokenmill.wikitext.templates.frames import Context
from tokenmill.wikitext.templates.limits import (
    CALL_STEPS,
    MAX_NAME_BYTES,
    MAX_PAGE_RESULT_BYTES,
    PAGE_STEPS,
)
from tokenmill.wikitext.templates.missing import ASIDE_GAP, VALUE_GAP, choose_gap_in_context
from tokenmill.wikitext.variants import PageVariant

_GAP, _PART_SEPARATOR = bytes([GAP]), bytes([PART_SEPARATOR])
_ANY_GAP = re.compile(b"%b|%b(?!%c)" % (VALUE_GAP, _GAP, ASIDE))
_ERROR = re.compile(rb'<strong class="error"[^<>]*></strong>')
_WIDE_UNDERSCORES = "＿＿".encode()
_FINAL_REPLACEMENTS = (
    (bytes([VERBATIM]), b""),
    (bytes([END_VERBATIM]), b""),
    (bytes([INDENT]), b" "),
)


class Renderer:
    """Renders a sequence of pages of one wiki, and counts missing and failed templates.

    Results are cached across pages, so the output is deterministic for a given page sequence. Any
    number of renderers may share one `compiler`.
    """

    def __init__(self, compiler: Compiler, now: datetime, variant: str | None = None) -> None:
        self.missing_templates: Counter[str] = Counter()
        self.failed_templates: Counter[str] = Counter()
        #: The incomplete sentences that were removed from the last rendered page.
        self.incomplete_sentences: list[bytes] = []
        self._compiler, self._context = compiler, Context(compiler, now, Engine)
        self._language = compiler.site.language
        # The markup kernel finds only the switches with ASCII underscores.
        self._wide_switches = [
            spelling.encode()
            for word in self._language.magic_words
            for spelling in self._language.get_spellings(word)
            if spelling.encode().startswith(_WIDE_UNDERSCORES)
        ]
        may_be_chinese = (
            self._language.code.startswith("zh") or not compiler.site.is_language_declared
        )
        self._variant = variant if may_be_chinese else None

    def close(self) -> None:
        """Free the Lua state now: Python's garbage collector does not see its memory use."""
        self._context.close()

    def render_page(self, title: Title, wikitext: bytes, revision: int | None = None) -> bytes:
        """Return the plain text of a page.

        Input and output are UTF-8. `wikitext` must contain no control characters except tab and
        newline.
        """
        expanded = self._expand_templates(title, wikitext, revision)
        if self._wide_switches and _WIDE_UNDERSCORES in expanded:
            for switch in self._wide_switches:
                expanded = expanded.replace(switch, b"")
        variant = PageVariant(self._language.code, self._variant)
        if (self._language.has_variants or self._variant) and b"-{" in expanded:
            expanded = variant.resolve_markup(expanded.decode()).encode()
        text = join_blocks(flatten_markup(expanded, self._compiler.word_table))
        if self._variant:
            text = variant.convert(text.decode()).encode()
        text, self.incomplete_sentences = remove_incomplete_sentences(
            text, self._compiler.word_table
        )
        for marker, replacement in _FINAL_REPLACEMENTS:
            text = text.replace(marker, replacement)
        return close_gaps(text).strip()

    def _expand_templates(self, title: Title, wikitext: bytes, revision: int | None) -> bytes:
        context, find_target = self._context, self._compiler.find_target
        context.start_page(title, revision)
        segments = split_calls(strip_tags(b"\n" + wikitext, self._compiler.word_table))
        remaining_steps, remaining_bytes = float(PAGE_STEPS), MAX_PAGE_RESULT_BYTES
        for index in range(1, len(segments), 2):
            preceding_text, call = segments[index - 1], segments[index]
            head = call[: call.find(PART_SEPARATOR) + 1] or call
            target = find_target(head) if len(head) < MAX_NAME_BYTES else None
            if isinstance(target, str):
                context.missing_names.append(target)
                segments[index] = gap = choose_gap_in_context(target, preceding_text)
                if gap == _GAP and call.startswith(b"(", len(head)):  # {{small|(film)}}
                    segments[index] = ASIDE_GAP
                continue
            # A <pages> tag transcludes a whole chapter, so it may use the page's whole budget.
            step_limit = PAGE_STEPS if call.startswith(b"#pages:", 1) else CALL_STEPS
            context.steps = allowed_steps = (
                min(remaining_steps, step_limit) if remaining_bytes > 0 else 0
            )
            segments[index] = text = self._expand_call(call, head, target, preceding_text)
            remaining_steps -= allowed_steps - max(context.steps, 0)
            remaining_bytes -= len(text)
        self.missing_templates.update(context.missing_names)
        return b"".join(segments)

    def _expand_call(
        self, call: bytes, head: bytes, target: Title | None, preceding_text: bytes
    ) -> bytes:
        context, compiler = self._context, self._compiler
        context.depth = 0
        missing_count = len(context.missing_names)
        try:
            text = context.get_cached_result(call)
            if text is None:
                snapshot = context.take_snapshot()
                text = context.cache_result(
                    call, snapshot, compiler.expand_call(call, target, context.root_frame)
                )
        except BudgetExceededError, RecursionError:
            name = head[1:65].removesuffix(_PART_SEPARATOR).strip().decode(errors="ignore")
            label = compiler.get_label(target) if target else name
            self.failed_templates[label] += 1
            return choose_gap_in_context(label, preceding_text)
        has_failed = text.find(b"data-failed") >= 0
        if has_failed:
            names = {bytes.fromhex(name.decode()) for name in FAILURE_PATTERN.findall(text)}
            self.failed_templates.update(name.decode(errors="ignore") for name in names)
        if not has_failed and len(context.missing_names) == missing_count:
            return text
        if target is None:
            return text or _GAP
        # The name of the top-level template determines the gap type. Infoboxes also query Wikidata
        # for categories, so a missing value inside a template does not imply missing words.
        gap = choose_gap_in_context(compiler.get_label(target), preceding_text)
        if gap == ASIDE_GAP:
            text = _ERROR.sub(_GAP, text)
        return _ANY_GAP.sub(gap, text) or gap
