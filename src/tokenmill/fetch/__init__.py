"""Downloads of Wikimedia dumps, Gutenberg books and URLs, pinned by a lock file."""
