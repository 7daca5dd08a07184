"""The comparison of texts by their letters: normalization, segments and n-gram samples."""

import random
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.corpus.letters import extract_letters
from tokenmill.corpus.segments import find_segments
from tokenmill.corpus.split.ngrams import NGRAM_LETTERS, PASSAGE_LETTERS, sample_ngrams
from tokenmill.utils.string_array import StringArray


def extract_all_letters(*texts):
    array = StringArray.from_items(text.encode() for text in texts)
    return extract_letters(array.data, array.offsets[:-1], array.offsets[1:])


def list_segments(text, max_bytes):
    array = StringArray.from_items([text.encode()])
    segments = find_segments(array, max_bytes)
    spans = zip(segments.starts, segments.ends, strict=True)
    return [array.data[start:end].tobytes().decode() for start, end in spans]


@pytest.mark.parametrize(
    "text",
    [
        "¿Qué año? ¡1.492!",
        "Straße, ﬁn, Ｔｏｋｉｏ",
        "Işık ılık",
        "Οδυσσέας; Ёжик и чай",
        "がぎぐ、ガギグ。東京𠮷",
        "한국어 문장",
        "Tiếng Việt",
        "हिन्दी क़िला",
    ],
)
def test_letters_ignore_case_unicode_form_punctuation_and_wrapping(text):
    forms = [unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKC")]
    variants = [text, text.upper(), *forms, "-\n".join(text), f"«{text}» 🙂"]
    (letters,) = set(extract_all_letters(*variants).to_list())
    assert len(letters) >= 8


@pytest.mark.parametrize(
    "letters", ["abz019", "абвгя", "กขคัิ่", "कखगिी", "あいアイ", "一丁七𠮷", "가각개나"]
)
def test_letters_of_one_script_are_distinct(letters):
    assert len(set(extract_all_letters(*letters).to_list()) - {b""}) == len(letters)


@given(st.text())
def test_letters_are_never_longer_than_the_text(text):
    assert extract_all_letters(text).nbytes <= len(text.encode())


@given(
    st.lists(st.sampled_from(["ñ" * 40, "人" * 400, " ", ". ", "。", "\n", "\n\n"])).map("".join)
)
def test_segments_cover_the_text_and_respect_the_limit(text):
    segments = list_segments(text, 2048)
    assert "".join(segments) == (text if text.strip() else "")
    assert all(0 < len(segment.strip().encode()) <= 2048 for segment in segments)


@pytest.mark.parametrize("unit", ["Uno. Dos tres\n", "Uno dos. ", "人口很多。", "uno "])
def test_long_paragraph_is_cut_at_the_strongest_boundary(unit):
    segments = list_segments("Título\n\n" + unit * 1000, 2048)[1:]
    assert len(segments) > 10
    assert all(segment.startswith(unit) and segment.endswith(unit) for segment in segments)


@pytest.mark.parametrize("alphabet", ["a", "ab", "abcdefghijklmnopqrstuvwxyz"])
def test_every_passage_has_a_sample_that_its_copies_have_too(alphabet):
    text = "".join(random.Random(0).choices(alphabet, k=5000))
    positions, hashes = sample_ngrams(extract_all_letters(text))
    bounds = [-1, *positions.tolist(), len(text) - NGRAM_LETTERS + 1]
    assert max(b - a for a, b in pairwise(bounds)) <= PASSAGE_LETTERS - NGRAM_LETTERS + 1
    ngrams = [text[position : position + NGRAM_LETTERS] for position in positions]
    assert sample_ngrams(extract_all_letters(*ngrams)).hashes.tolist() == hashes.tolist()
    assert len(set(hashes.tolist())) == len(set(ngrams))
