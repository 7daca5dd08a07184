"""The jobs that params.yaml asks for: their names, keys and command-line arguments.

The dependencies between jobs are declared in workflow/rules.
"""

import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from tokenmill.corpus.decontamination.settings import PHASE_NAMES as DECONTAMINATE_PHASES
from tokenmill.corpus.dedup.settings import PHASE_NAMES as DEDUP_PHASES
from tokenmill.corpus.filter.language.codes import PROSE_LANGUAGES, parse_language_tag
from tokenmill.corpus.filter.registry import FILTER_KINDS
from tokenmill.corpus.filter.settings import FilterSettings
from tokenmill.corpus.split.settings import PHASE_NAMES as SPLIT_PHASES
from tokenmill.pipeline import provenance, resources
from tokenmill.pipeline.code_hash import hash_code, hash_plugin
from tokenmill.pipeline.download_links import FETCHED
from tokenmill.pipeline.downloads import resolve_downloads
from tokenmill.pipeline.hash_cache import hash_value, read_json
from tokenmill.pipeline.job import STAGE_JOB, Job
from tokenmill.pipeline.params import Frozen, Params, Pretrained, Source, Trained
from tokenmill.pipeline.paths import PROXY_WORK, RULE_OUTPUTS
from tokenmill.pipeline.phase_jobs import count_partitions, partition_job
from tokenmill.pipeline.raw_inputs import TEST_SET_KIND, RawInput, find_raw_input
from tokenmill.pipeline.stages import PAGES, STAGES
from tokenmill.settings import Settings, format_options
from tokenmill.sources.registry import SOURCE_KINDS
from tokenmill.tokenizer.references import (
    get_tokenizer_path,
    list_tokenizer_files,
    parse_path_reference,
)
from tokenmill.utils.hardware import list_accelerators
from tokenmill.utils.input_files import InputFile
from tokenmill.utils.partitions import partition_items

#: The largest total size of the files of one extraction job, unless it has one file.
MAX_PARTITION_BYTES = 96 << 20
MAX_SLICES = 1000
SPLITS = ("train", "validation")
STATS_FILE = "_ledger.json"


