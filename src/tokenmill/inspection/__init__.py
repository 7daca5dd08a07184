"""Terminal summaries of stage outputs, and the lineage of one document from raw text to tokens."""
