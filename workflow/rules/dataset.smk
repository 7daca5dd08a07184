rule encode_split:
    """Encode one split as Arrow shards."""
    input:
        get_trigger("shard.{split}"),
        "data/split/{split}/_ledger.json",
        tokenizer=f"data/tokenizers/{TOKENMILL.params.shard_tokenizer}/tokenizer.json",
    output:
        update("data/shards/{split}/_manifest.json"),
    log:
        "logs/shard/{split}.log",
    wildcard_constraints:
        split="train|validation",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill shard data/split/{wildcards.split} --tokenizer {input.tokenizer} "
        "{params.arguments:q} --out data/shards/{wildcards.split} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule shard:
    """Write the dataset card."""
    input:
        get_trigger("shard.card"),
        "data/shards/train/_manifest.json",
        "data/shards/validation/_manifest.json",
    output:
        update("data/shards/README.md"),
    log:
        "logs/shard.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        config=get_config,
    shell:
        "tokenmill card {params.config:q} --stamp {input:q} 2>&1 | tee {log}"


if TOKENMILL.params.embed_enabled:

    rule embed:
        """Time the input layer on the training shards."""
        input:
            get_trigger("embed"),
            "data/shards/train/_manifest.json",
            tokenizer=f"data/tokenizers/{TOKENMILL.params.shard_tokenizer}/tokenizer.json",
        output:
            update("data/benchmark/embedding.json"),
        log:
            "logs/embed.log",
        conda:
            ENVIRONMENT
        threads: get_benchmark_threads
        resources:
            **RESOURCES,
            gpu=lambda wildcards: resource_estimates.count_gpus(TOKENMILL.params.embed.device),
        params:
            arguments=get_arguments,
        shell:
            "tokenmill bench-embed data/shards/train --tokenizer {input.tokenizer} "
            "{params.arguments:q} --out {output} "
            "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"

else:

    rule embed:
        """Delete the results of an earlier benchmark."""
        input:
            get_trigger("embed"),
        output:
            update("data/benchmark/.stamps/_stage.json"),
        log:
            "logs/embed.log",
        localrule: True
        conda:
            ENVIRONMENT
        shell:
            "tokenmill finalize embed --stamp {input:q} 2>&1 | tee {log}"
