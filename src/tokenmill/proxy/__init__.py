"""Proxy models: tokenizers and corpora ranked by the bits per byte of a small GPT."""
