"""Kills, a full disk, a second run and a user without privileges, with the real drivers.

FAULT_SEED in the environment draws other kills.
"""

import json
import os
import queue
import random
import re
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import ROOT

from tokenmill.pipeline.job import Job
from tokenmill.pipeline.project import create_project
from tokenmill.pipeline.repository import repair_dvc_lock
from tokenmill.pipeline.stages import STAGES

SEED = int(os.environ.get("FAULT_SEED", 0))
#: The last stage that holds no timing. The two after it would double the cost of each test.
LAST_STAGE = "shard"
STAGE_NAMES = list(STAGES)[: list(STAGES).index(LAST_STAGE) + 1]
COMPARED_STAGES = [name for name in STAGE_NAMES if name != "evaluate"]
DVC_ONLY = re.compile(r"_outdated$|^train/.stamps/_stage.json$")


@pytest.fixture(scope="module")
def small(new_project, tmp_path_factory):
    """The sample, with its wiki in slices."""
    sample = new_project(tmp_path_factory.mktemp("faults") / "small")
    create_project(sample.directory)
    sample.set_param("sources.wikipedia.slice_mb", 0.02)
    sample.set_param("tokenizers.gpt2", None)
    sample.set_param("evaluate.baseline", "main")
    return sample


@pytest.fixture(scope="module")
def concurrent_runs(small):
    """Two runs that start at once. The one that gets the lock is the undisturbed reference."""
    project = small.copy(small.directory.with_name("twice"))
    runs = [project.start(f"tokenmill run {LAST_STAGE}") for _ in range(2)]
    project.outputs = sorted((run.communicate()[0] for run in runs), key=len)
    assert [run.returncode for run in runs] == [0, 0], project.outputs
    return project


def list_written_jobs(output):
    return re.findall(r"^(\S+): wrote ", output, re.M)


def list_stamped_jobs(project):
    """The jobs that have a stamp."""
    return {
        job.label
        for name in STAGE_NAMES
        for stamp in (project / STAGES[name].stamp_directory).glob("[!.]*.json")
        if (job := Job(name, stamp.stem, "")).has_command or json.loads(stamp.read_bytes())["files"]
    }


def has_same_artifacts(project, reference):
    """Compare stamps too, except the marker that a killed DVC leaves and a stage that it adds."""

    def read_files(source):
        stages = source.read_artifacts(COMPARED_STAGES).items()
        files = {
            f"{stage}/{name}": data
            for stage, stage_files in stages
            for name, data in stage_files.items()
        }
        return {name: data for name, data in files.items() if not DVC_ONLY.search(name)}

    return (
        read_files(project) == read_files(reference) and not (project / "data/set-aside").exists()
    )


def test_second_run_waits_and_repeats_nothing(concurrent_runs):
    second, first = concurrent_runs.outputs
    assert "waiting for another run" in second
    assert list_written_jobs(second) == []
    assert sorted(list_written_jobs(first)) == sorted(
        {"pages.wikipedia", *list_stamped_jobs(concurrent_runs)}
    )


def has_job_lock(process):
    return any(Path(file.path).match("job.*.lock") for file in process.open_files())


class Run:
    """A driver in a process group of its own, whose lines can be waited for."""

    def __init__(self, project, command, **options):
        self.process = project.start(f"exec {command}", start_new_session=True, **options)
        self.output, self._jobs = "", queue.Queue()
        self._reader = threading.Thread(target=self._read_output)
        self._reader.start()

    def _read_output(self):
        with self.process.stdout as lines:
            for line in lines:
                self.output += line
                if list_written_jobs(line):
                    self._jobs.put(line)
        self._jobs.put("")

    def wait_for_job(self):
        self._jobs.get(timeout=200)

    def kill(self, target, rng):
        """Send SIGKILL to `target`; return False if the run has already finished."""
        while self.process.poll() is None:
            with suppress(psutil.Error, ProcessLookupError):
                if pids := self._list_pids(target):
                    os.kill(rng.choice(pids), signal.SIGKILL)
                    self.process.wait()
                    return True
            time.sleep(0.02)
        return False

    def _list_pids(self, target):
        pid = self.process.pid
        if target != "worker":
            return [-pid if target == "group" else pid]
        tree = psutil.Process(pid).children(recursive=True)
        lock_holders = {child.pid: child for child in tree if has_job_lock(child)}
        return [pid for pid, child in lock_holders.items() if child.ppid() not in lock_holders]

    def wait_for_exit(self):
        """Wait for the last process that the driver started."""
        self.process.wait()
        self._reader.join()
        return self.output


