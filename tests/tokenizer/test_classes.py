"""classes.json must match the regex engine of `tokenizers`. Run this file to regenerate it."""

import json
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from tokenmill.tokenizer.encoder import Encoder

CLASSES_FILE = files("tokenmill.tokenizer") / "classes.json"
CLASSES = {
    "Lu Lt": r"[\p{Lu}\p{Lt}]",
    "Ll": r"\p{Ll}",
    "Lm Lo": r"[\p{Lm}\p{Lo}]",
    "M": r"\p{M}",
    "N": r"\p{N}",
    "space": r"\s",
}


def compute_library_classes(directory):
    """Return each class as the start and stop code points of its ranges."""
    code_points = np.r_[:0xD800, 0xE000:0x110000]
    text = code_points.astype("<u4").tobytes().decode("utf-32-le")
    classes = {}
    for name, pattern in CLASSES.items():
        replacements = [("[01]", "2" if name == "N" else "-"), (pattern, "1"), ("[^1]", "0")]
        normalizers = [
            {"type": "Replace", "pattern": {"Regex": regex}, "content": content}
            for regex, content in replacements
        ]
        spec = {
            "version": "1.0",
            "normalizer": {"type": "Sequence", "normalizers": normalizers},
            "model": {"type": "BPE", "vocab": {"0": 0, "1": 1}, "merges": []},
        }
        (directory / "tokenizer.json").write_text(json.dumps(spec))
        is_member = np.zeros(0x110001, bool)
        blocks = [text[start : start + 500] for start in range(0, len(text), 500)]
        is_member[code_points] = np.concatenate(Encoder(directory).encode_batch(blocks))
        classes[name] = (np.flatnonzero(np.diff(is_member)) + 1).tolist()
    return classes


def test_character_classes_match_library(tmp_path):
    assert json.loads(CLASSES_FILE.read_text()) == compute_library_classes(tmp_path)


if __name__ == "__main__":
    with TemporaryDirectory() as directory:
        rows = [
            f'"{name}": {runs}' for name, runs in compute_library_classes(Path(directory)).items()
        ]
    CLASSES_FILE.write_text("{\n" + ",\n".join(rows) + "\n}\n")
