"""Per-language MediaWiki data: magic words, namespace aliases, and number and date formats.

The data is in languages.jsonl, which scripts/generate_languages.py writes.
"""

import html
import json
import re
from collections.abc import KeysView
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from babel import Locale

NUMBER = re.compile(r"(?:-(?=[0-9.]))?(?:[0-9]+|(?=\.[0-9]))(?:\.[0-9]*)?(?:[Ee][-+]?[0-9]+)?")
MINUS = "\u2212"
_PLURAL_FORMS = ("zero", "one", "two", "few", "many", "other")


class Language:
    """One language's data; missing fields come from its fallback languages, then English."""

    def __init__(self, code: str) -> None:
        self.code = code
        language_data = _load_language_data(code) or _load_language_data(code.partition("-")[0])
        self.fallbacks: list[str] = language_data.get("fallbacks", [])
        chain = [
            language_data,
            *map(_load_language_data, self.fallbacks),
            _load_language_data("en"),
        ]

        def get_field(field: str, default: Any = None) -> Any:
            return next((data[field] for data in chain if field in data), default)

        def merge_field(field: str) -> dict[str, Any]:
            return {
                key: value for data in chain[::-1] for key, value in data.get(field, {}).items()
            }

        def list_field(field: str) -> list[str]:
            names = merge_field(field)
            return [names[str(index)] for index in range(len(names))]

        self.name: str = language_data.get("name", "")
        self.has_variants: bool = language_data.get("has_variants", False)
        self.is_right_to_left: bool = get_field("rtl", False)
        #: The index of the argument that {{#FORMAL:}} selects.
        self.formality: int = get_field("formality", 0)
        #: The {{#time:}} format for each type of {{#timef:}}.
        self.date_formats: dict[str, str] = get_field("date_formats")
        self.namespaces: dict[str, int] = merge_field("namespaces")
        self.messages: dict[str, str] = {
            key: html.unescape(text) for key, text in merge_field("messages").items()
        }
        self.months, self.months_short = list_field("months"), list_field("months_short")
        self.months_genitive = list_field("months_genitive")
        self.months_iranian, self.months_hijri = (
            list_field("months_iranian"),
            list_field("months_hijri"),
        )
        self.months_hebrew = list_field("months_hebrew")
        self.months_hebrew_genitive = list_field("months_hebrew_genitive")
        self.days, self.days_short = list_field("days"), list_field("days_short")
        #: (is_case_sensitive, spellings) by magic word ID.
        self.magic_words: dict[str, tuple[bool, list[str]]] = {}
        for data in chain:
            for word, (is_case_sensitive, *spellings) in data.get("words", {}).items():
                self.magic_words[word] = (
                    bool(is_case_sensitive),
                    self.get_spellings(word) + spellings,
                )

        self._digits = str.maketrans(_filter_single_characters(get_field("digits", {})))
        self._separators = str.maketrans(_filter_single_characters(get_field("separators", {})))
        groups = get_field("grouping").partition(".")[0].split(",")[1:]
        self._group_sizes = (len(groups[-1]), len(groups[0])) if groups else None
        self._min_grouping: int = get_field("min_grouping", 1)

    def get_spellings(self, word: str) -> list[str]:
        return self.magic_words[word][1] if word in self.magic_words else []

    @cached_property
    def calendar_messages(self) -> dict[str, str]:
        """Month and day names by interface message key."""
        english = get_language("en")
        months = [name.lower() for name in english.months]
        keys = [
            *(name.replace("may", "may_long") for name in months),
            *(f"{name}-gen" for name in months),
            *(name.lower() for name in english.months_short + english.days + english.days_short),
        ]
        names = self.months + self.months_genitive + self.months_short + self.days + self.days_short
        return dict(zip(keys, names, strict=True))

    def localize_digits(self, text: str) -> str:
        return text.translate(self._digits) if self._digits else text

    def format_numbers(self, text: str, *, grouped: bool = True) -> str:
        """Format every number in `text` with this language's digits and separators."""
        return NUMBER.sub(lambda number: self._format_number(number[0], grouped), text)

    def parse_number(self, text: str) -> str:
        """Invert `format_numbers`: return `text` with ASCII digits and no group separators."""
        for table in self._digits, self._separators:
            text = text.translate(
                {ord(new): chr(old) for old, new in table.items() if len(new) == 1}
            )
        return text.replace(MINUS, "-").replace(",", "")

    def select_plural_index(self, count: float) -> int:
        """Return the index of the {{plural:}} form that applies to `count`."""
        rule = self._locale.plural_form
        forms = [form for form in _PLURAL_FORMS if form in rule.tags or form == "other"]
        return forms.index(rule(abs(count)))

    def format_duration(self, count: int, unit: str) -> str:
        """Return a localized duration such as "2 años". `unit` is English and singular."""
        from babel.units import format_unit

        number = self.format_numbers(str(count))
        text = format_unit(count, f"duration-{unit}", format="0", locale=self._locale)
        return text.replace(str(count), number)

    @cached_property
    def _locale(self) -> Locale:
        from babel import Locale, localedata

        codes = (code.partition("-")[0] for code in (self.code, *self.fallbacks, "en"))
        return Locale(next(code for code in codes if localedata.exists(code)))

    def _format_number(self, number: str, grouped: bool) -> str:
        sign, number = (MINUS, number[1:]) if number[0] == "-" else ("", number)
        if grouped:
            integer_part, point, fraction = number.partition(".")
            if self._group_sizes and integer_part.isdigit():
                last_group_size, group_size = self._group_sizes
                if len(integer_part) >= last_group_size + self._min_grouping:
                    ends = range(len(integer_part) - last_group_size, 0, -group_size)
                    groups = [
                        integer_part[max(end - group_size, 0) : end] for end in reversed(ends)
                    ]
                    integer_part = ",".join([*groups, integer_part[-last_group_size:]])
            number = (integer_part + point + fraction).translate(self._separators)
        return sign + self.localize_digits(number.replace("-", MINUS))


