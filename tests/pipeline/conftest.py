import json
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from ruamel.yaml import YAML
from support import ROOT, read_file_tree

from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.stages import STAGES

TIMED_STAGES = ("embed", "report")


class Project:
    """A project directory, driven by the real commands."""

    def __init__(self, directory):
        self.directory = directory
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HF_HUB_OFFLINE": "1",
            "HF_HUB_CACHE": str(directory.parent / "empty-hub-cache"),
            "DVC_SITE_CACHE_DIR": str(directory.parent / "dvc-site"),
            **dict.fromkeys(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"], "test"),
            **dict.fromkeys(["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"], "test@example.org"),
        }

    def __truediv__(self, name):
        return self.directory / name

    def start(self, command, **options):
        return subprocess.Popen(
            command,
            shell=True,
            cwd=self.directory,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )

    def run_shell(self, command, fails=False):
        process = self.start(command)
        output = process.communicate(timeout=400)[0]
        assert bool(process.returncode) == fails, output
        return output

    def run_jobs(self, command):
        """Run `command`, and return the labels of the jobs that wrote outputs."""
        # Snakemake writes a message and its newline separately, so a label can be in mid-line.
        label = rf"(?:{'|'.join([*STAGES, 'pages'])})(?:\.\S+)?"
        return set(re.findall(rf"({label}): wrote ", self.run_shell(command)))

    def set_param(self, key, value):
        yaml = YAML()
        section = values = yaml.load(self / "params.yaml")
        *parents, last = key.split(".")
        for name in parents:
            section = section[name]
        section[last] = value
        yaml.dump(values, self / "params.yaml")

    def read_artifacts(self, stages=STAGES):
        """Return the files of `stages`, except the stages whose outputs contain timings."""
        return {
            name: read_file_tree(self / STAGES[name].directory)
            for name in stages
            if name not in TIMED_STAGES
        }

    def copy(self, directory):
        shutil.copytree(self.directory, directory, symlinks=True)
        return Project(directory)


def generate_records(seed, documents):
    """Return JSON Lines of random words from the sample, 8 KB per document, with no repeats."""
    sample = (ROOT / "workflow/sample/text/notas.jsonl").read_text()
    words = re.findall(
        r"\b[a-záéíóúñ]+\b", " ".join(map(str, map(json.loads, sample.splitlines())))
    )
    rng = random.Random(seed)

    def generate_paragraph():
        return " ".join(rng.choices(words, k=150)).capitalize() + "."

    texts = ("\n\n".join(generate_paragraph() for _ in range(10)) for _ in range(documents))
    return "".join(json.dumps({"text": text}) + "\n" for text in texts)


@pytest.fixture(scope="session")
def fresh(tmp_path_factory):
    """A project that has not run. Its raw text, documents and shards are each over 1 MB.

    Snakemake compares smaller files by checksum, which would hide a needless rerun.
    """
    project = Project(tmp_path_factory.mktemp("pipeline") / "mi corpus ñ")
    create_project(project.directory)
    (project / "raw").mkdir()
    (project / "raw/large.jsonl").write_text(generate_records(0, 450))
    (project / "raw/small.jsonl").write_text(generate_records(1, 30))
    names = ("large", "small")
    project.set_param("sources", {n: {"kind": "text", "paths": [f"raw/{n}.jsonl"]} for n in names})
    project.set_param("tokenizers.main.vocab_size", 600)
    project.set_param("shard.max_tokens", 600_000)
    for key, value in {"device": "cpu", "dimensions": 8, "iterations": 2}.items():
        project.set_param(f"embed.{key}", value)
    return project


@pytest.fixture(scope="session")
def built(fresh, tmp_path_factory, worker_id):
    """The same project, run by Snakemake and then by DVC, and committed. Workers share it."""
    root = tmp_path_factory.getbasetemp()
    root = root if worker_id == "master" else root.parent
    project, jobs_path = Project(root / "built"), root / "built.json"
    with FileLock(root / "built.lock"):
        if not jobs_path.exists():
            fresh.copy(project.directory)
            jobs = [sorted(project.run_jobs(driver)) for driver in ("snakemake", "dvc repro")]
            project.run_shell("git add . && git commit -qm first")
            jobs_path.write_text(json.dumps(jobs))
    project.snakemake_jobs, project.dvc_jobs = map(set, json.loads(jobs_path.read_text()))
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "project")


@pytest.fixture
def empty(tmp_path):
    """A project with no directory yet."""
    return Project(tmp_path / "demo")


@pytest.fixture(scope="session")
def new_project():
    return Project
