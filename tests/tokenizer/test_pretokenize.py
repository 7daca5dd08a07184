from collections import Counter
from itertools import product

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from tokenmill.tokenizer import counting, pretokenize, sample
from tokenmill.tokenizer.patterns import SPLIT_PATTERNS
from tokenmill.tokenizer.string_table import StringTable
from tokenmill.utils.string_array import StringArray


def split_into_pieces(texts, split):
    chunks = pretokenize.cut_chunks(StringArray.from_items(map(str.encode, texts)), split)
    pieces, _ = pretokenize.split_chunks(chunks, np.ones(len(chunks), np.int64), split)
    return [piece.decode() for piece in pieces.to_list()]


@pytest.mark.parametrize("split", SPLIT_PATTERNS)
def test_pieces_match_library_regex(split, edge_cases, oracle):
    short_texts = [
        "".join(characters) for characters in product("Aa中\u03011 \n\u00a0's/.", repeat=4)
    ]
    texts = edge_cases + short_texts
    expected = oracle("split_texts", pattern=SPLIT_PATTERNS[split], texts=texts)
    assert split_into_pieces(texts, split) == [piece for text in expected for piece in text]


def test_default_pattern_keeps_marks_groups_digits_and_joins_newlines():
    assert split_into_pieces(["हिन्दी 12345\n\n\nFin"], "default") == [
        "हिन्दी",
        " ",
        "123",
        "45",
        "\n\n\n",
        "Fin",
    ]
    assert len(split_into_pieces(["हिन्दी"], "gpt2")) == 6


@pytest.mark.parametrize("split", SPLIT_PATTERNS)
def test_counts_are_independent_of_unit_and_flush_size(split, edge_cases, monkeypatch):
    monkeypatch.setattr(sample, "UNIT_BYTES", 50)
    monkeypatch.setattr(counting, "_FLUSH_BYTES", 2000)
    text = "".join(edge_cases[:2000])
    units = list(sample.iterate_work_units(iter([("", StringArray.from_items([text.encode()]))])))
    pieces, counts = counting.count_pieces(units, split, worker_count=3)
    assert len(units) > 200
    expected = Counter(map(str.encode, regex.findall(SPLIT_PATTERNS[split], text)))
    assert dict(zip(pieces.to_list(), counts.tolist(), strict=True)) == expected


@given(st.lists(st.lists(st.text("a\0", max_size=40).map(str.encode)), max_size=4))
def test_string_table_counts_and_indices_match_counter(batches):
    table, expected = StringTable(), Counter()
    for batch in batches:
        indices = np.empty(len(batch), np.int64)
        table.add_strings(StringArray.from_items(batch), np.full(len(batch), 1 << 40), indices)
        expected.update(batch)
        assert [list(expected)[index] for index in indices] == batch
    assert table.strings.to_list() == list(expected)
    assert table.counts.tolist() == [count << 40 for count in expected.values()]


def test_string_table_keeps_counts_when_resized():
    words = [b"%d" % number * (1 + number % 5 // 4 * 5) for number in range(100_000, 400_000)]
    table = StringTable()
    table.add_strings(StringArray.from_items(words * 2))
    assert table.strings.to_list() == words
    assert (table.counts == 2).all()