def test_twenty_kills_lose_no_finished_job_and_change_no_byte(small, concurrent_runs, tmp_path):
    rng = random.Random(SEED)
    targets = ["driver", "worker", "group", "group"] * 5
    commands = ["dvc repro"] * 4 + ["tokenmill run"] * 16
    kills = list(zip(rng.sample(targets, 20), rng.sample(commands, 20), strict=True))
    while kills:
        project, runs = small.copy(tmp_path / str(len(kills))), []
        while kills:
            target, command = kills[-1]
            runs.append(
                (list_stamped_jobs(project), run := Run(project, f"{command} {LAST_STAGE}"))
            )
            if rng.random() < 0.5:
                run.wait_for_job()
                time.sleep(rng.uniform(0, 0.4))
            else:
                time.sleep(rng.uniform(0, 1.8))
            if not run.kill(target, rng):
                assert run.process.returncode == 0, run.wait_for_exit()
                break
            kills.pop()
            repair_dvc_lock(project.directory)  # as `tokenmill run` does, since DVC may come next
            if target == "worker":
                assert run.process.returncode == 0 or "\nerror: " in f"\n{run.wait_for_exit()}"
        runs.append(
            (list_stamped_jobs(project), last := Run(project, f"tokenmill run {LAST_STAGE}"))
        )
        for before, run in runs:
            assert before.isdisjoint(list_written_jobs(run.wait_for_exit()))
            assert "Traceback" not in run.output
        assert last.process.returncode == 0, last.output
        assert has_same_artifacts(project, concurrent_runs)


def test_sigint_prints_one_message_and_no_job_error(small, tmp_path):
    # A shell's background jobs ignore SIGINT, and the tests may run as one.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    project = small.copy(tmp_path / "project")
    run = Run(project, f"tokenmill run {LAST_STAGE} --cores 2")
    signal.signal(signal.SIGINT, previous_handler)
    run.wait_for_job()
    os.killpg(run.process.pid, signal.SIGINT)
    output = run.wait_for_exit()
    assert run.process.returncode
    assert output.endswith("interrupted; run again to continue\n")
    assert not re.search("Traceback|Exception|Error", output), output


def can_run(*command):
    return shutil.which(command[0]) and not subprocess.run(command, capture_output=True).returncode


FILL_DISK_SCRIPT = """
mount -t tmpfs none . && cd "$PWD" && cp -a "$1" project && cd project
for free in 40 160 160 99999; do
    mount -o remount,size=$(($(df -k --output=used . | tail -1) + free))k ..
    tokenmill run shard && break
    echo "=== exit"
done
cp -a . "$2"
"""


def test_full_disk_is_named_and_the_next_run_finishes(small, concurrent_runs, tmp_path, empty):
    (tmp_path / "fill.sh").write_text(FILL_DISK_SCRIPT)
    (tmp_path / "disk").mkdir()
    private = ["unshare", "--map-root-user", "--mount"]
    if not can_run(*private, "mount", "-t", "tmpfs", "none", tmp_path / "disk"):
        pytest.skip("needs a mount namespace, for a disk of its own")
    script = f"sh ../fill.sh '{small.directory}' '{empty.directory}'"
    output = small.run_shell(f"cd '{tmp_path}/disk' && {' '.join(private)} {script}")
    *failures, _ = output.split("=== exit\n")
    assert len(failures) >= 2
    for failure in failures:
        assert re.match(r"error: .*(No space left|disk is full)", failure.splitlines()[-1]), failure
    assert "warning: this run writes about" in output
    assert "Traceback" not in output
    assert has_same_artifacts(empty, concurrent_runs)


@pytest.mark.extended
def test_unprivileged_user_without_home_runs_a_read_only_install(small, concurrent_runs, tmp_path):
    # Root, mapped to another uid, still owns its files but no longer bypasses their permissions.
    user = "" if os.getuid() else "unshare --map-user=1000 --map-group=1000"
    if user and not can_run(*user.split(), "true"):
        pytest.skip("needs to be run by another user than root, or a user namespace")
    install, home, temporary = tmp_path / "install", tmp_path / "install/home", tmp_path / "tmp"
    for name in ("src", "workflow/rules", "workflow/envs", "profiles"):
        shutil.copytree(ROOT / name, install / name)
    shutil.copy(ROOT / "Snakefile", install)
    temporary.mkdir(exist_ok=True)
    subprocess.run(["chmod", "-R", "a-w", install], check=True)

    project = small.copy(tmp_path / "Año de María/mi corpus")
    project.environment |= {
        "PYTHONPATH": f"{install}/src",
        "HOME": f"{home}",
        "TMPDIR": f"{temporary}",
    }
    project.environment.pop("XDG_CACHE_HOME", None)
    try:
        project.run_shell(f"{user} touch '{install}/probe'", fails=True)
        project.run_shell(f"{user} tokenmill run {LAST_STAGE}")
        assert has_same_artifacts(project, concurrent_runs)
        assert project.run_jobs(f"{user} dvc repro extract") == set()
        project.set_param("sources.notes.max_document_bytes", 2000)
        assert project.run_jobs(f"{user} dvc repro extract") == {"extract.notes"}
    finally:
        subprocess.run(["chmod", "-R", "u+w", install], check=True)
