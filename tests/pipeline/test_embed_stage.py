import json


def test_disabled_benchmark_leaves_no_stale_figures(project):
    project.set_param("embed.enabled", False)
    assert project.run_jobs("tokenmill run") == {"report"}
    assert [path.name for path in (project / "data/benchmark").iterdir()] == [".stamps"]
    assert "embedding" not in json.loads((project / "results/metrics.json").read_text())
    page = (project / "results/report.html").read_text()
    assert "<code>embed.enabled</code> is false" in page
    assert "tokens/s" not in page
    output = project.run_shell("tokenmill inspect")
    assert "disabled" in output
    assert "to do" not in output
