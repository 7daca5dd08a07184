import os
import platform
import subprocess

from support import ROOT

from tokenmill.pipeline.job_table import JobTable
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.report_inputs import get_report_inputs
from tokenmill.utils.usage import Usage


def test_run_has_the_project_name_the_code_commit_and_the_end_of_its_last_job(
    tmp_path, monkeypatch
):
    create_project(tmp_path / "novelas")
    monkeypatch.chdir(tmp_path / "novelas")
    table = JobTable(load_params())
    run = get_report_inputs(table)[0].run
    git = subprocess.run(
        ["git", "rev-parse", "--verify", "-q", "HEAD"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert run[:4] == ("novelas", platform.python_version(), None, git.stdout.strip() or None)

    for label, day in (("dedup", 1), ("split", 2), ("report", 3)):
        Usage(1, 1, 1).save(path := table.jobs[label].usage_path)
        os.utime(path, (day * 86_400, day * 86_400))
    assert get_report_inputs(table)[0].run.end_time == "1970-01-03 00:00 UTC"
