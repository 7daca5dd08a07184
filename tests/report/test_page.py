import csv
import hashlib
import json
import random
import re
from collections import Counter
from dataclasses import replace

import pytest
from ruamel.yaml import YAML
from support import ROOT, load_documents, read_file_tree, write_documents

from tokenmill.dataset.manifest import Manifest
from tokenmill.documents.stats import Counts
from tokenmill.proxy.ranking import summarize_seeds
from tokenmill.report import page, shard_stats
from tokenmill.report.build import build_report, list_inputs
from tokenmill.report.charts import draw_line_chart
from tokenmill.report.data import load_report_data
from tokenmill.report.figures import draw_charts
from tokenmill.report.inputs import RawFile
from tokenmill.report.jinja_filters import format_percent, format_share
from tokenmill.report.playground import pack_tokenizers
from tokenmill.report.vocabulary_analysis import analyze_vocabulary
from tokenmill.report.word_frequencies import WordFrequencies, count_word_frequencies
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.evaluate import evaluate_tokenizers
from tokenmill.tokenizer.settings import EvaluateSettings, TrainSettings
from tokenmill.tokenizer.train import train_tokenizer
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.tokenizer.word_counts import count_words
from tokenmill.utils.atomic import write_json
from tokenmill.utils.formatting import format_bytes


def test_page_counts_repairs_and_masking_by_kind(pipeline_run):
    text = pipeline_run.read_text()
    assert "Repaired by the filter 1,202 changes mojibake 1,200 entity 2" in text
    assert "Masked by the filter 1 change email 1" in text


def test_metrics_match_the_stage_outputs(pipeline_run):
    metrics = json.loads((pipeline_run.root / "results/metrics.json").read_text())
    filtered, kept = (
        load_documents(pipeline_run.root / "filtered"),
        load_documents(pipeline_run.root / "dedup"),
    )
    dedup = metrics["corpus"]["dedup"]
    assert (dedup["read_documents"], dedup["kept_documents"]) == (len(filtered), len(kept))
    assert dedup["read_bytes"] == sum(len(document.text.encode()) for document in filtered)
    assert (
        metrics["shards"]["train"]["tokens"]
        == Manifest.load(pipeline_run.root / "shards/train").token_count
    )
    assert metrics["tokenizers"]["gpt2"] == {"available": False}
    measured = json.loads(pipeline_run.report_inputs.evaluation.read_text())["tokenizers"]["main"][
        "overall"
    ]
    assert metrics["tokenizers"]["main"]["bytes_per_token"] == measured["bytes_per_token"]
    assert metrics["embedding"]["device"].endswith("(cpu)")

    page = pipeline_run.read_text()
    assert f"{len(kept)} documents" in page
    assert f"{metrics['shards']['train']['tokens']:,} training tokens" in page
    assert f"{measured['bytes_per_token']:.2f} bytes per token" in page
    assert "on the CPU" in page
    assert "dedup 5.0 s Peak memory of its largest job dedup 123.4 MB Provenance" in page


def test_plot_files_have_the_columns_in_dvc_yaml(pipeline_run):
    for entry in YAML(typ="safe").load(ROOT / "dvc.yaml")["plots"]:
        [(path, plot)] = entry.items()
        actual = list(csv.DictReader((pipeline_run.root / path).read_text().splitlines()))
        assert actual
        assert all(float(row[plot["x"]]) > 0 and row[plot["y"]] for row in actual)


def test_lossy_tokenizer_shows_its_unknown_rate_and_is_not_charted(pipeline_run):
    page = pipeline_run.read_text()
    assert re.search(r"5 \(1.00×, \d+.0% unknown\)", page)
    assert "of them unique" in page
    assert "words" not in pipeline_run.read_text('label="Bytes per token">(.*?)</svg>')


