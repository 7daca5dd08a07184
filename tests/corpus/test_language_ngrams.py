"""The n-gram kernels against plain Python, and the stored profiles."""

import subprocess
import sys

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from languages import STORIES

from tokenmill.corpus.filter.language import ngrams, profiles
from tokenmill.corpus.filter.language.codes import PROSE_LANGUAGES
from tokenmill.corpus.filter.language.scripts import find_scripts, get_default_scripts
from tokenmill.corpus.filter.language.simd import COLUMN_COUNT

WEIGHTS = np.random.default_rng(0).integers(-127, 128, (ngrams.BUCKET_COUNT, COLUMN_COUNT), np.int8)
TEXTS = st.text("abcdXVIñÉяЖ中𐐨 .'1\n", max_size=80) | st.text("ab", min_size=17)


def find_words(text):
    return regex.finditer(r"\p{Han}|[^\P{L}\p{Han}]{1,16}", text)


def hash_word(word):
    codes = [ord(character) % 0xFFFF for character in f" {word.lower()} "]
    windows = (codes[max(0, end - 4) : end] for end in range(3, len(codes) + 1))
    keys = (sum(code << 16 * i for i, code in enumerate(reversed(window))) for window in windows)
    return [key * 0x9E3779B97F4A7C15 % 2**64 >> 64 - ngrams.HASH_BITS for key in keys]


@given(TEXTS)
@pytest.mark.slow
def test_counts_match_plain_python(text):
    buckets = [bucket for word in find_words(text) for bucket in hash_word(word[0])]
    counts = ngrams.count_ngrams(text.encode(), np.array([0, len(text.encode())]), np.array([2.0]))
    assert (counts == 2 * np.bincount(np.array(buckets, int), minlength=ngrams.BUCKET_COUNT)).all()


@given(TEXTS)
def test_scores_match_plain_python(text):
    expected_scores, foreign_count = np.zeros(COLUMN_COUNT), 0
    for match in find_words(text):
        word = match[0]
        factor = 1 if word == word.lower() else 1 / 4
        is_abbreviation = len(word) <= 4 and text[match.end() :].startswith(".")
        if regex.search(r"\P{Latin}", word):
            foreign_count += factor
        elif word.strip("XVI") and not is_abbreviation:
            expected_scores += factor * (WEIGHTS[hash_word(word)].sum(axis=0) / 16).clip(-8, 8)
    data, table = text.encode(), ngrams.build_character_table(frozenset({"Latn"}))
    sums = ngrams.score_spans(b"a" + data + b"a", np.array([[1, 1 + len(data)]]), table, WEIGHTS)
    assert sums.scores[0].tolist() == expected_scores.tolist()
    assert sums.foreign_counts[0] == foreign_count
    assert sums.word_counts[0] == len(list(find_words(text)))


def test_stored_frequencies_round_trip(tmp_path, monkeypatch):
    written = []
    profiles.add_reference(written, "es", STORIES["es"])
    monkeypatch.setattr(profiles, "PROFILES_PATH", tmp_path / "profiles.parquet")
    profile = written[0]._replace(prose=None)
    profiles.write_profiles([profile], profiles.PROFILES_PATH)
    [loaded] = profiles.load_profiles.__wrapped__()
    assert (loaded.language, loaded.scripts, loaded.prose) == ("es", ("Latn",), None)
    np.testing.assert_allclose(loaded.messages.to_dense(), profile.messages.to_dense(), rtol=0.2)


def test_prose_languages_match_the_built_in_profiles():
    assert {each.language for each in profiles.load_profiles() if each.prose} == PROSE_LANGUAGES


def test_scripts_of_text_and_of_language():
    assert find_scripts("Старая мельница стоит у реки уже двести лет (NB)") == ["Cyrl"]
    assert get_default_scripts("ja") == {"Hani", "Hira", "Kana"}


def test_loading_profiles_starts_no_thread():
    script = """
from tokenmill.utils.runtime import configure_process
with configure_process():
    from tokenmill.corpus.filter.language.profiles import load_profiles
    from tokenmill.utils.parallel import is_fork_safe
    before = is_fork_safe()
    load_profiles()
    print(is_fork_safe() == before)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
