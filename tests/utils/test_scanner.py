"""The Shift-And scanner against the `regex` module."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.utils.scanner import Scanner
from tokenmill.utils.string_array import StringArray

PATTERNS = {
    "number": [r"\p{Nd}[-\s]*\p{Nd}{2}"],
    "entity": ["&[a-zñ][a-z]*;", r"\[/"],
    "shared": [r"\[/", "中😀"],
    "negated": ["a[^a]a"],
}
SCANNER = Scanner(PATTERNS)


@given(st.lists(st.text("1٣ -&añ;[/中😀\U000e0001", max_size=12) | st.text(), max_size=8))
def test_flags_match_regular_expressions(texts):
    actual = SCANNER.scan_strings(StringArray.from_items(map(str.encode, texts)))
    for key, patterns in PATTERNS.items():
        expected = [bool(regex.search("|".join(patterns), text)) for text in texts]
        assert actual[key].tolist() == expected


def test_all_64_states_are_usable_and_no_more():
    texts = StringArray.from_items([b"a" * 63, b"a" * 64])
    assert Scanner({"run": ["a{64}"]}).scan_strings(texts)["run"].tolist() == [False, True]
    with pytest.raises(ValueError, match="64 states"):
        Scanner({"run": ["a{64}", "b"]})
