# Preset quijote: one book, and a tokenizer of 25,000 entries.
sources:
  wikipedia: null
  books:
    paths: []
    download:
      books: [2000]  # Project Gutenberg numbers; this is Cervantes, Don Quijote
  notes: null
  web: null
tokenizers:
  main:
    vocab_size: 25000
