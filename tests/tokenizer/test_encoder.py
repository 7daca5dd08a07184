import json
import random
import subprocess
import sys

import pytest
import tiktoken
from support import run_tokenmill
from tiktoken.load import load_tiktoken_bpe

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer import encoder as encoder_module
from tokenmill.tokenizer import specs, superword
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.tiktoken_format import export_tiktoken
from tokenmill.tokenizer.writer import write_tokenizer


def convert_to_lists(encoded):
    return [ids.tolist() for ids in encoded]


def test_tokenizers_versions_and_transformers_agree(any_model, prose, edge_cases, oracle):
    texts = [*prose[:5], *edge_cases[500:1500], "", "<s>hola</s> 🦉"]
    encoder = Encoder(any_model)
    ids = convert_to_lists(encoder.encode_batch(texts, "all"))
    actual = {"ids": ids, "decoded": [encoder.decode(row) for row in ids]}
    assert oracle("encode_texts", path=any_model, texts=texts) == actual
    metadata = {"roles": encoder.roles, "size": encoder.size}
    assert (
        oracle("encode_with_transformers", directory=any_model.parent, texts=texts)
        == actual | metadata
    )


def test_cli_runs_on_tokenizers_0_23(any_model, oracle, tmp_path, monkeypatch):
    text = "<s>El niño </s>"
    expected = Encoder(any_model).encode(text, ["<s>"]).tolist()
    (tmp_path / "tokenizers").symlink_to(oracle("get_package_directory"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    version_check = "import tokenizers; assert tokenizers.__version__.startswith('0.23')"
    subprocess.run([sys.executable, "-c", version_check], check=True)
    completed = run_tokenmill("tokenize", "-t", any_model, text, "--allow-special", "<s>", "--json")
    assert json.loads(completed.stdout)["ids"] == expected


def test_special_text_is_plain_unless_allowed(any_model):
    encoder, text = Encoder(any_model), "<s> de </s> <año>"

    def find_special_ids(allowed):
        return [token_id for token_id in encoder.encode(text, allowed).tolist() if token_id < 4]

    assert [find_special_ids(allowed) for allowed in ((), ["</s>"], "all")] == [[], [1], [0, 1, 3]]
    assert encoder.decode(encoder.encode("<año>", "all")) == "<año>"
    with pytest.raises(TokenmillError, match="did you mean '</s>'"):
        encoder.encode(text, ["</S>"])


@pytest.mark.parametrize(
    "model",
    [
        {"type": "WordLevel", "unk_token": "?"},
        {"type": "BPE", "merges": ["a b"]},
        {"type": "BPE", "merges": [], "ignore_merges": True},
        {"type": "Unigram", "unk_id": 0, "vocab": [["?", 0], ["ab", 0], ["a", -1], ["b", -1]]},
    ],
)
def test_special_token_in_model_vocab_is_not_produced(model, tmp_path):
    vocab = {"?": 0, "ab": 1, "a": 2, "b": 3}
    spec = specs.build_word_level_spec(vocab, ["ab"], r"\S+", "?", False) | {
        "model": {"vocab": vocab} | model
    }
    write_tokenizer(tmp_path / "tokenizer.json", spec, {"eos_token": "ab"})
    encoder = Encoder(tmp_path)
    assert encoder.encode("ab").tolist() == ([0] if model["type"] == "WordLevel" else [2, 3])
    assert encoder.encode("ab", "all").tolist() == [encoder.end_of_text] == [1]


def test_padding_truncation_and_dropout_in_the_file_are_ignored(train, prose, tmp_path):
    path = train(prose, vocab_size=300)
    truncation = {"max_length": 3, "stride": 0, "strategy": "LongestFirst", "direction": "Right"}
    padding = {"strategy": "BatchLongest", "direction": "Right", "pad_token": "!"}
    padding |= {"pad_id": 1, "pad_type_id": 0, "pad_to_multiple_of": 64}
    spec = json.loads(path.read_bytes()) | {"truncation": truncation, "padding": padding}
    spec["model"]["dropout"] = 0.5
    (tmp_path / "tokenizer.json").write_text(json.dumps(spec), "utf-8-sig")
    texts = [prose[0], "de"]
    assert convert_to_lists(Encoder(tmp_path).encode_batch(texts)) == convert_to_lists(
        Encoder(path).encode_batch(texts)
    )


@pytest.mark.parametrize("content", [None, b"", b"[]", b'{"model": {"vocab": {"a": 0}}', b"\xff\0"])
def test_invalid_file_error_names_path(content, tmp_path):
    if content is not None:
        (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(TokenmillError, match=r"bad\.json: (not a tokenizer|No such file)"):
        Encoder(tmp_path / "bad.json")


@pytest.mark.parametrize("switch", [0, 0.5, 1])
def test_superword_encoder_matches_library(switch, train, prose, edge_cases, monkeypatch):
    rng = random.Random(5)
    runs = ["".join(rng.choices([" de", "a", "aa", " ", "1"], k=60)) for _ in range(200)]
    corpus = prose + edge_cases[:2000] + runs[:100]
    path = train(corpus, model="superword", vocab_size=2500, superword_switch=switch)
    texts = ["", *prose, *edge_cases, "", *runs, " de" * 5001, "<|endoftext|>", ""]
    expected = convert_to_lists(Encoder(path).encode_batch(texts))
    monkeypatch.setattr(encoder_module, "SUPERWORD_MIN_CHARACTERS", -1)
    monkeypatch.setattr(superword, "_GROUP_CHARACTERS", 5000)
    monkeypatch.setattr(superword, "_CACHE_BYTES", 5000)
    encoder = Encoder(path, jobs=3)
    encoder._backends = dict.fromkeys(encoder._backends)  # disable the library's backends
    assert convert_to_lists(encoder.encode_batch(texts)) == expected
    assert convert_to_lists(encoder.encode_batch([""])) == [[]]


def test_modified_superword_spec_falls_back_to_library(train, prose, monkeypatch):
    path = train(prose, model="superword", vocab_size=500)
    expected = Encoder(path).encode("de la").tolist()
    path.write_text(
        json.dumps(json.loads(path.read_bytes()) | {"normalizer": {"type": "Lowercase"}})
    )
    monkeypatch.setattr(encoder_module, "SUPERWORD_MIN_CHARACTERS", -1)
    assert Encoder(path).encode("DE LA").tolist() == expected


@pytest.mark.parametrize("split", ["default", "gpt2"])
def test_tiktoken_gives_the_same_ids(split, train, prose, edge_cases, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    path, output_path = train(prose + edge_cases[:2000], split=split), tmp_path / "es.tiktoken"
    assert run_tokenmill("export-tiktoken", path, "-o", output_path).returncode == 0
    arguments = json.loads((tmp_path / "es.tiktoken.json").read_bytes())
    encoding = tiktoken.Encoding(mergeable_ranks=load_tiktoken_bpe(str(output_path)), **arguments)
    texts = [*prose, *edge_cases, "de<|endoftext|>la"]
    expected = [encoding.encode(text, allowed_special="all") for text in texts]
    assert convert_to_lists(Encoder(path).encode_batch(texts, "all")) == expected


def test_tiktoken_export_rejects_other_models(train, tmp_path):
    with pytest.raises(TokenmillError, match="only byte-bpe"):
        export_tiktoken(train(["hola"], model="char-bpe"), tmp_path / "a.tiktoken")
