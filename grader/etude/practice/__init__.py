"""Practice: fresh exercises, mock exams, and the schedule that says what to study next."""
