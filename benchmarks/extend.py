"""GPT-2 with 8,000 more entries: compression, and time against continued BPE in Python.

Usage: python benchmarks/extend.py DATA [--small] [--model NAME]

With --model, it instead compares initializations of that model's new embeddings by bits per byte.
"""

import json
import subprocess
from argparse import Namespace
from pathlib import Path

import peers
from harness import (
    TOKENMILL_COMMAND,
    create_parser,
    ensure_peer_python,
    ensure_transformers_python,
    extract_books,
    measure_command,
    run_main,
    time_commands,
)

from tokenmill.documents.reader import find_parts, read_documents
from tokenmill.tokenizer.encoder import Encoder
from tokenmill.tokenizer.pretrained import resolve_tokenizer_path

GPT2, NEW_ENTRY_COUNT = "openai-community/gpt2", 8000
BENCHMARKS_DIRECTORY = Path(__file__).parent


def build_extend_command(base: Encoder, text: Path, output_path: Path) -> list[str | Path]:
    options = ["--extend", base.path, "--vocab-size", str(base.size + NEW_ENTRY_COUNT)]
    return [*TOKENMILL_COMMAND, "train", text, *options, "-o", output_path]


def print_compression(base: Encoder, extended: Encoder, texts: dict[str, list[str]]) -> None:
    print("| Unseen text | Bytes per token before | After | Change in tokens |\n|---|--:|--:|--:|")
    for label, documents in texts.items():
        size = sum(len(document.encode()) for document in documents)
        before, after = (sum(map(len, e.encode_batch(documents))) for e in (base, extended))
        print(f"| {label} | {size / before:.2f} | {size / after:.2f} | {after / before - 1:+.1%} |")


def compare_with_python(base: Encoder, text: Path, rounds: int, work_directory: Path) -> None:
    ours, theirs = work_directory / "ours.json", work_directory / "python.json"
    baseline = [
        ensure_peer_python(*peers.TOKENIZERS_023),
        BENCHMARKS_DIRECTORY / "continued_bpe.py",
    ]
    print(f"\n{text.name}, {text.stat().st_size / 1e6:.0f} MB\n")
    commands = {
        "tokenmill": build_extend_command(base, text, ours),
        "Python": [*baseline, text, base.path, str(NEW_ENTRY_COUNT), theirs],
    }
    time_commands(commands, rounds)
    merges = [json.loads(path.read_bytes())["model"]["merges"] for path in (ours, theirs)]
    print(f"\nThe merges are {'equal' if merges[0] == merges[1] else 'DIFFERENT'}.")


def main(options: Namespace, work_directory: Path) -> None:
    with resolve_tokenizer_path(options.model or GPT2) as path:
        base = Encoder(path)
    web, output_path = options.data / "web", work_directory / "extended/tokenizer.json"
    training_text, test_text = web / "samples/spa_Latn.jsonl", web / "labelled/spa_Latn.jsonl"
    measure_command(build_extend_command(base, training_text, output_path))
    if options.model:
        script = BENCHMARKS_DIRECTORY / "initialization.py"
        command = [ensure_transformers_python(), script, options.model, output_path, test_text]
        subprocess.run(command, check=True)
        return
    codes = {"Spanish": "spa_Latn", "Catalan": "cat_Latn", "English": "eng_Latn"}
    texts = {name: peers.read_texts(web / f"labelled/{code}.jsonl") for name, code in codes.items()}
    texts = {"Spanish, the first 200 pages": texts["Spanish"][:200], **texts}
    print_compression(base, Encoder(output_path), texts)

    books = extract_books(options, work_directory, "es")
    with (text := work_directory / "books.jsonl").open("w", encoding="utf-8") as file:
        for document in read_documents(find_parts([books])):
            print(json.dumps({"text": document.text}, ensure_ascii=False), file=file)
    [wikipedia] = options.data.glob("text/eswiki-*.jsonl")
    for path in [text] if options.small else [wikipedia, text]:
        compare_with_python(base, path, 1 if options.small else options.rounds, work_directory)


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("--model", help="a Hugging Face causal language model")
    parser.add_argument("--rounds", type=int, default=3)
    run_main(main, parser)
