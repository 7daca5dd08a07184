# Settings belong in params.yaml. The rules come with the installed tokenmill, so that an upgrade
# updates them; add your own below, and their outputs to `all`.
from tokenmill.pipeline.project import RULES


include: RULES


rule all:
    default_target: True
    input:
        rules.report.output,
