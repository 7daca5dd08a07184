"""Phase 3: decide the cuts of each batch from its outline and its matches, without the text.

Exact copies are judged too. Their cuts equal those of the document that is kept in their place, so
a copy that owns a key can tell where that document has it.
"""

from functools import partial

import numpy as np
import pyarrow as pa

from tokenmill.corpus.dedup import channels
from tokenmill.corpus.dedup.array_files import load_arrays, save_arrays
from tokenmill.corpus.dedup.channels import COPIES, MATCHES, REQUESTS
from tokenmill.corpus.dedup.corpus import Corpus
from tokenmill.corpus.dedup.cuts import create_cuts
from tokenmill.corpus.dedup.evidence import Evidence
from tokenmill.corpus.dedup.identity import apply_suffixes
from tokenmill.corpus.dedup.outline import Outline
from tokenmill.corpus.dedup.rules import select_paragraphs
from tokenmill.corpus.phases import PhaseJob
from tokenmill.corpus.shuffle import ShuffleReader
from tokenmill.utils.string_array import Array


def select_cuts(corpus: Corpus, job: PhaseJob) -> None:
    select_batch = partial(_select_batch, corpus, job, MATCHES.open_reader(job, corpus))
    results = job.map_batches_forked("dedup: select", select_batch, corpus.batches)
    with (
        REQUESTS.open_writer(job, corpus) as request_writer,
        COPIES.open_writer(job, corpus) as copy_writer,
    ):
        for requests, copies, kept_ids in results:
            request_writer.add_records(requests, corpus.find_batch_indices(requests["source"]))
            copy_writer.add_records(copies, corpus.find_batch_indices(copies["document"]), kept_ids)


def _select_batch(
    corpus: Corpus, job: PhaseJob, match_reader: ShuffleReader, batch_index: int
) -> tuple[Array, Array, pa.Array | None]:
    """Save the batch's cuts and id suffixes. Return its `REQUESTS`, and its `COPIES` with ids."""
    outline = Outline(*load_arrays(job, corpus, "sketch", batch_index))
    matches = match_reader.read_bucket(batch_index)
    evidence = Evidence(outline, matches, corpus.get_rows(batch_index, matches["document"]))
    selection = select_paragraphs(evidence, corpus.settings)
    cuts = create_cuts(evidence, selection, corpus.settings.min_run_bytes)
    renamed_rows, suffixes = evidence.get_document_matches(channels.ID_SUFFIX)
    numbers = suffixes["position"].astype(np.int64)
    save_arrays(job, batch_index, [renamed_rows, numbers, *cuts])

    locations = {"source": cuts.sources, "position": cuts.positions, "distance": cuts.distances}
    requests = REQUESTS.create_records(len(cuts.starts), requester=batch_index, **locations)
    requests = np.unique(requests.view(f"V{requests.itemsize}")).view(requests.dtype)

    kept_rows, copies = evidence.get_document_matches(channels.EXACT_COPY)
    kept_ids = None
    if len(copies):
        table = corpus.batches[batch_index].read_table(["id"])
        kept_ids = apply_suffixes(table, renamed_rows, numbers)["id"].take(kept_rows)
        kept_ids = kept_ids.combine_chunks()
    return requests, COPIES.create_records(len(copies), document=copies["source"]), kept_ids
