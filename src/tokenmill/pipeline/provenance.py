"""The settings and library versions that the report and the dataset card publish.

Both are meant for sharing, and the card is identical in any directory. A directory in raw/
therefore replaces each path, and each URL, which may contain a password or an e-mail address.
"""

from dataclasses import asdict, replace
from itertools import chain
from typing import Any

from tokenmill import __version__
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.pipeline.code_hash import find_sources, get_library_versions
from tokenmill.pipeline.params import Params, Source, Trained
from tokenmill.tokenizer.references import get_tokenizer_path, parse_path_reference

Json = dict[str, Any]
RAW = "raw"
_FILTER_PATH_KEYS = ("reference", "url_blocklist")
#: The modules that implement each stage. Those up to `shard` determine the dataset.
STAGE_MODULES = {
    "extract": [
        f"tokenmill.sources.{kind}.extract" for kind in ("wikipedia", "gutenberg", "text", "web")
    ],
    "filter": [
        f"tokenmill.corpus.filter.{name}"
        for name in ("stage", "filters", "rewriting", "quality.filters")
    ],
    "dedup": ["tokenmill.corpus.dedup.stage"],
    "decontaminate": ["tokenmill.corpus.decontamination.stage"],
    "split": ["tokenmill.corpus.split.stage"],
    "train": ["tokenmill.tokenizer.train"],
    "shard": ["tokenmill.dataset.write"],
    "evaluate": ["tokenmill.tokenizer.evaluate", "tokenmill.tokenizer.parallel_texts"],
    "embed": ["tokenmill.embedding.benchmark"],
    "report": ["tokenmill.report.build"],
}


def get_versions(last_stage: str) -> dict[str, str]:
    """Return the versions of tokenmill and of the libraries of the stages up to `last_stage`."""
    stage_count = list(STAGE_MODULES).index(last_stage) + 1
    modules = chain.from_iterable(list(STAGE_MODULES.values())[:stage_count])
    return {"tokenmill": __version__} | get_library_versions(find_sources(*modules))


def get_dataset_settings(params: Params) -> Json:
    """Return the settings that determine the shards, in the structure of params.yaml."""
    plugins = [f"plugins/{path.name}" for path in params.plugins]
    return {
        **({"plugins": plugins} if plugins else {}),
        "sources": {
            name: _format_source(params, name, source) for name, source in params.sources.items()
        },
        "filter": _format_filter(params.filter, "filter"),
        "dedup": asdict(params.dedup),
        **_format_test_sets(params),
        "split": asdict(params.split),
        "tokenizers": {params.shard_tokenizer: _format_tokenizer(params, params.shard_tokenizer)},
        "shard": {"tokenizer": params.shard_tokenizer, **asdict(params.shard)},
    }


def get_all_settings(params: Params) -> Json:
    evaluate = asdict(params.evaluate) | _format_test_sets(params).get("evaluate", {})
    if params.evaluate_parallel:
        evaluate |= {"parallel": [f"{RAW}/evaluate.parallel"]}
    if evaluate["baseline"] not in params.tokenizers:  # the default, which params.yaml rejects
        del evaluate["baseline"]
    settings = get_dataset_settings(params)
    for name, source in params.sources.items():
        if source.kind == "wikipedia":  # it affects the jobs, but not the dataset
            settings["sources"][name]["slice_mb"] = source.slice_mb
    return settings | {
        "tokenizers": {name: _format_tokenizer(params, name) for name in params.tokenizers},
        "scale": asdict(params.scale),
        "evaluate": evaluate,
        "proxy": {"enabled": params.proxy_enabled, **asdict(params.proxy)},
        "embed": {"enabled": params.embed_enabled, **asdict(params.embed)},
    }


def _format_test_sets(params: Params) -> Json:
    """Return the sections that name test sets, which the corpus lacks."""
    sections = {"decontaminate": asdict(params.decontaminate)} if params.has_test_sets else {}
    if params.decontaminate_files:
        sections["decontaminate"]["files"] = [f"{RAW}/decontaminate.files"]
    if params.evaluate_files:
        files = {"files": [f"{RAW}/evaluate.files"]}
        sections["evaluate"] = files | _format_text(params.evaluate_text)
    return sections


def _format_filter(settings: FilterSettings, key: str) -> Json:
    """Return `settings` with a placeholder for each list of paths. `key` is the section's key."""
    values = asdict(settings)
    return values | {
        name: [f"{RAW}/{key}.{name}"] for name in _FILTER_PATH_KEYS if values.get(name)
    }


def _format_source(params: Params, name: str, source: Source) -> Json:
    filter_overrides = {
        key: value
        for key, value in _format_filter(source.filter, f"{name}.filter").items()
        if getattr(source.filter, key) != getattr(params.filter, key)
    }
    without_urls = replace(source.download, urls=())
    download = {key: value for key, value in asdict(without_urls).items() if key != "urls"}
    return {
        "kind": source.kind,
        **({"paths": [f"{RAW}/{name}"]} if source.paths or source.download.urls else {}),
        **({"download": download} if without_urls else {}),
        **asdict(source.settings),
        **asdict(source.mix),
        **({"filter": filter_overrides} if filter_overrides else {}),
    }


def _format_tokenizer(params: Params, name: str) -> Json:
    spec, directory = params.tokenizers[name], f"{RAW}/train.{name}"
    if isinstance(spec, Trained):
        files = {"files": [directory], **_format_text(spec.text)} if spec.files else {}
        inputs = spec.settings.list_input_files()
        paths = {key: f"{directory}/{path.name}" for key, (path, *_) in inputs.items()}
        return asdict(spec.settings) | paths | files
    path = parse_path_reference(spec.reference)
    return {
        "pretrained": f"{directory}/{get_tokenizer_path(path).name}" if path else spec.reference
    }


def _format_text(text: TextSettings) -> Json:
    return {"field": text.field, "encoding": text.encoding}
