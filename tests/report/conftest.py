import html
import json
import random
import re
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pytest
from base_tokenizers import BASE_KINDS, write_base_tokenizer
from prose import SpanishGenerator
from support import ROOT

from tokenmill.corpus.dedup.settings import DedupSettings
from tokenmill.corpus.dedup.stage import deduplicate_documents
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.filter.stage import filter_documents
from tokenmill.corpus.split.settings import SplitSettings
from tokenmill.corpus.split.stage import split_documents
from tokenmill.dataset.settings import ShardSettings
from tokenmill.dataset.write import write_shards
from tokenmill.documents.stats import StageStats
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.embedding.benchmark import benchmark_embedding
from tokenmill.embedding.settings import EmbedSettings
from tokenmill.report.build import build_report
from tokenmill.report.inputs import (
    DatasetPaths,
    Extraction,
    Provenance,
    RawFile,
    ReportInputs,
    RunInfo,
)
from tokenmill.sources.text.extract import extract_text
from tokenmill.tokenizer.evaluate import evaluate_tokenizers
from tokenmill.tokenizer.settings import EvaluateSettings, TrainSettings
from tokenmill.tokenizer.train import train_tokenizer
from tokenmill.utils.atomic import write_json
from tokenmill.utils.usage import Usage

MARKUP = '</script></textarea></svg><img src=x onerror="alert(1)"><s>$x$ | [a](b) #000001'
ENGLISH = "the people who would have written this were always with their friends"
ENGLISH_PARAGRAPH = (
    "The office is closed for the whole of the summer, so please write to us instead. We answer "
    "every letter when we return, although that may take a few weeks. Those who have already paid "
    "for the autumn course will hear from their teacher before it begins. Everyone else should "
    "bring the form that was sent with this notice, and leave it at the front desk."
)
UNUSUAL_TEXT = (
    "每天早晨 打开窗户 😀 👩\u200d👧 It's WE'LL οδός ΟΔΟΣ nbsp colspan <s> </script> 2027"
)
TOKENIZERS = {
    "main": {"special_tokens": ("<s>", "</s>")},
    "old": {"split": "gpt2", "vocab_size": 600},
    "chars": {"model": "char-bpe", "vocab_size": 900},
    "super": {"model": "superword", "vocab_size": 1500},
    "words": {"model": "word", "lowercase": True},
    "nfc": {"nfc": True, "vocab_size": 600},
    "letters": {"model": "word", "punctuation": "strip", "digits": "drop"},
}


@dataclass
class ReportRun:
    root: Path
    report_inputs: ReportInputs
    provenance: Provenance
    markup: str = MARKUP

    def read_text(self, pattern=r"<body>(.*)</main>", directory=None):
        """Return the text of the part of the page that `pattern` captures."""
        page = ((directory or self.root / "results") / "report.html").read_text()
        part = re.sub("</?(?:b|a|bdi|code)\\b[^>]*>", "", re.search(pattern, page, re.S)[1])
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", part)).split())

    def read_section(self, name):
        return self.read_text(f'<section id="{name}">(.*?)</section>')


def generate_records():
    """Return Spanish records with English, Chinese, emoji and markup; most are duplicates."""
    notes = (ROOT / "workflow/sample/text/notas.jsonl").read_text().splitlines()
    spanish, rng = [json.loads(note)["text"] for note in notes], random.Random(0)
    english, unusual_words = ENGLISH.split(), UNUSUAL_TEXT.split()
    mixed = [" ".join(rng.choices(english, k=60)) for _ in range(6)]
    mixed += [
        " ".join(rng.choices([*unusual_words, *spanish[0].split()[:40]], k=80)) for _ in range(8)
    ]
    passage = SpanishGenerator().make_paragraph(30)
    texts = [f"{MARKUP}\n\n{spanish[0] * 2}", *spanish[1:], *mixed, *[f"{MARKUP} {passage}"] * 9]
    texts += [f"{SpanishGenerator(1).make_text(2)}\n\n{passage}", "<s>"]
    return [{"text": text, "title": MARKUP, "author": MARKUP, "license": MARKUP} for text in texts]


