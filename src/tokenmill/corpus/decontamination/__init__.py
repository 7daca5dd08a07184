"""Decontamination: the removal of test sets from the corpus."""
