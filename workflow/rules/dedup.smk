rule dedup_phase:
    """Run one partition of one phase of dedup, for a corpus above `scale.partition_mb`."""
    input:
        get_trigger("dedup-phases.{phase}"),
        rules.filter.output,
        get_earlier_phases("dedup"),
    output:
        temp(directory("data/.scratch-dedup/{phase}")),
    log:
        "logs/dedup-phases/{phase}.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill dedup {params.arguments:q} --out data/deduplicated "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule dedup:
    """Remove repeated documents and passages, or merge the results of the phase jobs."""
    input:
        get_trigger("dedup"),
        rules.filter.output,
        get_earlier_phases("dedup"),
    output:
        update("data/deduplicated/_ledger.json"),
    log:
        "logs/dedup.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill dedup {params.arguments:q} --out data/deduplicated "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"
