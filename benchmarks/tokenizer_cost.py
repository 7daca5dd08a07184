"""Compression of held-out Spanish: python benchmarks/tokenizer_cost.py DATA [--small]

Every tenth book is held out, of those that the collection has in one edition only. Several of
them are half English, so the books are measured after the language filter, and also before it.
"""

import os
import subprocess
from argparse import Namespace
from collections import Counter
from pathlib import Path

from harness import TOKENMILL_COMMAND, create_parser, extract_books, measure_command, run_main

from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.documents.writer import PartWriter


def split_books(books: Path, train_directory: Path, held_out_directory: Path) -> None:
    documents = list(read_documents(find_parts([books])))
    editions = Counter(document.book for document in documents)
    held_out_books = set(
        sorted(book for book, count in editions.items() if book and count == 1)[::10]
    )
    for directory, is_held_out in ((train_directory, False), (held_out_directory, True)):
        directory.mkdir()
        with PartWriter(directory, 0) as part:
            for document in documents:
                if (document.book in held_out_books) == is_held_out:
                    part.write_document(document)
        part.stats.save(directory)
        kept = part.stats.total.kept
        print(f"{directory.name}: {kept.documents} books, {kept.bytes / 1e6:.1f} MB", flush=True)


def main(options: Namespace, work_directory: Path) -> None:
    data = options.data
    os.environ["TIKTOKEN_CACHE_DIR"] = str(data / "tiktoken")
    os.chdir(work_directory)
    split_books(extract_books(options, work_directory, "es"), Path("seen"), Path("unseen"))
    for split_name in ("seen", "unseen"):
        measure_command(
            [*TOKENMILL_COMMAND, "filter", split_name, "-o", f"{split_name}-es", "--language", "es"]
        )
    wikipedia = data / "text/eswiki-crawl__Tempus23.jsonl"
    trainings = {
        "byte-bpe": ["seen-es"],
        "superword": ["seen-es", "--model", "superword"],
        "wikipedia": [wikipedia],
        "wikipedia-superword": [wikipedia, "--model", "superword"],
    }
    train = [*TOKENMILL_COMMAND, "train", *["--sample-mb", "2"] * options.small]
    for name, arguments in trainings.items():
        measure_command([*train, *arguments, "-o", f"{name}/tokenizer.json"])
    gsd = "".join(path.read_text("utf-8") for path in sorted(data.glob("text/es_gsd*.txt")))
    Path("es_gsd.txt").write_text(gsd, "utf-8")
    texts = ["--text", "unseen-es", "--text", "es_gsd.txt"]
    for language in ("es", "en"):
        texts += ["--parallel", str(data / f"text/udhr/udhr_{language}.txt")]
    compare = [
        *TOKENMILL_COMMAND,
        "compare",
        "o200k_base",
        "openai-community/gpt2",
        *trainings,
        *texts,
    ]
    subprocess.run(compare, check=True)
    print("Before the filter:", flush=True)
    unfiltered = ["o200k_base", "byte-bpe", "superword", "--text", "unseen"]
    subprocess.run([*TOKENMILL_COMMAND, "compare", *unfiltered], check=True)


if __name__ == "__main__":
    run_main(main, create_parser(__doc__))