def test_report_handles_minimal_inputs(pipeline_run, tmp_path):
    """The run has no validation text, probes, usage records or trained tokenizer."""
    (tmp_path / "imported").mkdir()
    imported_path = tmp_path / "imported/tokenizer.json"
    imported_path.write_bytes((pipeline_run.root / "main/tokenizer.json").read_bytes())
    empty_directory, evaluation = (
        write_documents(tmp_path / "none", []),
        tmp_path / "evaluation.json",
    )
    evaluate_tokenizers(
        {"imported": imported_path}, empty_directory, evaluation, EvaluateSettings(probes=())
    )
    report_inputs = replace(
        pipeline_run.report_inputs,
        tokenizers={"imported": imported_path.parent},
        shard_tokenizer="imported",
        evaluation=evaluation,
        extractions={},
        usage={},
    )
    build_report(report_inputs, replace(pipeline_run.provenance, files=[]), tmp_path)
    assert "imported existing" in pipeline_run.read_text(directory=tmp_path)
    assert "no validation text" in pipeline_run.read_text(directory=tmp_path)


def test_lengths_count_each_document_and_token_once(pipeline_run):
    shards = pipeline_run.report_inputs.dataset.shards.values()
    [lengths] = shard_stats.compute_document_lengths(shards).values()
    assert len(lengths) == len(load_documents(pipeline_run.root / "dedup"))
    assert sum(Manifest.load(directory).document_count for directory in shards) > len(lengths)
    assert lengths.sum() == sum(Manifest.load(directory).token_count for directory in shards)


@pytest.mark.parametrize(
    ("languages", "foreign"), [(["es"], True), (["ltg"], True), (["es", "en"], False)]
)
def test_only_non_target_languages_are_foreign(pipeline_run, languages, foreign):
    actual = count_word_frequencies(pipeline_run.root / "split/train", languages, 1).foreign
    assert ("en" in actual) == foreign
    assert "es" not in actual


def test_analysis_finds_suffixes_and_traces_merges(tmp_path):
    rng = random.Random(0)
    stems = ["".join(rng.choices("bdfglprs", k=4)) for _ in range(200)]
    words = [stem + suffix for stem in stems for suffix in ("ción", "mente")]
    settings = TrainSettings(vocab_size=275)
    train_tokenizer([write_documents(tmp_path / "in", words)], tmp_path / "t.json", settings)
    encoder = Encoder(tmp_path / "t.json")
    vocabulary = analyze_vocabulary(
        encoder, WordFrequencies(0, Counter(words), {}), encoder.encode("ción").tolist()
    )
    assert {suffix.text for suffix in vocabulary.suffixes[:2]} == {"ción", "mente"}
    assert vocabulary.suffixes[0].word_count == len(set(stems))
    assert [token.text for token in vocabulary.steps[0].tokens] == [*"ci", r"\xc3", r"\xb3", "n"]
    assert [len(step.tokens) for step in vocabulary.steps] == [5, 4, 3, 2, 1]
    assert not vocabulary.boilerplate


def test_playground_omits_tokenizers_beyond_the_size_limit(pipeline_run, tmp_path, monkeypatch):
    max_bytes = (pipeline_run.root / "results/report.html").stat().st_size - 4000
    monkeypatch.setattr(page, "MAX_PAGE_BYTES", max_bytes)
    build_report(pipeline_run.report_inputs, pipeline_run.provenance, tmp_path)
    assert (tmp_path / "report.html").stat().st_size < max_bytes + 2000
    assert (
        re.findall("“(\\w+)” does not fit", pipeline_run.read_text(directory=tmp_path))[0] != "main"
    )


def test_small_sources_share_a_series(pipeline_run):
    report_data = load_report_data(pipeline_run.report_inputs)
    names = [f"a_long_name_of_source_{index}" for index in range(30)]
    for index, name in enumerate(names):
        report_data.corpus.stages["extract"].sources[name].kept = Counts(1, 0, 100 + index)
    legend = re.findall(">([^<]*)</text>", draw_charts(report_data, {}, {})["kept"])[8:]
    assert sorted(legend) == [
        "(others)",
        *(f"a_long_na…ource_{n}" for n in range(26, 30)),
        "cartas",
    ]


def test_share_is_zero_only_for_an_empty_part():
    actual = [format_share(part, 1e6) for part in (0, 1, 400, 990, 23_000, 870_000, 999_999)]
    assert actual == ["0%", "<0.01%", "0.04%", "0.1%", "2.3%", "87%", "99%"]


