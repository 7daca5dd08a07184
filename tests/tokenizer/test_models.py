"""The behaviour of each tokenizer model on small inputs."""

import json
import random
import unicodedata

import pytest
from support import read_file_tree

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer import sample
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.settings import TrainSettings


def encode_to_pieces(path, text):
    encoder = Encoder(path)
    return [
        encoder.get_token_bytes(token_id).decode(errors="replace")
        for token_id in encoder.encode(text)
    ]


def read_training_record(path):
    return json.loads(path.with_suffix(".training.json").read_bytes())


def list_tokens(path):
    encoder = Encoder(path)
    return [
        encoder.get_token_bytes(token_id) for token_id in range(len(encoder.special), encoder.size)
    ]


def test_merges_match_hand_computed_values(train):
    assert list_tokens(train(["play playing played player"], vocab_size=260))[-1] == b"play"
    chinese = train(["人工智能 人工客服 人工审核 人工标注"], model="char-bpe")
    assert read_training_record(chinese)["merges"][0] == ["人", "工", 4]
    assert read_training_record(train(["cat", "cat", "cat", "car"]))["merges"][:2] == [
        ["c", "a", 4],
        ["ca", "t", 3],
    ]


@pytest.mark.parametrize("model", ["byte-bpe", "superword"])
def test_byte_models_are_lossless(model, train, edge_cases):
    encoder = Encoder(train(["hola mano"], model=model))
    texts = ["año", *edge_cases[:1000]]
    assert [encoder.decode(ids) for ids in encoder.encode_batch(texts)] == texts
    assert [encoder.get_token_bytes(token_id) for token_id in encoder.encode("😀")] == [
        b"\xf0",
        b"\x9f",
        b"\x98",
        b"\x80",
    ]


def test_char_bpe_maps_only_unseen_characters_to_unknown(train, edge_cases):
    encoder = Encoder(train(edge_cases[:500], model="char-bpe"))
    texts = ["  a  e\n", *edge_cases[500:1000]]
    assert [encoder.decode(ids) for ids in encoder.encode_batch(texts)] == texts
    assert encoder.encode("🦉").tolist() == [encoder.unknown] == [encoder.special["<unk>"]]


def test_char_bpe_omits_rarest_characters_beyond_vocab_size(train):
    path = train(["zzzz yyy bb a"], model="char-bpe", vocab_size=5)
    assert list_tokens(path) == [b" ", b"y", b"z"]


def test_runs_of_newlines_in_a_file_become_a_token(train, tmp_path):
    (tmp_path / "a.txt").write_text("uno\n\n\ndos\n\n\n" * 20)
    assert encode_to_pieces(train(tmp_path / "a.txt"), "uno\n\n\n") == ["uno", "\n\n\n"]


@pytest.mark.parametrize("alphabet_size", [1, 300])
def test_5_mb_line_of_han_characters_trains_and_round_trips(alphabet_size, train):
    rng = random.Random(4)
    line = "".join(
        rng.choices([chr(0x4E00 + index) for index in range(alphabet_size)], k=1_700_000)
    )
    encoder = Encoder(train([line], vocab_size=2000))
    ids = encoder.encode(line[:5000])
    assert encoder.decode(ids) == line[:5000]
    assert len(ids) < 5000


def test_superword_merges_respect_switch_and_max_words(train, prose):
    texts = [*prose, "sin embargo de la misma manera, " * 300]
    path = train(
        texts, model="superword", vocab_size=1000, superword_switch=0.6, superword_max_words=2
    )
    words = [len(token.split()) for token in list_tokens(path)]
    assert read_training_record(path)["merges_within_words"] == 600 - 257
    assert (len(words), max(words[:599]), max(words[599:])) == (999, 1, 2)
    assert encode_to_pieces(path, " sin embargo") == [" sin embargo"]
    assert encode_to_pieces(path, "en 1234")[-1] == "4"
    byte_bpe_path = train(texts, vocab_size=1000)
    assert len(encode_to_pieces(path, prose[0])) < 0.9 * len(
        encode_to_pieces(byte_bpe_path, prose[0])
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "Hola, ¿qué tal? (ΟΔΟΣ) «mp3» 42 €!"),
        ({"lowercase": True}, "hola, ¿qué tal? (οδοσ) «mp3» 42 €!"),
        ({"punctuation": "strip"}, "Hola qué tal ΟΔΟΣ mp3 42 €"),
        ({"digits": "drop"}, "Hola, ¿qué tal? (ΟΔΟΣ) «mp» €!"),
    ],
)
def test_word_options_and_the_spacing_of_punctuation(options, expected, train):
    text = "Hola , ¿ qué\ttal ?\n(ΟΔΟΣ) «mp3» 42€ !"
    encoder = Encoder(train([text], model="word", min_frequency=1, **options))
    assert encoder.decode(encoder.encode(text)) == expected


