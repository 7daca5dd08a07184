import json
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from click.testing import CliRunner
from support import write_documents, write_numeral_tokenizer
from word_source import BITS_PER_BYTE, WORDS, generate_text, write_split, write_tokenizer

from tokenmill.cli import app
from tokenmill.errors import TokenmillError
from tokenmill.proxy import training
from tokenmill.proxy.settings import CUDA_BUDGET, ProxySettings, resolve_budget
from tokenmill.proxy.stage import compare_models

QUICK = ProxySettings(device="cpu", seeds=2, train_mb=0.01, evaluate_mb=0.002, layers=1)
QUICK_OPTIONS = [
    "--device=cpu",
    "--seeds=2",
    "--train-mb=0.01",
    "--evaluate-mb=0.002",
    "--layers=1",
]


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return write_split(tmp_path_factory.mktemp("split"))


@pytest.fixture(scope="module")
def tokenizers(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tokenizers")
    return {
        "bytes": write_tokenizer(directory / "bytes/tokenizer.json"),
        "words": write_tokenizer(directory / "words.json", WORDS),
    }


@pytest.fixture(scope="module")
def quick_result(split, tokenizers, tmp_path_factory):
    output_path = tmp_path_factory.mktemp("output") / "proxy.json"
    compare_models(split, tokenizers, output_path, QUICK, worker_count=1)
    return output_path.read_bytes()


@pytest.fixture
def steps(monkeypatch):
    """Counts the training steps in `steps.count`, and interrupts the step `steps.limit`."""
    accumulate_gradients = training.accumulate_gradients

    def count_step(*arguments):
        count_step.count += 1
        if count_step.count == count_step.limit:
            raise KeyboardInterrupt
        accumulate_gradients(*arguments)

    count_step.count, count_step.limit = 0, None
    monkeypatch.setattr(training, "accumulate_gradients", count_step)
    return count_step


def run_command(*arguments):
    arguments = ["bench-model", *map(str, arguments), *QUICK_OPTIONS, "--jobs=1"]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.mark.slow
def test_both_tokenizers_reach_the_entropy_of_a_known_source(split, tokenizers, tmp_path):
    settings = ProxySettings(device="cpu", seeds=1, layers=1)
    result = compare_models(split, tokenizers, tmp_path / "proxy.json", settings, worker_count=1)
    by_bytes, by_words = result["tokenizers"]
    for tokenizer in (by_bytes, by_words):
        assert BITS_PER_BYTE < tokenizer["bits_per_byte"] < 1.04 * BITS_PER_BYTE
    assert (by_bytes["context_tokens"], by_words["context_tokens"]) == (256, 64)
    assert by_bytes["steps"] == pytest.approx(by_words["steps"], abs=2)
    assert by_bytes["bytes"] == by_words["bytes"] == pytest.approx(8000, abs=5)
    assert by_bytes["flops"] > 3 * by_words["flops"]


def test_seeds_give_different_models(quick_result):
    for tokenizer in json.loads(quick_result)["tokenizers"]:
        first, second = tokenizer["by_seed"]
        assert 0 < tokenizer["spread"] == pytest.approx(abs(first - second), abs=2e-5)


@pytest.mark.parametrize("completed_steps", [4, 25])
def test_interrupted_run_resumes_to_the_same_bytes(
    split, tokenizers, quick_result, steps, completed_steps, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "CHECKPOINT_INTERVAL_SECONDS", 0)
    output_path, steps.limit = tmp_path / "proxy.json", completed_steps + 1
    with pytest.raises(KeyboardInterrupt):
        compare_models(split, tokenizers, output_path, QUICK, worker_count=1)
    result = compare_models(split, tokenizers, output_path, QUICK, worker_count=1)
    assert output_path.read_bytes() == quick_result
    assert steps.count == 1 + sum(2 * tokenizer["steps"] for tokenizer in result["tokenizers"])
    assert list(tmp_path.iterdir()) == [output_path]


def test_run_on_other_text_is_not_resumed(split, tokenizers, quick_result, steps, tmp_path):
    other_split = shutil.copytree(split, tmp_path / "split")
    write_documents(other_split / "train", [generate_text(7, 50_000)], "words")
    (work_directory := tmp_path / "work").mkdir()
    (work_directory / "notes.txt").write_text("mine")
    arguments = tokenizers, tmp_path / "proxy.json", QUICK
    steps.limit = 25
    with pytest.raises(KeyboardInterrupt):
        compare_models(other_split, *arguments, work_directory=work_directory, worker_count=1)
    compare_models(split, *arguments, work_directory=work_directory, worker_count=1)
    assert (tmp_path / "proxy.json").read_bytes() == quick_result
    assert [path.name for path in work_directory.iterdir()] == ["notes.txt"]


@pytest.mark.slow
@pytest.mark.extended
def test_killed_parallel_command_resumes_to_the_same_bytes(
    split, tokenizers, quick_result, steps, tmp_path
):
    arguments = [split, "--tokenizer", *tokenizers.values(), "-o", tmp_path / "proxy.json"]
    command = [sys.executable, "-m", "tokenmill", "bench-model", *arguments, *QUICK_OPTIONS]
    # The extra seeds keep the command running after the results that the test waits for.
    with subprocess.Popen([*command, "--seeds=100", "--jobs=2"]) as process:
        while process.poll() is None and len(list(tmp_path.rglob("seed-[01].json"))) < 2:
            time.sleep(0.05)
        process.kill()
    run_command(*arguments)
    assert (tmp_path / "proxy.json").read_bytes() == quick_result
    assert steps.count == 2 * json.loads(quick_result)["tokenizers"][1]["steps"]


def test_command_scores_sources_and_files_and_excludes_lossy_tokenizers(tokenizers, tmp_path):
    write_documents(tmp_path / "split/train", [generate_text(0, 3000)])
    write_documents(tmp_path / "split/validation/a", [generate_text(1, 300)], "words")
    write_documents(tmp_path / "split/validation/b", ["zzz ñ"], "noise")
    (tmp_path / "test.txt").write_bytes(generate_text(1, 300).encode("utf-16"))
    (tmp_path / "gpt2").mkdir()
    (tmp_path / "gpt2/unavailable.json").write_text("{}")
    lossy = write_numeral_tokenizer(tmp_path / "numerals", 5)
    stdout = run_command(
        *(tmp_path / "split", "-t", lossy, "-t", tokenizers["words"], "-t", tmp_path / "gpt2"),
        *("--text", tmp_path / "test.txt", "-o", tmp_path / "proxy.json"),
    )
    result = json.loads((tmp_path / "proxy.json").read_bytes())
    [tokenizer] = result["tokenizers"]
    noise, words = tokenizer["sources"].values()
    assert (noise["bytes"], words["bytes"]) == (6, 1199)
    assert tokenizer["files"] == {"test.txt": words}
    expected = (6 * noise["bits_per_byte"] + 1199 * words["bits_per_byte"]) / 1205
    assert tokenizer["bits_per_byte"] == pytest.approx(expected, abs=2e-5)
    assert [exclusion["name"] for exclusion in result["excluded"]] == ["numerals", "gpt2"]
    assert "numerals is excluded: it is lossy" in stdout


def test_tokenizers_with_one_name_are_named_by_their_paths(split, tmp_path):
    paths = [write_tokenizer(tmp_path / name / "words.json", WORDS) for name in "ab"]
    stdout = run_command(split, "-t", *paths, "-o", tmp_path / "proxy.json")
    assert f"A tie between {paths[0]} and {paths[1]}" in stdout


def test_unusable_input_is_rejected_before_training(split, tokenizers, steps, tmp_path):
    def check_error(message, split=split, tokenizers=tokenizers, name="proxy.json"):
        with pytest.raises(TokenmillError, match=message):
            compare_models(split, tokenizers, tmp_path / name, QUICK, worker_count=1)

    check_error("train: has no directory validation", split=split / "train")
    check_error("missing.json: No such file", tokenizers={"a": tmp_path / "missing.json"})
    check_error("a: it is lossy", tokenizers={"a": write_numeral_tokenizer(tmp_path / "a", 5)})
    check_error("is a directory", name="a")
    small_split = write_split(tmp_path / "small", train_words=100)
    check_error("399 bytes of training text", split=small_split)
    write_documents(small_split / "validation", [])
    check_error("validation: has no text", split=small_split)
    assert steps.count == 0


def test_unset_sizes_follow_the_device():
    assert resolve_budget(ProxySettings(layers=3), "cuda") == replace(CUDA_BUDGET, layers=3)
    assert resolve_budget(ProxySettings(), "cpu").width < CUDA_BUDGET.width
    with pytest.raises(TokenmillError, match="width: 100 is not a multiple of 64"):
        ProxySettings(width=100)
