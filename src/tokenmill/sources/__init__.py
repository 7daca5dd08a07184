"""Extraction of documents from MediaWiki dumps, Gutenberg books and text files."""
