# Downloads run on the submitting host, since cluster nodes often have no internet access.
rule fetch_files:
    """Download a wiki, up to 200 books or up to 8 URLs to data/fetched/{name}."""
    input:
        get_trigger("fetch.{name}"),
    output:
        update("data/fetched/.stamps/{name}.json"),
    log:
        "logs/fetch/{name}.log",
    wildcard_constraints:
        name="[^_/][^/]*",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=get_config,
    shell:
        "tokenmill fetch {wildcards.name} {params.config:q} --stamp {input:q} 2>&1 | tee {log}"


rule fetch:
    """Delete the directories of former downloads. data/downloads retains their files."""
    input:
        get_trigger("fetch"),
        get_member_outputs("fetch"),
    output:
        update("data/fetched/.stamps/_stage.json"),
    log:
        "logs/fetch.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "tokenmill finalize fetch --stamp {input:q} 2>&1 | tee {log}"
