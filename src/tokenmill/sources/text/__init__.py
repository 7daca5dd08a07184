"""The user's own text: plain files, JSON Lines and tables."""
