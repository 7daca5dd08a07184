"""Helpers that tests of several packages share."""

import json
import subprocess
import sys
from pathlib import Path

from tokenmill.dataset.settings import ShardSettings
from tokenmill.dataset.write import write_shards
from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.schema import Document
from tokenmill.documents.writer import PartWriter, create_documents_directory

ROOT = Path(__file__).parents[1]


def run_tokenmill(*arguments, cwd=None):
    """Run the CLI, and return the `CompletedProcess`."""
    command = [sys.executable, "-m", "tokenmill", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def write_documents(directory, texts, source="test"):
    """Write a documents directory of `texts`, which are strings or `Document`s."""
    with create_documents_directory(directory, []) as temporary_directory:
        with PartWriter(temporary_directory, 0) as part:
            for index, text in enumerate(texts):
                document_id = f"{source}:{index}"
                is_document = isinstance(text, Document)
                part.write_document(
                    text
                    if is_document
                    else Document(document_id, source, "test.txt", document_id, text)
                )
        part.stats.save(temporary_directory)
    return directory


def load_documents(directory):
    return list(read_documents(find_parts([directory])))


def read_file_tree(directory):
    """Return the content of each file below `directory`, keyed by relative path."""
    files = (path for path in directory.rglob("*") if path.is_file())
    return {str(path.relative_to(directory)): path.read_bytes() for path in files}


def write_numeral_tokenizer(directory, size):
    """Write a tokenizer that encodes the word "7" as id 7, with end-of-text 0 and unknown 1."""
    special = {"<|endoftext|>": 0, "<unk>": 1}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    spec = {
        "version": "1.0",
        "added_tokens": [
            {"id": id, "content": token, "special": True, **flags} for token, id in special.items()
        ],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {
            "type": "WordLevel",
            "unk_token": "<unk>",
            "vocab": special | {str(id): id for id in range(2, size)},
        },
    }
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "tokenizer.json").write_text(json.dumps(spec))
    return directory / "tokenizer.json"


def write_numeral_shards(directory, documents, vocab_size=None, max_tokens=1000):
    """Write `directory/shards` from lists of ids >= 2, in order, appending id 0 to each."""
    vocab_size = vocab_size or 1 + max(id for ids in documents for id in [2, *ids])
    texts = write_documents(directory / "documents", [" ".join(map(str, ids)) for ids in documents])
    settings = ShardSettings(max_tokens=max_tokens, shuffle=False)
    write_shards(
        [texts], write_numeral_tokenizer(directory, vocab_size), directory / "shards", settings
    )
    return directory / "shards"
