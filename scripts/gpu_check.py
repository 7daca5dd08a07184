"""Run the GPU tests and both GPU benchmarks. If all pass, record the kernels as verified.

Usage: make gpu-check [GPU_PYTHON=python3]

It runs offline on Python 3.12, with the inputs that `make gpu-pack` writes.
"""

import json
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

import torch

from tokenmill.embedding.verification import RECORD_PATH, compute_source_hash

ROOT = Path(__file__).parents[1]
INPUTS = ROOT / "gpu-inputs"
OUTPUT_PATH = ROOT / "gpu-check.json"
TESTS = ["tests/embedding", "tests/dataset/test_loader.py"]


def run_module(*arguments: object) -> None:
    """Run `python -m ARGUMENTS` with the packed packages, and exit if it fails."""
    words = list(map(str, arguments))
    print("\n$ python -m", *words, flush=True)
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(ROOT / "src"), str(INPUTS / "packages")]),
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    environment.pop("TRITON_INTERPRET", None)  # it would replace the compiled kernels
    if subprocess.run([sys.executable, "-m", *words], cwd=ROOT, env=environment).returncode:
        sys.exit(f"error: {' '.join(words[:2])} failed, so the kernels are not verified")


def run_tests(output_path: Path) -> dict[str, int]:
    run_module("pytest", *TESTS, "-q", f"--junit-xml={output_path}")
    [suite] = ElementTree.parse(output_path).getroot()
    skipped_count = int(suite.attrib["skipped"])
    return {"passed": int(suite.attrib["tests"]) - skipped_count, "skipped": skipped_count}


def run_benchmark(output_path: Path, *arguments: object) -> dict:
    run_module("tokenmill", *arguments, "--device=cuda", "-o", output_path)
    return json.loads(output_path.read_bytes())


def main() -> None:
    if not torch.cuda.is_available():
        sys.exit(f"error: torch {torch.__version__} of {sys.executable} detects no CUDA device")
    if not INPUTS.is_dir():
        sys.exit(f"error: {INPUTS} does not exist; `make gpu-pack` writes it")
    record = {
        "sha256": compute_source_hash(),
        "device": torch.cuda.get_device_name(),
        "python": platform.python_version(),
        **{name: version(name) for name in ("torch", "triton")},
    }
    with tempfile.TemporaryDirectory() as directory:
        tests = run_tests(Path(directory, "tests.xml"))
        embedding = run_benchmark(
            Path(directory, "embedding.json"), "bench-embed", INPUTS / "shards", "--compile"
        )
        model = run_benchmark(
            Path(directory, "model.json"),
            *("bench-model", INPUTS / "split", "--tokenizer", INPUTS / "tokenizer.json"),
            *("--train-mb=2", "--seeds=2"),
        )
    figures = {"host": record, "tests": tests, "embedding": embedding, "model": model}
    OUTPUT_PATH.write_text(json.dumps(figures, indent=2) + "\n")
    if "triton" in embedding["errors"]:
        sys.exit(f"error: the kernels failed in bench-embed: {embedding['errors']['triton']}")
    RECORD_PATH.write_text(json.dumps(record, indent=2) + "\n")
    print(f"\nThe figures are in {OUTPUT_PATH}.\nCommit {RECORD_PATH} to keep the kernels enabled.")


if __name__ == "__main__":
    main()
