import re
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.corpus.paragraphs import find_paragraphs
from tokenmill.utils.string_array import StringArray

FENCED = "```python\nclass Faro:\n    luz = 1\n\n    def girar(self):\n\n        pass\n```"
PROGRAM = "import os\nclass Faro:\n    luz = 1\n\n    def girar(self):\n        pass\n\nFaro()"
BRACES = "function girar(faro) {\n  let luz\n\n  return luz\n}"
TABLE = "| río | km |\n|---|---|\n| Ebro | 930 |"


def list_paragraphs(*texts):
    array = StringArray.from_items(text.encode() for text in texts)
    paragraphs = find_paragraphs(array)
    spans = zip(paragraphs.starts, paragraphs.ends, strict=True)
    strings = [array.data[start:end].tobytes().decode() for start, end in spans]
    return [strings[start:end] for start, end in pairwise(paragraphs.offsets)]


def split_prose(text):
    lines = [line if line.strip() else "" for line in text.split("\n")]
    body = "\n".join(lines).strip("\n")
    return re.split(r"\n\n+" if "\n\n" in body else r"\n", body) if body else []


@given(st.lists(st.lists(st.sampled_from(["a.", "人. ", "ñ." * 20, " ", "\n"])).map("".join)))
def test_prose_matches_reference_implementation(texts):
    assert list_paragraphs(*texts) == list(map(split_prose, texts))


@given(st.lists(st.text("a`~|{}=(:; \t\r\n"), max_size=4))
def test_only_whitespace_lies_outside_paragraphs(texts):
    for text, paragraphs in zip(texts, list_paragraphs(*texts), strict=True):
        assert "\n".join(paragraphs).split() == text.split()
        assert all(map(str.strip, paragraphs))


@pytest.mark.parametrize("separator", ["\n", "\n\n", "\r\n\r\n", "\n \t\n\n"])
@pytest.mark.parametrize("block", [FENCED, TABLE, "río\tkm\nEbro\t930", "~~~\nuno\n\ndos\n~~~"])
def test_fenced_block_and_table_are_one_paragraph(block, separator):
    text = separator.join(["Antes.", block, "Después."])
    assert list_paragraphs(text) == [["Antes.", block, "Después."]]
    is_block = find_paragraphs(StringArray.from_items([text.encode()])).is_block
    assert is_block.tolist() == [False, True, False]


@pytest.mark.parametrize(
    "listing",
    [
        "río,km,mar\nEbro,930,Mediterráneo",
        "río     km   mar\nEbro    930  Mediterráneo",
        "<tr><td>río</td></tr>\n<tr><td>Ebro</td></tr>",
        "    faro:\n      luz: blanca\n    puerto: Vigo",
    ],
)
def test_listing_in_text_without_blank_lines_is_one_paragraph(listing):
    assert list_paragraphs(f"Antes.\n{listing}\nDespués.") == [["Antes.", listing, "Después."]]


@pytest.mark.parametrize(
    "code",
    [
        PROGRAM,
        BRACES,
        "    x = 1\n\n    y",
        "    cd /srv/faro\n\n    make luz",
        "@cache\ndef uno():\n    pass\n\n@cache\ndef dos():\n    pass",
        "void uno() {\n}\n\n/* gira */\nvoid dos() {\n}",
    ],
)
def test_unfenced_code_is_one_paragraph(code):
    assert list_paragraphs(f"Antes.\n\n{code}\n\nDespués.") == [["Antes.", code, "Después."]]


def test_chinese_lines_with_ascii_commas_are_not_a_table():
    lines = ["你好,朋友,再见。", "    下雨了,刮风了,天黑了。", "他来了,坐下,喝茶。"]
    assert list_paragraphs("\n".join(lines)) == [lines]


def test_unclosed_fence_extends_to_end_of_its_text():
    assert list_paragraphs("a\n\n```\nb\n\nc\n", "d\n\ne") == [["a", "```\nb\n\nc"], ["d", "e"]]


def test_verse_drama_and_rules_are_not_code():
    paragraphs = ["    Verde viento;\n    verdes ramas:", "    El barco;", "JUAN (aparte):"]
    paragraphs += ["ANA (en voz baja):", "~~~~~~", "```x``` y más", "Fin."]
    assert list_paragraphs("\n\n".join(paragraphs)) == [paragraphs]
