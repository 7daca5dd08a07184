"""Training runs under Lightning, in one process or under torchrun: lightning_runs.py SHARDS DIR.

Each rank writes DIR/rank-N.json: by run, the windows' first ids in each training step.
"""

import json
import sys
from pathlib import Path

import lightning
import numpy as np
import torch
from lightning.pytorch.callbacks import ModelCheckpoint

from tokenmill import make_loader

EPOCH_COUNT = 3


class RecordingModule(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight, self.batches = torch.nn.Parameter(torch.ones(1)), []

    def training_step(self, batch):
        self.batches.append(batch[0][:, 0].tolist())
        return (self.weight * batch[1]).mean()

    def validation_step(self, batch):
        pass

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=0.01)


def create_loader(shards):
    return make_loader(shards, 1, batch_size=2, seed=np.int64(7))


def fit_module(shards, *, checkpoint=None, has_validation=False, **options):
    """Return the trainer. In the first call, the loader exists before the process group does."""
    loaders = [create_loader(shards) for _ in range(1 + has_validation)]
    trainer = lightning.Trainer(
        accelerator="cpu",
        devices=2 if torch.distributed.is_torchelastic_launched() else 1,
        max_epochs=None if "max_steps" in options else EPOCH_COUNT,
        enable_checkpointing="callbacks" in options,
        enable_model_summary=False,
        enable_progress_bar=False,
        logger=False,
        **options,
    )
    trainer.fit(RecordingModule(), *loaders, ckpt_path=checkpoint)
    return trainer


def record_runs(shards, directory):
    """Return the batches of a whole run, and of runs that resume after a number of steps."""
    runs = {}
    for kind, options in {
        "epoch_end": {"save_on_train_epoch_end": True},
        "validation_end": {"save_on_train_epoch_end": False},
        "step": {"every_n_train_steps": 1},
    }.items():
        has_validation = kind == "validation_end"
        callback = ModelCheckpoint(directory / kind, "{step}", save_top_k=-1, **options)
        trainer = fit_module(shards, has_validation=has_validation, callbacks=[callback])
        runs[f"whole {kind}"] = trainer.lightning_module.batches
        for path in sorted((directory / kind).iterdir()):
            resumed = fit_module(shards, checkpoint=path, has_validation=has_validation)
            runs[f"{kind} {path.stem.removeprefix('step=')}"] = resumed.lightning_module.batches
    step_count = trainer.global_step
    for step in (1, step_count // EPOCH_COUNT, step_count // EPOCH_COUNT + 2):
        fit_module(shards, max_steps=step).save_checkpoint(directory / "last.ckpt")
        resumed = fit_module(shards, checkpoint=directory / "last.ckpt", max_steps=step_count)
        runs[f"max_steps {step}"] = resumed.lightning_module.batches
    (directory / f"rank-{trainer.global_rank}.json").write_text(json.dumps(runs))


if __name__ == "__main__":
    record_runs(*map(Path, sys.argv[1:]))
