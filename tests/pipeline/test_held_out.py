"""Test sets that params.yaml names are removed before the split, and cost nothing otherwise."""

import json
import re

import pytest
from support import load_documents, read_file_tree


def test_without_test_sets_the_corpus_is_not_copied(built):
    assert list(read_file_tree(built / "data/decontaminated")) == [".stamps/_stage.json"]


def test_test_sets_are_removed_reported_and_restored(project):
    original_split = read_file_tree(project / "data/split")
    documents = load_documents(project / "data/deduplicated")
    lines = [document.text.split("\n\n")[3][100:300] for document in documents[:105]]
    (project / "raw/lines.txt").write_text("\n".join(lines[:100]).upper())
    (project / "raw/tests").mkdir()
    questions = {"data": [{"qas": [{"question": line}]} for line in lines[100:]]}
    (project / "raw/tests/quiz.json").write_text(json.dumps(questions))
    params = (project / "params.yaml").read_bytes()
    project.set_param("evaluate.files", ["raw/lines.txt"])
    project.set_param("decontaminate.files", ["raw/tests"])

    jobs = project.run_jobs("dvc repro")
    assert {"decontaminate", "split", "report"} <= jobs
    assert "dedup" not in jobs
    corpus = "\n".join(document.text for document in load_documents(project / "data/split"))
    assert not [line for line in lines if line in corpus]
    for page in ("results/report.html", "data/shards/README.md"):
        text = re.sub(r"<[^>]*>|\|", " ", (project / page).read_text())
        assert re.search(r"lines\\?.txt +100 +100\s+quiz\\?.json +5 +5", text)
    assert "dropped contaminated" in project.run_shell("tokenmill inspect")
    assert "quiz.json#1" in project.run_shell(f"tokenmill inspect '{documents[100].id}'")

    (project / "params.yaml").write_bytes(params)
    assert project.run_jobs("tokenmill run split") == {"split"}
    assert read_file_tree(project / "data/split") == original_split
    assert not list((project / "data/decontaminated").glob("[!.]*"))
    assert not (project / "data/set-aside").exists()


@pytest.mark.extended
@pytest.mark.slow
def test_partitioned_jobs_equal_the_single_commands(fresh, tmp_path):
    project = fresh.copy(tmp_path / "project")
    project.set_param("decontaminate.files", ["raw/small.jsonl"])
    project.set_param("scale.partition_mb", 2.5)
    output = project.run_shell("tokenmill run split")
    assert "decontaminate-phases.remove.2-of-2: wrote" in output
    assert "split-phases.write.2-of-2: wrote" in output
    assert not list(project.directory.glob("data/.scratch-*"))
    assert "Nothing to be done" in project.run_shell("tokenmill run split -n")
    project.run_shell(
        "tokenmill decontaminate data/deduplicated --against raw/small.jsonl -o decontaminated"
        "&& tokenmill split decontaminated -o split && rm -r data/*/.stamps"
    )
    for name in ("decontaminated", "split"):
        assert read_file_tree(project / "data" / name) == read_file_tree(project / name)
