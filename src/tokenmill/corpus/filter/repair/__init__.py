"""Repair of text that an earlier conversion damaged or left residue in."""
