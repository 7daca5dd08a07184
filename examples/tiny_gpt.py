"""Train a tiny GPT on token shards: python examples/tiny_gpt.py data/shards/train"""

import argparse
from itertools import chain, islice, repeat

import torch
from torch import nn

from tokenmill import make_loader
from tokenmill.dataset.shards import Shards
from tokenmill.proxy.model import GPT

CONTEXT, LAYERS, WIDTH = 64, 2, 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards")
    parser.add_argument("--steps", type=int, default=200)
    arguments = parser.parse_args()

    torch.manual_seed(0)
    loader = make_loader(arguments.shards, CONTEXT, batch_size=8, device="auto")
    model = GPT(Shards(arguments.shards).manifest.vocab_size, LAYERS, WIDTH).to(loader.device)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3)
    epochs = chain.from_iterable(repeat(loader))
    for step, (inputs, targets) in enumerate(islice(epochs, arguments.steps), 1):
        loss = nn.functional.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step == 1 or step % 20 == 0:
            print(f"step {step:4}  loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
