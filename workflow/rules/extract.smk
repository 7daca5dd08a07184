ruleorder: render_wiki_slice > extract_files


rule extract_files:
    """Extract one partition of a source's files, or a whole wiki."""
    input:
        get_trigger("extract.{name}"),
        get_generated_files("extract.{name}"),
        get_downloads("extract.{name}"),
    output:
        update("data/extracted/{name}/_ledger.json"),
    log:
        "logs/extract/{name}.log",
    wildcard_constraints:
        name="[^./][^/]*",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill extract {params.arguments:q} --out data/extracted/{wildcards.name} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule index_wiki:
    """Read a large wiki into the page store that its slices share."""
    input:
        get_trigger("pages.{wiki}"),
        get_downloads("pages.{wiki}"),
    output:
        temp(directory("data/extracted/.scratch-_pages/{wiki}")),
    log:
        "logs/pages/{wiki}.log",
    wildcard_constraints:
        wiki=WIKIS,
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill wiki index {params.arguments:q} --out {output} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule render_wiki_slice:
    """Extract one slice of a large wiki."""
    input:
        get_trigger("extract.{wiki}.{slice}"),
        get_downloads("extract.{wiki}.{slice}"),
        pages="data/extracted/.scratch-_pages/{wiki}",
    output:
        update("data/extracted/{wiki}.{slice}/_ledger.json"),
    log:
        "logs/extract/{wiki}.{slice}.log",
    wildcard_constraints:
        wiki=WIKIS,
        slice=r"\d+",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill wiki render {input.pages} {params.arguments:q} "
        "--out data/extracted/{wildcards.wiki}.{wildcards.slice} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule extract:
    """Require documents from each source, and delete the outputs of former jobs."""
    input:
        get_trigger("extract"),
        get_member_outputs("extract"),
        rules.fetch.output,
    output:
        update("data/extracted/.stamps/_stage.json"),
    log:
        "logs/extract.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        directories=get_member_directories,
    shell:
        "tokenmill finalize extract {params.directories:q} --stamp {input:q} 2>&1 | tee {log}"
