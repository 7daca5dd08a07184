"""The language filter: CLD2, character n-gram models, and the passages that they remove."""
