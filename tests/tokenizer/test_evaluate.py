import json

import pytest
from support import write_documents

from tokenmill.documents.schema import Document
from tokenmill.tokenizer.evaluate import evaluate_tokenizers
from tokenmill.tokenizer.settings import EvaluateSettings


@pytest.fixture
def evaluate(train, tmp_path):
    """A function that evaluates a byte tokenizer (the baseline) and one of `la` and `casa`."""
    tokenizers = {"bytes": train(["x"]), "words": train(["la casa la casa"], model="word")}

    def run_evaluation(documents, baseline="bytes", sample_mb=1, **options):
        settings = EvaluateSettings(baseline=baseline, probes=("la ñ",), sample_mb=sample_mb)
        validation, output_path = (
            write_documents(tmp_path / "validation", documents),
            tmp_path / "out.json",
        )
        evaluate_tokenizers(tokenizers, validation, output_path, settings, **options)
        return json.loads(output_path.read_bytes())

    return run_evaluation


def test_metrics_match_hand_computed_values(evaluate):
    books = Document("b", "books", "", "", "la niña, la")
    result = evaluate([Document("w", "wiki", "", "", "la casa"), books])
    words = result["tokenizers"]["words"]
    assert words["overall"] == pytest.approx(
        {
            "bytes": 19,
            "words": 5,
            "tokens": 6,
            "change": 6 / 19 - 1,
            "bytes_per_token": 19 / 6,
            "tokens_per_word": 6 / 5,
            "whole_words": 4 / 5,
            "unused_entries": 1,
            "unknown_rate": 2 / 6,
            "round_trip": 1 / 2,
        },
        abs=1e-6,
    )
    assert {name: metrics["round_trip"] for name, metrics in words["sources"].items()} == {
        "books": 0,
        "wiki": 1,
    }
    assert words["probes"] == [
        {"text": "la ñ", "ids": [3, 1], "pieces": ["la", "<unk>"], "change": -0.6}
    ]
    assert result["tokenizers"]["bytes"]["probes"][0]["pieces"] == ["l", "a", " ", r"\xc3", r"\xb1"]


def test_files_and_languages_with_no_validation_text_and_no_baseline(evaluate, tmp_path):
    (directory := tmp_path / "parallel").mkdir()
    for name, text in {"en.txt": "house", "ru.txt": "домик", "empty.txt": ""}.items():
        (directory / name).write_text(text)
    result = evaluate([], baseline="absent", files=[directory / "ru.txt"], parallel=[directory])
    tokenizer_result = result["tokenizers"]["bytes"]
    assert (result["baseline"], tokenizer_result["overall"], tokenizer_result["sources"]) == (
        None,
        None,
        {},
    )
    assert tokenizer_result["files"]["ru.txt"]["tokens"] == 10
    assert tokenizer_result["probes"][0]["change"] is None
    assert {name: metrics["cost"] for name, metrics in tokenizer_result["languages"].items()} == {
        "en.txt": 1,
        "ru.txt": 2,
    }


def test_large_validation_split_is_sampled(evaluate, prose):
    overall = evaluate(prose, sample_mb=0.01)["tokenizers"]["bytes"]["overall"]
    assert overall["tokens"] == overall["bytes"] == pytest.approx(10_000, rel=0.05)


@pytest.mark.parametrize("model", ["byte-bpe", "char-bpe"])
def test_size_curve_matches_training_at_each_size(train, prose, tmp_path, model):
    sizes = {str(size): train(prose[:50], model=model, vocab_size=size) for size in (500, 700)}
    validation = write_documents(tmp_path / "validation", prose[50:])
    result = evaluate_tokenizers(sizes, validation, tmp_path / "out.json", EvaluateSettings())
    assert result["tokenizers"]["700"]["by_size"] == [
        {"size": int(size), "bytes_per_token": tokenizer_result["overall"]["bytes_per_token"]}
        for size, tokenizer_result in result["tokenizers"].items()
    ]
