"""The record format that every corpus stage reads and writes."""
