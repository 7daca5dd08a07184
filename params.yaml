# Every setting of the workflow, with its default. Edit this file and run again: only the affected
# jobs rerun. Paths are files, directories or glob patterns, absolute or relative to this file.

# Python files that register filters and source kinds.
plugins: []

# Any number of sources, with names of your choice. A source consists of its `paths` and its
# `download`; sources.lock records what was downloaded.
sources:
  wikipedia:
    # MediaWiki XML dumps, plain or compressed. Give all parts together.
    kind: wikipedia
    paths: [workflow/sample/wikipedia]
    download:
      # Files to download; a URL that ends in #sha256=HEX (or sha1, md5) is verified.
      urls: []
      # Database name of the wiki, such as eswiki or ptwikisource.
      wiki: null
      # Dump date, such as 20261201; latest is resolved once and recorded in sources.lock.
      date: latest
      # export (content exports), legacy (pages-articles dumps), or any that has the date.
      layout: any
      # Download only this many of the dump's files, oldest pages first; if unset, all.
      parts: null
    # Namespaces to keep: 0 is articles; Spanish Wikipedia has its lists in 104.
    namespaces: [0]
    # Script to convert a Chinese wiki to; if unset, pages are not converted. One of: zh-hans,
    # zh-hant, zh-cn, zh-tw, zh-hk.
    variant: null
    # Wikitext by template name (or Lua by Module:Name), which overrides the dump's.
    templates: {}
    # Megabytes of XML per extraction job; does not affect the documents.
    slice_mb: 1000
    # Keys of the `filter` section to override for this source.
    filter: {}
    # Passes over this source in the training shards: 2.5 repeats it, 0.3 samples it.
    weight: 1
    # Maximum megabytes of its text in the training shards, repeats included.
    max_mb: null
  books:
    # Project Gutenberg .txt files, also compressed or in archives.
    kind: gutenberg
    paths: [workflow/sample/books]
    download:
      # Files to download; a URL that ends in #sha256=HEX (or sha1, md5) is verified.
      urls: []
      # Project Gutenberg book numbers.
      books: []
      # Also every book by these authors, as in Pérez Galdós; word order, case and accents are
      # ignored.
      authors: []
      # Only the authors' books in these languages; without authors, every book in them.
      languages: []
      # Book numbers to exclude.
      exclude: []
    # Join the lines of hard-wrapped prose; verse, lists and tables keep their line breaks.
    unwrap: true
    # Keep illustration captions as paragraphs; most repeat a line of the text.
    captions: false
    # Keys of the `filter` section to override for this source.
    filter: {}
    # Passes over this source in the training shards: 2.5 repeats it, 0.3 samples it.
    weight: 1
    # Maximum megabytes of its text in the training shards, repeats included.
    max_mb: null
  notes:
    # Text, JSON Lines, CSV, Parquet and Arrow, also compressed or in archives.
    kind: text
    paths: [workflow/sample/text]
    download:
      # Files to download; a URL that ends in #sha256=HEX (or sha1, md5) is verified.
      urls: []
      # Public Hugging Face dataset, as OWNER/NAME.
      dataset: null
      # Glob patterns of the dataset's files, such as data/ast_Latn/train/*.parquet.
      files: []
      # Branch, tag or commit; it is resolved once and recorded in sources.lock.
      revision: main
      # Download only the first files of each pattern, in name order; if unset, all.
      max_files: null
    # JSON field or table column that holds the text.
    field: text
    # Encoding of text-based files; if unset, detected per file.
    encoding: null
    # Format of all files; if unset, detected per file. One of: plain, jsonl, csv.
    format: null
    # A longer text file is split into several documents, at paragraph boundaries.
    max_document_bytes: 4000000
    # Keys of the `filter` section to override for this source.
    filter: {}
    # Passes over this source in the training shards: 2.5 repeats it, 0.3 samples it.
    weight: 1
    # Maximum megabytes of its text in the training shards, repeats included.
    max_mb: null
  web:
    # WARC, WET, HTML and every format of `text`, filtered as web pages.
    kind: web
    paths: [workflow/sample/web]
    download:
      # Files to download; a URL that ends in #sha256=HEX (or sha1, md5) is verified.
      urls: []
      # Public Hugging Face dataset, as OWNER/NAME.
      dataset: null
      # Glob patterns of the dataset's files, such as data/ast_Latn/train/*.parquet.
      files: []
      # Branch, tag or commit; it is resolved once and recorded in sources.lock.
      revision: main
      # Download only the first files of each pattern, in name order; if unset, all.
      max_files: null
    # JSON field or table column that holds the text.
    field: text
    # Encoding of text-based files; if unset, detected per file.
    encoding: null
    # Format of all files; if unset, detected per file. One of: plain, jsonl, csv.
    format: null
    # A longer text file is split into several documents, at paragraph boundaries.
    max_document_bytes: 4000000
    # Main-text extractor for HTML: trafilatura is more accurate, and resiliparse is faster.
    extractor: trafilatura
    # Keys of the `filter` section to override for this source.
    filter: {}
    # Passes over this source in the training shards: 2.5 repeats it, 0.3 samples it.
    weight: 1
    # Maximum megabytes of its text in the training shards, repeats included.
    max_mb: null

