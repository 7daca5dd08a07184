# Preset eswiki: all of Spanish Wikipedia, a download of several gigabytes. Its tokenizer is
# compared with one that learns from eleven classics, with GPT-2's and with GPT-4o's.
extends: es-classics
sources:
  wikipedia:
    paths: []
    download:
      wiki: eswiki
    namespaces: [0, 104]
tokenizers:
  main:
    sample_mb: 500
    sources: [wikipedia]
  classics:
    sources: [books]
  gpt4o:
    pretrained: o200k_base
