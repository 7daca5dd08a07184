"""Training runs under Hugging Face's Trainer: transformers_runs.py SHARDS DIR.

It writes DIR/results.json. SHARDS has ids below 64, and ends each document with 0.
"""

import json
import sys
from itertools import pairwise
from pathlib import Path

import torch
from tokenizers import Tokenizer, models
from transformers import (
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
    Trainer,
    TrainingArguments,
    default_data_collator,
)

from tokenmill import CausalLMDataset, TokenWindows

CONTEXT, STEP_COUNT = 16, 12


def create_trainer(dataset, directory, **options):
    torch.manual_seed(0)
    config = LlamaConfig(
        vocab_size=64,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    arguments = TrainingArguments(
        directory,
        use_cpu=True,
        max_steps=STEP_COUNT,
        per_device_train_batch_size=4,
        learning_rate=0.02,
        logging_steps=1,
        save_steps=5,
        disable_tqdm=True,
    )
    return Trainer(LlamaForCausalLM(config), arguments, train_dataset=dataset, **options)


def train_model(trainer, checkpoint=None):
    """Return the loss of each step."""
    trainer.train(resume_from_checkpoint=checkpoint)
    return [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]


def compute_masking_error(trainer):
    """Compare the logits of a window with those of its documents, each evaluated alone."""
    batch = trainer.data_collator([trainer.train_dataset[0]])
    ids = batch["input_ids"]
    offsets = [0, *((ids[0, :-1] == 0).nonzero().flatten() + 1).tolist(), CONTEXT]
    assert len(offsets) > 2
    expected = [trainer.model(ids[:, start:stop]).logits for start, stop in pairwise(offsets)]
    return (trainer.model(**batch).logits - torch.cat(expected, 1)).abs().max().item()


def get_training_error(trainer):
    try:
        trainer.train()
    except ValueError as error:
        return str(error)
    return ""


def record_runs(shards, directory):
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer(models.WordLevel({"<pad>": 0}, "<pad>")), pad_token="<pad>"
    )
    plain, masked = (CausalLMDataset(shards, CONTEXT, position_ids=flag) for flag in (False, True))
    trainers = {
        "windows": create_trainer(TokenWindows(shards, CONTEXT), directory / "windows"),
        "plain": create_trainer(plain, directory / "plain"),
        "tokenizer": create_trainer(plain, directory / "tokenizer", processing_class=tokenizer),
        "masked": create_trainer(masked, directory / "masked"),
        "masked_tokenizer": create_trainer(
            masked,
            directory / "masked_tokenizer",
            processing_class=tokenizer,
            data_collator=default_data_collator,
        ),
    }
    losses = {name: train_model(trainer) for name, trainer in trainers.items()}
    resumed = create_trainer(plain, directory / "resumed")
    losses["resumed"] = train_model(resumed, str(directory / "plain/checkpoint-5"))
    results = {
        "losses": losses,
        "padding_error": get_training_error(
            create_trainer(masked, directory / "padded", processing_class=tokenizer)
        ),
        "evaluation_losses": {
            name: trainers[name].evaluate(trainers[name].train_dataset)["eval_loss"]
            for name in ("windows", "plain")
        },
        "masking_errors": {
            name: compute_masking_error(trainers[name])
            for name in ("plain", "masked", "masked_tokenizer")
        },
    }
    (directory / "results.json").write_text(json.dumps(results))


if __name__ == "__main__":
    record_runs(*map(Path, sys.argv[1:]))
