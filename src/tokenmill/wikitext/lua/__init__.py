"""A sandbox for a wiki's Lua modules."""
