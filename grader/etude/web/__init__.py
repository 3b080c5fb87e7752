"""The pages. `local` serves practice to one student, and `server` serves it within a course."""
