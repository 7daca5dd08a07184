"""The loader, `bench-embed` and `bench-model` run on a GPU host: Python 3.12 and few packages."""

import json
import os
import re
import subprocess
import sys

import pytest
import uv
from harness import ensure_peer_python
from id_shards import write_id_shards
from support import ROOT
from word_source import WORDS, write_split, write_tokenizer

from tokenmill.tokenizer.patterns import SUPERWORD_PATTERN

HOST_PACKAGES = {"click", "numpy", "pyarrow", "torch"}
BENCH_MODEL_PACKAGES = {"tokenizers", "tqdm", "xxhash"}

#: Uses the three entry points, and prints what tokenmill's modules imported.
RECORD_IMPORTS = """
import builtins, json, sys

imported_packages, original_import = set(), builtins.__import__

def record_import(name, globals=None, *arguments, **options):
    if name.startswith(("pandas", "dateutil")):  # pyarrow imports these with our globals
        raise ImportError(name)
    module = original_import(name, globals, *arguments, **options)
    if (globals or {}).get("__name__", "").partition(".")[0] == "tokenmill":
        imported_packages.add(name.partition(".")[0])
    return module

builtins.__import__ = record_import
import tokenmill, tokenmill.__main__
from tokenmill.cli import main

def run_command(*arguments):
    sys.argv[1:] = [*arguments, "-o", output_path, "--device=cpu"]
    try:
        main()
    except SystemExit as exit:
        assert not exit.code, exit.code
    return sorted(imported_packages)

shards, split, tokenizer, output_path = sys.argv[1:]
next(iter(tokenmill.make_loader(shards, 4, num_workers=1, boundaries=True, verify=True)))
packages = {
    "bench-embed": run_command("bench-embed", shards, "--dimensions=2"),
    "bench-model": run_command(
        "bench-model", split, "-t", tokenizer, "--seeds=1", "--text", f"{split}/validation"
    ),
}
modules = {n: m.__file__ for n, m in sys.modules.items() if n.partition(".")[0] == "tokenmill"}
print(json.dumps({"modules": modules, "packages": packages}))
"""
#: torch is a mock because installing it takes gigabytes. A GPU host runs tests/embedding with it.
IMPORT_MODULES = """
import importlib, sys
from types import SimpleNamespace
from unittest.mock import MagicMock

assert sys.version_info[:2] == (3, 12)
torch = MagicMock(**{"nn.Module": object, "utils.data.Dataset": list}, __version__="")
sys.modules |= {"torch": torch, "torch.nn": torch.nn, "torch.utils": torch.utils}
sys.modules["torch.utils.data"] = torch.utils.data
split, tokenizer, output_path, *names = sys.argv[1:]
for name in names:
    importlib.import_module(name)

from tokenmill.cli import main
from tokenmill.proxy import stage
from tokenmill.proxy.training import RunResult

# All of `bench-model` runs except its training, and any text is long enough for the Numba encoder.
sys.modules["tokenmill.tokenizer.encoder"].SUPERWORD_MIN_CHARACTERS = 0
stage.select_device = lambda name: SimpleNamespace(type="cpu")
stage.execute_run = lambda run: RunResult([1.0], 1, 1, 1)
sys.argv[1:] = ["bench-model", split, "-t", tokenizer, "-o", output_path, "--jobs=1"]
main()
"""


pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    return write_split(tmp_path_factory.mktemp("split"), train_words=500)


@pytest.fixture(scope="module")
def imports(split, tmp_path_factory):
    shards = write_id_shards(tmp_path_factory.mktemp("shards"), [range(2, 30)])
    output_path = tmp_path_factory.mktemp("output") / "result.json"
    arguments = [shards, split, write_tokenizer(output_path.with_name("bytes.json")), output_path]
    stdout = subprocess.check_output([sys.executable, "-c", RECORD_IMPORTS, *arguments])
    recorded = json.loads(stdout.splitlines()[-1])
    for name in ("dataset.loader", "embedding.layer", "proxy.training"):
        assert f"tokenmill.{name}" in recorded["modules"]
    return recorded


def run_tool(*arguments):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT / "src", capture_output=True, text=True)


def find_syntax_errors(paths):
    """Find newer syntax, and names that are undefined when 3.12 evaluates an annotation."""
    options = ["--isolated", "--no-cache", "--target-version=py312", "--select=F821,TC004"]
    completed = run_tool("ruff", "check", *options, "--output-format=json", *paths)
    return [
        f"{error['filename']}:{error['location']['row']}: {error['message']}"
        for error in json.loads(completed.stdout)
    ]


def find_stdlib_errors(paths, cache_directory):
    """Find modules, attributes and keyword arguments that the standard library of 3.12 lacks."""

    def run_mypy(version):
        options = ["--config-file=", "--no-site-packages", "--follow-imports=silent"]
        options += ["--check-untyped-defs", f"--cache-dir={cache_directory}"]
        completed = run_tool("mypy", *options, f"--python-version={version}", *paths)
        assert completed.returncode in (0, 1), completed.stdout + completed.stderr
        return set(re.findall(r".*: error: .*", completed.stdout))

    return sorted(run_mypy("3.12") - run_mypy("3.14"))


def test_only_host_packages_are_imported(imports):
    packages = {
        command: set(names) - sys.stdlib_module_names - {"tokenmill"}
        for command, names in imports["packages"].items()
    }
    assert packages["bench-embed"] == HOST_PACKAGES
    assert packages["bench-model"] == HOST_PACKAGES | BENCH_MODEL_PACKAGES


def test_syntax_and_annotations_are_valid(imports):
    assert find_syntax_errors(imports["modules"].values()) == []


def test_standard_library_names_exist(imports, tmp_path):
    assert find_stdlib_errors(imports["modules"].values(), tmp_path) == []


def test_static_checks_detect_newer_features(tmp_path):
    (syntax_path := tmp_path / "syntax.py").write_text(
        "class Node:\n    def copy(self) -> Node: ...\ntry: pass\nexcept KeyError, OSError: pass\n"
    )
    assert len(find_syntax_errors([syntax_path])) == 2
    (names_path := tmp_path / "names.py").write_text(
        "import os, concurrent.futures, compression.zstd\n"
        "os.process_cpu_count()\n"
        "concurrent.futures.Executor().map(abs, [1], buffersize=1)\n"
    )
    errors = find_stdlib_errors([names_path], tmp_path / "cache")
    assert {re.search(r"names\.py:(\d+)", error)[1] for error in errors} == {"1", "2", "3"}


def test_modules_import_under_a_real_interpreter(imports, split, tmp_path):
    # A pyenv shim runs only the version that PYENV_VERSION selects.
    search = subprocess.run(
        [uv.find_uv_bin(), "python", "find", "--no-project", "3.12"],
        env=os.environ | {"PYENV_VERSION": "3.12"},
        capture_output=True,
        text=True,
    )
    if search.returncode:
        pytest.skip("needs Python 3.12: run `uv python install 3.12`")
    python = ensure_peer_python(
        *sorted(HOST_PACKAGES - {"torch"} | BENCH_MODEL_PACKAGES), interpreter=search.stdout.strip()
    )
    tokenizer = write_tokenizer(tmp_path / "superword.json", WORDS, SUPERWORD_PATTERN)
    arguments = [split, tokenizer, tmp_path / "result.json", *imports["modules"]]
    command = [python, "-B", "-c", IMPORT_MODULES, *arguments]
    stdout = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(ROOT / "src")})
    assert b"superword is the only tokenizer" in stdout
