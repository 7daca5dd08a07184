import json
import runpy

import pytest
from support import ROOT

from tokenmill import TokenmillError
from tokenmill.pipeline.params import load_params
from tokenmill.sources.registry import SOURCE_KINDS

PARAMS = ROOT / "params.yaml"
SOURCE = "sources: {a: {kind: text, paths: a.txt}}\n"


def nest_value(key, value):
    for name in reversed(key.split(".")):
        value = {name: value}
    return value


def load_text(directory, text, overrides=None):
    (directory / "params.yaml").write_text(text)
    return load_params(overrides, directory / "params.yaml")


def test_generated_files_match_the_settings_classes():
    render_files = runpy.run_path(str(ROOT / "scripts/generate_parameters.py"))["render_files"]
    for path, expected in render_files().items():
        assert path.read_text() == expected, "run python scripts/generate_parameters.py"


def test_params_yaml_has_every_source_kind_and_only_default_values(tmp_path):
    expected = load_params(path=PARAMS)
    assert {source.kind for source in expected.sources.values()} == set(SOURCE_KINDS)
    sources = {n: {"kind": s.kind, "paths": s.paths} for n, s in expected.sources.items()}
    assert load_text(tmp_path, json.dumps({"sources": sources})) == expected


def test_snakemakes_reading_of_the_same_file_overrides_nothing(tmp_path):
    config = {"filter": {"languages": [False]}, "shard": {"max_tokens": 7}}
    params = load_text(tmp_path, SOURCE + "filter: {languages: [no]}", config)
    assert (params.filter.languages, params.shard.max_tokens) == (("no",), 7)
    with pytest.raises(TokenmillError, match=r"500\.000"):
        load_text(
            tmp_path, SOURCE + "shard: {max_tokens: 500.000}", {"shard": {"max_tokens": 500.0}}
        )


@pytest.mark.parametrize("section", ["", "tokenizers:", "tokenizers: {}"])
def test_overrides_apply_to_the_default_tokenizers(tmp_path, section):
    params = load_text(tmp_path, SOURCE + section, nest_value("tokenizers.main.vocab_size", "999"))
    assert list(params.tokenizers) == ["gpt2", "main"]
    assert params.tokenizers["main"].settings.vocab_size == 999
    assert load_text(tmp_path, SOURCE).tokenizers["main"].settings.vocab_size == 50_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("shard:\n  max_tokens: 500.000", "max_tokens: 500.000 is ambiguous.*500000 or 500$"),
        ("shard:\n  max_tokens: 1,000", "1,000 is ambiguous.*write 1000 or 1$"),
        ("shard:\n  max_tokens: 1.500", "1.500 is ambiguous.*write 1500$"),
        ("shard:\n  max_tokens: 1.000.000", "thousands separators; write 1000000"),
        ("evaluate:\n  sample_mb: 1.000", "evaluate.sample_mb: .*write 1000 or 1$"),
        ("evaluate:\n  sample_mb: 1.125", "write 1125 or 1.1250$"),
        ("tokenizers: {main: {vocab_size: 50.000}}", "main.vocab_size: 50.000 is ambiguous"),
        ("tokenizers: {main: {weights: {a: 2.500}}}", "main.weights: .*write 2500 or 2.5$"),
    ],
)
def test_ambiguous_number_is_rejected_with_its_readings(tmp_path, text, message):
    with pytest.raises(TokenmillError, match=message):
        load_text(tmp_path, SOURCE + text)


def test_number_with_only_one_valid_reading_is_accepted(tmp_path):
    params = load_text(
        tmp_path,
        SOURCE + "split: {validation_share: 0.050}\ndedup: {near_copy_share: 1.000}\n"
        "evaluate: {sample_mb: 1.1250}\nshard: {max_tokens: 500_000}\nembed: {phrase: 1.000}",
    )
    assert (params.split.validation_share, params.dedup.near_copy_share) == (0.05, 1)
    assert (params.evaluate.sample_mb, params.shard.max_tokens) == (1.125, 500_000)
    assert params.embed.phrase == "1.000"


