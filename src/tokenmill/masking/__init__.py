"""Detection of personal data, and its replacement with reserved examples."""
