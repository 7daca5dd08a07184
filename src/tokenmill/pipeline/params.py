"""params.yaml, merged with overrides and validated before any job runs."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ruamel.yaml.error import YAMLError
from ruamel.yaml.reader import ReaderError

from tokenmill.corpus.decontamination.settings import DecontaminateSettings
from tokenmill.corpus.dedup.settings import DedupSettings
from tokenmill.corpus.execution import ScaleSettings
from tokenmill.corpus.filter.registry import resolve_extra_filters
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.split.settings import SplitSettings
from tokenmill.dataset.settings import MixSettings, ShardSettings
from tokenmill.documents.text_input.settings import TextSettings
from tokenmill.embedding.settings import EmbedSettings
from tokenmill.errors import TokenmillError
from tokenmill.extension.loader import Plugin, load_plugins
from tokenmill.fetch.settings import Download, FetchSettings
from tokenmill.pipeline import settings as keys
from tokenmill.pipeline.params_file import (
    find_misspelled_key,
    merge_overrides,
    read_params_file,
    remove_copied_sections,
)
from tokenmill.pipeline.paths import PARAMS
from tokenmill.proxy.settings import ProxySettings
from tokenmill.settings import SettingError, Settings, format_invalid_choice
from tokenmill.settings_parser import (
    list_keys,
    parse_mapping,
    parse_settings,
    prefix_errors,
    reject_unknown_keys,
)
from tokenmill.sources.registry import SOURCE_KINDS
from tokenmill.tokenizer.settings import EvaluateSettings, TrainSettings

TOP_LEVEL_KEYS = [
    *("plugins", "sources", "fetch", "filter", "dedup", "decontaminate", "split", "scale"),
    *("tokenizers", "evaluate", "proxy", "shard", "embed", "user"),
]
#: The fields of `TextSettings` that apply to the raw `files` of a tokenizer or of `evaluate`.
TEXT_KEYS = ("field", "encoding")
Paths = tuple[str, ...]


@dataclass(frozen=True)
class Source:
    """`slice_mb` is the XML size per job of a wiki. It does not affect the documents."""

    kind: str
    paths: Paths
    download: Download
    settings: Settings
    slice_mb: float
    #: The project's filter settings, with this source's overrides.
    filter: FilterSettings
    mix: keys.MixKeys


@dataclass(frozen=True)
class Trained:
    """A tokenizer to train: on the training split, or on raw `files` if there are any."""

    settings: TrainSettings
    files: Paths
    text: TextSettings


@dataclass(frozen=True)
class Pretrained:
    """An existing tokenizer: a file, a Hugging Face name or a tiktoken name."""

    reference: str


@dataclass(frozen=True)
class Frozen(Pretrained):
    """A tokenizer that was trained with `settings`, and is now read from the file `reference`."""

    settings: TrainSettings


@dataclass(frozen=True)
class Params:
    sources: dict[str, Source]
    fetch: FetchSettings
    filter: FilterSettings
    dedup: DedupSettings
    decontaminate: DecontaminateSettings
    decontaminate_files: Paths
    split: SplitSettings
    scale: ScaleSettings
    tokenizers: dict[str, Trained | Pretrained]
    evaluate: EvaluateSettings
    evaluate_files: Paths
    evaluate_text: TextSettings
    evaluate_parallel: Paths
    proxy: ProxySettings
    proxy_enabled: bool
    shard: ShardSettings
    shard_tokenizer: str
    #: The sources' `weight` and `max_mb`, without the defaults.
    mix: MixSettings
    embed: EmbedSettings
    embed_enabled: bool
    #: As listed, joined to the directory of params.yaml. They are already loaded.
    plugins: tuple[Path, ...]
    #: The user's own values, unvalidated.
    user: dict[str, Any]

    @property
    def has_test_sets(self) -> bool:
        return bool(self.decontaminate_files or self.evaluate_files)


def load_params(overrides: Mapping[str, Any] | None = None, path: Path = PARAMS) -> Params:
    """Read `path`, apply `overrides`, load the plugins, and validate the result.

    Unknown top-level keys of `overrides` belong to the user's rules, and are ignored.
    """
    if not path.exists():
        raise TokenmillError(f"{path}: not in this directory; run `tokenmill init` first")
    try:
        values = parse_mapping(read_params_file(path))
        values["tokenizers"] = values.get("tokenizers") or keys.DEFAULT_TOKENIZERS
        overrides = {
            key: value
            for key, value in remove_copied_sections(parse_mapping(overrides), path).items()
            if key in values or find_misspelled_key(key, TOP_LEVEL_KEYS)
        }
        return _parse_params(merge_overrides(values, overrides), path.parent)
    except ReaderError as error:
        cause = f"not UTF-8 text, at byte {error.position}; save it as UTF-8"
        raise TokenmillError(f"{path}: {cause}") from error
    except (YAMLError, ValueError) as error:  # a SettingError, or an invalid date
        raise TokenmillError(f"{path}: {error}") from error


def _parse_params(values: dict[str, Any], directory: Path) -> Params:
    def parse_section[T](key: str, parse: Callable[..., T], *arguments: object) -> T:
        with prefix_errors(key):
            return parse(*arguments, parse_mapping(values.get(key)))

    _check_top_level_keys(values)
    project = parse_settings(keys.ProjectKeys, values, TOP_LEVEL_KEYS)
    plugin_files = tuple(directory / Path(file).expanduser() for file in project.plugins)
    plugins = load_plugins(plugin_files, exclusive=True)
    filter_settings = parse_section("filter", _parse_filter, plugins)
    parse_source = partial(_parse_source, plugins, parse_mapping(values.get("filter")))
    sources = parse_section("sources", _parse_entries, parse_source)
    tokenizers = parse_section("tokenizers", _parse_entries, partial(_parse_tokenizer, sources))
    return Params(
        sources=sources,
        fetch=parse_section("fetch", parse_settings, FetchSettings),
        filter=filter_settings,
        dedup=parse_section("dedup", parse_settings, DedupSettings),
        **parse_section("decontaminate", _parse_decontaminate),
        split=parse_section("split", parse_settings, SplitSettings),
        scale=parse_section("scale", parse_settings, ScaleSettings),
        tokenizers=tokenizers,
        **parse_section("evaluate", _parse_evaluate, tokenizers),
        **parse_section("proxy", _parse_proxy),
        **parse_section("shard", _parse_shard, tokenizers, sources),
        **parse_section("embed", _parse_embed),
        plugins=plugin_files,
        user=parse_section("user", dict),
    )


def _check_top_level_keys(values: dict[str, Any]) -> None:
    for key in values:
        if key not in TOP_LEVEL_KEYS:
            match = find_misspelled_key(key, TOP_LEVEL_KEYS)
            hint = f"did you mean {match!r}?" if match else f"expected {', '.join(TOP_LEVEL_KEYS)}."
            raise SettingError(key, f"unknown key; {hint} Your own keys go under `user:`")


def _parse_entries[T](parse: Callable[[dict[str, Any]], T], values: dict[str, Any]) -> dict[str, T]:
    """Parse a section whose keys the user names. An entry that is null is omitted."""
    entries = {}
    for name in sorted(values):
        with prefix_errors(name):
            if not re.fullmatch(r"[^\W_][\w-]{0,63}", name):
                problem = "a name is up to 64 letters, digits, - and _, as it names a directory"
                raise SettingError("", problem)
            if values[name] is not None:
                entries[name] = parse(parse_mapping(values[name]))
    if not entries:
        raise SettingError("", "needs at least one entry")
    return entries


def _parse_filter(plugins: Sequence[Plugin], values: dict[str, Any]) -> FilterSettings:
    settings = parse_settings(FilterSettings, values)
    return replace(settings, extra=resolve_extra_filters(settings.extra, plugins))


def _parse_source(
    plugins: Sequence[Plugin], filter_values: dict[str, Any], values: dict[str, Any]
) -> Source:
    if values.get("kind") is None:
        classes = (kind.settings_class for kind in SOURCE_KINDS.values())
        reject_unknown_keys(
            values,
            ["download", *list_keys(keys.SourceKeys, keys.MixKeys, keys.SliceKeys, *classes)],
        )
        raise SettingError("kind", f"missing (one of: {', '.join(SOURCE_KINDS)})")
    source = parse_settings(keys.SourceKeys, values, other_keys=values)
    _require_known("kind", source.kind, SOURCE_KINDS)
    kind = SOURCE_KINDS[source.kind]
    slice_keys = list_keys(keys.SliceKeys) if kind.name == "wikipedia" else []
    other_keys = ["download", *list_keys(keys.SourceKeys, keys.MixKeys), *slice_keys]
    settings = parse_settings(kind.settings_class, values, other_keys)
    slicing = parse_settings(keys.SliceKeys, values if slice_keys else {}, other_keys=values)
    with prefix_errors("download"):
        download = parse_settings(kind.download_class, values.get("download"))
    if not source.paths and not download:
        problem = "needs at least one file or directory, unless the source has a download"
        raise SettingError("paths", problem)
    with prefix_errors("filter"):
        filter_settings = _parse_filter(plugins, merge_overrides(filter_values, source.filter))
    mix = parse_settings(keys.MixKeys, values, other_keys=values)
    return Source(
        kind.name, source.paths, download, settings, slicing.slice_mb, filter_settings, mix
    )


def _parse_tokenizer(sources: Mapping[str, Source], values: dict[str, Any]) -> Trained | Pretrained:
    if values.get("pretrained"):
        return Pretrained(str(parse_settings(keys.PretrainedKeys, values).pretrained))
    other_keys = [*list_keys(keys.PretrainedKeys, keys.TrainKeys), *TEXT_KEYS]
    settings, text = parse_settings(TrainSettings, values, other_keys), _parse_text(values)
    inputs = parse_settings(keys.TrainKeys, values, other_keys=values)
    if inputs.frozen:
        return Frozen(os.path.join(".", os.path.expanduser(inputs.frozen)), settings)
    if inputs.files:
        return Trained(settings, inputs.files, text)
    for key, names in (("sources", settings.sources), ("weights", settings.weights)):
        for name in names:
            _require_known(key, name, sources)
    return Trained(settings, (), TextSettings())


def _parse_decontaminate(values: dict[str, Any]) -> dict[str, Any]:
    settings = parse_settings(DecontaminateSettings, values, list_keys(keys.DecontaminateKeys))
    files = parse_settings(keys.DecontaminateKeys, values, other_keys=values).files
    return {"decontaminate": settings, "decontaminate_files": files}


def _parse_evaluate(tokenizers: Mapping[str, object], values: dict[str, Any]) -> dict[str, Any]:
    settings = parse_settings(EvaluateSettings, values, [*list_keys(keys.EvaluateKeys), *TEXT_KEYS])
    if "baseline" in values and settings.baseline:
        _require_known("baseline", settings.baseline, tokenizers)
    elif "baseline" not in values and tokenizers.get(keys.DEFAULT_BASELINE) == Pretrained(
        settings.baseline
    ):
        settings = replace(settings, baseline=keys.DEFAULT_BASELINE)
    inputs = parse_settings(keys.EvaluateKeys, values, other_keys=values)
    return {
        "evaluate": settings,
        "evaluate_files": inputs.files,
        "evaluate_text": _parse_text(values),
        "evaluate_parallel": inputs.parallel,
    }


def _parse_proxy(values: dict[str, Any]) -> dict[str, Any]:
    return {
        "proxy": parse_settings(ProxySettings, values, list_keys(keys.ProxyKeys)),
        "proxy_enabled": parse_settings(keys.ProxyKeys, values, other_keys=values).enabled,
    }


def _parse_shard(
    tokenizers: Mapping[str, object], sources: Mapping[str, Source], values: dict[str, Any]
) -> dict[str, Any]:
    settings = parse_settings(ShardSettings, values, list_keys(keys.ShardKeys))
    tokenizer = parse_settings(keys.ShardKeys, values, other_keys=values).tokenizer
    _require_known("tokenizer", tokenizer, tokenizers)
    mixes = [(name, source.mix) for name, source in sources.items()]
    mix = MixSettings(
        weights={name: entry.weight for name, entry in mixes if entry.weight != 1},
        max_mb={name: entry.max_mb for name, entry in mixes if entry.max_mb is not None},
    )
    mix.validate_shuffle(settings)
    return {"shard": settings, "shard_tokenizer": tokenizer, "mix": mix}


def _parse_embed(values: dict[str, Any]) -> dict[str, Any]:
    return {
        "embed": parse_settings(EmbedSettings, values, list_keys(keys.EmbedKeys)),
        "embed_enabled": parse_settings(keys.EmbedKeys, values, other_keys=values).enabled,
    }


def _parse_text(values: dict[str, Any]) -> TextSettings:
    return parse_settings(TextSettings, {key: values[key] for key in TEXT_KEYS if key in values})


def _require_known(key: str, name: str, choices: Mapping[str, object]) -> None:
    if name not in choices:
        raise SettingError(key, format_invalid_choice(name, choices))
