"""Template expansion: the compiler, parser functions and magic words."""
