# The project's Snakefile shares this namespace, so the global names here are specific.
import re
import sys
from pathlib import Path

from snakemake.utils import min_version

from tokenmill.pipeline import resources as resource_estimates
from tokenmill.pipeline.params import Trained
from tokenmill.pipeline.phase_jobs import list_earlier_phase_jobs
from tokenmill.pipeline.user_rules import list_user_outputs, validate_user_rules
from tokenmill.pipeline.workflow import Workflow

min_version("9.27")

ENVIRONMENT = "../envs/shell.yaml"
EARLIER_RULE_NAMES = {rule.name for rule in workflow.rules}


def get_user_outputs():
    builtin_rules = [rule for rule in workflow.rules if rule.name in BUILTIN_RULE_NAMES]
    user_rules = [rule for rule in workflow.rules if rule.name not in BUILTIN_RULE_NAMES]
    validate_user_rules(user_rules, builtin_rules)
    return list_user_outputs(user_rules)


TOKENMILL = Workflow(config, get_user_outputs, is_main_process=workflow.is_main_process)
config["user"] = TOKENMILL.params.user


onstart:
    TOKENMILL.start_run(is_local=workflow.local_exec)


def match_any(names):
    return f"(?:{'|'.join(map(re.escape, names)) or '(?!)'})"


WIKIS = match_any(n for n, source in TOKENMILL.params.sources.items() if source.kind == "wikipedia")
TRAINED_TOKENIZERS = match_any(
    n for n, spec in TOKENMILL.params.tokenizers.items() if isinstance(spec, Trained)
)
REQUIRED_IMPORTS = match_any(TOKENMILL.list_imported_tokenizers(optional=False))
OPTIONAL_IMPORTS = match_any(TOKENMILL.list_imported_tokenizers(optional=True))


# Input functions. `label` names a job, and may contain wildcards.
def get_trigger(label):
    return lambda wildcards: TOKENMILL.get_trigger(label.format(**wildcards))


def get_generated_files(label):
    """The job's raw files that the project's own rules write."""
    return lambda wildcards: TOKENMILL.get_job(label.format(**wildcards)).generated_files


def get_extra_inputs(label):
    return lambda wildcards: TOKENMILL.get_job(label.format(**wildcards)).extra_inputs


def get_downloads(label):
    def get_stamps(wildcards):
        jobs = TOKENMILL.table.get_downloads(TOKENMILL.get_job(label.format(**wildcards)))
        return [str(job.stamp_path) for job in jobs]

    return get_stamps


def get_extracted_stats(wildcards):
    return [str(job.outputs[0]) for job in TOKENMILL.table.get_extractions(wildcards.name)]


def get_member_outputs(stage):
    """The outputs of the jobs that a stage's last rule waits for."""
    return lambda wildcards: [str(job.outputs[0]) for job in TOKENMILL.table.get_members(stage)]


def get_earlier_phases(stage):
    """The directories that a phase job reads, or the job that merges them. Usually none."""

    def get_directories(wildcards):
        phase_jobs = TOKENMILL.table.get_members(f"{stage}-phases")
        jobs = list_earlier_phase_jobs(phase_jobs, wildcards.get("phase"))
        return [str(job.directory) for job in jobs]

    return get_directories


def get_training_split(wildcards):
    has_raw_files = TOKENMILL.params.tokenizers[wildcards.name].files
    return [] if has_raw_files else "data/split/train/_ledger.json"


def get_proxy_trigger(wildcards):
    if not TOKENMILL.params.proxy_enabled:
        sys.exit("error: the proxy models are off; set proxy.enabled to true in params.yaml")
    return TOKENMILL.get_trigger("evaluate.proxy")


# Functions of `input`, which identify the job by its trigger. Snakemake does not record such
# params, so it leaves the decision about changed settings to the stamps.
def get_job_by_trigger(input):
    return TOKENMILL.get_job(Path(input[0]).stem)


def get_arguments(wildcards, input):
    return list(get_job_by_trigger(input).arguments)


def get_extracted_directories(wildcards, input):
    return [str(job.directory) for job in TOKENMILL.table.get_extractions(wildcards.name)]


def get_member_directories(wildcards, input):
    job = get_job_by_trigger(input)
    return [str(job.directory / name) for name in job.members]


def get_config(wildcards, input):
    return TOKENMILL.format_config(include_fetch=bool(wildcards))


def get_threads(wildcards, input):
    return resource_estimates.estimate_threads(get_job_by_trigger(input), TOKENMILL.params)


def get_benchmark_threads(wildcards, input):
    """On one machine the benchmark takes all cores, so that no other job disturbs it."""
    return workflow.cores if workflow.local_exec else get_threads(wildcards, input)


def get_memory_mb(wildcards, input, threads):
    return resource_estimates.estimate_memory_mb(
        get_job_by_trigger(input), TOKENMILL.params, threads
    )


def get_disk_mb(wildcards, input):
    job = get_job_by_trigger(input)
    return resource_estimates.estimate_output_mb(job) + resource_estimates.estimate_temporary_mb(
        job, TOKENMILL.params
    )


RESOURCES = {"mem_mb": get_memory_mb, "disk_mb": get_disk_mb}
