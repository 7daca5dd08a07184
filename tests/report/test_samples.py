"""The samples of dropped and kept text, and the profile of the quality score."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest
from click.testing import CliRunner
from prose import SpanishGenerator
from support import ROOT, load_documents, write_documents

from tokenmill.cli import app
from tokenmill.corpus.dedup.rules import REASONS
from tokenmill.corpus.filter.quality.model import FEATURES_BY_REASON
from tokenmill.documents.reader import read_drops
from tokenmill.documents.schema import Document, Drop
from tokenmill.documents.writer import PartWriter
from tokenmill.report.drop_examples import collect_drop_examples, find_context, find_survivors
from tokenmill.report.privacy import mask_drop, mask_note_names
from tokenmill.report.quality import profile_quality
from tokenmill.report.reasons import get_reason
from tokenmill.report.sampling import SAMPLE_SIZE, sample_drops, sample_kept_text


def make_drop(text, size=None, reason="near_copy", is_whole=False, **fields):
    size = len(text.encode()) if size is None else size
    return Drop("s:1", "s", "a.txt", "", reason, is_whole, size, text[:300], None)._replace(
        **fields
    )


def join_spans(spans):
    return "".join(text for text, _ in spans)


@pytest.mark.slow
def test_drops_are_drawn_in_proportion_to_bytes_with_every_reason(tmp_path):
    sizes = [("small", 10)] * 9000 + [("medium", 90)] * 3000 + [("huge", 10**9), ("empty", 0)]
    for index in range(3):
        with PartWriter(tmp_path, index) as writer:
            writer.record_drops([make_drop("", size, reason) for reason, size in sizes[index::3]])
    reasons = [drop.reason for *_, drop in sample_drops({"dedup": [tmp_path]})]
    assert (reasons[0], reasons[-1], len(reasons)) == ("huge", "empty", SAMPLE_SIZE + 1)
    assert reasons.count("medium") / SAMPLE_SIZE == pytest.approx(0.75, abs=0.08)


@pytest.mark.slow
def test_kept_text_is_drawn_in_proportion_to_bytes_with_every_source(tmp_path):
    generator = SpanishGenerator()
    texts = [generator.make_text(900), *(generator.make_text(3) for _ in range(100)), "Ñandú."]
    sources = ["large"] * 101 + ["tiny"]
    documents = [Document(str(i), sources[i], "", "", text) for i, text in enumerate(texts)]
    sizes = {"large": sum(map(len, texts)), "tiny": 8, "emptied": 0}
    *sample, last = sample_kept_text(write_documents(tmp_path / "kept", documents), sizes)
    assert (last.document.text, last.bytes, last.is_start, last.is_end) == ("Ñandú.", 8, True, True)
    assert all(excerpt.document.text in texts[int(excerpt.document.id)] for excerpt in sample)
    long_count = sum(excerpt.document.id == "0" for excerpt in sample)
    assert long_count / len(sample) == pytest.approx(0.75, abs=0.08)


@pytest.mark.parametrize("separator_bytes", [0, 2, 4])
@pytest.mark.slow
def test_context_surrounds_a_long_passage(separator_bytes):
    passage = SpanishGenerator().make_text(3)
    drop = make_drop(passage, len(passage.encode()) + separator_bytes)
    context = find_context(drop, f"Antes.\n\n{passage}\n\nDespués.")
    assert [*map(str.strip, context)] == ["Antes.", "Después."]


@pytest.mark.slow
def test_passage_that_is_not_unique_has_no_context():
    assert find_context(make_drop("[p. 5]"), "Uno [p. 5] dos") == ("Uno ", " dos")
    assert find_context(make_drop("5"), "5 y 5") == find_context(make_drop("6"), "5") == ("", "")


@pytest.mark.slow
def test_sample_has_its_size_definition_language_and_context(web_run):
    text = web_run.read_text('<article data-source="site_01" data-reason[^>]*>(.*?)</article>')
    assert re.match(r"other_language: a passage of 35\d B from site_01 Text that is not in", text)
    assert re.search(r"Detected: English\. .* Fin del prólogo\. The office .*… Ya en casa\.", text)
    assert "marked words differ" in web_run.read_section("samples")


@pytest.mark.slow
def test_context_with_personal_data_is_withheld(web_run):
    [drop] = read_drops(web_run.root / "filtered/site_02")
    for masked_sources, expected in (({}, True), ({"site_02": ("es",)}, False)):
        examples = collect_drop_examples(web_run.report_inputs, masked_sources)
        [context] = (example.context for example in examples if example.drop == drop)
        assert ("ana@uva.es" in context.before) == expected
    assert "uva.es" not in (web_run.root / "results/report.html").read_text()
    assert "1 item of personal data" in web_run.read_section("cleaning")


@pytest.mark.slow
def test_extraction_records_of_a_masked_source_are_masked():
    drop = make_drop("Producido por ana@uva", id="b:ana@uva.es", title="De ana@uva.es")
    notes = {"empty_books": Counter({"de ana@uva.es .txt": 1})}
    mask_note_names(notes, ("es",))
    assert "uva" not in f"{mask_drop(drop, ('es',))} {notes}"
    assert notes["empty_books"].total() == 1


@pytest.mark.slow
def test_every_duplicate_of_a_run_has_its_survivor(pipeline_run):
    drops = list(read_drops(pipeline_run.root / "dedup"))
    survivors = find_survivors(drops, pipeline_run.report_inputs.dataset)
    assert list(survivors) == list(dict.fromkeys(drops))
    assert all(survivor.is_verbatim or survivor.kept for survivor in survivors.values())


@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.slow
def test_survivor_is_read_at_the_recorded_offset(pipeline_run, tmp_path, is_whole):
    """The kept document has an earlier passage with the same first words."""
    passage, other_text = SpanishGenerator(3).make_text(12), SpanishGenerator(4).make_text(1)
    earlier_text = f"{passage[:60]} {other_text}\n\n"
    copy_text = f"{SpanishGenerator(5).make_text(1)}\n\n" * is_whole + passage
    filtered = write_documents(tmp_path / "filtered", [copy_text])
    kept = write_documents(tmp_path / "kept", [earlier_text + passage.upper()], source="other")
    location = {"duplicate_of": "other:0", "duplicate_offset": len(earlier_text)}
    drop = make_drop(copy_text, is_whole=is_whole, id="test:0", **location)
    dataset = replace(pipeline_run.report_inputs.dataset, filtered=[filtered], deduplicated=kept)
    survivor = find_survivors([drop], dataset)[drop]
    assert len(join_spans(survivor.kept)) > 250
    assert join_spans(survivor.kept)[:250] in join_spans(survivor.dropped).upper()


@pytest.mark.slow
def test_quality_profile_matches_the_scores(web_run):
    filtered = web_run.report_inputs.dataset.filtered
    kept = sorted(document.quality for document in load_documents(web_run.root / "filtered"))
    [profile] = profile_quality(filtered, web_run.provenance)
    [drop] = profile.dropped
    assert drop.quality < profile.threshold == 0.4
    assert [excerpt.document.quality for excerpt in profile.kept] == kept[:3]
    assert profile.document_count == len(kept) + 1
    assert profile.counts_below[0.6] == 1 + sum(score < 0.6 for score in kept)
    text = web_run.read_section("cleaning")
    assert f"of {len(kept) + 1} documents score under 0.4" in text
    assert f"Score: {drop.quality:.3f}" in text


@pytest.mark.slow
def test_source_with_its_own_threshold_has_its_own_profile(web_run):
    settings = web_run.provenance.settings | {
        "sources": {"site_07": {"filter": {"min_quality": 0}}}
    }
    provenance = replace(web_run.provenance, settings=settings)
    profiles = profile_quality(web_run.report_inputs.dataset.filtered, provenance)
    assert [(each.threshold, len(each.sources)) for each in profiles] == [(0, 1), (0.4, 19)]


@pytest.mark.slow
def test_every_documented_reason_has_a_definition():
    pages = "".join(
        (ROOT / f"docs/{name}.md").read_text() for name in ("books", "wikipedia", "web")
    )
    tables = re.findall(r"^\| (?:Drop r|R)eason \|.*?\n\n", pages, re.M | re.S)
    names = set(re.findall(r"^\| `(\w+)`", "".join(tables), re.M))
    reasons = [("filter" if name in FEATURES_BY_REASON else "extract", name) for name in names]
    reasons += [("dedup", name) for name in REASONS]
    assert len(reasons) > 20
    assert [reason for reason in reasons if "plugin" in get_reason(*reason).definition] == []


@pytest.mark.slow
def test_named_command_prints_every_drop(tmp_path, web_run, monkeypatch):
    (directory := tmp_path / "data/filtered").mkdir(parents=True)
    with PartWriter(directory, 0) as writer:
        writer.record_drops([make_drop(str(index)) for index in range(30)])
    writer.stats.save(directory)
    monkeypatch.chdir(tmp_path)
    arguments = re.search(r"tokenmill ([\w -]+) prints every drop", web_run.read_text())[1]
    lines = CliRunner().invoke(app, arguments).output.splitlines()
    assert [json.loads(line)["text"] for line in lines] == [*map(str, range(30))]
