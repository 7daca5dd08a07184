"""Snakemake and DVC on one DAG, with the real tools."""

import csv
import json
import os
import re
import shutil

import pytest
from support import ROOT, load_documents, read_file_tree
from wiki_support import build_dump_xml

from tokenmill.dataset.shards import Shards
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.stages import PAGES
from tokenmill.tokenizer.encoder import Encoder

SHARDS = {"shard.train", "shard.validation", "shard.card"}
FROM_TRAIN = {"train.main", "evaluate", *SHARDS, "embed", "report"}
FROM_DEDUP = {"dedup", "split", *FROM_TRAIN}
ALL = {"extract.large", "extract.small", "filter.large", "filter.small", "train.gpt2", *FROM_DEDUP}
SHARD = "data/shards/train/shard-00000.arrow"


def test_dvc_does_not_redo_what_snakemake_did(built, project):
    assert built.snakemake_jobs == ALL
    assert built.dvc_jobs == set()
    assert "Nothing to be done" in project.run_shell("snakemake")
    assert project.run_shell("git status --porcelain") == ""
    for path in ("raw/large.jsonl", "data/extracted/large/part-00000.parquet", SHARD):
        assert (built / path).stat().st_size > 1e6


def test_shards_decode_to_the_documents(built):
    encoder = Encoder(built / "data/tokenizers/main")
    for split_name in ("train", "validation"):
        rows = [
            row for batch in Shards(built / "data/shards" / split_name) for row in batch.to_pylist()
        ]
        decoded = [(row["id"], encoder.decode(row["input_ids"][:-1])) for row in rows]
        assert sorted(decoded) == sorted(
            (doc.id, doc.text) for doc in load_documents(built / "data/split" / split_name)
        )
        assert decoded


def test_changed_parameter_reruns_what_depends_on_it_and_dvc_compares(project):
    assert project.run_jobs("dvc exp run -S tokenizers.main.vocab_size=500") == FROM_TRAIN
    assert "Nothing to be done" in project.run_shell("snakemake")
    diff = json.loads(project.run_shell("dvc metrics diff --json"))["results/metrics.json"]
    assert diff["tokenizers.main.size"] == {"old": 600, "new": 500, "diff": -100}
    documented = re.search(r"dvc exp show .*", (ROOT / "docs/workflow.md").read_text())[0]
    table = list(csv.DictReader(project.run_shell(f"{documented} --csv").splitlines()))
    assert [row["tokenizers.main.size"] for row in table] == ["500", "600", "500"]
    assert len(table[0]) == 4
    project.run_shell("dvc plots diff --out dvc_plots")
    assert "bytes_per_token" in (project / "dvc_plots/index.html").read_text()

    # The checkout restores the stamps too, and a later change is still detected.
    project.run_shell("git checkout . && dvc checkout")
    assert "Nothing to be done" in project.run_shell("snakemake")
    project.set_param("sources.small.weight", 2)
    assert project.run_jobs("dvc repro shard") == SHARDS - {"shard.validation"}
    for split_name, expected_passes in {
        "train": {"large": 1, "small": 2},
        "validation": {},
    }.items():
        sources = Shards(project / "data/shards" / split_name).manifest.sources
        assert all(info.passes == expected_passes.get(name, 1) for name, info in sources.items())
        assert expected_passes.keys() <= sources.keys()


@pytest.mark.extended
def test_experiment_in_a_copy_of_the_project_keeps_the_corpus(project):
    command = "dvc exp run --temp -S tokenizers.main.vocab_size=500 train"
    assert project.run_jobs(command) == {"train.main"}


def test_changed_input_reruns_only_its_own_source(project):
    (project / "raw/large.jsonl").touch()
    with (project / "raw/small.jsonl").open("a") as file:
        file.write(json.dumps({"text": "Una frase nueva, que nadie había escrito antes. " * 9}))
    assert project.run_jobs("dvc repro dedup") == {"extract.small", "filter.small", "dedup"}
    assert project.run_jobs("snakemake") == FROM_DEDUP - {"dedup"}


@pytest.mark.extended
def test_changed_source_code_reruns_its_stage(project, tmp_path):
    for name in ("src", "workflow/rules", "workflow/envs", "profiles"):
        shutil.copytree(ROOT / name, tmp_path / "code" / name)
    shutil.copy(ROOT / "Snakefile", tmp_path / "code")
    project.environment["PYTHONPATH"] = str(tmp_path / "code/src")
    assert project.run_jobs("tokenmill run") == set()
    with (tmp_path / "code/src/tokenmill/dataset/write.py").open("a") as file:
        file.write("CHANGED = True\n")
    assert project.run_jobs("dvc repro") == {*SHARDS, "embed", "report"}


def test_clone_pulls_everything_and_notices_a_change(project, empty, built):
    project.run_shell("dvc remote add -d store ../store && git commit -qam remote && dvc push")
    project.run_shell(f"git clone -q . {empty.directory}")
    empty.run_shell("dvc pull")
    assert empty.read_artifacts() == built.read_artifacts()
    assert (empty / "results/report.html").exists()
    assert "Nothing to be done" in empty.run_shell("snakemake")
    assert empty.run_shell("dvc repro").count("Running stage") == 1  # `keys`
    assert empty.run_shell("git status --porcelain") == ""
    empty.set_param("tokenizers.main.vocab_size", 500)
    assert empty.run_jobs("dvc repro") == FROM_TRAIN
    assert Shards(empty / "data/shards/train").manifest.vocab_size == 500


