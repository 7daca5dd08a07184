"""Removal of exact copies, near copies and duplicate paragraphs; unique text is kept."""
