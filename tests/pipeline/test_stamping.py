"""The `--stamp` option and the staleness check, with a stub command and without Snakemake."""

import os
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from support import read_file_tree

from tokenmill import TokenmillError
from tokenmill.pipeline import stamping
from tokenmill.pipeline.job import STAGE_JOB, Job
from tokenmill.pipeline.raw_inputs import find_raw_input
from tokenmill.pipeline.stamps import is_stamp_valid
from tokenmill.pipeline.triggers import write_trigger

TRAIN = Job("train", "main", "key", output_names=["tokenizer.json"])


@pytest.fixture(autouse=True)
def _enter_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_job(job, files, inputs=(), is_forced=False):
    """Run `job` with a command that writes `files`, and return whether the command ran."""
    calls = []

    def write_files():
        calls.append(job)
        for name, content in files.items():
            job.directory.mkdir(parents=True, exist_ok=True)
            (job.directory / f".{name}.new-1").write_bytes(content)
            (job.directory / f".{name}.new-1").replace(job.directory / name)

    write_trigger(Path("trigger"), job, is_outdated=True, is_forced=is_forced)
    stamping.run_stamped(write_files, Path("trigger"), inputs)
    return bool(calls)


def test_valid_stamp_skips_the_command_unless_forced():
    files = {"tokenizer.json": b"1"}
    assert run_job(TRAIN, files)
    assert not run_job(TRAIN, files)
    assert run_job(TRAIN, files, is_forced=True)
    assert run_job(replace(TRAIN, key="changed"), files)


def test_stamp_is_invalid_after_any_change_of_files_or_inputs():
    shard = Job("shard", "train", "key", output_names=["_manifest.json"])
    run_job(TRAIN, {"tokenizer.json": b"1"})
    for change in (
        lambda: (shard.directory / "extra.txt").write_text("x"),
        lambda: (shard.directory / "a.arrow").write_text("b"),
        lambda: (shard.directory / "a.arrow").unlink(),
        lambda: run_job(TRAIN, {"tokenizer.json": b"2"}, is_forced=True),
    ):
        run_job(shard, {"_manifest.json": b"{}", "a.arrow": b"a"}, [str(TRAIN.outputs[0])])
        assert is_stamp_valid(shard)
        change()
        assert not is_stamp_valid(shard)


def test_outdated_files_are_deleted_and_user_files_are_set_aside():
    run_job(TRAIN, {"tokenizer.json": b"1", "config.json": b"1", "old.json": b"1"})
    for name in ("config.json", "notes.txt", ".hidden"):
        (TRAIN.directory / name).write_text("mine")
    run_job(TRAIN, {"tokenizer.json": b"2", "config.json": b"2"})
    assert read_file_tree(TRAIN.directory) == {"tokenizer.json": b"2", "config.json": b"2"}
    expected = dict.fromkeys(["config.json", "notes.txt", ".hidden"], b"mine")
    assert read_file_tree(Path("data/set-aside/tokenizers/main")) == expected


def test_added_file_is_set_aside_without_a_rerun():
    run_job(TRAIN, {"tokenizer.json": b"1"})
    (TRAIN.directory / "notes.txt").write_text("mine")
    assert not run_job(TRAIN, {"tokenizer.json": b"2"})
    assert is_stamp_valid(TRAIN)
    assert read_file_tree(Path("data/set-aside")) == {"tokenizers/main/notes.txt": b"mine"}


def test_stage_job_deletes_the_outputs_of_former_members():
    former = replace(TRAIN, name="former")
    for job in (TRAIN, former):
        run_job(job, {"tokenizer.json": b"1"})
    run_job(Job("train", STAGE_JOB, "key", members=["main"]), {})
    expected = [".stamps/_stage.json", ".stamps/main.json", "main/tokenizer.json"]
    assert sorted(read_file_tree(Path("data/tokenizers"))) == expected
    assert not former.directory.exists()
    assert not Path("data/set-aside").exists()


def test_raw_file_that_changes_during_the_job_gets_no_stamp():
    Path("a.txt").write_text("uno")
    job = replace(TRAIN, raw_inputs=[find_raw_input("tokenizers.main.files", ["a.txt"])])
    write_trigger(Path("trigger"), job, is_outdated=True, is_forced=False)
    with pytest.raises(TokenmillError, match="changed while it was being read"):
        stamping.run_stamped(lambda: Path("a.txt").write_text("dos"), Path("trigger"), [])
    assert not job.stamp_path.exists()


@pytest.mark.parametrize("call_count", range(5))
def test_job_interrupted_at_any_file_operation_is_redone(monkeypatch, call_count):
    def add_interruption(function):
        def call(*arguments, **options):
            if next(countdown, None) == 0:
                raise KeyboardInterrupt
            return function(*arguments, **options)

        return call

    run_job(TRAIN, {"tokenizer.json": os.urandom(9), "old.json": b"1"})
    job, files = replace(TRAIN, key="changed"), {"tokenizer.json": b"2", "config.json": b"2"}
    countdown = iter(range(-call_count - 2, 1))  # after the trigger and the failure record
    for owner, name in ((shutil, "move"), (Path, "replace")):
        monkeypatch.setattr(owner, name, add_interruption(getattr(owner, name)))
    with suppress(KeyboardInterrupt):
        run_job(job, files)
    countdown = iter(())
    run_job(job, files)
    assert is_stamp_valid(job)
    assert read_file_tree(job.directory) == files
    assert not Path("data/set-aside").exists()
