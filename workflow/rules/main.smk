# The entry point that a project's Snakefile includes.
#
# Each job has a trigger among its inputs, a file that is new exactly if the job's stamp is invalid.
# `--stamp TRIGGER INPUT...` makes a command write that stamp. Outputs are marked `update`, so that
# a failed job leaves the previous ones. The last rule of each stage has the stage's name.


include: "common.smk"
include: "fetch.smk"
include: "extract.smk"
include: "filter.smk"
include: "dedup.smk"
include: "heldout.smk"
include: "tokenizer.smk"
include: "proxy.smk"
include: "dataset.smk"
include: "report.smk"


BUILTIN_RULE_NAMES = {rule.name for rule in workflow.rules} - EARLIER_RULE_NAMES
