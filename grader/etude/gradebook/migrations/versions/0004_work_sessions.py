"""Work sessions, in place of the course's drafts and clocks and of practice's own tables.

Practice had a separate history of migrations, with one revision. Its tables are in a student's
practice file, and in a course that has been served or backed up.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_KEPT = ("responses", "outcomes", "mistakes")
_FROM_COURSE = (
    # When an exam was collected was not kept. Its deadline comes from the policy in any case.
    "INSERT INTO work_sessions (id, student, purpose, assignment, started, deadline, finished)"
    " SELECT assignment || '/' || student, student, 'assignment', assignment, started,"
    " CASE WHEN collected THEN started END, CASE WHEN collected THEN started END FROM clocks",
    "INSERT INTO work_sessions (id, student, purpose, assignment)"
    " SELECT DISTINCT assignment || '/' || student, student, 'assignment', assignment FROM drafts"
    " WHERE assignment || '/' || student NOT IN (SELECT id FROM work_sessions)",
    "INSERT INTO work_drafts SELECT assignment || '/' || student, field, draft FROM drafts",
    "DROP TABLE clocks",
    "DROP TABLE drafts",
)
_FROM_PRACTICE = (
    "INSERT INTO work_sessions (id, student, purpose, started, deadline, finished)"
    " SELECT id, student, CASE WHEN is_exam THEN 'mock exam' ELSE 'exercise' END,"
    " started, deadline, finished FROM practice_sittings",
    "INSERT INTO work_drafts SELECT sitting, field, draft FROM old_responses",
    "INSERT INTO practice_sessions SELECT id, title, topic, marked, items FROM practice_sittings",
    "INSERT INTO practice_responses SELECT sitting, field, response FROM old_responses",
    "INSERT INTO practice_outcomes SELECT * FROM old_outcomes",
    "INSERT INTO practice_mistakes SELECT * FROM old_mistakes",
    *(f"DROP TABLE old_{table}" for table in _KEPT),
    "DROP TABLE practice_sittings",
    "DROP TABLE practice_version",
)


def upgrade() -> None:
    has_practice = sa.inspect(op.get_bind()).has_table("practice_sittings")
    if has_practice:
        for table in _KEPT:  # copied, since a renamed table keeps the names of its constraints
            op.execute(f"CREATE TABLE old_{table} AS SELECT * FROM practice_{table}")
            op.drop_table(f"practice_{table}")
    else:
        columns = _required(student=sa.String, exam_date=sa.Date)
        op.create_table("practice_plans", *columns, sa.PrimaryKeyConstraint("student"))
    _create_tables()
    for statement in (*_FROM_COURSE, *(_FROM_PRACTICE if has_practice else ())):
        op.execute(statement)


def _create_tables() -> None:
    name, real, text, blob = sa.String, sa.Double, sa.Text, sa.LargeBinary
    op.create_table(
        "work_sessions",
        *_required(id=name, student=name, purpose=name),
        sa.Column("assignment", name),
        *(sa.Column(time, real) for time in ("started", "deadline", "finished")),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("ix_work_sessions_student", "work_sessions", ["student"])
    op.create_index("ix_work_sessions_purpose_finished", "work_sessions", ["purpose", "finished"])
    _per_session("work_drafts", ["field"], draft=text)
    _per_session("practice_sessions", [], title=name, topic=name, marked=sa.Boolean, items=blob)
    _per_session("practice_responses", ["field"], response=blob)
    outcome = {"skills": sa.JSON, "time": real, "score": real, "rating": sa.Integer}
    _per_session("practice_outcomes", ["problem"], topic=name, **outcome)
    _per_session("practice_mistakes", ["problem", "name"], feedback=text, time=real)


def _per_session(table: str, key: list[str], **types: Any) -> None:
    op.create_table(
        table,
        *_required(session=sa.String, **dict.fromkeys(key, sa.String), **types),
        sa.PrimaryKeyConstraint("session", *key),
        sa.ForeignKeyConstraint(["session"], ["work_sessions.id"]),
    )


def _required(**types: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]
