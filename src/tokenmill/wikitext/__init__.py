"""Convert MediaWiki markup to plain text. This package does not read or write dumps."""
