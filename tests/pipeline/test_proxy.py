"""The proxy models as a job of the evaluate stage."""

import json

import pytest

from tokenmill.errors import TokenmillError
from tokenmill.pipeline import preflight
from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.project import create_project

QUICK = {"enabled": True, "device": "cpu", "seeds": 1, "train_mb": 0.02, "evaluate_mb": 0.002}


@pytest.fixture
def create_table(tmp_path, monkeypatch):
    create_project(tmp_path)
    monkeypatch.chdir(tmp_path)
    return lambda **overrides: JobTable(load_params(overrides))


def test_job_is_off_by_default_and_its_key_covers_its_settings_and_the_mix(create_table):
    assert "evaluate.proxy" not in create_table().jobs
    tables = [
        create_table(proxy=QUICK),
        create_table(proxy=QUICK | {"seeds": 2}),
        create_table(proxy=QUICK, sources={"notes": {"weight": 2}}),
        create_table(proxy=QUICK, tokenizers={"more": {"vocab_size": 300}}),
    ]
    keys = [table.jobs["evaluate.proxy"].key for table in tables]
    assert len(set(keys)) == len(keys)
    other_table = create_table(proxy=QUICK, evaluate={"probes": ["hola"]}, embed={"dimensions": 4})
    assert other_table.jobs["evaluate.proxy"].key == keys[0]


def test_missing_device_is_refused_before_any_work(create_table):
    table = create_table(proxy=QUICK | {"device": "cuda:99"})
    with pytest.raises(TokenmillError, match=r"proxy\.device: cuda:99 is not available"):
        preflight.require_device(table.jobs.values(), table.params)


def test_dvc_experiment_reports_bits_per_byte_as_a_metric(project):
    overrides = " ".join(f"-S proxy.{key}={value}" for key, value in QUICK.items())
    assert project.run_jobs(f"dvc exp run {overrides}") == {"evaluate.proxy", "evaluate", "report"}
    result = json.loads((project / "data/evaluation/proxy/proxy.json").read_bytes())
    [tokenizer] = result["tokenizers"]
    diff = json.loads(project.run_shell("dvc metrics diff --json"))["results/metrics.json"]
    assert diff["proxy.tokenizers.main.bits_per_byte"]["new"] == tokenizer["bits_per_byte"]
    assert set(tokenizer["sources"]) == {"large", "small"}
    page = (project / "results/report.html").read_text()
    assert f"<b>{tokenizer['bits_per_byte']:.4f}</b>" in page
    assert "“gpt2” is excluded: it could not be downloaded" in page

    project.set_param("proxy.enabled", False)
    assert project.run_jobs("tokenmill run evaluate") == {"evaluate"}
    assert not (project / "data/evaluation/proxy").exists()
    assert not (project / "data/set-aside").exists()
