import json
import subprocess
import sys

import pytest
from support import read_file_tree, run_tokenmill

from tokenmill.errors import TokenmillError
from tokenmill.tokenizer import pretrained
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.train import train_tokenizer

REFERENCE_OPTIONS = ["--split", "gpt2", "--lines", "--vocab-size", 25_000, "--min-frequency", 2]
REFERENCE_OPTIONS += [
    part for token in ("<s>", "</s>", "<pad>", "<unk>") for part in ("--special", token)
]


def test_training_reproduces_reference_counts(shared_directory, real_data, tmp_path):
    reference_directory, output_path = (
        shared_directory / "data/published",
        tmp_path / "tokenizer.json",
    )
    quijote = real_data / "gutenberg/es/quijote_david-sterling_quijote.txt"
    for corpus, size, tokens in [
        (quijote, 22_348, 38),
        (reference_directory / "poor-corpus.txt", 308, 127),
    ]:
        completed = run_tokenmill("train", corpus, "-o", output_path, *REFERENCE_OPTIONS)
        assert f"{size:,} entries" in completed.stdout
        assert "cannot fill the 25,000 entries" in completed.stdout
        assert (
            len(Encoder(output_path).encode((reference_directory / "probe.txt").read_text()))
            == tokens
        )


def test_o200k_reproduces_reference_count(shared_directory, real_data, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(real_data / "tiktoken"))
    monkeypatch.setattr(pretrained, "PING_AFTER_SECONDS", 60)
    with pretrained.resolve_tokenizer_path("o200k_base") as path:
        assert (
            len(Encoder(path).encode((shared_directory / "data/published/altazor.txt").read_text()))
            == 32
        )


def test_train_accepts_word_model_options(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"body": "¡La casa, la 7 casa!"}')
    options = ["--model", "word", "--lowercase", "--punctuation", "strip", "--digits", "drop"]
    options += ["--field", "body", "--weight", "text=2"]
    completed = run_tokenmill("train", "a.jsonl", "-o", "words.json", *options, cwd=tmp_path)
    assert "4 words, 2 unique" in completed.stdout
    output_names = {"words.json", "words.training.json", "words_config.json"}
    assert read_file_tree(tmp_path).keys() == {"a.jsonl", *output_names}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_windows_encodings_give_same_tokenizer(encoding, train, prose, tmp_path):
    (tmp_path / "clean.txt").write_text(prose[0])
    (tmp_path / "saved.TXT").write_text(prose[0], encoding, newline="\r\n")
    clean, saved = (train(tmp_path / name).parent for name in ("clean.txt", "saved.TXT"))
    assert read_file_tree(clean) == read_file_tree(saved)


@pytest.mark.parametrize("name", ["corpus.json", "notes.txt", "tokenizer_config.json", "."])
def test_train_does_not_overwrite_other_files(name, tmp_path):
    (tmp_path / "corpus.json").write_text('{"text": "hola"}')
    with pytest.raises(TokenmillError):
        train_tokenizer([tmp_path / "corpus.json"], tmp_path / name, TrainSettings())
    assert read_file_tree(tmp_path) == {"corpus.json": b'{"text": "hola"}'}


def test_tokenizers_in_one_directory_have_separate_configs(tmp_path):
    (text := tmp_path / "a.txt").write_text("hola")
    end_tokens = {"tokenizer.json": "<a>", "other.json": "<b>"}
    for name, end_token in end_tokens.items():
        settings = TrainSettings(special_tokens=("<a>", "<b>"), end_of_text=end_token)
        train_tokenizer([text], tmp_path / name, settings)
    assert {name: Encoder(tmp_path / name).roles["eos_token"] for name in end_tokens} == end_tokens


def test_tokenize_shows_partial_and_control_characters_as_escapes(train):
    command = [sys.executable, "-m", "tokenmill", "tokenize", "-t", train(["hola\nhola"])]
    completed = subprocess.run(command, input="hola\x1bñ\n".encode(), capture_output=True)
    pieces, ids, totals = completed.stdout.decode().splitlines()
    assert pieces == r"hola|\x1b|\xc3|\xb1|\n"
    assert (len(ids.split()), totals) == (5, "5 tokens, 7 characters, 8 bytes")


def test_compare_prints_tables_or_json(train, tmp_path):
    (tmp_path / "a.txt").write_text("hola")
    paths = train(["x"]), train(["hola\nhola"])
    arguments = ["compare", *paths, "--text", tmp_path, "--parallel", tmp_path, "--probe", "hola"]
    rows = [line.split() for line in run_tokenmill(*arguments).stdout.splitlines()]
    assert [str(paths[1]), "1", "-75.0%", "4.000"] in [row[:4] for row in rows]
    assert ["a.txt", "4", "(1.00x)", "1", "(1.00x)"] in rows
    assert ["hola", "4", "(+0%)", "1", "(-75%)"] in rows
    assert json.loads(run_tokenmill(*arguments, "--json").stdout)["baseline"] == str(paths[0])


def test_tokenize_and_compare_read_a_named_field(train, tmp_path):
    (file := tmp_path / "a.jsonl").write_text('{"body": "la niña"}')
    path = train(["la la"], model="word")
    completed = run_tokenmill("tokenize", "-t", path, "--file", file, "--field", "body")
    assert completed.stdout.startswith("la|<unk>\n")
    completed = run_tokenmill("compare", path, "--parallel", file, "--field", "body")
    assert "2 (1.00x, 50.0% unknown)" in completed.stdout


def test_non_utf_8_argument_is_rejected(train):
    completed = run_tokenmill("tokenize", "-t", train(["hola"]), "ni\udcf1o")
    assert completed.stderr == "error: the text is not UTF-8; give it with --file\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "absent.txt", "-o", "t.json"], "absent.txt: no such file"),
        (["train", ".", "-o", "t.json", "--weight", "wiki"], "expected SOURCE=N"),
        (["tokenize", "-t", "absent.json", "hola"], "absent.json: No such file"),
    ],
)
def test_invalid_input_prints_error_without_traceback(arguments, message, tmp_path):
    completed = run_tokenmill(*arguments, cwd=tmp_path)
    assert completed.returncode
    assert message in completed.stderr
    assert "Traceback" not in completed.stderr