@pytest.fixture(scope="session")
def pipeline_run(tmp_path_factory):
    """The outputs of the real stages for `generate_records`, and their report."""
    root = tmp_path_factory.mktemp("stages")
    raw, extracted = root / "cartas.jsonl", root / "extracted"
    raw.write_text("".join(json.dumps(record) + "\n" for record in generate_records()))
    extract_text([raw], extracted, TextSettings(), source="cartas", worker_count=1)
    stats = StageStats.load(extracted)
    stats.notes["missing_templates"][MARKUP] = 3
    stats.notes["failed_templates"]["Raro"] = 1
    stats.save(extracted)
    filter_settings = FilterSettings(languages=(), repair=False)  # repair would remove MARKUP
    filter_documents([extracted], root / "filtered", filter_settings, worker_count=1)
    stats = StageStats.load(root / "filtered")
    stats.notes["repairs"] = Counter(entity=2, mojibake=1200)
    stats.notes["masked"] = Counter(email=1)
    stats.save(root / "filtered")
    deduplicate_documents([root / "filtered"], root / "dedup", DedupSettings())
    split_documents([root / "dedup"], root / "split", SplitSettings(validation_share=0.1))
    tokenizers = {name: root / name / "tokenizer.json" for name in TOKENIZERS}
    for name, settings in TOKENIZERS.items():
        train_tokenizer([root / "split/train"], tokenizers[name], TrainSettings(**settings))
    for kind in BASE_KINDS:
        base = write_base_tokenizer(root / f"base-{kind}", kind, [ENGLISH])
        tokenizers[kind] = root / kind / "tokenizer.json"
        settings = TrainSettings(extend=str(base), vocab_size=700)
        train_tokenizer([root / "split/train"], tokenizers[kind], settings)
    tokenizers["imported"] = root / "base-gpt2-style/tokenizer.json"
    write_json(root / "gpt2/unavailable.json", {"reason": "no network"})
    (root / "<s>en.txt").write_text("The river runs slowly.")
    evaluate_tokenizers(
        tokenizers,
        root / "split/validation",
        root / "evaluation.json",
        EvaluateSettings(baseline="old", probes=("mañana", MARKUP, "𝄞")),
        parallel=[root / "<s>en.txt"],
    )
    shards = {split_name: root / "shards" / split_name for split_name in ("train", "validation")}
    for split_name, directory in shards.items():
        write_shards([root / "split" / split_name], tokenizers["main"], directory, ShardSettings())
    embed_settings = EmbedSettings(
        device="cpu", dimensions=4, context=8, batch_size=2, iterations=2
    )
    benchmark_embedding(
        shards["train"],
        root / "embed.json",
        replace(embed_settings, phrase=MARKUP),
        tokenizer=tokenizers["main"],
    )
    Usage(2.5, 4.0, 123_400_000).save(root / "usage.json")
    report_inputs = ReportInputs(
        RunInfo(MARKUP, "3.14.1", "2027-01-02 03:04 UTC", "c0ffee" * 6),
        DatasetPaths([extracted], [root / "filtered"], root / "dedup", root / "split", shards),
        tokenizers={"gpt2": root / "gpt2"}
        | {name: path.parent for name, path in tokenizers.items()},
        shard_tokenizer="main",
        evaluation=root / "evaluation.json",
        benchmark=root / "embed.json",
        extractions={"cartas": Extraction(extracted, [raw], TextSettings())},
        usage={"dedup": [root / "usage.json"] * 2, "split": [root / "absent.json"]},
    )
    provenance = Provenance(
        {
            "sources": {"cartas": {}, "vacía": {}},
            "filter": {"languages": ["es", "no"]},
            "evaluate": {"probes": [MARKUP, "a\n# b"]},
            "embed": {"phrase": MARKUP},
        },
        {"tokenmill": "1.2"},
        [RawFile("cartas", MARKUP, 12, "ab" * 32)],
    )
    build_report(report_inputs, provenance, root / "results")
    return ReportRun(root, report_inputs, provenance)