def get_language(code: str) -> Language:
    """Return the language of `code`. An unknown code gets the English data."""
    return _get_cached_language(code) if code in _read_table_lines() else Language(code)


def list_language_codes() -> KeysView[str]:
    return _read_table_lines().keys()


def get_language_name(code: str, in_language: str = "") -> str:
    """Return the name of `code` in `in_language` (default: its autonym), or "" if unknown."""
    if in_language and in_language != code:
        from babel import Locale, localedata

        is_known = in_language in _read_table_lines() and localedata.exists(in_language)
        if is_known and (name := Locale(in_language).languages.get(code)):
            return str(name)
    return str(_load_language_data(code).get("name", ""))


def format_bcp47(code: str) -> str:
    """Return the BCP 47 tag of a MediaWiki language code, such as "zh-Hans" or "en-simple"."""
    if tag := _load_language_data(code.lower()).get("bcp47"):
        return str(tag)
    subtags = code.lower().split("-")
    for index in range(1, len(subtags)):
        if subtags[index - 1] != "x" and len(subtags[index]) in (2, 4):
            subtag = subtags[index]
            subtags[index] = subtag.upper() if len(subtag) == 2 else subtag.title()
    return "-".join(subtags)


def collect_namespace_names() -> dict[str, int]:
    """Return the namespace names of all languages, for a dump that declares no language."""
    namespace_tables = (
        _load_language_data(code).get("namespaces", {}) for code in _read_table_lines()
    )
    return {name: number for names in namespace_tables for name, number in names.items()}


_get_cached_language = cache(Language)


@cache
def _read_table_lines() -> dict[str, bytes]:
    """Return the JSON lines by language code, unparsed: a run uses two or three of over 500."""
    lines = Path(__file__).with_name("languages.jsonl").read_bytes().splitlines()[1:]
    return {line.split(b'"', 4)[3].decode(): line for line in lines}


@lru_cache(1024)
def _load_language_data(code: str) -> dict[str, Any]:
    return dict(json.loads(_read_table_lines().get(code, b"{}")))


def _filter_single_characters(table: dict[str, str]) -> dict[str, str]:
    return {old: new for old, new in table.items() if len(old) == 1}