def test_percentage_is_never_rounded_up_to_100():
    assert [format_percent(fraction, 0) for fraction in (0.998, 1, 1.5)] == ["99%", "100%", "150%"]


def test_each_ideograph_counts_as_a_word(tmp_path):
    text = "天天向上，好 ISBN書"
    assert count_words(Counter(text.split())) == Counter([*"天天向上好書", "ISBN"])
    documents = write_documents(tmp_path / "in", ["天，" * 9])
    train_tokenizer([documents], tmp_path / "t.json", TrainSettings())
    result = evaluate_tokenizers(
        {"t": tmp_path / "t.json"}, documents, tmp_path / "e.json", EvaluateSettings()
    )
    assert result["tokenizers"]["t"]["overall"]["whole_words"] == 1


@pytest.mark.parametrize(
    ("text", "flagged"),
    [("Gutenberg did proofreading for a transcriber", False), ("THE GUTENBERG eBook", True)],
)
def test_ordinary_words_alone_are_not_boilerplate(tmp_path, text, flagged):
    documents = write_documents(tmp_path / "in", [text] * 2)
    train_tokenizer([documents], tmp_path / "t.json", TrainSettings())
    analysis = analyze_vocabulary(
        Encoder(tmp_path / "t.json"), WordFrequencies(0, Counter(), {}), []
    )
    assert bool(analysis.boilerplate) == flagged


def test_common_languages_are_targets_if_none_is_configured(tmp_path):
    english = (
        "The people who would have written this letter were always at home with their friends."
    )
    spanish = "La gente que habría escrito esta carta estaba siempre en casa con sus amigos."
    for repeat_count, foreign in ((3, []), (30, ["en"])):
        documents = write_documents(
            tmp_path / str(repeat_count), [english, *[spanish] * repeat_count]
        )
        assert list(count_word_frequencies(documents, [], 1).foreign) == foreign


def test_first_screen_identifies_the_run_its_input_and_its_tokenizer(pipeline_run, web_run):
    assert re.search(
        r"tokenmill run \w{8}, finished 2027-01-02 03:04 UTC", pipeline_run.read_text()
    )
    size = format_bytes(sum(file.bytes for file in web_run.provenance.files))
    summary = web_run.read_section("summary")
    assert summary.startswith(f"{size} in 20 input files gave")
    assert f"input files, as stored {size} after extract" in summary
    assert "bytes per token with “main”" in summary


def test_each_section_opens_with_a_ratio(web_run):
    page = (web_run.root / "results/report.html").read_text()
    leads = re.findall(r'<section id="\w+">\s*(?:<h2>\w+</h2>\s*)?<p[^>]*>(.*?)</p>', page, re.S)
    assert len(leads) == page.count("<section") == 8
    assert [lead for lead in leads if not re.search(r"<b>.*(%|×|\d of)", lead, re.S)] == []


def test_tokenizers_section_names_the_winner_and_explains_its_figures(web_run):
    evaluations = json.loads(web_run.report_inputs.evaluation.read_text())["tokenizers"]
    margin = (
        1 - evaluations["larger"]["overall"]["tokens"] / evaluations["main"]["overall"]["tokens"]
    )
    text = web_run.read_section("tokenizers")
    assert f"“larger” needs the fewest tokens: {margin:.0%} fewer than “main”." in text
    assert "Whole words: the words" in text
    assert "Unused entries: those" in text
    assert "how many more (+) or fewer (-) that is than with “main”" in text
    size = format_bytes(evaluations["main"]["sources"]["site_05"]["bytes"])
    assert f"site_05 {size} small sample" in text
    assert re.search(r"in a sample of .*? The sample has [\d,]+ words", web_run.read_text())


def test_extended_tokenizer_is_compared_with_its_base(pipeline_run):
    evaluation = json.loads(pipeline_run.report_inputs.evaluation.read_text())["tokenizers"]
    change = -evaluation["llama3"]["overall"]["base_change"]
    pattern = r"“llama3” against the tokenizer that it extends It adds .*? needs (\d+%) fewer"
    assert re.search(pattern, pipeline_run.read_text())[1] == f"{change:.0%}"


