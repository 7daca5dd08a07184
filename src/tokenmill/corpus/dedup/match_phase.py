"""Phase 2: find the equal hashes of each bucket, and send the matches to their batches."""

from collections.abc import Callable, Iterable

from tokenmill.corpus.dedup.channels import IDS, KEYS, MATCHES, TEXTS, Channel
from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.dedup.identity import assign_suffixes, find_exact_copies
from tokenmill.corpus.dedup.owners import find_matches
from tokenmill.corpus.phases import PhaseJob
from tokenmill.corpus.shuffle import ShuffleReader, ShuffleWriter
from tokenmill.utils.string_array import Array

type _BucketMatcher = Callable[[ShuffleReader, int], Iterable[Array]]


def match_buckets(corpus: Corpus, job: PhaseJob) -> None:
    matchers: dict[Channel, _BucketMatcher] = {
        TEXTS: lambda reader, n: [find_exact_copies(reader.read_bucket(n), reader.read_strings(n))],
        IDS: lambda reader, n: [assign_suffixes(reader.read_bucket(n))],
        KEYS: find_matches,
    }
    with MATCHES.open_writer(job, corpus) as writer:
        for channel, matcher in matchers.items():
            _match_channel(corpus, job, channel, matcher, writer)


def _match_channel(
    corpus: Corpus, job: PhaseJob, channel: Channel, matcher: _BucketMatcher, writer: ShuffleWriter
) -> None:
    def match_bucket(bucket: int) -> None:
        for matches in matcher(reader, bucket):
            writer.add_records(matches, corpus.find_batch_indices(matches["document"]))

    reader, bucket_count = channel.open_reader(job, corpus), channel.count_buckets(corpus)
    sizes = [corpus.size // bucket_count] * bucket_count
    list(job.map_indices(f"dedup: match {channel.name}", match_bucket, sizes))
    if job.execution.phase is None:  # no other job reads them, and the output needs the space
        reader.delete_files()
