"""The work of the course server: who may do what, handing in, marking, and review."""
