"""Stages that run as partitioned jobs."""

import re
from pathlib import Path

import pytest

from tokenmill.corpus.dedup.settings import PHASE_NAMES
from tokenmill.pipeline import resources
from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.stages import PHASE_STAGES


@pytest.fixture
def create_table(tmp_path, monkeypatch):
    """Return a function from `scale` to the jobs of the sample with 50 MB of more text."""
    create_project(tmp_path / "project")
    monkeypatch.chdir(tmp_path / "project")
    with Path("workflow/sample/text/big.txt").open("wb") as file:
        file.truncate(50_000_000)
    return lambda scale, **options: JobTable(load_params({"scale": scale}), **options)


def test_scale_changes_the_jobs_and_their_resources_but_no_key(create_table):
    single, table = create_table({}), create_table({"partition_mb": 20, "memory_mb": 600})
    assert not single.get_members("dedup-phases")
    assert table.jobs["dedup"].key == single.jobs["dedup"].key
    jobs = table.get_members("dedup-phases")
    assert [job.name for job in jobs[2:4]] == ["sketch.3-of-3", "match.1-of-3"]
    assert {"--partition=3/3", "--phase=sketch", "--memory-mb=600"} <= set(jobs[2].arguments)
    assert resources.estimate_threads(jobs[0], table.params) == 4
    assert resources.estimate_memory_mb(jobs[0], table.params, 4) == 600


def test_cluster_node_keeps_the_partition_count_of_its_run(create_table):
    table = create_table({"partition_mb": 20}, partition_count=2)
    assert len(table.get_members("dedup-phases")) == 2 * len(PHASE_NAMES)


@pytest.mark.slow
def test_partitioned_dedup_resumes_and_equals_a_single_job(project, built):
    def run_phase_jobs(arguments):
        output = project.run_shell(f"tokenmill run {arguments}")
        return set(re.findall(r"dedup-phases\.(\S+): wrote ", output))

    work_directory = PHASE_STAGES["dedup"].directory
    project.set_param("scale.partition_mb", 2.5)
    (project / "data/deduplicated/part-00000.parquet").unlink()
    first_jobs = run_phase_jobs(f"{work_directory}/sketch.1-of-2 --notemp")
    all_jobs = {f"{phase}.{number}-of-2" for phase in PHASE_NAMES for number in (1, 2)}
    assert first_jobs == {"sketch.1-of-2"}
    assert run_phase_jobs("dedup") == all_jobs - first_jobs
    assert project.read_artifacts(["dedup"]) == built.read_artifacts(["dedup"])
    assert not (project / work_directory).exists()
    assert "Nothing to be done" in project.run_shell("tokenmill run split -n")
