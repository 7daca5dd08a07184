"""Latency of the interactive commands: --help, tokenize and inspect.

    python benchmarks/startup.py DATA [WORK] [--small]

WORK keeps the inputs, about 1 GB, for the next run. GPT-2 is downloaded if it is not cached.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from statistics import median

from harness import TOKENMILL_COMMAND, create_parser, measure_command, run_main

from tokenmill.documents.schema import Document, make_document_id
from tokenmill.documents.stats import StageStats
from tokenmill.documents.writer import PartWriter

MODELS = ["byte-bpe", "superword", "char-bpe", "word"]
PRETRAINED_NAMES = ["gpt2", "cl100k_base", "o200k_base"]
PHRASE = "¿Dónde está la biblioteca?"
PARTS, PART_DOCUMENTS, DOCUMENT_CHARACTERS = 50, 20_000, 1000
ROUNDS = 3


def run_tokenmill(*arguments):
    subprocess.run(
        [*TOKENMILL_COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL
    )


def prepare_project(crawl, project, parts):
    """Write outputs for a million pages and as many redirects, hard-linked between stages."""
    run_tokenmill("init", project)
    data = project / "data"
    for model in MODELS:
        run_tokenmill(
            "train", crawl, "--model", model, "-o", data / "tokenizers" / model / "tokenizer.json"
        )
    text = " ".join(json.loads(line)["text"] for line in crawl.read_bytes().splitlines())
    extracted, part_stats = data / "extracted/wikipedia", []
    extracted.mkdir(parents=True)
    for index in range(parts):
        with PartWriter(extracted, index) as part:
            for page_index in range(index * PART_DOCUMENTS, (index + 1) * PART_DOCUMENTS):
                start = page_index * DOCUMENT_CHARACTERS % (len(text) - DOCUMENT_CHARACTERS)
                part.write_document(
                    create_page(f"Página {page_index}", text[start : start + DOCUMENT_CHARACTERS])
                )
                part.drop_document(create_page(f"Redirección {page_index}", ""), "redirect")
        part_stats.append(part.stats)
    StageStats.merge_all(part_stats).save(extracted)
    for stage_directory in ("filtered/wikipedia", "deduplicated", "split/train"):
        drops = shutil.ignore_patterns("_dropped-*")
        shutil.copytree(extracted, data / stage_directory, ignore=drops, copy_function=os.link)
    tokenizer = data / "tokenizers/byte-bpe/tokenizer.json"
    run_tokenmill("shard", extracted, "--tokenizer", tokenizer, "-o", data / "shards/train")


def create_page(title, text):
    id = make_document_id("wikipedia", f"eswiki/1/{title}", text)
    return Document(id, "wikipedia", "eswiki.xml", title, text)


def main(options, work_directory):
    os.environ["TIKTOKEN_CACHE_DIR"] = str(options.data / "tiktoken")
    project = (options.work or work_directory) / "project"
    parts, rounds = (1, 1) if options.small else (PARTS, ROUNDS)
    if not (project / "data/shards/train").exists():
        prepare_project(options.data / "text/eswiki-crawl__Tempus23.jsonl", project, parts)
        run_tokenmill("tokenize", "-t", "gpt2", PHRASE)
    trained = [f"data/tokenizers/{model}" for model in MODELS]
    commands = [
        ["--help"],
        *(["tokenize", "-t", name, PHRASE] for name in [*trained, *PRETRAINED_NAMES]),
    ]
    commands += (["inspect", path] for path in (".", "data/extracted", trained[0], "data/shards"))
    commands.append(["inspect", ".", f"Página {parts * PART_DOCUMENTS - 1}"])
    print("| Command | Seconds |\n|---|--:|")
    for command in commands:
        seconds = median(
            measure_command([*TOKENMILL_COMMAND, *command], project).seconds for _ in range(rounds)
        )
        print(f"| `{' '.join(part for part in command if part != PHRASE)}` | {seconds:.2f} |")


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("work", nargs="?", type=Path)
    run_main(main, parser)
