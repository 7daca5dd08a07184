"""Pre-tokenization, training, file formats and evaluation of tokenizers."""