# A change here reruns no job.
fetch:
  # Server with the directory layout of dumps.wikimedia.org.
  wikimedia_mirror: https://dumps.wikimedia.org
  # Project Gutenberg mirror; the main site blocks robots.
  gutenberg_mirror: https://gutenberg.pglaf.org
  # URL of pg_catalog.csv or pg_catalog.csv.gz; if unset, the mirror's.
  gutenberg_catalog: null
  # Seconds between requests to the Gutenberg mirror; below 2 only for your own mirror.
  gutenberg_pause: 2
  # Server with the API of the Hugging Face Hub, for datasets.
  huggingface_mirror: https://huggingface.co
  # Your e-mail address or URL. Wikimedia requires it; other sites do not receive it.
  contact: null
  # Maximum retries after consecutive failures that transferred no new bytes.
  retries: 6
  # Seconds before the first retry; the delay doubles each time, up to two minutes.
  backoff: 1
  # Seconds without data after which a connection fails.
  timeout: 60

filter:
  # Codes of the languages to keep; an empty list (on the command line, `any`) keeps all.
  languages: [es]
  # Text files or documents directories from which to learn a language.
  reference: []
  # Repair mojibake, entities, stray markup, Base64 and repeated lines; by default, in `web` and
  # `text` sources.
  repair: null
  # Replace personal data with examples; by default, in `web` and `text` sources.
  mask: null
  # Keep a shorter passage in another language, as a quotation.
  min_foreign_bytes: 300
  # Remove a passage if at least this fraction is in other languages.
  min_foreign_share: 0.85
  # Drop a shorter document.
  min_document_bytes: 40
  # Drop a document with a lower fraction of letters, whitespace excluded.
  min_letter_share: 0.4
  # Drop a document with a higher fraction of control, unassigned and replacement characters.
  max_damaged_share: 0.05
  # Score documents, and drop menus, spam and noise; by default, in `web` sources.
  quality: null
  # Drop a document with a lower quality score.
  min_quality: 0.5
  # Files of domains and URL prefixes whose documents to drop.
  url_blocklist: []
  # Settings of plugin filters, by filter name; false switches one off.
  extra: {}

dedup:
  # Shortest duplicate text to remove, such as a notice that many documents share; shorter documents
  # are removed only as exact copies.
  min_passage_bytes: 120
  # Shortest run of duplicate paragraphs to remove from the middle of a document; half of it
  # suffices at the start or end.
  min_run_bytes: 1000
  # Fraction of duplicate text that makes a document a near copy, which loses its isolated headings
  # too.
  near_copy_share: 0.8
  # Fraction of the words of a duplicate run that may differ from the surviving text.
  max_reworded_share: 0.04

decontaminate:
  # Test sets to remove from the corpus, besides `evaluate.files`.
  files: []
  # JSON fields or columns of the test sets to read, such as `question` or `answers.text`; by
  # default every string.
  fields: []
  # Encoding of the test sets; if unset, detected per file.
  encoding: null
  # Letters in a row that a paragraph must share with a test item; 50 are about 11 words.
  ngram_letters: 50

split:
  # Fraction of each source's text to hold out; 0 holds out nothing.
  validation_share: 0.01
  # Seed that selects the validation text.
  seed: 0
  # Hold out whole `documents` or `blocks`; `auto` is the first for a source with many.
  hold_out: auto
  # Largest size of a block, which consists of whole paragraphs where it can.
  block_bytes: 16384

# The jobs of the stages that compare the whole corpus. A change here affects no output.
scale:
  # Megabytes of text per job; a larger corpus is divided into partitions.
  partition_mb: 8000
  # Memory of each job, in megabytes. A job uses at most one core per 128.
  memory_mb: 2000

