"""The node builders of parser functions and variables, by their names in one language."""

from functools import partial

from tokenmill.wikitext.language import Language
from tokenmill.wikitext.templates import (
    builders,
    conditions,
    functions,
    proofread,
    sections,
    variables,
)
from tokenmill.wikitext.templates.frames import Builder

#: Prefixes that do not change the call after them, such as {{subst:Name}}.
_MODIFIERS = ("safesubst", "subst", "msg", "raw")


class MagicWords:
    """Lookup tables of builders. The key of a case-insensitive name is lower case, plus ":"."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._variables: dict[str, Builder] = {}
        self._functions: dict[str, Builder] = {}
        self._modifiers = {
            name.lower().rstrip(":") for word in _MODIFIERS for name in language.get_spellings(word)
        }
        lazy_builders = conditions.BUILDERS | sections.BUILDERS | {"invoke": builders.build_invoke}
        for word, builder in lazy_builders.items():
            self._register_word(self._functions, f"#{word}", builder)
        for word, function in functions.FUNCTIONS.items():
            self._register_word(self._functions, word, _make_eager_builder(function))
        for word, function in (variables.PAGE_VARIABLES | variables.SITE_VARIABLES).items():
            self._register_word(self._variables, word, _make_eager_builder(function))
            self._register_word(self._functions, word, _make_eager_builder(function))
        for word in functions.VARIABLE_FUNCTIONS:
            self._register_word(
                self._variables, word, _make_eager_builder(functions.FUNCTIONS[word])
            )
        for word in functions.SILENT_FUNCTIONS.split():
            self._register_word(self._functions, word, builders.build_silent_function)
        self._register_word(self._functions, "#tag", builders.build_tag)
        self._register_word(self._functions, "#pages", proofread.build_pages)

    def find_variable(self, name: str) -> Builder | None:
        return _find_builder(self._variables, name)

    def find_function(self, head: bytes) -> tuple[Builder | None, bool]:
        """Return the builder of the parser function `head`, and whether `head` is a modifier."""
        name = head.lstrip().decode(errors="replace")
        builder = _find_builder(self._functions, name)
        if name.startswith("#"):
            return builder or builders.make_unknown_builder(name), False
        return builder, name.lower() in self._modifiers

    def _register_word(self, table: dict[str, Builder], word: str, builder: Builder) -> None:
        """Add every spelling of `word` to `table`, with a leading "#" if `word` has one."""
        prefix, word_id = "#" * word.startswith("#"), word.removeprefix("#")
        is_case_sensitive, spellings = self._language.magic_words.get(word_id, (False, [word_id]))
        for spelling in spellings:
            name = prefix + spelling.lstrip("#").rstrip(":：")
            table[name if is_case_sensitive else f"{name.lower()}:"] = builder


def _make_eager_builder(function: functions.Function) -> Builder:
    return partial(builders.build_eager_function, function)


def _find_builder(table: dict[str, Builder], name: str) -> Builder | None:
    return table.get(name) or table.get(f"{name.lower()}:")
