"""Writing systems, by their ISO 15924 codes, such as "Latn"."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

import regex
from babel import Locale
from babel.core import get_global

#: A script with a lower fraction of a text's letters is taken for names and quotations.
MIN_SCRIPT_SHARE = 0.1

# ISO 15924 codes that stand for other values of Unicode's Script property.
_COMPONENTS = {
    "Aran": ["Arab"],
    "Hans": ["Hani"],
    "Hant": ["Hani"],
    "Jpan": ["Hani", "Hira", "Kana"],
    "Kore": ["Hang", "Hani"],
}


def get_subtag_scripts(subtags: Iterable[str]) -> frozenset[str]:
    """Return the scripts that `subtags` name, such as "latn"."""
    names = [subtag.title() for subtag in subtags if len(subtag) == 4]
    scripts = {script for name in names for script in _COMPONENTS.get(name, [name])}
    return frozenset(script for script in scripts if script in _compile_script_patterns())


def get_default_scripts(language: str) -> frozenset[str]:
    """Return the scripts that CLDR gives for `language`; none if it lacks the language."""
    return get_subtag_scripts(get_global("likely_subtags").get(language, "").split("_"))


def find_scripts(text: str) -> list[str]:
    """Return the scripts that have `MIN_SCRIPT_SHARE` of the letters of `text`, commonest first."""
    letter_counts = Counter(filter(str.isalpha, text))
    letters, patterns = "".join(letter_counts), _compile_script_patterns()
    counts = {
        script: sum(letter_counts[letter] for letter in pattern.findall(letters))
        for script, pattern in patterns.items()
    }
    min_count = max(1, MIN_SCRIPT_SHARE * letter_counts.total())
    return [script for script, count in Counter(counts).most_common() if count >= min_count]


@cache
def _compile_script_patterns() -> dict[str, regex.Pattern[str]]:
    patterns = {}
    for script in sorted(Locale("en").scripts):
        if not script.startswith(("Z", "Q")):  # common, inherited and private-use characters
            with suppress(regex.error):  # a script that Unicode does not encode
                patterns[script] = regex.compile(rf"\p{{Script={script}}}")
    return patterns