def test_user_keys_belong_under_user_or_in_overrides(tmp_path):
    overrides = {"myflag": 1, "seed": 2, "user": {"b": "2"}}
    params = load_text(tmp_path, SOURCE + "user: {a: [1.125, no]}", overrides)
    assert params.user == {"a": [1.125, "no"], "b": "2"}
    with pytest.raises(TokenmillError, match=r"myflag: unknown key.*under `user:`"):
        load_text(tmp_path, SOURCE + "myflag: 1")


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("tokenisers", {}, "tokenisers: .*did you mean 'tokenizers'"),
        ("tokenizers.main.vocabsize", 9, "tokenizers.main.vocabsize: .*did you mean 'vocab_size'"),
        ("tokenizers.main.model", "bytebpe", "tokenizers.main.model: .*did you mean 'byte-bpe'"),
        ("tokenizers.main.vocab_size", "many", "vocab_size: 'many' .*integer"),
        ("tokenizers.main.vocab_size", 10.5, "vocab_size: 10.5 .*integer"),
        ("tokenizers.main.weights", {"book": 2}, "weights: .*did you mean 'books'"),
        ("tokenizers.gpt2.vocab_size", 9, "tokenizers.gpt2.vocab_size"),
        ("sources.books.weight", -1, "sources.books.weight: .*smallest valid is 0"),
        ("shard.max_tokens", 0, "shard.max_tokens: .*smallest valid is 1"),
        ("shard.max_tokens", True, "shard.max_tokens: .*expected a number"),
        ("shard.tokenizer", "mian", "shard.tokenizer: .*did you mean 'main'"),
        ("evaluate.baseline", "gpt-2", "evaluate.baseline: .*did you mean 'gpt2'"),
        ("sources.books.kind", "gutenburg", "books.kind: .*did you mean 'gutenberg'"),
        ("sources.books.path", "x", "books.path: .*did you mean 'paths'"),
        ("sources.books.paths", [], "books.*at least one"),
        ("sources.more", {"paths": "x"}, "more.kind: missing"),
        ("sources.a/b", {"kind": "text"}, "a/b: a name is"),
        ("embed.device", "cude", "embed.device: .*did you mean 'cuda'"),
        ("evaluate.encoding", "latin-0.5", "evaluate.encoding: .*not a text encoding"),
        ("sources.wikipedia.slice_mb", 0, "slice_mb: 0.0 is too small"),
        ("dedup", 3, "dedup: expected keys and values"),
    ],
)
def test_wrong_key_or_value_is_named_with_the_nearest_valid_one(key, value, message):
    with pytest.raises(TokenmillError, match=f"params.yaml: .*{message}"):
        load_params(nest_value(key, value), PARAMS)


def test_overrides_from_the_command_line_arrive_as_text():
    params = load_params({"shard": {"max_tokens": "7"}, "embed": {"compile": "false"}}, PARAMS)
    assert (params.shard.max_tokens, params.embed.compile) == (7, False)
    assert "books" not in load_params({"sources": {"books": "null"}}, PARAMS).sources


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "p.yaml").write_text(PARAMS.read_text(), encoding, newline="\r\n")
    assert load_params(path=tmp_path / "p.yaml") == load_params(path=PARAMS)


def test_omitted_settings_have_defaults_and_no_is_a_language(tmp_path):
    (tmp_path / "p.yaml").write_text(
        "sources: {a: {kind: text, paths: a.txt}}\ntokenizers: {main: {}}\nfilter: {languages: no}"
    )
    params = load_params(path=tmp_path / "p.yaml")
    assert (params.filter.languages, params.sources["a"].paths) == (("no",), ("a.txt",))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"a: 1\na: 2", "duplicate key"),
        (b"a: [", "line 1"),
        (b"a: ni\xf1o", "UTF-8"),
        (b"", "sources"),
    ],
)
def test_broken_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "p.yaml").write_bytes(text)
    with pytest.raises(TokenmillError, match=f"(?s)p.yaml: .*{cause}"):
        load_params(path=tmp_path / "p.yaml")


@pytest.mark.parametrize("driver", ["snakemake", "dvc repro", "tokenmill run"])
def test_each_driver_refuses_before_any_work(fresh, tmp_path, driver):
    project = fresh.copy(tmp_path / "project")
    project.set_param("embed.dimension", 64)
    output = project.run_shell(driver, fails=True)
    assert "embed.dimension: the key 'dimension' is not valid; did you mean 'dimensions'" in output
    assert "Traceback" not in output
    assert not (project / "data").exists()


def test_missing_device_or_stage_is_refused_before_any_work(fresh, tmp_path):
    project = fresh.copy(tmp_path / "project")
    project.set_param("embed.device", "cuda:99")
    assert "embed.device: cuda:99 is not available" in project.run_shell(
        "tokenmill run", fails=True
    )
    assert "did you mean 'shard'" in project.run_shell("tokenmill run shards", fails=True)
    assert not (project / "data").exists()
