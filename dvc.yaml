# Settings belong in params.yaml.
#
# DVC cannot watch installed code, library versions or the paths that params.yaml names. So `keys`
# always runs: it hashes all of those into one small file a stage, and each stage depends on its
# file. A stage then asks Snakemake for its jobs, and work that is already done is not repeated.
# The keys cover the settings too: `params` would make DVC fail on a section that is omitted.
# The last stage also builds the Snakefile's rule `all`, which can name the outputs of your rules.
stages:
  keys:
    desc: Hash the inputs, settings and code of each stage
    cmd: tokenmill keys
    always_changed: true
    outs:
      - data/keys
  fetch:
    desc: Download dumps, books and URLs
    cmd: tokenmill run fetch
    deps:
      - data/keys/fetch
    outs:
      - data/fetched:
          persist: true
  extract:
    desc: Raw files to documents
    cmd: tokenmill run extract
    deps:
      - data/keys/extract
      - data/fetched
    outs:
      - data/extracted:
          persist: true
  filter:
    desc: Drop other languages and what is not text
    cmd: tokenmill run filter
    deps:
      - data/keys/filter
      - data/extracted
    outs:
      - data/filtered:
          persist: true
  dedup:
    desc: Drop repeated documents and passages
    cmd: tokenmill run dedup
    deps:
      - data/keys/dedup
      - data/filtered
    outs:
      - data/deduplicated:
          persist: true
  decontaminate:
    desc: Drop the paragraphs that test sets share, if there are test sets
    cmd: tokenmill run decontaminate
    deps:
      - data/keys/decontaminate
      - data/deduplicated
    outs:
      - data/decontaminated:
          persist: true
  split:
    desc: Set validation text aside
    cmd: tokenmill run split
    deps:
      - data/keys/split
      - data/deduplicated
      - data/decontaminated
    outs:
      - data/split:
          persist: true
  train:
    desc: Train or fetch each tokenizer
    cmd: tokenmill run train
    deps:
      - data/keys/train
      - data/split
    outs:
      - data/tokenizers:
          persist: true
  evaluate:
    desc: Measure each tokenizer on unseen text
    cmd: tokenmill run evaluate
    deps:
      - data/keys/evaluate
      - data/split
      - data/tokenizers
    outs:
      - data/evaluation:
          persist: true
  shard:
    desc: Encode the corpus as Arrow shards
    cmd: tokenmill run shard
    deps:
      - data/keys/shard
      - data/split
      - data/tokenizers
    outs:
      - data/shards:
          persist: true
  embed:
    desc: Time the input layer on the shards
    cmd: tokenmill run embed
    deps:
      - data/keys/embed
      - data/tokenizers
      - data/shards
    outs:
      - data/benchmark:
          persist: true
  report:
    desc: Write the report, the metrics and the plots
    cmd: tokenmill run report all
    deps:
      - data/keys/report
      - data/extracted
      - data/filtered
      - data/deduplicated
      - data/decontaminated
      - data/split
      - data/tokenizers
      - data/evaluation
      - data/shards
      - data/benchmark
    params:
      - sources
    outs:
      - results/.stamps:
          persist: true
      - results/report.html:
          persist: true
      - results/metrics.json:
          persist: true
      - results/plots:
          persist: true
metrics:
  - results/metrics.json
plots:
  - results/plots/corpus.csv:
      title: Text left after each stage
      template: bar_horizontal
      x: megabytes
      y: stage
  - results/plots/tokenizers.csv:
      title: Bytes per token on validation text
      template: bar_horizontal
      x: bytes_per_token
      y: tokenizer
  - results/plots/embedding.csv:
      title: Embedding throughput
      template: bar_horizontal
      x: tokens_per_second
      y: case