@pytest.mark.parametrize("punctuation", ["keep", "strip"])
def test_joiners_inside_a_word_do_not_split_it(punctuation, train):
    words = ["col·legi", "d'aigua", "п’ять", "ñe'ẽ", "می\u200cروم", "ශ්\u200dරී", "צה״ל", "pa\xadla"]
    text = f"{' '.join(words)} 'sí' ·uno· a-b"
    path = train([text], model="word", min_frequency=1, punctuation=punctuation)
    others = ["'", "sí", "'", "·", "uno", "·", "a", "-", "b"]
    kept_others = [token for token in others if token.isalpha() or punctuation == "keep"]
    assert encode_to_pieces(path, text) == words + kept_others


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe", "superword", "word"])
def test_nfc_makes_decomposed_text_equal_to_composed_text(model, train, prose, oracle):
    decomposed = [unicodedata.normalize("NFD", text) for text in prose[:9]]
    settings = {"model": model, "nfc": True, "lowercase": model == "word"}
    path = train(decomposed, **settings)
    assert path.read_bytes() == train(prose[:9], **settings).read_bytes()
    encoder = Encoder(path)
    expected = encoder.encode(prose[0]).tolist()
    assert encoder.encode(decomposed[0]).tolist() == expected
    assert oracle("encode_texts", path=path, texts=decomposed[:1])["ids"] == [expected]


def test_words_are_ranked_counted_and_reported(train):
    path = train(["la casa y la luna y la casa grande"], model="word", vocab_size=4)
    assert encode_to_pieces(path, "la casa y") == ["la", "casa", "<unk>"]
    words = read_training_record(path)["words"]
    assert (words["total"], words["unique"]) == (9, 5)
    assert words["most_frequent"][:3] == [["la", 3], ["casa", 2], ["y", 2]]


def test_word_vocabulary_matches_library_pre_tokenization(train, edge_cases):
    encoder = Encoder(train(edge_cases, model="word", min_frequency=1, lowercase=True))
    used_ids = {token_id for ids in encoder.encode_batch(edge_cases) for token_id in ids.tolist()}
    assert used_ids == set(range(2, encoder.size))


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe", "superword", "word"])
def test_no_merge_forms_special_token(model, train):
    path = train(["FIN\nFIN\nFINAL\nFINAL\n" * 9], model=model, end_of_text="FIN")
    model = json.loads(path.read_bytes())["model"]
    assert sorted(model["vocab"].values()) == list(range(len(model["vocab"])))
    assert "FIN" not in map("".join, model.get("merges", []))
    encoder = Encoder(path)
    assert encoder.end_of_text not in encoder.encode("FIN\nFIN")
    assert encoder.encode("FIN", "all").tolist() == [encoder.end_of_text]


@pytest.mark.parametrize(
    ("settings", "special_tokens", "end_of_text_id"),
    [
        ({}, ["<|endoftext|>"], 0),
        ({"special_tokens": ("<s>", "</s>", "<s>")}, ["<s>", "</s>"], 1),
        ({"special_tokens": ("<user>",), "padding": "__"}, ["<user>", "<|endoftext|>", "__"], 1),
        ({"special_tokens": ("</s>",), "end_of_text": "<fin>"}, ["</s>", "<fin>"], 1),
    ],
)
def test_special_tokens_have_first_ids_and_include_end_of_text(
    settings, special_tokens, end_of_text_id, train
):
    encoder = Encoder(train(["hola"], **settings))
    assert (list(encoder.special), encoder.end_of_text) == (special_tokens, end_of_text_id)


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe", "superword", "word"])
def test_output_is_independent_of_worker_count(model, train, prose, monkeypatch):
    monkeypatch.setattr(sample, "UNIT_BYTES", 1000)
    serial_path, parallel_path = (
        train(prose, worker_count, model=model, vocab_size=700, sample_mb=0.04)
        for worker_count in (1, 4)
    )
    assert read_file_tree(serial_path.parent) == read_file_tree(parallel_path.parent)


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe", "superword", "word"])
def test_empty_corpus_is_rejected(model, train):
    with pytest.raises(TokenmillError, match="no text to train on"):
        train([], model=model)


@pytest.mark.parametrize(
    ("model", "min_size"), [("byte-bpe", 258), ("superword", 258), ("char-bpe", 4), ("word", 4)]
)
def test_vocab_size_below_minimum_is_rejected(model, min_size, train):
    with pytest.raises(TokenmillError, match=f"^vocab_size: .* require {min_size} entries"):
        TrainSettings(model=model, vocab_size=min_size - 1, padding="<pad>")
    assert (
        Encoder(train(["ha ha"], model=model, vocab_size=min_size, padding="<pad>")).size
        == min_size
    )


@pytest.mark.parametrize(
    "settings",
    [{"special_tokens": ("§",)}, {"padding": ""}, {"weights": {"a": -1}}, {"lowercase": True}],
)
def test_invalid_setting_error_names_setting(settings):
    with pytest.raises(TokenmillError, match=f"^{next(iter(settings))}:"):
        TrainSettings(**settings)
