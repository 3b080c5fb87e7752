"""The code that runs in the warm interpreter and its children, never in the grader."""
