"""Continued BPE training, on each layout of base tokenizer."""

import json

import pytest
import tokenizers
from base_tokenizers import BASE_KINDS, CHAT_TEMPLATE, write_base_tokenizer
from support import read_file_tree, run_tokenmill, write_documents

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer import sample, specs
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.evaluate import compare_tokenizers
from tokenmill.tokenizer.merge_tree import decompose_new_tokens
from tokenmill.tokenizer.settings import EvaluateSettings, TrainSettings
from tokenmill.tokenizer.train import train_tokenizer
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.tokenizer.writer import write_tokenizer

ENGLISH = "the cat and the other cats sat on the mat, then they ran to the station. " * 3
NEW_ENTRY_COUNT = 80
SENTENCEPIECE_PATTERN = r"▁?\p{L}+|▁?[^▁\p{L}\p{N}]+"


@pytest.fixture(scope="module")
def bases(prose, tmp_path_factory):
    """Each has every character of `prose`, and merges for English."""
    texts = [ENGLISH, "\n".join(sorted(set("".join(prose))))]
    root = tmp_path_factory.mktemp("bases")
    return {kind: write_base_tokenizer(root / kind, kind, texts) for kind in BASE_KINDS}


@pytest.fixture(scope="module")
def extend(train):
    def extend_base(base, texts, entry_count=NEW_ENTRY_COUNT, **settings):
        vocab_size = Vocabulary(base).size + entry_count
        return train(texts, extend=str(base), vocab_size=vocab_size, **settings)

    return extend_base


@pytest.fixture(scope="module", params=BASE_KINDS)
def pair(request, bases, extend, prose, edge_cases):
    """A base, and its extension on text with characters that it lacks."""
    base = bases[request.param]
    return Encoder(base), Encoder(extend(base, [*prose, *edge_cases[:300], "\4\4 " * 99], 300))


@pytest.mark.parametrize("kind", BASE_KINDS)
def test_merges_match_naive_continued_trainer(kind, bases, extend, prose, oracle):
    texts, base = prose[:20], Vocabulary(bases[kind])
    merges = Vocabulary(extend(base.path, texts)).spec["model"]["merges"]
    pattern = SENTENCEPIECE_PATTERN if kind.startswith("llama2") else None
    expected = oracle(
        "continue_bpe", path=base.path, texts=texts, merge_count=NEW_ENTRY_COUNT, pattern=pattern
    )
    assert merges == specs.list_merges(base.spec) + expected


def test_old_ids_and_components_are_kept(pair):
    base, extended = pair
    assert base.token_ids.items() < extended.token_ids.items()
    assert extended.ids == list(range(base.size + 300))
    for key in base.spec.keys() - {"model"}:
        assert extended.spec[key] == base.spec[key]
    assert extended.config == base.config
    assert extended.config["chat_template"] == CHAT_TEMPLATE


def test_every_new_token_is_reachable(pair, oracle):
    base, extended = pair
    new_ids = range(base.size, extended.size)
    pieces = [extended.tokens_by_id[token_id] for token_id in new_ids]
    assert oracle("encode_pieces", path=extended.path, pieces=pieces) == [[i] for i in new_ids]


def test_libraries_give_the_same_ids(pair, prose, edge_cases, oracle):
    _, extended = pair
    texts = [*prose[:3], *edge_cases[300:500], "<s>a   b</s>"]
    compiled = tokenizers.Tokenizer.from_file(str(extended.path)).compile()
    ids = [encoding.ids for encoding in compiled.encode_batch(texts)]
    assert oracle("encode_texts", path=extended.path, texts=texts)["ids"] == ids
    actual = oracle("encode_with_transformers", directory=extended.path.parent, texts=texts)
    assert (actual["ids"], actual["size"]) == (ids, extended.size)


def test_new_tokens_decompose_to_the_ids_of_the_base(pair, prose):
    base, extended = pair
    parts = decompose_new_tokens(extended, base.size)
    for text in (*prose[:5], "中 ह a"):
        ids = extended.encode(text).tolist()
        assert [part for i in ids for part in parts.get(i, [i])] == base.encode(text).tolist()
    assert len(extended.encode(prose[0])) < 0.6 * len(base.encode(prose[0]))


def test_evaluation_compares_with_the_base(pair, prose, tmp_path):
    base, extended = pair
    (tmp_path / "en.txt").write_text(ENGLISH)
    result = compare_tokenizers(
        {"base": base.path, "extended": extended.path},
        [write_documents(tmp_path / "es", prose[:3])],
        EvaluateSettings(baseline="base"),
        parallel=[tmp_path / "en.txt"],
    )["tokenizers"]
    assert (result["base"]["base_size"], result["extended"]["base_size"]) == (None, base.size)
    spanish, english = result["extended"]["overall"], result["extended"]["languages"]["en.txt"]
    assert spanish["base_tokens"] == result["base"]["overall"]["tokens"]
    assert spanish["base_change"] == spanish["change"] < -0.4
    assert english["base_change"] == english["change"] > -0.2
    assert spanish["whole_words"] > 0.5


def test_frequent_characters_replace_byte_fallback_but_newline_does_not(bases, extend):
    texts = [" გამარჯობა მსოფლიო\n" * 50, "ჰ ჰ ჰ 中"]
    base = Encoder(bases["llama2-prepend"])
    extended = Encoder(extend(base.path, texts))
    assert len(extended.encode("გამარჯობა მსოფლიო")) == 2
    assert extended.encode("\n中").tolist() == base.encode("\n中").tolist()
    assert extended.decode(extended.encode(texts[0])) == texts[0]
    assert "ჰ" in extended.token_ids
    assert Vocabulary(extend(base.path, texts, 3)).training_record["characters"] == list("აომ")


