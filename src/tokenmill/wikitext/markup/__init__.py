"""Kernels that scan wikitext and convert its markup to plain text."""