# Tokenizers to train or fetch. All are evaluated, and shard.tokenizer selects one.
tokenizers:
  main:
    # byte-bpe is lossless; superword also merges across spaces; char-bpe and word have an unknown
    # token.
    model: byte-bpe
    # Vocabulary size, special tokens included; a small corpus yields fewer entries.
    vocab_size: 50000
    # A pair or word with fewer occurrences gets no entry.
    min_frequency: 2
    # Pre-tokenization pattern: default is GPT-4o's, and gpt2 is GPT-2's.
    split: default
    # Longest token, in bytes (characters for char-bpe and word); if unset, 16,000.
    max_token_length: null
    # Normalize text to Unicode NFC, so that a composed and a decomposed é are one token.
    nfc: false
    # BPE tokenizer to continue, as a file or a Hugging Face name; vocab_size includes its entries.
    extend: null
    # Special tokens, which get the first ids; names such as </s> and <pad> get their usual role.
    special_tokens: []
    # Token that ends a document; if unset, a well-known special token, or else <|endoftext|>.
    end_of_text: null
    # Token that begins a text; if unset, a well-known special token, or else none.
    beginning: null
    # Token that pads a batch; if unset, a well-known special token, or else none.
    padding: null
    # Token for out-of-vocabulary text; if unset, a well-known special token, or else <unk> if the
    # model needs one.
    unknown: null
    # Jinja template that transformers formats conversations with, or a file that contains it.
    chat_template: null
    # Megabytes of text to train on, sampled evenly from all sources.
    sample_mb: 500
    # Multiplier of a source's fraction of the sample, by source name; other sources have 1.
    weights: {}
    # Train on these sources only; an empty list selects all.
    sources: []
    # Seed of the sample.
    seed: 0
    # Treat each line, with its line ending, as a document, as `tokenizers` does with files.
    lines: false
    # superword: fraction of the vocabulary that is learned before merges may cross spaces.
    superword_switch: 0.5
    # superword: maximum number of words in a token.
    superword_max_words: 4
    # word: convert text to lower case.
    lowercase: false
    # word: keep punctuation as tokens, or strip it.
    punctuation: keep
    # word: keep digits, or drop them.
    digits: keep
    # Train on these raw text files, unfiltered, instead of the training split.
    files: []
    # A tokenizer.json to use instead of training; `tokenmill freeze NAME` sets it.
    frozen: null
    # files: JSON field or table column that holds the text.
    field: text
    # files: Encoding of text-based files; if unset, detected per file.
    encoding: null
  gpt2:
    # A tokenizer.json, a Hugging Face name, or a tiktoken name such as o200k_base.
    pretrained: openai-community/gpt2

evaluate:
  # Tokenizer that the others are compared with; on the command line, by default the first.
  baseline: gpt2
  # Phrases to show token by token.
  probes:
    - aprendizaje
    - procesamiento del lenguaje natural
    - inteligencia artificial
    - atención
    - construyamos
    - tokenización
    - Hola, ¿cómo estás?
    - fine tuning
  # Megabytes to measure of the validation split and of each file, sampled evenly.
  sample_mb: 50
  # Additional raw text files to measure, and to remove from the corpus.
  files: []
  # Files with one text in several languages; an empty list uses a built-in paragraph.
  parallel: []
  # files: JSON field or table column that holds the text.
  field: text
  # files: Encoding of text-based files; if unset, detected per file.
  encoding: null

# Small language models, trained with each tokenizer and scored in bits per byte.
proxy:
  # Train the models; this takes minutes per tokenizer.
  enabled: false
  # auto (CUDA, then MPS, then CPU), cuda, cuda:N, mps or cpu.
  device: auto
  # Models per tokenizer, each with its own seed; one model gives no spread.
  seeds: 3
  # Megabytes of training text; if unset, 100 on CUDA and otherwise 1.
  train_mb: null
  # Megabytes to score of the validation split and of each file; if unset, 5 on CUDA and otherwise
  # 0.2.
  evaluate_mb: null
  # Mean bytes of text per window; if unset, 1024 on CUDA and otherwise 256.
  context_bytes: null
  # Transformer blocks; if unset, 6 on CUDA and otherwise 2.
  layers: null
  # Width of the model, a multiple of 64; if unset, 384 on CUDA and otherwise 64.
  width: null

shard:
  # Name of the tokenizer that encodes the corpus.
  tokenizer: main
  # Maximum tokens per shard; a longer document gets its own shard.
  max_tokens: 100000000
  # Token that begins a document, or null for none; auto is the one that the tokenizer's template
  # adds, if any.
  beginning: auto
  # Token that ends a document, if the tokenizer defines none.
  end_of_text: null
  # Shuffle the documents across sources; weights and size limits require it.
  shuffle: true
  # Seed of the documents' order, and of the sample that a fractional weight takes.
  seed: 0

# The embedding benchmark.
embed:
  # Run the benchmark; if false, the report omits its figures.
  enabled: true
  # auto (CUDA, then MPS, then CPU), cuda, cuda:N, mps or cpu.
  device: auto
  # Width of an embedding vector.
  dimensions: 768
  # Tokens per window.
  context: 512
  # Windows per batch; if unset, 1024 on CUDA, 128 on MPS and 22 on a CPU.
  batch_size: null
  # Timed batches per case; if unset, 50 on a GPU, and 2 on a CPU, in float32 only.
  iterations: null
  # Positional encoding to add to the token embedding. One of: learned, sinusoidal, none.
  positions: learned
  # Also time torch.compile; if unset, only on CUDA with a compiler and a million tokens or more.
  compile: null
  # Phrase whose embedding is recorded for the report; needs a tokenizer.
  phrase: En un lugar de la Mancha
  # Seed of the weights and of the window order.
  seed: 0

# Your own values, for your own rules. tokenmill does not validate them.
user: {}
