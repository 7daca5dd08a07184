rule report:
    """Write the report, the metrics and the plots."""
    input:
        get_trigger("report"),
        rules.evaluate.output,
        rules.shard.output,
        rules.embed.output,
    output:
        update("results/report.html"),
        update("results/metrics.json"),
    log:
        "logs/report.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        config=get_config,
    shell:
        "tokenmill report {params.config:q} --jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule keys:
    """Tell DVC which stages to run, once the project's own rules have written their raw files."""
    input:
        lambda wildcards: TOKENMILL.list_generated_files(),
    log:
        "logs/keys.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=get_config,
    shell:
        "tokenmill write-keys {params.config:q} 2>&1 | tee {log}"
