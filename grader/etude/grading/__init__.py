"""Grading: one paper, a whole class, and what a person decides afterwards."""
