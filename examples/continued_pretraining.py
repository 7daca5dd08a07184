"""Continue pretraining a Hugging Face model on raw text, with an extended vocabulary.

    python examples/continued_pretraining.py TEXT... -o DIR [--model openai-community/gpt2]

It needs `pip install '.[transformers]'`. Each step is also a tokenmill command.
"""

import argparse
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, Trainer, TrainingArguments

from tokenmill import CausalLMDataset
from tokenmill.corpus.dedup.settings import DedupSettings
from tokenmill.corpus.dedup.stage import deduplicate_documents
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.filter.stage import filter_documents
from tokenmill.corpus.split.settings import SplitSettings
from tokenmill.corpus.split.stage import split_documents
from tokenmill.dataset.settings import ShardSettings
from tokenmill.dataset.write import write_shards
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.sources.text.extract import extract_text
from tokenmill.tokenizer.extend_model import extend_model
from tokenmill.tokenizer.settings import TrainSettings
from tokenmill.tokenizer.train import train_tokenizer

VALIDATION_WINDOWS = 16


def prepare_corpus(inputs: list[Path], language: str, root: Path) -> None:
    extract_text(inputs, root / "extracted", TextSettings(), source="text")
    filter_documents([root / "extracted"], root / "filtered", FilterSettings(languages=(language,)))
    deduplicate_documents([root / "filtered"], root / "deduplicated", DedupSettings())
    split_documents([root / "deduplicated"], root / "split", SplitSettings(validation_share=0.05))


def extend_vocabulary(model_name: str, new_token_count: int, root: Path) -> None:
    """Write the extended tokenizer, a model with rows for its new tokens, and the shards."""
    vocab_size = len(AutoTokenizer.from_pretrained(model_name)) + new_token_count
    settings = TrainSettings(extend=model_name, vocab_size=vocab_size)
    tokenizer = root / "tokenizer/tokenizer.json"
    train_tokenizer([root / "split/train"], tokenizer, settings)
    extend_model(model_name, tokenizer, root / "extended")
    for split in ("train", "validation"):
        write_shards([root / "split" / split], tokenizer, root / "shards" / split, ShardSettings())


def train_model(arguments: argparse.Namespace, root: Path) -> None:
    validation = CausalLMDataset(root / "shards/validation", arguments.context)
    trainer = Trainer(
        AutoModelForCausalLM.from_pretrained(root / "extended", dtype=torch.float32),
        TrainingArguments(
            root / "checkpoints",
            max_steps=arguments.steps,
            per_device_train_batch_size=arguments.batch_size,
            per_device_eval_batch_size=arguments.batch_size,
            learning_rate=arguments.learning_rate,
            warmup_steps=arguments.steps // 10,
            logging_steps=10,
            save_strategy="no",
        ),
        train_dataset=CausalLMDataset(root / "shards/train", arguments.context),
        eval_dataset=torch.utils.data.Subset(
            validation, range(len(validation))[:VALIDATION_WINDOWS]
        ),
    )
    initial_loss = trainer.evaluate()["eval_loss"]
    trainer.train()
    final_loss = trainer.evaluate()["eval_loss"]
    trainer.save_model(root / "trained")
    AutoTokenizer.from_pretrained(root / "extended").save_pretrained(root / "trained")
    print(f"validation loss: {initial_loss:.3f} before, {final_loss:.3f} after")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", metavar="TEXT", nargs="+", type=Path)
    parser.add_argument("-o", "--out", dest="root", metavar="DIR", type=Path, required=True)
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--language", default="es")
    parser.add_argument("--new-tokens", type=int, default=8000)
    parser.add_argument("--steps", type=int, default=200)
    parser.add_argument("--context", type=int, default=256)
    parser.add_argument("--batch-size", type=int, default=4)
    parser.add_argument("--learning-rate", type=float, default=2e-4)
    arguments = parser.parse_args()

    prepare_corpus(arguments.inputs, arguments.language, arguments.root)
    extend_vocabulary(arguments.model, arguments.new_tokens, arguments.root)
    train_model(arguments, arguments.root)


if __name__ == "__main__":
    main()
