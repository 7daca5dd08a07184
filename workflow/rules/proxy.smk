# The proxy models are a job of the evaluate stage, so any project's dvc.yaml versions the result.
rule proxy:
    """Train small models with each tokenizer, and score them in bits per byte."""
    input:
        get_proxy_trigger,
        get_generated_files("evaluate"),
        "data/split/train/_ledger.json",
        "data/split/validation/_ledger.json",
        rules.train.output,
    output:
        update("data/evaluation/proxy/proxy.json"),
    log:
        "logs/evaluate/proxy.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
        gpu=lambda wildcards: resource_estimates.count_gpus(TOKENMILL.params.proxy.device),
    params:
        arguments=get_arguments,
    shell:
        "tokenmill bench-model data/split {params.arguments:q} --out {output} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"
