"""A student's assignment and a submission in, a result of marks out."""
