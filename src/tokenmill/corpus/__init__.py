"""The stages that filter, deduplicate and split documents."""
