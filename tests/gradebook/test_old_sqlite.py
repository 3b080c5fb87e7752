"""Many systems that are still supported have a SQLite before 3.35, which lacks RETURNING."""

import sqlalchemy as sa

from support import etude, grade, make_course


def test_a_course_is_built_graded_and_backed_up_without_returning(tmp_path, monkeypatch):
    # SQLAlchemy adds RETURNING by itself only where this version allows it.
    monkeypatch.setattr("sqlite3.dbapi2.sqlite_version_info", (3, 26, 0))
    sent = []

    def note(_connection, _cursor, statement, *_):
        sent.append(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", note)
    try:
        course = make_course(tmp_path / "course")
        etude(course, "build", "example", "--solved", "--format", "py", "--out", "in")
        assert grade(course, "example", "in")["ann"]["points"] == 10
        etude(course, "backup", "backup.zip")
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", note)
    assert any(each.startswith("INSERT INTO shared_data") for each in sent)
    assert [each for each in sent if "RETURNING" in each] == []
