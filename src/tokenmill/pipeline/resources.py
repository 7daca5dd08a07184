"""The threads, memory and disk space that a job requests, estimated from its raw files' sizes.

The coefficients are fitted to benchmarks/scale.py, with a margin of 50% for memory.
"""

from collections.abc import Mapping

from tokenmill.corpus.execution import get_max_threads
from tokenmill.fetch.remote import RemoteFile
from tokenmill.pipeline.job import Job
from tokenmill.pipeline.params import Params, Trained
from tokenmill.proxy.settings import resolve_budget
from tokenmill.utils.hardware import list_accelerators
from tokenmill.utils.suffixes import is_compressed

#: A job gets another thread per this many raw bytes; smaller jobs run better concurrently.
BYTES_PER_THREAD = 2 << 20
#: Beyond this a stage is bound by the disk or by one thread, and few cluster nodes are wider.
MAX_THREADS = 32
#: A partition has about eight units of work, and one thread parses a dump.
MAX_THREADS_BY_STAGE = {"fetch": 1, "pages": 4, "extract": 8, "filter": 8, "report": 1}

#: The sizes assumed for a book and for another file before their download.
BOOK_BYTES, DOWNLOAD_BYTES = 500_000, 100_000_000
#: Bytes of XML per byte of a compressed dump.
XML_RATIO = 5
#: Bytes of text per raw byte, for a plain and for a compressed file.
DUMP_TEXT_RATIOS, TEXT_RATIOS = (0.5, 1.7), (1.0, 3.0)
#: Bytes written per byte of text, as documents or as 16-bit ids.
DISK_RATIOS = dict.fromkeys(["extract", "filter", "dedup", "decontaminate", "split"], 0.47)
DISK_RATIOS["shard"] = 0.43
#: Bytes of hashes and matches that the phases of a stage exchange, per byte of text.
TEMPORARY_RATIOS = {"dedup": 0.8, "split": 0.45}
#: A dump's wikitext is twice its text, and is stored uncompressed up to this size.
UNCOMPRESSED_WIKITEXT_BYTES = 1 << 30

BASE_MB, THREAD_MB = 500, 250
#: A shard is buffered while it fills, and torch is large, especially with CUDA's libraries.
STAGE_MB = {"shard": 500, "embed": 4000}
#: Bytes of memory per byte of the superword model's sample, which it holds as tokens and pairs.
SUPERWORD_RATIO = 6
#: On a CPU, each of the proxy job's threads is a process that loads torch.
PROXY_THREAD_MB = 750
#: Bytes of memory per byte of the proxy models' text, which is held as strings and as ids.
PROXY_RATIO = 4


def estimate_size(file: RemoteFile) -> int:
    return file.size or (BOOK_BYTES if file.server == "gutenberg" else DOWNLOAD_BYTES)


def estimate_xml_bytes(sizes: Mapping[str, int]) -> int:
    return sum(size * (XML_RATIO if is_compressed(name) else 1) for name, size in sizes.items())


def estimate_text_bytes(sizes: Mapping[str, int], *, is_dump: bool) -> int:
    ratios = DUMP_TEXT_RATIOS if is_dump else TEXT_RATIOS
    return sum(
        round(size * ratios[is_compressed(name) or name.endswith(".parquet")])
        for name, size in sizes.items()
    )


def estimate_threads(job: Job, params: Params) -> int:
    max_threads = MAX_THREADS_BY_STAGE.get(job.stage_name, MAX_THREADS)
    if job.partition_count:
        is_merge = job.partition_count > 1 and not job.stage.parent
        max_threads = 1 if is_merge else get_max_threads(params.scale.memory_mb)
    return min(1 + job.raw_bytes // BYTES_PER_THREAD, max_threads)


def estimate_memory_mb(job: Job, params: Params, threads: int) -> int:
    fixed_mb = BASE_MB + STAGE_MB.get(job.stage_name, 0) + THREAD_MB * threads
    if job.partition_count and job.raw_inputs:  # the index of the test sets may take all of it
        return params.scale.memory_mb
    if job.partition_count:
        return min(fixed_mb + round(job.text_bytes / 1e6), params.scale.memory_mb)
    resident_bytes = 0.0
    tokenizer = params.tokenizers.get(job.name) if job.stage_name == "train" else None
    if isinstance(tokenizer, Trained) and tokenizer.settings.model == "superword":
        resident_bytes += SUPERWORD_RATIO * min(job.text_bytes, tokenizer.settings.sample_mb * 1e6)
    elif job.label == "evaluate.proxy":
        fixed_mb += STAGE_MB["embed"] + PROXY_THREAD_MB * threads
        resident_bytes += PROXY_RATIO * resolve_budget(params.proxy, "cuda").train_mb * 1e6
    return fixed_mb + round(resident_bytes / 1e6)


def estimate_output_mb(job: Job) -> int:
    if job.stage_name == "fetch":
        return 1 + round(job.raw_bytes / 1e6)
    return 1 + round(DISK_RATIOS.get(job.stage_name, 0) * job.text_bytes / 1e6)


def estimate_temporary_mb(job: Job, params: Params) -> int:
    """Estimate the disk space that the job holds only while it runs."""
    if job.stage_name == "shard":
        return estimate_output_mb(job) * params.shard.shuffle
    source = params.sources.get(job.name) if job.stage_name in ("pages", "extract") else None
    if source and source.kind == "wikipedia":
        return round((job.text_bytes + min(job.text_bytes, UNCOMPRESSED_WIKITEXT_BYTES / 2)) / 1e6)
    return round(TEMPORARY_RATIOS.get(job.stage.parent or job.stage_name, 0) * job.text_bytes / 1e6)


def count_gpus(device: str) -> int:
    """A cluster's login node has no GPU to detect, so there a job needs `device: cuda`."""
    return int(device.startswith("cuda") or (device == "auto" and bool(list_accelerators())))
