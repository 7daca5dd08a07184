"""Dedup against exact Jaccard similarity, against plain sets of paragraphs, and on real books."""

import random
import re

import pytest
from prose import ChineseGenerator, SpanishGenerator
from support import load_documents, run_tokenmill

from tokenmill.documents.ids import get_parent_id

PAIR_COUNT = 40
TOKEN_PATTERNS = {" ": r"\S+\s*", "": r"(?s)."}


def compute_jaccard(first, second):
    first_ngrams, second_ngrams = (
        set(zip(*(tokens[start:] for start in range(5)), strict=False))
        for tokens in (first, second)
    )
    return len(first_ngrams & second_ngrams) / len(first_ngrams | second_ngrams)


def make_near_copy(tokens, fillers, rng):
    """Substitute, insert and delete tokens while the Jaccard similarity is at least 0.9."""
    copy = tokens
    while True:
        offset, edit = rng.randrange(len(copy) - 1), rng.choice(["substitute", "insert", "delete"])
        if "\n" in copy[offset]:
            continue
        filler = [] if edit == "delete" else [rng.choice(fillers)]
        edited = copy[:offset] + filler + copy[offset + (edit != "insert") :]
        if compute_jaccard(tokens, edited) < 0.9:
            return copy
        copy = edited


def measure_recall(dedup, text, space):
    """Return the fraction of near-copy pairs in which one document loses at least 90%."""
    rng = random.Random(0)
    tokens = re.findall(TOKEN_PATTERNS[space], text)
    fillers = [token for token in tokens if re.fullmatch(r"[^\W\dA-Z]+ ?", token)]
    texts, start = [], 0
    for _ in range(PAIR_COUNT):
        original = tokens[start : (start := start + rng.choice([800, 1200]))]
        texts += [
            "".join(original).strip(),
            "".join(make_near_copy(original, fillers, rng)).strip(),
        ]
    assert start <= len(tokens)
    kept_fractions = [0] * len(texts)
    for document in dedup(texts).documents:
        index = int(get_parent_id(document.id).removeprefix("test:"))
        kept_fractions[index] += len(document.text) / len(texts[index])
    pairs = list(zip(kept_fractions[::2], kept_fractions[1::2], strict=True))
    assert min(map(max, pairs)) == 1, "both documents of a pair were cut"
    return sum(min(pair) <= 0.1 for pair in pairs) / PAIR_COUNT


@pytest.mark.parametrize("language", [SpanishGenerator, ChineseGenerator])
def test_recall_at_jaccard_090(dedup, language):
    assert measure_recall(dedup, language().make_text(1000), language.space) >= 0.9


def extract_real_books(real_data, directory, *patterns):
    files = [file for pattern in patterns for file in sorted(real_data.glob(pattern))]
    assert run_tokenmill("extract", "gutenberg", *files, "-o", directory).returncode == 0
    return load_documents(directory)


@pytest.mark.parametrize(
    ("pattern", "space"),
    [("gutenberg/es/desareca_48093*", " "), ("gutenberg/zh/kdazero_pg24027*", "")],
)
def test_recall_at_jaccard_090_on_real_books(dedup, real_data, tmp_path, pattern, space):
    (book,) = extract_real_books(real_data, tmp_path / "book", pattern)
    assert measure_recall(dedup, book.text, space) >= 0.95


def test_real_volumes_and_editions_lose_whole_paragraphs(dedup, real_data, tmp_path):
    # Two volumes and their omnibus; two editions; a novel and a study that quotes it.
    numbers = ["4809[123]", "12848", "47057", "58261"]
    patterns = [*(f"desareca_{number}*" for number in numbers), "gitenberg_2000_old_2donq10.txt"]
    books = extract_real_books(real_data, tmp_path / "in", *(f"gutenberg/es/{p}" for p in patterns))
    texts = {book.book: book.text for book in books}
    kept_fractions = dict.fromkeys(texts, 0)
    for piece in dedup(books).documents:
        assert f"\n\n{piece.text}\n\n" in f"\n\n{texts[piece.book]}\n\n"
        kept_fractions[piece.book] += len(piece.text) / len(texts[piece.book])
    assert kept_fractions[48093] == 1
    assert max(kept_fractions[48091], kept_fractions[48092]) < 0.02
    assert kept_fractions[12848] + kept_fractions[47057] < 1.02


def make_overlapping_documents(rng):
    """Return lists of paragraphs: ranges of one pool, with notices and paragraphs of their own."""
    spanish, chinese = SpanishGenerator(rng.random()), ChineseGenerator(rng.random())

    def make_paragraph():
        symbols = "".join(rng.choices("🙂€<¿́[1]\u200bñ", k=rng.randint(1, 3)))
        prefix = rng.choice(["", "", "", "—", "# ", symbols])
        return prefix + rng.choice([spanish, chinese]).make_paragraph(rng.choice([2, 4, 9]))

    pool, notices = [make_paragraph() for _ in range(80)], spanish.make_paragraphs(2)
    documents = []
    for _ in range(rng.randint(2, 14)):
        paragraphs = []
        for _ in range(rng.randint(1, 5)):
            start = rng.randrange(len(pool))
            run = pool[start : start + rng.choice([1, 2, 6, 20])]
            paragraphs += rng.choice([run, run, [make_paragraph()], [rng.choice(notices)]])
        documents += [paragraphs] * rng.choice([1, 1, 1, 2])
    return documents


@pytest.mark.parametrize("seed", range(40))
def test_output_paragraphs_are_input_paragraphs_and_none_is_lost(dedup, seed):
    rng = random.Random(seed)
    documents, separator = make_overlapping_documents(rng), rng.choice(["\n\n", "\n"])
    result = dedup([separator.join(paragraphs) for paragraphs in documents])
    kept_paragraphs = set()
    for piece in result.documents:
        paragraphs = piece.text.split(separator)
        remaining = iter(documents[int(get_parent_id(piece.id).removeprefix("test:"))])
        assert all(paragraph in remaining for paragraph in paragraphs)  # a subsequence
        kept_paragraphs.update(paragraphs)
    assert kept_paragraphs == {paragraph for paragraphs in documents for paragraph in paragraphs}
    for drop in result.drops:
        if not drop.whole:
            assert result.get_survivor(drop).startswith(drop.text.split(separator)[0])
