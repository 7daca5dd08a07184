"""Third-party packages print no SyntaxWarning when Python compiles them on import."""

import os
import subprocess
import sys

import pytest

DUMP = (
    "<mediawiki><siteinfo><dbname>enwiki</dbname></siteinfo><page><title>Mill</title><ns>0</ns>"
    "<revision><text>A mill grinds grain.</text></revision></page></mediawiki>"
)


def run_without_bytecode(directory, *arguments):
    """Run Python with an empty bytecode cache in `directory`, and return its stderr."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(directory / "bytecode")}
    completed = subprocess.run(
        [sys.executable, "-B", *arguments],
        cwd=directory,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert completed.returncode == 0, completed.stderr
    return completed.stderr


def test_mwxml_still_needs_the_warning_filter(tmp_path):
    assert "SyntaxWarning" in run_without_bytecode(tmp_path, "-c", "import mwxml")


@pytest.mark.slow
def test_wikipedia_extraction_prints_no_warning(tmp_path):
    (tmp_path / "dump.xml").write_text(DUMP)
    arguments = ["-m", "tokenmill", "extract", "wikipedia", "dump.xml", "-o", "documents"]
    assert "Warning" not in run_without_bytecode(tmp_path, *arguments)


@pytest.mark.parametrize("driver", ["snakemake", "dvc"])
@pytest.mark.slow
def test_workflow_driver_prints_no_warning(tmp_path, driver):
    (tmp_path / "Snakefile").write_text('rule all:\n    resources: mem="1GB"\n    shell: "true"\n')
    arguments = {"snakemake": ["--cores", "1"], "dvc": ["--help"]}[driver]
    assert "Warning" not in run_without_bytecode(tmp_path, "-m", driver, *arguments)