def test_removed_source_is_pruned(project):
    assert len(Shards(project / "data/shards/train").manifest.shards) > 1
    project.set_param("sources.large", None)
    assert project.run_jobs("snakemake") == FROM_DEDUP
    assert not list((project / "data").rglob("large*"))
    assert not (project / "data/set-aside").exists()
    assert sorted(read_file_tree(project / "data/shards/train")) == [
        "_manifest.json",
        "shard-00000.arrow",
    ]
    [batch] = Shards(project / "data/shards/train", verify=True)
    assert all(id.startswith("small:") for id in batch["id"].to_pylist())


def corrupt_file(path):
    """Flip one bit, and keep the size, mtime and inode."""
    stat = path.stat()
    with path.open("r+b") as file:
        file.seek(stat.st_size // 2)
        byte = file.read(1)[0]
        file.seek(-1, os.SEEK_CUR)
        file.write(bytes([byte ^ 1]))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))


@pytest.mark.parametrize(
    "driver", ["snakemake shard", pytest.param("dvc repro shard", marks=pytest.mark.extended)]
)
def test_deleted_or_corrupt_shard_is_rebuilt(project, built, driver):
    assert project.run_jobs(driver) == set()
    for damage in (corrupt_file, os.unlink):
        damage(project / SHARD)
        assert project.run_jobs(driver) == {"shard.train"}  # the same bytes, so the card is valid
        assert project.read_artifacts() == built.read_artifacts()


def test_lost_slice_of_a_wiki_is_rebuilt_alone(empty):
    create_project(empty.directory)
    pages = {f"Página {n}": "{{T}} " + "palabra " * 20_000 for n in range(20)}
    (empty / "wiki.xml").write_text(build_dump_xml(pages | {"Plantilla:T": "Una"}))
    empty.set_param(
        "sources", {"wiki": {"kind": "wikipedia", "paths": ["wiki.xml"], "slice_mb": 1.5}}
    )
    slices = {f"{stage}.wiki.{n}" for stage in ("extract", "filter") for n in (1, 2)}
    assert empty.run_jobs("tokenmill run filter") == {"pages.wiki", *slices}
    texts = [document.text for document in load_documents(empty / "data/filtered")]
    assert texts == ["Una" + " palabra" * 20_000] * 20
    assert not (empty / PAGES.directory).exists()
    assert "Nothing to be done" in empty.run_shell("tokenmill run filter")
    assert "index_wiki" in empty.run_shell("tokenmill run filter --forceall --dry-run")

    before = empty.read_artifacts()
    shutil.rmtree(empty / "data/extracted/wiki.2")
    assert empty.run_jobs("snakemake filter") == {"pages.wiki", "extract.wiki.2"}
    assert empty.read_artifacts() == before


def test_dry_run_is_exact_and_changes_nothing(project):
    corrupt_file(project / SHARD)
    for stamp in (project / "data/extracted/.stamps").iterdir():
        stamp.touch()  # as a checkout would

    def read_outputs():
        return read_file_tree(project / "data"), read_file_tree(project / "results")

    before, output = read_outputs(), project.run_shell("tokenmill run --dry-run")
    expected = {"encode_split": "1", "shard": "1", "embed": "1", "report": "1", "all": "1"}
    assert dict(re.findall(r"^(\w+) +(\d+)$", output, re.M)) == expected | {"total": "5"}
    assert read_outputs() == before


@pytest.mark.extended
def test_forcing_a_stage_redoes_it_and_what_follows(project):
    assert project.run_jobs("snakemake -R embed") == {"embed", "report"}
    # New timings under the same key must reach the report, even in a later run.
    assert project.run_jobs("snakemake embed -R embed") == {"embed"}
    assert project.run_jobs("dvc repro") == {"report"}
    assert project.run_jobs("snakemake filter -R filter") == {"filter.large", "filter.small"}
    assert project.run_jobs("snakemake") == set()
    assert not (project / "data/set-aside").exists()


def test_user_files_among_the_outputs_are_set_aside(project, tmp_path):
    (tmp_path / "linked").mkdir()
    (project / "data/tokenizers/linked").symlink_to(tmp_path / "linked")
    user_files = ["data/tokenizers/notes.txt", "results/metrics.json"]
    untouched = ["results/notes.txt", "data/tokenizers/linked/notes.txt"]
    for name in user_files + untouched:
        (project / name).write_text("mine")
    assert project.run_jobs("snakemake") == {"report"}
    moved = read_file_tree(project / "data/set-aside")
    assert moved == {"tokenizers/notes.txt": b"mine", "metrics.json": b"mine"}
    assert all((project / name).exists() for name in untouched)


def test_user_rule_reruns_for_its_own_code_only(project):
    rule = 'rule mine:\n input: rules.shard.output\n output: "out"\n shell: "echo {} > out"\n'
    snakefile = (project / "Snakefile").read_text()
    for rate in "12":
        (project / "Snakefile").write_text(snakefile + rule.format(rate))
        assert project.run_jobs("tokenmill run mine") == set()
        assert (project / "out").read_text() == f"{rate}\n"
    project.set_param("tokenizers.other", {"vocab_size": 300})
    assert "Nothing to be done" in project.run_shell("tokenmill run mine")


def test_bad_input_names_the_file_and_keeps_the_last_results(project, built):
    (project / "raw/small.jsonl").write_text('{"text": "bien"}\n{"text": \n')
    output = project.run_shell("tokenmill run", fails=True)
    assert re.search(r"error: .*small.jsonl.*line 2", output.splitlines()[-1])
    assert "Traceback" not in output
    assert project.read_artifacts() == built.read_artifacts()
