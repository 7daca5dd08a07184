"""The letter, chunk and hash kernels against plain Python."""

import random
import re
from itertools import pairwise

import numpy as np
import pytest
from prose import SpanishGenerator

from tokenmill.corpus.dedup import chunks
from tokenmill.corpus.dedup.letters import extract_letters
from tokenmill.corpus.paragraphs import find_paragraphs
from tokenmill.utils.string_array import StringArray


def encode_texts(texts):
    return StringArray.from_items(text.encode() for text in texts)


def get_letters(texts):
    strings = encode_texts(texts)
    return extract_letters(strings, find_paragraphs(strings))


def test_letters_ignore_case_accents_punctuation_and_footnote_marks():
    rng = random.Random(0)
    words = ["Árbol", "ñu", "¿de", "—Río,", "«mar»", "1492", "fin.[12]", "lo{3}", "[a7]", "€", "…"]
    texts = [" ".join(["y", *rng.choices(words, k=rng.randrange(30))]) for _ in range(300)]
    table = str.maketrans("áíñ", "ain")
    plain_texts = [
        re.sub(r"\[\d+\]|\{\d+\}|[^\w €]", "", text).lower().translate(table) for text in texts
    ]
    assert get_letters(texts).to_list() == get_letters(plain_texts).to_list()
    expected_sizes = [len(text.replace(" ", "")) for text in plain_texts]
    assert np.diff(get_letters(texts).offsets).tolist() == expected_sizes


def test_long_paragraph_has_the_same_chunks_in_any_context():
    generator = SpanishGenerator()
    paragraph = generator.make_paragraph(30)
    texts = encode_texts([paragraph, f"Uno.\n\n{paragraph}\n\nDos."])
    paragraphs = find_paragraphs(texts)
    letters = extract_letters(texts, paragraphs)
    offsets = chunks.find_chunk_offsets(letters, paragraphs.offsets)
    pieces = StringArray(letters.data, offsets).to_list()
    count = (len(pieces) - 2) // 2
    assert offsets[-1] == letters.nbytes
    assert pieces[:count] == pieces[count + 1 : -1]
    assert count > 20
    assert min(map(len, pieces[:count])) >= chunks.MIN_CHUNK_LETTERS


@pytest.mark.parametrize("size", [1, 7, 8, 9, 24])
def test_hash_depends_on_every_bit(size):
    variants = [(1 << first ^ 1 << second) for first in range(8 * size) for second in range(first)]
    items = [value.to_bytes(size) for value in [0, *variants]] + [bytes(size + 1)]
    strings = StringArray.from_items(items)
    hashes, has_high_bit = chunks.hash_spans(
        strings.data, strings.offsets[:-1], strings.offsets[1:]
    )
    assert len(set(hashes.tolist())) == len(items)
    assert has_high_bit.tolist() == [not item.isascii() for item in items]


def test_word_hashes_are_equal_exactly_if_the_words_are():
    rng = random.Random(0)
    texts = sorted(("".join(rng.choices("ab \n", k=6)) for _ in range(2000)), key=str.split)
    strings = encode_texts(texts)
    hashes = chunks.hash_words(strings.data, strings.offsets[:-1], strings.offsets[1:])
    assert (np.diff(hashes) == 0).tolist() == [a.split() == b.split() for a, b in pairwise(texts)]
