"""The whole train command against other trainers.

Usage: python benchmarks/train.py DATA [LANGUAGE] [--small]

LANGUAGE is `es` (the default) or `zh`. All trainers read the same text file, and learn 50,000
entries with a minimum frequency of 2. The peers split as GPT-2 does.
"""

from argparse import Namespace
from pathlib import Path

from harness import (
    TOKENMILL_COMMAND,
    build_peer_command,
    create_parser,
    extract_books,
    measure_command,
    run_main,
    time_commands,
    write_text,
)


def main(options: Namespace, work_directory: Path) -> None:
    books = extract_books(options, work_directory, options.language)
    text, output_path = work_directory / "text/books.txt", work_directory / "tokenizer.json"
    write_text(books, text)
    print(f"{text.stat().st_size / 1e6:.0f} MB of gutenberg/{options.language}")

    train = [*TOKENMILL_COMMAND, "train", "-o", output_path]
    measure_command(
        [*train, text, "--model", "superword", "--sample-mb", "1"]
    )  # compiles the kernels
    repeated_commands = {
        "tokenmill --split gpt2": [*train, text, "--split", "gpt2"],
        "tokenmill": [*train, text],
        "tokenmill, from documents": [*train, books],
        "gigabpe": build_peer_command("train_with_gigabpe", text.parent, output_path),
    }
    slow_commands = {
        "tokenmill --model superword": [*train, text, "--model", "superword"],
        "tokenizers 0.23": build_peer_command("train_with_tokenizers", text.parent, output_path),
    }
    baseline = time_commands(repeated_commands, 1 if options.small else 5)["tokenmill --split gpt2"]
    for name, command in slow_commands.items():
        timing = measure_command(command)
        ratio = timing.seconds / baseline.seconds
        print(f"| {name} | {timing.seconds:.2f} | {timing.megabytes:,.0f} | {ratio:.1f}x |")


if __name__ == "__main__":
    parser = create_parser(__doc__)
    parser.add_argument("language", nargs="?", default="es")
    run_main(main, parser)
