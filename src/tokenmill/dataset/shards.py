"""Memory-mapped reading of a shard directory."""

import os
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from tokenmill.dataset.manifest import Manifest, ShardInfo
from tokenmill.errors import TokenmillError
from tokenmill.tokenizer.references import get_tokenizer_path
from tokenmill.utils.atomic import compute_sha256

PathLike = str | os.PathLike[str]


class Shards:
    """A shard directory. Opening it raises if a shard is missing or has the wrong size.

    With `tokenizer`, it also raises if the shards were encoded with a different one. `verify` also
    compares checksums, which reads every byte.
    """

    def __init__(
        self, directory: PathLike, *, tokenizer: PathLike | None = None, verify: bool = False
    ) -> None:
        self.directory = Path(directory).absolute()
        self.manifest = Manifest.load(Path(directory))
        for shard in self.manifest.shards:
            self._validate_shard(shard, verify)
        if tokenizer is not None:
            tokenizer_path = get_tokenizer_path(tokenizer)
            if compute_sha256(tokenizer_path) != self.manifest.tokenizer_sha256:
                raise TokenmillError(
                    f"{directory}: was made with another tokenizer than {tokenizer_path}"
                )

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Yield each shard's record batch, without copying."""
        for shard in self.manifest.shards:
            path = self.directory / shard.file
            try:
                with pa.memory_map(str(path)) as file:
                    batch = pa.ipc.open_file(file).get_batch(0)
                batch.validate()
            except (pa.ArrowException, OSError) as error:
                raise TokenmillError(f"{path}: damaged ({error})") from error
            if len(batch["input_ids"].values) != shard.tokens:
                raise TokenmillError(
                    f"{path}: the token count differs from the manifest's {shard.tokens:,}"
                )
            yield batch

    def _validate_shard(self, shard: ShardInfo, verify: bool) -> None:
        path = self.directory / shard.file
        if not path.is_file():
            raise TokenmillError(f"{path}: listed in the manifest, but missing")
        if (size := path.stat().st_size) != shard.bytes:
            raise TokenmillError(f"{path}: has {size:,} bytes, expected {shard.bytes:,}")
        if verify and compute_sha256(path) != shard.sha256:
            raise TokenmillError(
                f"{path}: damaged; its SHA-256 checksum differs from the manifest's"
            )
