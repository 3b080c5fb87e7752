"""The pages. `local` serves practice to one student, and `hosted` serves it within a course."""
