rule train_tokenizer:
    """Train a tokenizer on the training split, or on its own `files`."""
    input:
        get_trigger("train.{name}"),
        get_generated_files("train.{name}"),
        get_training_split,
    output:
        update("data/tokenizers/{name}/tokenizer.json"),
    log:
        "logs/train/{name}.log",
    wildcard_constraints:
        name=TRAINED_TOKENIZERS,
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill train {params.arguments:q} --out {output} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"


rule import_tokenizer:
    """Copy a tokenizer file, or download the tokenizer that encodes the shards."""
    input:
        get_trigger("train.{name}"),
        get_generated_files("train.{name}"),
    output:
        update("data/tokenizers/{name}/tokenizer.json"),
    log:
        "logs/train/{name}.log",
    wildcard_constraints:
        name=REQUIRED_IMPORTS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments=get_arguments,
    shell:
        "tokenmill import-tokenizer {params.arguments:q} --out {output} "
        "--stamp {input:q} 2>&1 | tee {log}"


rule import_optional_tokenizer:
    """Download a tokenizer that serves only for comparison, if the network allows."""
    input:
        get_trigger("train.{name}"),
    output:
        update("data/tokenizers/.stamps/{name}.json"),
    log:
        "logs/train/{name}.log",
    wildcard_constraints:
        name=OPTIONAL_IMPORTS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        arguments=get_arguments,
    shell:
        "tokenmill import-tokenizer {params.arguments:q} --optional "
        "--out data/tokenizers/{wildcards.name}/tokenizer.json "
        "--stamp {input:q} 2>&1 | tee {log}"


rule require_optional_tokenizer:
    """Provide an optional tokenizer to a rule that needs its file, or fail with the cause."""
    input:
        rules.import_optional_tokenizer.output,
    output:
        update("data/tokenizers/{name}/tokenizer.json"),
    log:
        "logs/train/{name}.required.log",
    wildcard_constraints:
        name=OPTIONAL_IMPORTS,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "test -e {output} || (tee {log} < data/tokenizers/{wildcards.name}/unavailable.json; false)"


rule train:
    """Delete the tokenizers that params.yaml no longer lists."""
    input:
        get_trigger("train"),
        get_member_outputs("train"),
    output:
        update("data/tokenizers/.stamps/_stage.json"),
    log:
        "logs/train.log",
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        "tokenmill finalize train --stamp {input:q} 2>&1 | tee {log}"


rule evaluate:
    """Measure each tokenizer on the validation split."""
    input:
        get_trigger("evaluate"),
        get_generated_files("evaluate"),
        "data/split/validation/_ledger.json",
        rules.train.output,
        get_member_outputs("evaluate"),
    output:
        update("data/evaluation/evaluation.json"),
    log:
        "logs/evaluate.log",
    conda:
        ENVIRONMENT
    threads: get_threads
    resources:
        **RESOURCES,
    params:
        arguments=get_arguments,
    shell:
        "tokenmill evaluate data/split/validation {params.arguments:q} --out {output} "
        "--jobs {threads} --stamp {input:q} 2>&1 | tee {log}"
