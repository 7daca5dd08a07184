"""File, process, array and formatting utilities that all packages share."""