def test_coinciding_curves_differ_in_dashes_and_markers():
    points = dict.fromkeys("abc", ((1000, 2.0), (2000, 3.0)))
    chart = draw_line_chart("Curves", points, [*points], "entries")
    assert len(set(re.findall("stroke-dasharray: ([^;]*)", chart))) == 2
    assert len(set(re.findall('<path id="m[^>]*? d="([^"]*)"', chart))) == 3


def test_provenance_has_the_installation_and_the_hash_of_an_imported_tokenizer(pipeline_run):
    text = pipeline_run.read_section("provenance")
    imported = pipeline_run.report_inputs.tokenizers["imported"] / "tokenizer.json"
    assert f"git checkout {'c0ffee' * 6} uv venv --python 3.14.1" in text
    assert f"imported, imported: {hashlib.sha256(imported.read_bytes()).hexdigest()}" in text


def test_listing_limit_is_shared_by_need():
    assert page.divide_limit({"books": 584, "wiki": 1, "web": 1}, 1000)["books"] == 584
    assert page.divide_limit({"a": 900, "b": 2, "c": 900}, 1000) == {"a": 499, "b": 2, "c": 499}


def test_large_page_has_fewer_samples_and_names_the_whole_listing(web_run, tmp_path, monkeypatch):
    monkeypatch.setattr(page, "MAX_TEXT_BYTES", max_bytes := 260_000)
    files = [RawFile("site_00", f"{index}.txt", 1, "ab" * 32) for index in range(1200)]
    provenance = replace(web_run.provenance, files=files)
    build_report(web_run.report_inputs, provenance, tmp_path, worker_count=1)
    assert (tmp_path / "report.html").stat().st_size < max_bytes + 10_000
    text = web_run.read_text(directory=tmp_path)
    assert 0 < text.count("kept: in") < web_run.read_text().count("kept: in")
    assert "first 1,000 lines; tokenmill report --list-inputs site_00 prints all 1,200" in text
    listing = list_inputs(web_run.report_inputs, provenance, "site_00")
    assert listing.count("\n") == 1200
    assert hashlib.sha256(listing.encode()).hexdigest() in text


def test_same_inputs_give_the_same_page(web_run, tmp_path):
    build_report(web_run.report_inputs, web_run.provenance, tmp_path, worker_count=2)
    assert read_file_tree(tmp_path) == read_file_tree(web_run.root / "results")


@pytest.mark.parametrize(
    "changes",
    [{"type": "WordPiece"}, {"continuing_subword_prefix": "##"}, {"end_of_word_suffix": "</w>"}],
)
def test_playground_omits_a_model_that_it_cannot_reproduce(web_run, changes):
    vocabulary = Vocabulary(web_run.root / "main")
    assert pack_tokenizers({"main": vocabulary}, 10**6)
    vocabulary.spec["model"] |= changes
    assert not pack_tokenizers({"main": vocabulary}, 10**6)


def test_bits_per_byte_lead_the_tokenizers_section(web_run, tmp_path):
    """The result is a fixture, not a measurement."""
    tokenizers = [
        summarize_seeds([bits, bits + 1], 100)
        | {"name": name, "tied_with": [], "parameters": 1e6, "flops": 1e12, "files": {}}
        | {"sources": {"site_00": summarize_seeds([bits], 100)}}
        for name, bits in (("larger", 250), ("main", 200))
    ]
    budget = dict.fromkeys(["seeds", "layers", "width", "train_bytes", "context_bytes"], 2)
    device = {"name": "Fixture", "type": "cpu"}
    result = {"device": device, "budget": budget, "tokenizers": tokenizers, "excluded": []}
    write_json(tmp_path / "proxy.json", result)
    report_inputs = replace(web_run.report_inputs, proxy=tmp_path / "proxy.json")
    build_report(report_inputs, web_run.provenance, tmp_path, worker_count=1)
    text = web_run.read_text(directory=tmp_path)
    assert "Tokenizers By bits per byte: main needs 20.0% fewer bits per byte than larger" in text
    assert "site_00 100 B small sample 2.0000" in text
