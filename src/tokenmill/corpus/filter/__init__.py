"""The stage that drops other languages, short documents and non-text data."""
