from practice.fixtures import clock, shared_student, student  # noqa: F401
