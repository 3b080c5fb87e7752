"""A course: its folder, its problems and assignments, its roster and its store."""
