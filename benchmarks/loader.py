"""make_loader against nanoGPT's `get_batch`, on one core.

Usage: python benchmarks/loader.py [--small] [--device cuda]
"""

import argparse
import os
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from random_shards import write_random_shards

from tokenmill import make_loader
from tokenmill.dataset.shards import Shards

BATCH_SIZE, CONTEXT = 64, 1024


def iter_nanogpt_batches(path: Path, remap: bool, device: torch.device):
    """As nanoGPT's train.py does: map the file anew, widen each row, and stack the rows."""
    tokens = np.memmap(path, np.uint16, "r")
    while True:
        if remap:
            tokens = np.memmap(path, np.uint16, "r")
        starts = torch.randint(len(tokens) - CONTEXT, (BATCH_SIZE,))
        batch = [
            torch.stack(
                [
                    torch.from_numpy(tokens[offset : offset + CONTEXT].astype(np.int64))
                    for offset in shifted
                ]
            )
            for shifted in (starts, starts + 1)
        ]
        if device.type == "cuda":
            batch = [tensor.pin_memory().to(device, non_blocking=True) for tensor in batch]
        yield batch


def measure_throughput(batches, count: int, device: torch.device) -> float:
    start = time.perf_counter()
    batch_count = sum(1 for _ in islice(batches, count))
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return batch_count * BATCH_SIZE * CONTEXT / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    arguments = parser.parse_args()
    token_count = 5_000_000 if arguments.small else 500_000_000
    device = torch.device(arguments.device)
    torch.zeros(1, device=device)  # CUDA's initialization is not part of the first batch
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as work_directory:
        shards = Path(work_directory, "train")
        write_random_shards(shards, token_count)
        with (flat_path := Path(work_directory, "train.bin")).open("wb") as file:
            file.writelines(shard["input_ids"].values.to_numpy() for shard in Shards(shards))
        os.sync()
        rates: dict[str, list[float]] = {"make_loader": [], "nanoGPT": [], "nanoGPT, one map": []}
        first_batch_seconds = []
        for seed in range(5):
            start = time.perf_counter()
            batches = iter(
                make_loader(shards, CONTEXT, batch_size=BATCH_SIZE, seed=seed, device=device)
            )
            next(batches)
            first_batch_seconds.append(time.perf_counter() - start)
            rates["make_loader"].append(
                measure_throughput(batches, token_count, device)
            )  # an epoch
            for name, remap in [("nanoGPT", True), ("nanoGPT, one map", False)]:
                batches = iter_nanogpt_batches(flat_path, remap, device)
                rates[name].append(measure_throughput(batches, 300, device))
    loader_rate = statistics.median(rates["make_loader"])
    for name, measured in rates.items():
        rate = statistics.median(measured)
        print(
            f"{name:17} {rate / 1e6:6,.0f} M tokens/s  (make_loader is {loader_rate / rate:.1f}x)"
        )
    print(f"first batch after {max(first_batch_seconds) * 1e3:.0f} ms at most")


if __name__ == "__main__":
    main()
