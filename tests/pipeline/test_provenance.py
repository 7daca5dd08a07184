"""What the report and the dataset card may publish about a run."""

import pytest

from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.report_inputs import get_card_inputs, get_report_inputs
from tokenmill.pipeline.stamps import hash_raw_inputs
from tokenmill.report.jinja_filters import format_yaml


@pytest.fixture(autouse=True)
def _enter_project(tmp_path, monkeypatch):
    create_project(tmp_path)
    monkeypatch.chdir(tmp_path)


def test_paths_and_urls_are_not_published(tmp_path):
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/other.json").write_text("{}")
    overrides = {
        "fetch": {"contact": "secret@example.org"},
        "user": {"token": "secret"},
        "sources": {"notes": {"download": {"urls": ["http://127.0.0.1/a.txt?key=secret"]}}},
        "tokenizers": {"gpt2": {"pretrained": str(tmp_path / "secret/other.json")}},
    }
    _, provenance = get_report_inputs(JobTable(load_params(overrides)))
    settings = format_yaml(provenance.settings)
    assert "vocab_size: 50000" in settings
    assert "secret" not in settings
    assert "workflow/sample" not in settings


def test_published_settings_give_the_same_keys(tmp_path):
    """This holds for any params.yaml of the new project, and any location of the raw files."""

    def list_keys(table):
        return [(job.key, hash_raw_inputs(job)) for job in table.jobs.values()]

    (tmp_path / "other.json").write_text("{}")
    notes = "workflow/sample/text"
    overrides = {
        "tokenizers": {
            "gpt2": {"pretrained": "other.json"},
            "main": {"files": notes, "field": "b"},
        },
        "sources": {"wikipedia": {"slice_mb": 0.01}},
        "evaluate": {"files": notes, "parallel": "workflow/sample/books", "encoding": "cp1252"},
    }
    table = JobTable(load_params(overrides))
    _, provenance = get_report_inputs(table)
    raw_inputs = [raw_input for job in table.jobs.values() for raw_input in job.raw_inputs]
    paths = {sha256: file.path for raw in raw_inputs for file, sha256 in raw.hash_files().items()}
    for file in provenance.files:
        copy = tmp_path / "raw" / file.source / file.origin
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(paths[file.sha256].read_bytes())
    (tmp_path / "params.yaml").write_text(format_yaml(provenance.settings))
    assert list_keys(JobTable(load_params())) == list_keys(table)


def test_card_provenance_does_not_depend_on_slices():
    overrides = ({"sources": {"wikipedia": {"slice_mb": size}}} for size in (0.01, 1000))
    sliced, unsliced = (
        get_card_inputs(JobTable(load_params(override)))[1] for override in overrides
    )
    assert sliced == unsliced
