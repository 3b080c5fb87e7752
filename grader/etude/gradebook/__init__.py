"""The course's database: roster, variants, work sessions, attempts, events and marks."""
