"""The shape and value of a tree at seeded points, and where it is zero or changes behaviour."""
