"""The tokens of all shards as one sequence."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from tokenmill.dataset.shards import Shards
from tokenmill.errors import TokenmillError

Ids = NDArray[np.unsignedinteger]


class TokenStream:
    """A virtual concatenation of id arrays. `fingerprint` identifies the corpus.

    `beginning` and `end_of_text` are the first and last id of every document, if there are such.
    """

    def __init__(
        self,
        arrays: Sequence[Ids],
        end_of_text: int | None,
        fingerprint: str,
        beginning: int | None = None,
    ) -> None:
        self.beginning, self.end_of_text, self.fingerprint = beginning, end_of_text, fingerprint
        self.dtype = arrays[0].dtype if arrays else np.dtype(np.uint16)
        self._views = [array.data for array in arrays]
        self._offsets = np.cumsum([0, *map(len, arrays)])

    def __len__(self) -> int:
        return int(self._offsets[-1])

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = [np.asarray(view) for view in self._views]
        return TokenStream, (arrays, self.end_of_text, self.fingerprint, self.beginning)

    def gather_windows(self, starts: NDArray[np.int64], width: int) -> Ids:
        """Return the `width` ids from each of `starts`, as the rows of one read-only array.

        Slicing a memoryview copies nothing, and `join` then copies all the slices in one call. That
        costs the same for one shard or a thousand; indexing needs a call for each shard.
        """
        shard_indices = self._offsets.searchsorted(starts, "right") - 1
        views, slices = self._views, []
        for shard_index, offset in zip(
            shard_indices.tolist(), (starts - self._offsets[shard_indices]).tolist(), strict=True
        ):
            slices.append(piece := views[shard_index][offset : offset + width])
            remaining = width - len(piece)
            while remaining:
                shard_index += 1
                slices.append(piece := views[shard_index][:remaining])
                remaining -= len(piece)
        return np.frombuffer(b"".join(slices), self.dtype).reshape(len(starts), width)


class ShardStream(TokenStream):
    """Pickles as its directory path, so that each worker maps the files itself."""

    def __init__(self, shards: Shards) -> None:
        self._directory, manifest = shards.directory, shards.manifest
        arrays = [batch["input_ids"].values.to_numpy() for batch in shards]
        super().__init__(arrays, manifest.end_of_text, manifest.fingerprint, manifest.beginning)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._reopen_stream, (self._directory, self.fingerprint)

    @classmethod
    def _reopen_stream(cls, directory: str, fingerprint: str) -> Self:
        stream = cls(Shards(directory))
        if stream.fingerprint != fingerprint:
            raise TokenmillError(f"{directory}: the shards changed after they were opened")
        return stream
