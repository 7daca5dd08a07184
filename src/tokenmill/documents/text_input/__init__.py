"""Readers for raw input: archives, compression, encodings, and records of text."""
