"""Language variants: -{ }- markup, and script conversion with OpenCC."""

import re
from functools import cache, cached_property
from typing import Protocol

from tokenmill.wikitext.markup.scanning import END_VERBATIM, VERBATIM

MAX_NESTING = 10
MAX_RULES = 5000
MAX_RULE_LENGTH = 50

#: Each variant's OpenCC configuration and fallback chain.
CHINESE_VARIANTS = {
    "zh-hans": ("t2s", "zh-hans zh-cn zh-sg zh-my zh"),
    "zh-cn": ("tw2sp", "zh-cn zh-hans zh-sg zh-my zh"),
    "zh-hant": ("s2t", "zh-hant zh-tw zh-hk zh-mo zh"),
    "zh-tw": ("s2twp", "zh-tw zh-hant zh-hk zh-mo zh"),
    "zh-hk": ("s2hk", "zh-hk zh-mo zh-hant zh-tw zh"),
}

_DELIMITER = re.compile(r"(-\{|\}-)")
_FLAGS = re.compile(r"([-A-Za-z; ]{0,60})\|")
_CODE = r"\s{0,9}([a-z]{2,3}(?:-[a-z]{2,8})?)\s{0,9}:"
_CHOICE = re.compile(rf"(?:^|;)(?:([^;:]{{1,{MAX_RULE_LENGTH}}}?)=>)?{_CODE}")
_VERBATIM = re.compile(f"{VERBATIM:c}([^{VERBATIM:c}{END_VERBATIM:c}]*){END_VERBATIM:c}")


class Converter(Protocol):
    def convert(self, text: str, /) -> str: ...


class PageVariant:
    """Converts one page to one variant. If `variant` is None, each rule yields its first text."""

    def __init__(self, language: str, variant: str | None) -> None:
        self._prefix = (variant or language).partition("-")[0]
        self._variant = variant
        #: The page's own conversion rules: replacement by source word.
        self._rules: dict[str, str] = {}

    def resolve_markup(self, wikitext: str) -> str:
        """Replace each -{ }- with its text, inside VERBATIM markers so that `convert` skips it."""
        stack: list[list[str]] = [[]]
        for segment in _DELIMITER.split(wikitext):
            if segment == "-{" and len(stack) <= MAX_NESTING:
                stack.append([])
            elif segment == "}-" and len(stack) > 1:
                display_text = self._apply_rule("".join(stack.pop()))
                is_outermost = display_text and len(stack) == 1
                stack[-1].append(
                    f"{VERBATIM:c}{display_text}{END_VERBATIM:c}" if is_outermost else display_text
                )
            else:
                stack[-1].append(segment)
        return "".join(segment for level in stack for segment in level)

    def convert(self, text: str) -> str:
        """Convert rendered text to the variant's script."""
        if self._variant is None:
            return text
        segments = _VERBATIM.split(text)
        segments[::2] = map(self._convert_segment, segments[::2])
        return "".join(segments)

    def _convert_segment(self, text: str) -> str:
        assert self._variant is not None
        converter = _load_converter(CHINESE_VARIANTS[self._variant][0])
        is_simplified = self._variant in ("zh-hans", "zh-cn")
        for corner_bracket, curly_quote in zip("「」『』", "“”‘’", strict=True):
            text = (
                text.replace(corner_bracket, curly_quote)
                if is_simplified
                else text.replace(curly_quote, corner_bracket)
            )
        if not self._rules:
            return converter.convert(text)
        segments = self._rule_pattern.split(text)
        segments[::2] = map(converter.convert, segments[::2])
        segments[1::2] = map(self._rules.__getitem__, segments[1::2])
        return "".join(segments)

    @cached_property
    def _rule_pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self._rules, key=len, reverse=True)
        return re.compile(f"({'|'.join(map(re.escape, longest_first))})")

    def _apply_rule(self, rule: str) -> str:
        """Register the conversions that `rule` defines, and return its display text."""
        match = _FLAGS.match(rule)
        flags = set(match[1].replace(";", " ").split()) if match else set()
        rule = rule[match.end() :] if match else rule
        leading_text, *fields = _CHOICE.split(rule)
        if (
            "R" in flags
            or leading_text.strip()
            or not fields
            or not fields[1].startswith(self._prefix)
        ):
            return "" if flags & {"H", "T", "-"} else rule
        choices = list(zip(fields[::3], fields[1::3], fields[2::3], strict=True))
        text_by_variant = {
            code: text.strip().removesuffix(";") for source, code, text in choices if not source
        }
        fallback_codes = (
            CHINESE_VARIANTS[self._variant][1].split() if self._variant else list(text_by_variant)
        )
        display_text = next(
            (text_by_variant[code] for code in fallback_codes if code in text_by_variant), None
        )
        if flags & {"H", "A"} and len(self._rules) < MAX_RULES:
            # zh-hans and zh-hant change the script only: they keep each region's own words.
            is_regional = self._variant not in ("zh-hans", "zh-hant")
            new_rules = (
                dict.fromkeys(text_by_variant.values(), display_text)
                if display_text and is_regional
                else {}
            )
            new_rules |= {
                source.strip(): text
                for source, code, text in choices
                if source and code == self._variant
            }
            for source, replacement in new_rules.items():
                if 0 < len(source) <= MAX_RULE_LENGTH >= len(replacement):
                    self._rules[source] = replacement.strip().removesuffix(";")
        if flags & {"H", "T", "-", "D", "N"}:
            return ""
        return (
            next(iter(text_by_variant.values()), choices[0][0])
            if display_text is None
            else display_text
        )


@cache
def _load_converter(configuration: str) -> Converter:
    from opencc import OpenCC

    converter: Converter = OpenCC(configuration)
    return converter
