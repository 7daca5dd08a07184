rule filter_documents:
    """Filter the documents of one extraction job or web source. Extra inputs are a reference wiki."""
    input:
        get_trigger("filter.{name}"),
        get_extracted_stats,
        get_generated_files("filter.{name}"),
        get_extra_inputs("filter.{name}"),
    output:
        update("data/filtered/{name}/_ledger.json"),
    log:
        "logs/filter/{name}.log",
    wildcard_constraints:
        name="[^./][^/]*",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        directories=get_extracted_directories,
        arguments=get_arguments,
    shell:
        "tokenmill filter {params.directories:q} {params.arguments:q} "
        "--out data/filtered/{wildcards.name} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule filter:
    """Require that a document remains, and delete the outputs of former jobs."""
    input:
        get_trigger("filter"),
        get_member_outputs("filter"),
        rules.extract.output,
    output:
        update("data/filtered/.stamps/_stage.json"),
    log:
        "logs/filter.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        directories=get_member_directories,
    shell:
        "tokenmill finalize filter {params.directories:q} --stamp {input:q} 2>&1 | tee {log}"
