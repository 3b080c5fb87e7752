"""What staff do with a course: build, grade, review, export and report."""