def test_text_never_encodes_to_a_new_special_token(bases, extend):
    path = extend(bases["llama3"], ["FIN\nFINAL\n" * 9], special_tokens=("FIN",), padding="<pad>")
    base_size, encoder = Vocabulary(bases["llama3"]).size, Encoder(path)
    assert (encoder.special["FIN"], encoder.special["<pad>"]) == (base_size, base_size + 1)
    assert (encoder.roles["pad_token"], encoder.roles["eos_token"]) == ("<pad>", "</s>")
    assert encoder.ids == list(range(encoder.size))
    assert base_size not in encoder.encode("FIN\nFINAL")


def test_added_tokens_after_the_vocabulary_keep_their_ids(train, extend, prose, oracle):
    base = Vocabulary(train([ENGLISH]))
    expected = {"<|in-spec|>": base.size, "<|in-config|>": base.size + 1}
    spec_token, config_token = specs.build_added_tokens(expected, list(expected))
    base.spec["added_tokens"].append(spec_token)
    config = {"added_tokens_decoder": {config_token.pop("id"): config_token}}
    write_tokenizer(base.path, base.spec, base.config | config)
    extended = Vocabulary(extend(base.path, prose))
    assert expected.items() < extended.special.items()
    for directory in (base.path.parent, extended.path.parent):
        result = oracle("encode_with_transformers", directory=directory, texts=["".join(expected)])
        assert result["ids"] == [list(expected.values())]


@pytest.mark.parametrize("kind", ["gpt2-style", "llama2-metaspace"])
def test_output_is_independent_of_worker_count(kind, bases, extend, prose, monkeypatch):
    monkeypatch.setattr(sample, "UNIT_BYTES", 1000)
    serial, parallel = (extend(bases[kind], prose, worker_count=count) for count in (1, 4))
    assert read_file_tree(serial.parent) == read_file_tree(parallel.parent)


def test_extending_own_tokenizer_equals_training_a_larger_one(train, prose):
    extended = train(prose, extend=str(train(prose, vocab_size=300)), vocab_size=400)
    assert extended.read_bytes() == train(prose, vocab_size=400).read_bytes()


def test_command_reports_the_new_entries(bases, prose, tmp_path):
    (tmp_path / "a.txt").write_text(prose[0])
    base = bases["gpt2-style"].parent
    size = Vocabulary(base).size
    arguments = ["a.txt", "--extend", base, "--vocab-size", size + 20, "-o", "es"]
    stdout = run_tokenmill("train", *arguments, cwd=tmp_path).stdout
    assert f"{size} entries of {base}, and 20 new ones" in stdout
    stdout = run_tokenmill("compare", "es", "--text", "a.txt", cwd=tmp_path).stdout
    assert "relative to the base" in stdout


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        ({"type": "Unigram", "vocab": [["a", 0]], "unk_id": 0}, "a Unigram model"),
        ({"vocab": {"a": 0}, "max_input_chars_per_word": 9}, "a WordPiece model"),
        ({"type": "WordLevel", "vocab": {"a": 0}}, "a WordLevel model"),
        ({"vocab": {"a": 0}, "merges": [], "end_of_word_suffix": "</w>"}, "a BPE with the end_of"),
        ({"vocab": {"a": 0}, "merges": []}, "a character-level BPE"),
    ],
)
def test_other_models_are_refused_by_name(model, kind, train, tmp_path):
    (path := tmp_path / "base.json").write_text(json.dumps({"model": model}))
    with pytest.raises(TokenmillError, match=f"base.json: is {kind}"):
        train(["hola"], extend=str(path))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vocab_size": 100}, r"vocab_size: 100 is too small; .* has \d+ entries"),
        ({"model": "superword"}, "model: cannot be set with extend"),
        ({"nfc": True}, "nfc: cannot be set with extend"),
        ({"special_tokens": ("at",)}, "special_tokens: 'at' is an ordinary token"),
    ],
)
def test_conflicting_setting_is_rejected(settings, message, bases, train):
    with pytest.raises(TokenmillError, match=message):
        train(["hola"], extend=str(bases["smollm2"]), **settings)


def test_base_is_not_overwritten_and_empty_text_is_rejected(bases, extend):
    base = bases["smollm2"]
    with pytest.raises(TokenmillError, match="is also the base"):
        train_tokenizer([base.with_name("text")], base, TrainSettings(extend=str(base.parent)))
    with pytest.raises(TokenmillError, match="no text to train on"):
        extend(base, [])


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16"])
def test_chat_template_is_given_as_text_or_file(encoding, train, oracle, tmp_path):
    reference = template = "{% for m in messages %}¿{{ m.content }}?\n{% endfor %}"
    if encoding:
        (reference := tmp_path / "chat.jinja").write_text(template, encoding, newline="\r\n")
    path = train(["hola"], chat_template=str(reference))
    assert oracle("load_chat_template", directory=path.parent) == template


@pytest.mark.parametrize(("content", "message"), [(None, "No such file"), ("", "not a Jinja")])
def test_invalid_chat_template_file_is_rejected(content, message, train, tmp_path):
    if content is not None:
        (tmp_path / "chat.jinja").write_text(content)
    with pytest.raises(TokenmillError, match=f"chat.jinja: .*{message}"):
        train(["hola"], chat_template=str(tmp_path / "chat.jinja"))
