"""`extend-model` on small random models, which model_runs.py builds with transformers."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from base_tokenizers import CHAT_TEMPLATE, write_base_tokenizer
from support import run_tokenmill

EXTENDED_SIZE = 370


@pytest.fixture(scope="module")
def results(transformers_python, train, prose, tmp_path_factory):
    root = tmp_path_factory.mktemp("models")
    base = write_base_tokenizer(root / "base", "llama2-metaspace", ["the cat and the rat " * 3])
    shutil.rmtree(root / "base/text")
    extended = train(prose, extend=str(base), vocab_size=EXTENDED_SIZE)
    shutil.copytree(extended.parent, root / "extended")
    shutil.copytree(train(prose).parent, root / "unrelated")
    script = Path(__file__).with_name("model_runs.py")
    subprocess.run([transformers_python, script, root], check=True)
    return json.loads((root / "results.json").read_bytes()) | {"root": root}


@pytest.mark.parametrize(
    ("name", "parameter_count", "row_count", "dtype"),
    [
        ("tied", 1, EXTENDED_SIZE, "torch.bfloat16"),
        ("untied-with-bias", 3, EXTENDED_SIZE, "torch.float32"),
        ("spare-rows", 2, EXTENDED_SIZE + 5, "torch.float32"),
    ],
)
def test_new_rows_are_means_of_old_tokens(name, parameter_count, row_count, dtype, results):
    result = results[name]
    assert result["row_errors"] == pytest.approx([0] * parameter_count, abs=1e-7)
    assert (result["logit_count"], result["dtype"]) == (row_count, dtype)
    assert ("; tied" in result["output"]) == (parameter_count == 1)
    assert result["is_same_tokenizer"]
    assert result["chat_template"] == CHAT_TEMPLATE
    files = (results["root"] / path / "tokenizer.json" for path in ("extended", f"{name}-out"))
    assert len(set(map(Path.read_bytes, files))) == 1


def test_base_token_without_a_row_gets_one(results):
    outputs = results["tied"]["output"], results["missing-row"]
    new_count, actual = (int(re.search(r"(\d+) new", output)[1]) for output in outputs)
    assert actual == new_count + 1


def test_only_an_earlier_output_is_replaced(results):
    assert results["again"] == results["tied"]["output"]
    assert "which this command did not write" in results["other-model"]


def test_unrelated_tokenizer_and_corrupt_model_are_rejected(results):
    assert re.search(r"does not extend .*tied; \d+ of the model's", results["unrelated"])
    assert "spare-rows: transformers cannot load the model" in results["corrupt"]
    assert not any((results["root"] / f"{name}-out").exists() for name in ("unrelated", "corrupt"))


def test_example_lowers_the_validation_loss(results):
    before, after = map(float, re.findall(r"\d+\.\d+", results["example"]))
    assert after < before - 0.5


@pytest.mark.slow
def test_missing_transformers_names_the_extra(train, tmp_path):
    (tmp_path / "config.json").write_text("{}")
    tokenizer = train(["hola"])
    completed = run_tokenmill("extend-model", tmp_path, "-t", tokenizer, "-o", tmp_path / "out")
    assert completed.stderr.startswith("error: extend-model needs transformers")
    assert ".[transformers]" in completed.stderr
