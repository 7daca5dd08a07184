"""Extraction of documents from MediaWiki XML dumps."""
