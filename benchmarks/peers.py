"""Peer commands: python peers.py FUNCTION ARGUMENT..., in the peer's own environment.

`harness.build_peer_command` builds the command. A documents directory has Parquet parts,
wikiextractor's JSON Lines, or text files in which `END_OF_TEXT` separates the documents.
"""

import json
import os
import sys
import time
from functools import partial
from multiprocessing import get_context
from pathlib import Path

JOBS = os.process_cpu_count()
END_OF_TEXT = "<|endoftext|>"
VOCAB_SIZE = 50_000

#: On Python 3.15, gigabpe has no wheel and datatrove cannot pickle its pipeline.
PYTHON_VERSION = "3.14"
PINNED_VERSIONS = {"datasets": "5.3.0", "gigatoken": "0.10.0", "spacy": "3.8.21"}
RENSA = ("rensa==0.5.0", "pyarrow")
DATATROVE = ("datatrove[io,processing]==0.10.1", "spacy")
TOKENIZERS_023 = ("tokenizers==0.23.*", "transformers==5.27.*")  # the tests' oracle
TRAINERS = (*TOKENIZERS_023, "accelerate==1.16.*", "lightning==2.6.*")
TOKENIZERS_1 = ("tokenizers>=1", "numpy", "pyarrow")
#: Each function's environment, filled by `register_peer`.
REQUIREMENTS = {}


def register_peer(*requirements):
    def register_function(function):
        REQUIREMENTS[function.__name__] = requirements
        return function

    return register_function


def _create_pool():
    """Fork, the cheapest start method for the peer. No library has started a thread yet."""
    return get_context("fork").Pool(JOBS)


def list_files(directory):
    """Return the files, largest first, so that a round-robin assignment is balanced."""
    files = (p for p in Path(directory).rglob("[!_]*") if p.is_file())
    return sorted(files, key=lambda path: (-path.stat().st_size, path))


def read_texts(path):
    if path.suffix == ".parquet":
        import pyarrow.parquet as pq

        return pq.ParquetFile(path).read(["text"], use_threads=False)["text"].to_pylist()
    if path.suffix == ".txt":
        return path.read_text().removesuffix(END_OF_TEXT).split(END_OF_TEXT)
    return [json.loads(line)["text"] for line in path.read_bytes().splitlines()]


def write_texts(path, texts):
    with path.open("w") as file:
        for text in texts:
            file.writelines((text, END_OF_TEXT))


@register_peer("gutenberg-cleaner==0.1.6")
def clean_with_gutenberg_cleaner(books, output_path):
    from gutenberg_cleaner import simple_cleaner  # its fast mode

    _clean_books(simple_cleaner, False, books, output_path)


@register_peer("gutenbergpy==0.3.5")
def clean_with_gutenbergpy(books, output_path):
    from gutenbergpy.textget import strip_headers

    _clean_books(strip_headers, True, books, output_path)


def _clean_books(clean, takes_bytes, books, output_path):
    Path(output_path).mkdir(parents=True)
    clean_book = partial(_clean_book, clean, takes_bytes, output_path)
    with _create_pool() as pool:
        pool.map(clean_book, sorted(Path(books).glob("*.txt")), chunksize=4)


def _clean_book(clean, takes_bytes, output_path, path):
    raw = path.read_bytes().replace(b"\r", b"")  # CR CR LF would double the peer's work
    text = _decode_book(clean(raw)) if takes_bytes else clean(_decode_book(raw))
    Path(output_path, path.name).write_text(text)


def _decode_book(raw):
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("latin-1")


@register_peer(*RENSA)
def index_with_rensa(directory):
    """Hash and index only. Each process has its own index, so no signature is pickled."""
    files = list_files(directory)
    with _create_pool() as pool:
        pool.map(_index_files, [files[worker_index::JOBS] for worker_index in range(JOBS)])


@register_peer(*RENSA)
def deduplicate_with_rensa(directory, output_path):
    """Keep each document that matches no earlier one in the index."""
    Path(output_path).mkdir()
    files = list_files(directory)
    with _create_pool() as pool:
        kept = list(_iter_new_flags(pool.imap(_compute_signatures, files)))
        output_paths = [Path(output_path, f"{worker_index}.txt") for worker_index in range(JOBS)]
        worker_arguments = [
            (output_paths[worker_index], files[worker_index::JOBS], kept[worker_index::JOBS])
            for worker_index in range(JOBS)
        ]
        pool.starmap(_write_kept, worker_arguments)


