"""Extraction of Project Gutenberg books, without boilerplate, production notes and markup."""
