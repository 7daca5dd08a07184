import re
from collections import Counter
from dataclasses import replace

import pytest
from support import ROOT

from tokenmill.dataset.manifest import SourceInfo
from tokenmill.documents.stats import Counts
from tokenmill.report.data import load_report_data
from tokenmill.report.warnings import collect_warnings


@pytest.fixture
def report_data(web_run):
    return load_report_data(web_run.report_inputs)


def test_page_lists_warnings(pipeline_run):
    warnings = pipeline_run.read_text("<aside>(.*)</aside>")
    assert re.search("“cartas” lost [56].% of its text", warnings)
    assert f"3 times in “cartas”, and gave no text: {pipeline_run.markup} (3)" in warnings
    assert "50% of the sources. The source “vacía” gave no text" in warnings
    assert "Raro" not in warnings
    assert "“gpt2” is unavailable (no network)" in warnings
    assert "of the 50,000 entries requested for “main”" in warnings
    assert re.search("“main” contains boilerplate or markup: .*nbsp", warnings)
    assert re.search(r"words in the vocabulary of “main” come from text in English: \w+,", warnings)


def test_each_warning_has_a_size_a_setting_and_a_link(pipeline_run):
    page = (pipeline_run.root / "results/report.html").read_text()
    items = re.findall("<li>(.*?)</li>", re.search("<aside>.*</aside>", page, re.S)[0], re.S)
    pattern = r'<b>\S+% of .*<code>\w+\.[\w.-]+</code>.*<a href="#'
    assert len(items) > 5
    assert [item for item in items if not re.match(pattern, item, re.S)] == []


def test_warnings_are_sorted_by_size(web_run, report_data):
    corpus = report_data.corpus
    corpus.notes_by_source["site_03"]["missing_templates"] = Counter(Ficha=500)
    corpus.stages["extract"].sources["site_04"].kept = Counts(1, 0, 10**7)
    corpus.stages["filter"].sources["site_04"].dropped["quality_list"] = Counts(1, 0, 9 * 10**6)
    loss, skipped, templates = collect_warnings(
        report_data, web_run.provenance, {}, {"site_05": {".pdf": 5}}
    )
    assert (loss.source, loss.reason) == ("site_04", "quality_list")
    assert "filter.min_quality" in loss.advice
    assert skipped.fraction == 5 / 25
    assert templates.fraction < 0.002
    assert "sources.site_03.templates" in templates.advice


@pytest.mark.parametrize(("passes", "warning_count"), [(4, 0), (5, 1)])
def test_many_passes_get_a_warning(web_run, report_data, passes, warning_count):
    report_data.corpus.shards["train"].sources["site_00"] = SourceInfo(1, 100 * passes, 100)
    warnings = collect_warnings(report_data, web_run.provenance, {}, {})
    assert [each.advice for each in warnings] == ["Lower `sources.site_00.weight`."] * warning_count


def test_lossy_shard_tokenizer_gets_a_warning(pipeline_run):
    report_data = load_report_data(replace(pipeline_run.report_inputs, shard_tokenizer="words"))
    warnings = collect_warnings(report_data, pipeline_run.provenance, {}, {})
    assert [each for each in warnings if "“words”, whose tokens do not decode" in each.message]


def test_named_settings_exist():
    """Each `section.key` in the report's source is in the generated reference."""
    paths = [path for path in (ROOT / "src/tokenmill/report").rglob("*.*") if path.suffix != ".pyc"]
    pattern = r'(?:`|"|<code>)(?:sources|filter|dedup|decontaminate|split|shard|tokenizers|proxy)'
    pattern += r'(?:\.NAME|\.\{[\w()]+\})?\.(\w+)(?:`|"|</code>)'
    keys = {key for path in paths for key in re.findall(pattern, path.read_text())} - {
        "html",
        "lock",
    }
    reference = (ROOT / "docs/parameters.md").read_text()
    assert len(keys) > 15
    assert [key for key in keys if not re.search(rf"[`.]{key}`", reference)] == []