def _compute_signatures(path):
    """Word 5-grams and 128 permutations."""
    os.environ["RAYON_NUM_THREADS"] = "1"
    from rensa import RMinHash

    signatures = []
    for text in read_texts(path):
        words = text.lower().split()
        signatures.append(RMinHash(num_perm=128, seed=0))
        signatures[-1].update(
            list(
                map(" ".join, zip(words, words[1:], words[2:], words[3:], words[4:], strict=False))
            )
        )
    return signatures


def _iter_new_flags(signatures_by_file):
    from rensa import RMinHashLSH

    index, document_index = RMinHashLSH(threshold=0.8, num_perm=128, num_bands=16), 0
    for signatures in signatures_by_file:
        is_new = []
        for signature in signatures:
            is_new.append(not index.query(signature))
            index.insert(document_index, signature)
            document_index += 1
        yield is_new


def _index_files(files):
    return list(_iter_new_flags(map(_compute_signatures, files)))


def _write_kept(output_path, files, kept):
    pairs = (zip(read_texts(file), new, strict=True) for file, new in zip(files, kept, strict=True))
    write_texts(
        output_path, (text for file_pairs in pairs for text, is_new in file_pairs if is_new)
    )


@register_peer(*DATATROVE)
def hash_with_datatrove(directory, output_path):
    from datatrove.pipeline.dedup import MinhashDedupSignature

    signatures = MinhashDedupSignature(f"{output_path}/signatures", language="es")
    _run_datatrove(
        f"{output_path}/logs/signatures", JOBS, partial(_iter_documents, directory), signatures
    )


@register_peer(*DATATROVE)
def deduplicate_with_datatrove(directory, output_path):
    """The four steps of its MinHash example, with its default settings."""
    from datatrove.pipeline.dedup import minhash

    work_directory = f"{output_path}-work"
    hash_with_datatrove(directory, work_directory)
    buckets = minhash.MinhashDedupBuckets(
        f"{work_directory}/signatures", f"{work_directory}/buckets"
    )
    _run_datatrove(f"{work_directory}/logs/buckets", buckets.config.num_buckets, buckets)
    clusters = minhash.MinhashDedupCluster(f"{work_directory}/buckets", f"{work_directory}/copies")
    _run_datatrove(f"{work_directory}/logs/clusters", 1, clusters)
    Path(output_path).mkdir()
    steps = (
        partial(_iter_documents, directory),
        minhash.MinhashDedupFilter(f"{work_directory}/copies"),
    )
    _run_datatrove(
        f"{work_directory}/logs/filter", JOBS, *steps, partial(_save_documents, output_path)
    )


def _run_datatrove(logs, tasks, *steps):
    import multiprocess
    from datatrove.executor import LocalPipelineExecutor

    # The executor's pool uses a fork server, but its Manager would fork beside fsspec's thread.
    multiprocess.set_start_method("forkserver", force=True)
    workers = min(tasks, JOBS)
    LocalPipelineExecutor(list(steps), tasks, workers, logs).run()


def _iter_documents(directory, _, rank, tasks):
    from datatrove.data import Document

    for file in list_files(directory)[rank::tasks]:
        yield from (Document(text, f"{file}/{n}") for n, text in enumerate(read_texts(file)))


def _save_documents(output_path, documents, rank, _):
    write_texts(Path(output_path, f"{rank}.txt"), (document.text for document in documents))


