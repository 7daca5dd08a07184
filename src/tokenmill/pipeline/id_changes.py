"""The note that a command prints when it replaces a tokenizer with one that has other ids."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tokenmill.errors import TokenmillError
from tokenmill.pipeline.paths import PARAMS, STATE
from tokenmill.pipeline.stages import STAGES
from tokenmill.tokenizer.references import list_tokenizer_files
from tokenmill.tokenizer.vocabulary import Vocabulary
from tokenmill.utils.atomic import compute_sha256

#: By name, each tokenizer as it was before its ids last moved.
PREVIOUS_TOKENIZERS = STATE / "previous-tokenizers"


@contextmanager
def report_moved_ids(path: Path, *, is_trained: bool) -> Iterator[None]:
    """Compare the tokenizer at `path` before and after the block, if there is one before."""
    if not path.is_file():
        yield
        return
    with TemporaryDirectory() as directory:
        for file in list_tokenizer_files(path):
            shutil.copy(file, directory)
        yield
        old_path = Path(directory, path.name)
        with suppress(TokenmillError):  # the old file was not a tokenizer
            if path.exists() and compute_sha256(old_path) != compute_sha256(path):
                _print_note(Vocabulary(old_path), Vocabulary(path), is_trained)


def _print_note(old: Vocabulary, new: Vocabulary, is_trained: bool) -> None:
    if not (moved_count := old.count_moved_ids(new)):
        return
    lines = [
        f"note: {new.path}: {moved_count:,} of {len(old.token_ids):,} token ids moved; "
        "a model trained with the old ids cannot use the new ones"
    ]
    directory = new.path.absolute().parent
    if is_trained and PARAMS.exists() and directory.parent == STAGES["train"].directory.absolute():
        shutil.rmtree(PREVIOUS_TOKENIZERS / directory.name, ignore_errors=True)
        shutil.copytree(old.path.parent, PREVIOUS_TOKENIZERS / directory.name)
        command = f"tokenmill freeze {directory.name}"
        lines.append(f"  `{command}` pins the new ids, and `{command} --previous` the old ones")
    elif is_trained:
        lines.append("  in a project, `tokenmill freeze NAME` pins a tokenizer's ids")
    print("\n".join(lines), file=sys.stderr)
