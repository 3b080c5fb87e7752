"""The problem bank, assignment files, and each student's variants."""