@register_peer(*DATATROVE, "indic-nlp-library", "sudachidict-core", "sudachipy")
def filter_with_fineweb2(records_path, config_path):
    """Print as JSON the seconds of the chain, and the length of each text that it keeps, by URL.

    The steps and their arguments are those of FineWeb-2's published pipeline, from its filters on.
    """
    import yaml
    from datatrove.data import Document
    from datatrove.pipeline import filters, formatters

    config, language = yaml.safe_load(Path(config_path).read_bytes()), Path(config_path).stem

    def select_options(*names):
        return {"language": language} | {name: config[name] for name in names}

    steps = [
        filters.GopherRepetitionFilter(
            **select_options("dup_line_frac", "top_n_grams", "dup_n_grams"),
            **dict.fromkeys(["dup_para_frac", "dup_line_char_frac", "dup_para_char_frac"], 0),
        ),
        filters.FineWebQualityFilter(
            **select_options("line_punct_thr", "new_line_ratio"),
            short_line_thr=999,
            char_duplicates_ratio=0.1,
        ),
        filters.GopherQualityFilter(
            **select_options("min_avg_word_length", "max_avg_word_length"),
            max_non_alpha_words_ratio=config["max_non_alpha_words_ratio"],
            stop_words=config["stopwords"],
            min_stop_words=2,
        ),
        formatters.FTFYFormatter(),
        formatters.PIIFormatter(),
        formatters.SymbolLinesFormatter(symbols_to_remove=["|"], replace_char="\n"),
    ]

    def run_chain(records):
        documents = (Document(record["text"], record["url"]) for record in records)
        for step in steps:
            documents = step.run(documents)
        return {document.id: len(document.text) for document in documents}

    records = [json.loads(line) for line in Path(records_path).read_bytes().splitlines()]
    run_chain(records[:10])  # loads the word tokenizer
    start = time.perf_counter()
    lengths = run_chain(records)
    print(json.dumps({"seconds": time.perf_counter() - start, "lengths": lengths}))


@register_peer("gigabpe==0.1.0")
def train_with_gigabpe(directory, output_path):
    import gigabpe

    files = list(map(str, list_files(directory)))
    options = {"min_frequency": 2, "pretokenizer": "bytelevel", "special_tokens": [END_OF_TEXT]}
    gigabpe.train_tokenizer(files, vocab_size=VOCAB_SIZE, output=output_path, **options)


@register_peer(*TOKENIZERS_023)
def train_with_tokenizers(directory, output_path):
    import tokenizers

    tokenizer, files = tokenizers.ByteLevelBPETokenizer(), list(map(str, list_files(directory)))
    tokenizer.train(files, VOCAB_SIZE, 2, show_progress=False, special_tokens=[END_OF_TEXT])
    tokenizer.save(output_path)


@register_peer(*TOKENIZERS_023)
def write_ids_with_tokenizers_023(directory, tokenizer, output_path):
    import tokenizers

    loaded = tokenizers.Tokenizer.from_file(tokenizer)
    _write_ids(
        directory,
        lambda texts: [encoding.ids for encoding in loaded.encode_batch_fast(texts)],
        output_path,
    )


@register_peer(*TOKENIZERS_1)
def write_ids_with_tokenizers_1(directory, tokenizer, output_path):
    import numpy as np

    loaded = _load_compiled(tokenizer)

    def encode(texts):
        return [np.from_dlpack(encoding.ids_dlpack) for encoding in loaded.encode_batch(texts)]

    _write_ids(directory, encode, output_path)


def _write_ids(directory, encode, output_path):
    """One flat file of 16-bit ids, as nanoGPT reads. The end-of-text token has id 0."""
    import numpy as np

    with open(output_path, "wb") as file:
        for texts in map(read_texts, list_files(directory)):
            for first in range(0, len(texts), 1000):
                for ids in encode(texts[first : first + 1000]):
                    file.writelines((np.asarray(ids, np.uint16).data, b"\0\0"))


@register_peer(*TOKENIZERS_1)
def time_tokenizers_1(directory, tokenizer):
    _time_encoding(directory, _load_compiled(tokenizer))


@register_peer("gigatoken", "pyarrow")
def time_gigatoken(directory, tokenizer):
    import gigatoken

    _time_encoding(directory, gigatoken.Tokenizer(tokenizer))


def _load_compiled(tokenizer):
    import tokenizers

    return tokenizers.Tokenizer.from_file(tokenizer).compile()


def _time_encoding(directory, tokenizer):
    """Print the seconds of one `encode_batch` call on documents already in memory."""
    texts = [text for file in list_files(directory) for text in read_texts(file)]
    start = time.perf_counter()
    ids = tokenizer.encode_batch(texts)
    print(time.perf_counter() - start)
    del ids  # freeing them is not timed


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
