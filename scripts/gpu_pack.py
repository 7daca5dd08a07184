"""Pack the checkout, a few wheels and a sample of a project's corpus, for `make gpu-check`.

Usage: make gpu-pack [PROJECT=DIR]
"""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import uv
from gpu_check import INPUTS, ROOT

from tokenmill.dataset.settings import ShardSettings
from tokenmill.dataset.write import write_shards
from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter, create_documents_directory
from tokenmill.errors import TokenmillError, exit_on_error
from tokenmill.pipeline.params import load_params
from tokenmill.pipeline.paths import PARAMS
from tokenmill.pipeline.stages import STAGES
from tokenmill.utils.formatting import format_bytes

ARCHIVE_PATH = ROOT / "dist/tokenmill-gpu.tar.gz"
MAX_ARCHIVE_BYTES = 60_000_000
#: Bytes of text by split. The training sample has about eight million tokens.
SAMPLE_BYTES = {"train": 36_000_000, "validation": 1_000_000}
#: Short documents are sampled instead of truncated.
MIN_EXCERPT_BYTES = 4000
#: What the tests and benchmarks import, except the host's own torch, Triton, NumPy and pyarrow.
PACKAGES = [
    *("click", "liger-kernel", "tokenizers", "tqdm", "xxhash"),
    *("pytest", "iniconfig", "packaging", "pluggy", "pygments", "hypothesis", "sortedcontainers"),
]


def write_sample(directory: Path, output_directory: Path, max_bytes: int) -> None:
    """Copy the same leading fraction of each document, so the sample covers the vocabulary."""
    parts = find_parts([directory])
    fraction = max_bytes / max(StageStats.load(directory).total.kept.bytes, max_bytes)
    with create_documents_directory(output_directory, [directory]) as temporary_directory:
        with PartWriter(temporary_directory, 0) as part:
            available_bytes = 0.0
            for document in read_documents(parts):
                text = document.text.encode()
                available_bytes += fraction * len(text)
                if available_bytes >= min(len(text), MIN_EXCERPT_BYTES):
                    excerpt = text[: int(available_bytes)]
                    available_bytes -= len(excerpt)
                    excerpt_text = excerpt.decode(errors="ignore")  # it may end inside a character
                    part.write_document(document._replace(text=excerpt_text, metadata=None))
        part.stats.save(temporary_directory)


def write_data(project: Path, directory: Path) -> None:
    tokenizer_name = load_params(path=project / PARAMS).shard_tokenizer
    tokenizer = project / STAGES["train"].directory / tokenizer_name / "tokenizer.json"
    if not tokenizer.exists():
        raise TokenmillError(f"{tokenizer}: does not exist; run `tokenmill run train` in {project}")
    for split, max_bytes in SAMPLE_BYTES.items():
        source = project / STAGES["split"].directory / split
        write_sample(source, directory / "split" / split, max_bytes)
    shutil.copyfile(tokenizer, directory / "tokenizer.json")
    write_shards([directory / "split/train"], tokenizer, directory / "shards", ShardSettings())


def install_wheels(directory: Path) -> None:
    """Unpack the wheels for the host's interpreter, so that it needs no installer."""
    command = [uv.find_uv_bin(), "pip", "install", "--quiet", "--no-deps", "--only-binary=:all:"]
    command += ["--python-version=3.12", "--python-platform=x86_64-manylinux_2_28"]
    command += [f"--python={sys.executable}", "--constraint=constraints.txt"]
    subprocess.run([*command, "--target", directory, *PACKAGES], cwd=ROOT, check=True)


def write_archive() -> None:
    listing = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    names = [name for name in listing.split("\0") if (ROOT / name).is_file()]
    ARCHIVE_PATH.parent.mkdir(exist_ok=True)
    with tarfile.open(ARCHIVE_PATH, "w:gz", compresslevel=1) as archive:
        for name in [*names, INPUTS.name]:
            archive.add(ROOT / name, f"tokenmill-gpu/{name}")
    size = ARCHIVE_PATH.stat().st_size
    print(f"wrote {ARCHIVE_PATH}, {format_bytes(size)}")
    if size > MAX_ARCHIVE_BYTES:
        raise TokenmillError(f"{ARCHIVE_PATH}: is larger than {format_bytes(MAX_ARCHIVE_BYTES)}")


if __name__ == "__main__":
    with exit_on_error():
        shutil.rmtree(INPUTS, ignore_errors=True)
        write_data(Path(sys.argv[1]).expanduser(), INPUTS)
        install_wheels(INPUTS / "packages")
        write_archive()