class JobTable:
    """The jobs of the project in the current directory, by label, in topological order.

    It uses the network only if `online`, to resolve the downloads that sources.lock lacks.
    `partition_count` replaces the number of jobs per phase that the size of the corpus gives.
    """

    def __init__(self, params: Params, *, online: bool = False, partition_count: int = 0) -> None:
        self.params, self.jobs = params, dict[str, Job]()
        self.downloads = resolve_downloads(params, online=online)
        self._find_input = partial(find_raw_input, rule_outputs=read_json(RULE_OUTPUTS))
        self.source_inputs = {
            name: self._find_input(f"sources.{name}.paths", source.paths, source.kind)
            for name, source in params.sources.items()
        }
        for name, files in self.downloads.items():
            key = sorted(file.name for file in files)
            self._add_job(
                "fetch", name, key=key, raw_bytes=sum(map(resources.estimate_size, files))
            )
        self._add_job("fetch")
        for name, source in params.sources.items():
            self._add_extraction_jobs(name, source)
        self._add_job("extract")
        self._add_filter_jobs()
        text_bytes = sum(job.text_bytes for job in self.get_members("filter"))
        self.partition_count = partition_count or count_partitions(text_bytes, params.scale)
        self._add_corpus_jobs()

    def get_members(self, stage_name: str) -> list[Job]:
        """Return the jobs of a stage, except its stage job."""
        jobs = self.jobs.values()
        return [job for job in jobs if job.stage_name == stage_name and job.name != STAGE_JOB]

    def get_downloads(self, job: Job) -> list[Job]:
        """Return the fetch jobs whose files the extraction `job` reads."""
        source_name = job.name.partition(".")[0]
        name = source_name if self.params.sources[source_name].kind == "wikipedia" else job.name
        return [self.jobs[f"fetch.{name}"]] if name in self.downloads else []

    def get_extractions(self, filter_name: str) -> list[Job]:
        """Return the extraction jobs that the filter job called `filter_name` reads.

        A web source has one filter job, since a site's pages may be in any partition.
        """
        source = self.params.sources.get(filter_name)
        if source and source.kind == "web":
            return self._get_source_extractions(filter_name)
        return [self.jobs[f"extract.{filter_name}"]]

    def get_skipped_files(self) -> dict[str, dict[str, int]]:
        """Return, by source, the counts of the files that its reader does not support."""
        counts = {name: raw.count_skipped_files() for name, raw in self.source_inputs.items()}
        return {name: by_suffix for name, by_suffix in counts.items() if by_suffix}

    def _get_source_extractions(self, name: str) -> list[Job]:
        return [job for job in self.get_members("extract") if job.name.partition(".")[0] == name]

    def _add_extraction_jobs(self, name: str, source: Source) -> None:
        raw_input = self.source_inputs[name]
        download_names = [job for job in self.downloads if job.partition(".")[0] == name]
        if source.kind == "wikipedia":
            self._add_wiki_jobs(name, source, raw_input, download_names)
            return
        # The size of a file that a rule writes is not known yet, so such a source is one partition.
        partitions = [("", list(raw_input.files))]
        if not raw_input.generated:
            partitions = list(partition_items(partitions[0][1], _get_origin, _is_within_size_limit))
        options = ["--allow-empty"] * (len(partitions) + len(download_names) > 1)
        for partition, files in partitions:
            selected = replace(raw_input, partition=partition, files=files)
            job_name = f"{name}.{partition}" if partition else name
            self._add_extraction_job(job_name, source, [selected], [], options)
        for job_name in download_names:
            self._add_extraction_job(job_name, source, [], [job_name], options)

    def _add_wiki_jobs(
        self, name: str, source: Source, raw_input: RawInput, download_names: list[str]
    ) -> None:
        """A page can use a template from any file, so a large wiki is sliced after indexing."""
        remotes = (remote for job_name in download_names for remote in self.downloads[job_name])
        sizes = self._get_sizes([raw_input], []) | {file.name: file.size or 0 for file in remotes}
        slice_count = int(resources.estimate_xml_bytes(sizes) / 1e6 / source.slice_mb)
        if (slice_count := min(slice_count, MAX_SLICES)) < 2 or raw_input.generated:
            self._add_extraction_job(name, source, [raw_input], download_names, [])
            return
        unsliced_job = self._add_extraction_job(name, source, [raw_input], download_names, [])
        del self.jobs[unsliced_job.label]
        arguments = [word for word in unsliced_job.arguments[1:] if word != f"--source={name}"]
        self.jobs[f"pages.{name}"] = replace(
            unsliced_job, stage_name=PAGES.name, output_names=["contents"], arguments=arguments
        )
        for number in range(1, slice_count + 1):
            options = [f"--slice={number}/{slice_count}", f"--source={name}"]
            job = replace(
                unsliced_job,
                name=f"{name}.{number:0{len(str(slice_count))}}",
                key=hash_value([unsliced_job.key, options]),
                arguments=[*options, *format_options(source.settings)],
                raw_bytes=unsliced_job.raw_bytes // slice_count,
                text_bytes=unsliced_job.text_bytes // slice_count,
            )
            self.jobs[job.label] = job

    def _add_extraction_job(
        self,
        name: str,
        source: Source,
        raw_inputs: list[RawInput],
        download_names: list[str],
        options: list[str],
    ) -> Job:
        kind, sizes = SOURCE_KINDS[source.kind], self._get_sizes(raw_inputs, download_names)
        plugin_files = [kind.plugin_file] if kind.plugin_file else []
        return self._add_job(
            "extract",
            name,
            modules=[kind.extract.partition(":")[0]],
            key=[kind.name, download_names, *map(hash_plugin, plugin_files)],
            settings=[source.settings],
            arguments=[
                kind.name,
                *(path for raw_input in raw_inputs for path in _format_paths(raw_input)),
                *(f"--partition={raw.partition}" for raw in raw_inputs if raw.partition),
                *(f"--downloads={FETCHED / job_name}" for job_name in download_names),
                f"--source={name.partition('.')[0]}",
                *_format_plugins(plugin_files),
                *options,
            ],
            output_names=[STATS_FILE],
            raw_inputs=raw_inputs,
            raw_bytes=sum(sizes.values()),
            text_bytes=resources.estimate_text_bytes(sizes, is_dump=kind.name == "wikipedia"),
        )

    def _get_sizes(self, raw_inputs: list[RawInput], download_names: list[str]) -> dict[str, int]:
        files = (file for raw_input in raw_inputs for file in raw_input.files)
        remotes = (remote for name in download_names for remote in self.downloads[name])
        sizes = {file.origin: file.path.stat().st_size for file in files}
        return sizes | {remote.name: resources.estimate_size(remote) for remote in remotes}

    def _add_filter_jobs(self) -> None:
        for name, source in self.params.sources.items():
            self._add_source_filter_jobs(name, source.filter)
        self._add_job("filter")

    def _add_source_filter_jobs(self, source_name: str, settings: FilterSettings) -> None:
        plugin_files = {name: FILTER_KINDS[name].plugin_file or Path() for name in settings.extra}
        enabled = [name for name, values in settings.extra.items() if values is not False]
        plugin_hashes = {name: hash_plugin(plugin_files[name]) for name in enabled}
        is_inherited = settings.reference == self.params.filter.reference
        section = "filter" if is_inherited else f"sources.{source_name}.filter"
        reference = self._find_input(f"{section}.reference", settings.reference)
        wiki_jobs = self._find_reference_jobs(settings)
        paths = _format_paths(reference) + [str(job.directory) for job in wiki_jobs]
        blocklist = self._find_input("filter.url_blocklist", settings.url_blocklist)
        settings = replace(settings, url_blocklist=tuple(_format_paths(blocklist)))
        names = [job.name for job in self._get_source_extractions(source_name)]
        for name in [source_name] if self.params.sources[source_name].kind == "web" else names:
            extractions = self.get_extractions(name)
            self._add_job(
                "filter",
                name,
                modules=provenance.STAGE_MODULES["filter"],
                key=list(plugin_hashes.items()),
                settings=[replace(settings, reference=tuple(paths))],
                arguments=_format_plugins(dict.fromkeys(plugin_files.values())),
                raw_inputs=[reference, blocklist],
                extra_inputs=[str(wiki_job.outputs[0]) for wiki_job in wiki_jobs],
                output_names=[STATS_FILE],
                raw_bytes=sum(job.raw_bytes for job in extractions),
                text_bytes=sum(job.text_bytes for job in extractions),
            )

    def _find_reference_jobs(self, settings: FilterSettings) -> list[Job]:
        """Return the extraction jobs of the wikis, if a language has to be learned from them."""
        languages = {parse_language_tag(tag)[0] for tag in settings.languages}
        if settings.reference or languages <= PROSE_LANGUAGES:
            return []
        names = [name for name, source in self.params.sources.items() if source.kind == "wikipedia"]
        return [job for job in self.get_members("extract") if job.name.partition(".")[0] in names]

    def _add_corpus_jobs(self) -> None:
        """Add the jobs from dedup on, whose cost depends on the size of the whole corpus."""
        params, filter_jobs = self.params, self.get_members("filter")
        raw_bytes = sum(job.raw_bytes for job in filter_jobs)
        text_bytes = sum(job.text_bytes for job in filter_jobs)

        def add_job(stage_name: str, *name: str, fraction: float = 1, **fields: Any) -> None:
            fields.setdefault("modules", provenance.STAGE_MODULES[stage_name])
            fields.setdefault("raw_bytes", round(raw_bytes * fraction))
            fields.setdefault("text_bytes", round(text_bytes * fraction))
            self._add_job(stage_name, *name, **fields)

        directories = [str(job.directory) for job in filter_jobs]
        add_job("dedup", settings=[params.dedup], arguments=directories, output_names=[STATS_FILE])
        self._partition_job("dedup", DEDUP_PHASES)
        if params.has_test_sets:
            add_job("decontaminate", output_names=[STATS_FILE], **self._describe_test_sets())
            self._partition_job("decontaminate", DECONTAMINATE_PHASES)
        else:
            self._add_job("decontaminate")
        corpus = [str(STAGES["decontaminate" if params.has_test_sets else "dedup"].directory)]
        split_outputs = ["_split.json", *(f"{split}/{STATS_FILE}" for split in SPLITS)]
        add_job(
            "split",
            key=corpus,
            settings=[params.split],
            arguments=corpus,
            output_names=split_outputs,
        )
        self._partition_job("split", SPLIT_PHASES)
        for name in params.tokenizers:
            add_job("train", name, **self._describe_tokenizer(name))
        self._add_job("train")
        if params.proxy_enabled:
            add_job("evaluate", "proxy", output_names=["proxy.json"], **self._describe_proxy())
        add_job("evaluate", output_names=["evaluation.json"], **self._describe_evaluation())
        fields: dict[str, Any] = {"key": params.shard_tokenizer, "output_names": ["_manifest.json"]}
        add_job("shard", "train", **fields, **self._describe_training_shards())
        fraction = params.split.validation_share
        add_job("shard", "validation", fraction=fraction, settings=[params.shard], **fields)
        card = [provenance.get_dataset_settings(params), provenance.get_versions("shard")]
        self._add_job(
            "shard", modules=["tokenmill.report.card"], key=card, output_names=["README.md"]
        )
        if params.embed_enabled:
            devices = [] if params.embed.device == "cpu" else list_accelerators()
            add_job("embed", key=devices, settings=[params.embed], output_names=["embedding.json"])
        else:
            self._add_job("embed")
        report = [provenance.get_all_settings(params), provenance.get_versions("report")]
        outputs = ["report.html", "metrics.json"]
        add_job("report", key=[*report, self.get_skipped_files()], output_names=outputs)

    def _partition_job(self, stage_name: str, phase_names: Sequence[str]) -> None:
        """Divide the job that was added last into phase jobs, if the corpus is large."""
        stage_job = self.jobs.pop(stage_name)
        jobs = partition_job(stage_job, phase_names, self.partition_count, self.params.scale)
        self.jobs |= {job.label: job for job in jobs}

    def _describe_test_sets(self) -> dict[str, Any]:
        params, text = self.params, self.params.evaluate_text
        files = self._find_input("decontaminate.files", params.decontaminate_files, TEST_SET_KIND)
        texts = self._find_input("evaluate.files", params.evaluate_files)
        text_options = [f"--text-field={text.field}"] * bool(texts.patterns)
        if texts.patterns and text.encoding:
            text_options.append(f"--text-encoding={text.encoding}")
        return {
            "key": text_options,
            "settings": [params.decontaminate],
            "arguments": [
                *(f"--against={pattern}" for pattern in files.patterns),
                *(f"--text={pattern}" for pattern in texts.patterns),
                *text_options,
            ],
            "raw_inputs": [files, texts],
        }

    def _describe_tokenizer(self, name: str) -> dict[str, Any]:
        spec, fields = self.params.tokenizers[name], {"output_names": ["tokenizer.json"]}
        if isinstance(spec, Trained):
            raw_input = self._find_input(f"tokenizers.{name}.files", spec.files)
            paths = _format_paths(raw_input) or [str(STAGES["split"].directory / "train")]
            raw_inputs = [raw_input] + [
                self._find_input(f"tokenizers.{name}.{key}", map(str, files))
                for key, files in spec.settings.list_input_files().items()
            ]
            settings = [spec.settings, spec.text]
            return {**fields, "settings": settings, "arguments": paths, "raw_inputs": raw_inputs}
        imported = {**fields, "modules": ["tokenmill.tokenizer.pretrained"], "fraction": 0}
        if path := parse_path_reference(spec.reference):
            path = get_tokenizer_path(path)
            setting = f"tokenizers.{name}.{'frozen' if isinstance(spec, Frozen) else 'pretrained'}"
            raw_input = self._find_input(setting, map(str, list_tokenizer_files(path)))
            return {**imported, "arguments": [os.path.join(".", path)], "raw_inputs": [raw_input]}
        if is_optional(self.params, name):
            imported["output_names"] = []  # the file may be missing, so the output is the stamp
        key = [spec.reference, is_optional(self.params, name)]
        return {**imported, "key": key, "arguments": [spec.reference]}

    def _describe_training_shards(self) -> dict[str, Any]:
        mix = self.params.mix
        sizes = {
            name: sum(job.text_bytes for job in self._get_source_extractions(name))
            for name in self.params.sources
        }
        mixed_bytes = sum(size * mix.compute_passes(name, size) for name, size in sizes.items())
        return {
            "settings": [self.params.shard, mix],
            # Earlier stages may drop all of a source's documents.
            "arguments": ["--allow-absent"] if mix.source_names else [],
            "text_bytes": max(round(mixed_bytes), sum(sizes.values())),
        }

    def _describe_evaluation(self) -> dict[str, Any]:
        params = self.params
        files = self._find_input("evaluate.files", params.evaluate_files)
        parallel = self._find_input("evaluate.parallel", params.evaluate_parallel)
        return {
            "key": list(params.tokenizers),
            "settings": [params.evaluate, *[params.evaluate_text] * bool(params.evaluate_files)],
            "arguments": [
                *(f"--tokenizer={job.directory}" for job in self.get_members("train")),
                *(f"--text={pattern}" for pattern in files.patterns),
                *(f"--parallel={pattern}" for pattern in parallel.patterns),
            ],
            "raw_inputs": [files, parallel],
        }

    def _describe_proxy(self) -> dict[str, Any]:
        params = self.params
        files = self._find_input("evaluate.files", params.evaluate_files)
        text_settings = [params.evaluate_text] * bool(params.evaluate_files)
        # With `device: auto`, the presence of a GPU determines the default sizes.
        has_gpu = params.proxy.device == "auto" and bool(list_accelerators())
        return {
            "modules": ["tokenmill.proxy.stage"],
            "key": [list(params.tokenizers), has_gpu],
            "settings": [params.proxy, params.mix, *text_settings],
            "arguments": [
                *(f"--tokenizer={job.directory}" for job in self.get_members("train")),
                *(f"--text={pattern}" for pattern in files.patterns),
                *(["--allow-absent"] if params.mix.source_names else []),
                f"--work-dir={PROXY_WORK}",
            ],
            "raw_inputs": [files],
        }

    def _add_job(
        self,
        stage_name: str,
        name: str = STAGE_JOB,
        *,
        modules: Sequence[str] = (),
        key: object = None,
        settings: Sequence[Settings] = (),
        arguments: Sequence[str] = (),
        **fields: Any,
    ) -> Job:
        """Add a job whose key covers `key`, `settings` and the code of `modules`.

        A stamp lists the inputs of the last run, so `key` must cover any choice among inputs.
        """
        members = [job.name for job in self.get_members(stage_name)] if name == STAGE_JOB else []
        code_hash = hash_code(*modules) if modules else None
        job_key = hash_value([key, list(map(asdict, settings)), members, code_hash])
        arguments = [
            *arguments,
            *(word for section in settings for word in format_options(section)),
        ]
        job = Job(stage_name, name, job_key, members=members, arguments=arguments, **fields)
        self.jobs[job.label] = job
        return job


def is_optional(params: Params, tokenizer_name: str) -> bool:
    """Return whether a tokenizer is a download that serves only for comparison."""
    spec = params.tokenizers[tokenizer_name]
    is_download = isinstance(spec, Pretrained) and not parse_path_reference(spec.reference)
    return is_download and tokenizer_name != params.shard_tokenizer


def _get_origin(file: InputFile) -> str:
    return file.origin


def _is_within_size_limit(files: list[InputFile]) -> bool:
    return sum(file.path.stat().st_size for file in files) <= MAX_PARTITION_BYTES


def _format_paths(raw_input: RawInput) -> list[str]:
    """Return the patterns as arguments, none of which can be mistaken for an option."""
    return [f"./{path}" if path.startswith("-") else path for path in raw_input.patterns]


def _format_plugins(paths: Iterable[Path]) -> list[str]:
    return [f"--plugin={os.path.relpath(path)}" for path in paths]
