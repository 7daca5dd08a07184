"""Accuracy and speed of `extract web` on HTML pages with a reference text.

DATA/web/html is Zyte's article-extraction-benchmark: ground-truth.json and html/*.html.gz.
Precision and recall count word 4-grams, and are averaged over the pages.
"""

import argparse
import gzip
import json
import re
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import harmonic_mean, mean

from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.sources.web.extract import extract_web
from tokenmill.sources.web.settings import WebSettings


def count_ngrams(text):
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[i : i + 4]) for i in range(max(1, len(words) - 3)))


def measure_extractor(directory, extractor):
    """Return the precision, recall and CPU seconds of `extractor`."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        output_directory = Path(temporary_directory, "documents")
        settings, start_time = WebSettings(extractor=extractor), time.process_time()
        extract_web([directory / "html"], output_directory, settings, worker_count=1)
        seconds = time.process_time() - start_time
        texts = {d.origin: d.text for d in read_documents(find_parts([output_directory]))}
    precisions, recalls = [], []
    for name, reference in json.loads((directory / "ground-truth.json").read_bytes()).items():
        actual = count_ngrams(text := texts.get(f"{name}.html.gz", ""))
        expected = count_ngrams(reference["articleBody"])
        common_count = (actual & expected).total()
        precisions += [common_count / actual.total()] if text else []
        recalls.append(common_count / expected.total())
    return mean(precisions), mean(recalls), seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="DATA", type=Path)
    directory = parser.parse_args().data / "web/html"
    size = sum(len(gzip.decompress(path.read_bytes())) for path in directory.glob("html/*.gz"))
    print("| `extractor` | Precision | Recall | F1 | MB of HTML per CPU second |")
    print("|---|--:|--:|--:|--:|")
    for extractor in ("trafilatura", "resiliparse"):
        precision, recall, seconds = measure_extractor(directory, extractor)
        scores = (
            f"{score:.3f}" for score in (precision, recall, harmonic_mean([precision, recall]))
        )
        print(f"| `{extractor}` | {' | '.join(scores)} | {size / 1e6 / seconds:.0f} |")


if __name__ == "__main__":
    main()