def generate_pages(index, rng):
    """Return the pages of source `index`. Three sources have one more, of a particular kind."""
    notes = (ROOT / "workflow/sample/text/notas.jsonl").read_text().lower()
    words = [word for word in notes.split() if word.isalpha()]

    def make_paragraph():
        sentences = (" ".join(rng.choices(words, k=rng.randint(9, 20))) for _ in range(4))
        return " ".join(f"{sentence.capitalize()}." for sentence in sentences)

    pages = ["\n\n".join(make_paragraph() for _ in range(3)) for _ in range(6)]
    before, after = (" ".join(make_paragraph() for _ in range(3)) for _ in range(2))
    extra_pages = {
        0: "\n".join(rng.choice(words).capitalize() for _ in range(90)),
        1: f"{before} Fin del prólogo.\n\n{ENGLISH_PARAGRAPH}\n\nYa en casa. {after}",
        2: f"{before} Escribe a ana@uva.es.\n\n{ENGLISH_PARAGRAPH}\n\n{after}",
    }
    return [*pages, extra_pages[index]] if index in extra_pages else pages


def write_gpu_fixture(source_path, path):
    """Relabel a CPU result as a GPU's. The figures are not measurements."""
    result = json.loads(source_path.read_bytes())
    result["device"] |= {"type": "cuda", "name": "Fixture GPU (not measured)"}
    result["cases"] += [
        case | {"variant": "triton", "speedup": 3.0, "tokens_per_second": 9e9}
        for case in result["cases"]
        if case["variant"] == "eager"
    ]
    write_json(path, result)
    return path


@pytest.fixture(scope="session")
def web_run(tmp_path_factory, pipeline_run):
    """A run of twenty masked and scored sources that has no warning."""
    root, rng = tmp_path_factory.mktemp("web"), random.Random(0)
    names = [f"site_{index:02}" for index in range(20)]
    filter_settings, files = FilterSettings(quality=True, min_quality=0.4), []
    for index, name in enumerate(names):
        raw, pages = root / f"{name}.jsonl", generate_pages(index, rng)
        raw.write_text("".join(json.dumps({"text": page}) + "\n" for page in pages))
        files.append(RawFile(name, raw.name, raw.stat().st_size, "ab" * 32))
        extract_text([raw], root / "extracted" / name, TextSettings(), source=name, worker_count=1)
        filter_documents(
            [root / "extracted" / name], root / "filtered" / name, filter_settings, worker_count=1
        )
    deduplicate_documents([root / "filtered"], root / "dedup", DedupSettings())
    split_documents([root / "dedup"], root / "split", SplitSettings(validation_share=0.1))
    tokenizers = {name: root / name / "tokenizer.json" for name in ("main", "larger")}
    for size, path in zip((300, 400), tokenizers.values(), strict=True):
        train_tokenizer([root / "split/train"], path, TrainSettings(vocab_size=size))
    evaluation = root / "evaluation.json"
    settings = EvaluateSettings(baseline="main")
    evaluate_tokenizers(tokenizers, root / "split/validation", evaluation, settings)
    shards = {split_name: root / "shards" / split_name for split_name in ("train", "validation")}
    for split_name, directory in shards.items():
        write_shards([root / "split" / split_name], tokenizers["main"], directory, ShardSettings())
    extracted, filtered = (
        [root / stage / name for name in names] for stage in ("extracted", "filtered")
    )
    report_inputs = ReportInputs(
        RunInfo("sites", "3.14.1"),
        DatasetPaths(extracted, filtered, root / "dedup", root / "split", shards),
        tokenizers={name: path.parent for name, path in tokenizers.items()},
        shard_tokenizer="main",
        evaluation=evaluation,
        benchmark=write_gpu_fixture(pipeline_run.report_inputs.benchmark, root / "embed.json"),
    )
    settings = {
        "sources": {name: {} for name in names},
        "filter": asdict(filter_settings),
        "embed": {"phrase": "Hola"},
    }
    provenance = Provenance(settings, {"tokenmill": "1.2"}, files)
    build_report(report_inputs, provenance, root / "results", worker_count=1)
    return ReportRun(root, report_inputs, provenance)
