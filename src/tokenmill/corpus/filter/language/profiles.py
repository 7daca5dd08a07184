"""N-gram frequencies of languages: built-in, or learned from reference text."""

import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tokenmill.corpus.filter.language.ngrams import BUCKET_COUNT, count_ngrams
from tokenmill.corpus.filter.language.scripts import find_scripts
from tokenmill.errors import TokenmillError

PROFILES_PATH = Path(__file__).with_name("profiles.parquet")
# A frequency is stored as one byte, -log2(frequency) * _STEPS_PER_OCTAVE.
_STEPS_PER_OCTAVE = 2

FloatArray = NDArray[np.float32]


class Frequencies(NamedTuple):
    """The relative frequencies of the n-grams of a text, in sparse form."""

    buckets: NDArray[np.integer]
    values: FloatArray
    #: The number of n-grams in the text.
    ngram_count: int

    @classmethod
    def from_counts(cls, counts: NDArray[np.float64], max_size: int = BUCKET_COUNT - 1) -> Self:
        """Keep up to `max_size` of the highest `counts`. Equal counts are treated alike."""
        buckets = np.flatnonzero(counts > np.sort(counts)[-max_size - 1])
        return cls(buckets, (counts[buckets] / counts.sum()).astype(np.float32), int(counts.sum()))

    @property
    def floor(self) -> float:
        """The frequency that is assumed for an n-gram that is not listed."""
        return float(self.values.min()) / 2

    def to_dense(self) -> FloatArray:
        dense = np.zeros(BUCKET_COUNT, np.float32)
        dense[self.buckets] = self.values
        return dense


class Profile(NamedTuple):
    """One language in one writing system."""

    language: str
    #: The main script first.
    scripts: tuple[str, ...]
    #: From translations of the same interface messages, so that topics do not differ by language.
    messages: Frequencies
    #: From running text on many topics, if there is any.
    prose: Frequencies | None = None


@cache
def load_profiles() -> list[Profile]:
    """Return the built-in profiles."""
    # Pre-buffering would start a thread, after which the filter could not fork its workers.
    with pq.ParquetFile(PROFILES_PATH, pre_buffer=False) as file:
        table = file.read(use_threads=False)
    gaps, levels = (table[name].combine_chunks() for name in ("bucket_gaps", "levels"))
    offsets, all_gaps = gaps.offsets.to_numpy(), gaps.values.to_numpy()
    by_level = np.exp2(-np.arange(256) / _STEPS_PER_OCTAVE).astype(np.float32)
    values = by_level[levels.values.to_numpy()]
    profiles: list[Profile] = []
    for index, row in enumerate(table.drop_columns(["bucket_gaps", "levels"]).to_pylist()):
        span = slice(offsets[index], offsets[index + 1])
        frequencies = Frequencies(all_gaps[span].cumsum(), values[span], row["ngram_count"])
        if row["is_prose"]:
            profiles[-1] = profiles[-1]._replace(prose=frequencies)
        else:
            profiles.append(Profile(row["language"], tuple(row["scripts"]), frequencies))
    return profiles


def add_reference(profiles: list[Profile], language: str, text: str) -> None:
    """Add `text` to the prose of `language` in its script, or append a profile for it."""
    if not (scripts := find_scripts(text)):
        raise TokenmillError(f"reference: the text for {language!r} has no letters")
    data = unicodedata.normalize("NFC", text).encode()
    counts = count_ngrams(data, np.array([0, len(data)]), np.ones(1))
    for index, profile in enumerate(profiles):
        if profile.language == language and scripts[0] in profile.scripts:
            if profile.prose:
                counts += profile.prose.to_dense() * np.float64(profile.prose.ngram_count)
            profiles[index] = profile._replace(prose=Frequencies.from_counts(counts))
            return
    frequencies = Frequencies.from_counts(counts)
    profiles.append(Profile(language, tuple(scripts), frequencies, frequencies))


def write_profiles(profiles: Iterable[Profile], path: Path) -> None:
    """Write a row for each profile's `messages`, followed by one for its `prose`."""
    rows = [
        {
            "language": profile.language,
            "scripts": profile.scripts,
            "is_prose": frequencies is profile.prose,
            "ngram_count": frequencies.ngram_count,
            "bucket_gaps": np.diff(frequencies.buckets, prepend=0).astype(np.int32),
            "levels": np.round(-_STEPS_PER_OCTAVE * np.log2(frequencies.values)).astype(np.uint8),
        }
        for profile in profiles
        for frequencies in filter(None, [profile.messages, profile.prose])
    ]
    arguments = {"use_dictionary": False, "use_byte_stream_split": ["bucket_gaps.list.element"]}
    pq.write_table(
        pa.Table.from_pylist(rows), path, compression="zstd", compression_level=19, **arguments
    )
