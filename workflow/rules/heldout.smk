if TOKENMILL.params.has_test_sets:

    rule decontaminate_phase:
        """Remove the test sets from one partition of a corpus above `scale.partition_mb`."""
        input:
            get_trigger("decontaminate-phases.{phase}"),
            rules.dedup.output,
            get_generated_files("decontaminate"),
        output:
            temp(directory("data/.scratch-decontaminate/{phase}")),
        log:
            "logs/decontaminate-phases/{phase}.log",
        conda:
            ENVIRONMENT
        threads: get_threads
        resources:
            **RESOURCES,
        params:
            arguments=get_arguments,
        shell:
            "tokenmill decontaminate data/deduplicated {params.arguments:q} --out data/decontaminated "
            "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"

    rule decontaminate:
        """Remove the test sets, or merge the results of the phase jobs."""
        input:
            get_trigger("decontaminate"),
            rules.dedup.output,
            get_generated_files("decontaminate"),
            get_earlier_phases("decontaminate"),
        output:
            update("data/decontaminated/_ledger.json"),
        log:
            "logs/decontaminate.log",
        conda:
            ENVIRONMENT
        threads: get_threads
        resources:
            **RESOURCES,
        params:
            arguments=get_arguments,
        shell:
            "tokenmill decontaminate data/deduplicated {params.arguments:q} --out data/decontaminated "
            "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"

else:

    rule decontaminate:
        """Delete any former output. Without test sets, the split reads the output of dedup."""
        input:
            get_trigger("decontaminate"),
        output:
            update("data/decontaminated/.stamps/_stage.json"),
        log:
            "logs/decontaminate.log",
        localrule: True
        conda:
            ENVIRONMENT
        shell:
            "tokenmill finalize decontaminate --stamp {input:q} 2>&1 | tee {log}"


rule split_phase:
    """Run one partition of one phase of the split, for a corpus above `scale.partition_mb`."""
    input:
        get_trigger("split-phases.{phase}"),
        rules.dedup.output,
        rules.decontaminate.output,
        get_earlier_phases("split"),
    output:
        temp(directory("data/.scratch-split/{phase}")),
    log:
        "logs/split-phases/{phase}.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill split {params.arguments:q} --out data/split "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule split:
    """Hold out validation text, or merge the results of the phase jobs."""
    input:
        get_trigger("split"),
        rules.dedup.output,
        rules.decontaminate.output,
        get_earlier_phases("split"),
    output:
        update("data/split/_split.json"),
        update("data/split/train/_ledger.json"),
        update("data/split/validation/_ledger.json"),
    log:
        "logs/split.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill split {params.arguments:q} --out data/split "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"
