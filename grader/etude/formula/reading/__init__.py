"""Typed text and SymPy expressions turned into trees, and trees written out again."""
