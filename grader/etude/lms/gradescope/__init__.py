"""An autograder for Gradescope: the zip that staff upload, and what runs inside it."""
