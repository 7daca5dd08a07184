"""Bits per byte of an untrained extension: python initialization.py MODEL TOKENIZER TEXT_JSONL.

extend.py runs this with transformers. Every model scores the same excerpts, each as one sequence
after the beginning token, so all have the same bytes of context.
"""

import math
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from peers import read_texts
from transformers import AutoTokenizer

from tokenmill.tokenizer.extend_model import extend_model, list_token_parameters, load_model

EXCERPT_COUNT, EXCERPT_CHARACTERS = 30, 700


@torch.no_grad()
def measure_bits_per_byte(model, tokenizer, texts: list[str]) -> float:
    nats = 0.0
    for text_ids in tokenizer(texts, add_special_tokens=False)["input_ids"]:
        ids = torch.tensor([[model.config.bos_token_id, *text_ids]])
        logits = model(ids).logits[0, :-1]
        nats += torch.nn.functional.cross_entropy(logits, ids[0, 1:], reduction="sum").item()
    return nats / math.log(2) / len("".join(texts).encode())


@torch.no_grad()
def main(model_name: str, tokenizer_path: str, text_path: str) -> None:
    documents = read_texts(Path(text_path))
    step = len(documents) // EXCERPT_COUNT
    texts = [text[:EXCERPT_CHARACTERS] for text in documents[::step][:EXCERPT_COUNT]]

    def print_row(label: str) -> None:
        print(f"| {label} | {measure_bits_per_byte(model, tokenizer, texts):.3f} |", flush=True)

    print(f"| {model_name}, {len(''.join(texts).encode()):,} bytes | Bits per byte |\n|---|--:|")
    model, tokenizer = load_model(model_name).float(), AutoTokenizer.from_pretrained(model_name)
    print_row("The base model")
    with TemporaryDirectory() as directory:
        base_size = extend_model(model_name, Path(tokenizer_path), Path(directory))["base_size"]
        model, tokenizer = load_model(directory).float(), AutoTokenizer.from_pretrained(directory)
        print_row("Mean of the old tokens (extend-model)")
        for parameter in list_token_parameters(model):
            parameter[base_size:] = parameter[:base_size].mean(0)
        print_row("Mean of all old rows")
        torch.manual_seed(0)
        for parameter in list_token_parameters(model):
            parameter[base_size:].normal_(0, model.config.initializer_range)
        print_row("Random, as the model initializes a row")


if __name__ == "__main__":
    main(*sys.argv[1:])
