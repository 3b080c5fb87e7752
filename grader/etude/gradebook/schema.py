"""The store's tables. A change here needs a migration in migrations/versions."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy import Column, ForeignKey, Index, Table

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

students = Table(
    "students",
    metadata,
    Column("id", sa.String, primary_key=True),
    Column("name", sa.Text, nullable=False),
    Column("email", sa.Text, nullable=False),
    Column("aliases", sa.JSON, nullable=False),
    Column("active", sa.Boolean, nullable=False),
)

# Each assignment as it was handed out.
assignments = Table(
    "assignments",
    metadata,
    Column("id", sa.String, primary_key=True),
    Column("record", sa.LargeBinary, nullable=False),
)

# What a whole class shares of one problem: its data files and its code parts' inputs.
shared_data = Table(
    "shared_data",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("assignment", sa.String, nullable=False),
    Column("problem", sa.String, nullable=False),
    Column("files", sa.LargeBinary, nullable=False),
    Column("cases", sa.LargeBinary, nullable=False),
    Column("public", sa.JSON(none_as_null=True)),
    Column("built_in", sa.JSON(none_as_null=True)),
)

# A redraw adds rows with the next `draw`; the earlier ones stay.
variants = Table(
    "variants",
    metadata,
    Column("assignment", sa.String, primary_key=True),
    Column("variant_owner", sa.String, primary_key=True),
    Column("problem", sa.String, primary_key=True),
    Column("draw", sa.Integer, primary_key=True),
    Column("current", sa.Boolean, nullable=False),
    Column("shared_data", ForeignKey("shared_data.id"), nullable=False),
    Column("params", sa.LargeBinary, nullable=False),
    Column("orders", sa.JSON, nullable=False),
    Column("cases", sa.LargeBinary, nullable=False),
    Column("record", sa.LargeBinary),
)

# Digests of the files that `build` wrote, so that it never replaces one that was edited.
handouts = Table("handouts", metadata, Column("digest", sa.String, primary_key=True))

submissions = Table(
    "submissions",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("assignment", sa.String, nullable=False),
    Column("student", ForeignKey("students.id"), nullable=False),
    Column("digest", sa.String, nullable=False),
    Column("received_at", sa.DateTime(timezone=True), nullable=False),
    Column("content", sa.LargeBinary, nullable=False),
    Column("submitted_at", sa.String),
    Column("marked_late", sa.Boolean, nullable=False),
    Column("serial", sa.BigInteger),
    Index(None, "assignment", "student"),
)

# Grading again adds a row whenever the result differs.
results = Table(
    "results",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("submission", ForeignKey("submissions.id"), nullable=False, index=True),
    Column("graded_at", sa.DateTime(timezone=True), nullable=False),
    Column("result", sa.LargeBinary, nullable=False),
)

# The log, to which rows are only ever added. An empty `student` is the whole class.
events = Table(
    "events",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("assignment", sa.String, nullable=False),
    Column("student", sa.String, nullable=False),
    Column("event", sa.Text, nullable=False),  # a GradebookEvent, as JSON
    Index(None, "assignment", "student"),
)

# Which course a database that is reached by URL belongs to.
owner = Table("owner", metadata, Column("fingerprint", sa.String, primary_key=True))

# The rest is for the server and practice. Its times are seconds since 1970.

# A link is made from the course's secret and the salt, so these rows alone let nobody in.
links = Table(
    "links",
    metadata,
    Column("person", sa.String, primary_key=True),
    Column("is_staff", sa.Boolean, primary_key=True),
    Column("salt", sa.String, nullable=False),
    Column("digest", sa.String, nullable=False, index=True),
)

# Marking that is still to be done. A server holds a job only while it renews the lease.
jobs = Table(
    "jobs",
    metadata,
    Column("id", sa.Integer, primary_key=True),
    Column("assignment", sa.String, nullable=False),
    Column("student", ForeignKey("students.id"), nullable=False),
    Column("again", sa.Boolean, nullable=False),
    Column("failures", sa.Integer, nullable=False, default=0),
    Column("lease", sa.String, nullable=False, default=""),
    Column("leased_until", sa.Double, nullable=False, default=0),
)

# See work_sessions.py. A student's own practice file has no roster, and its `student` is empty.
work_sessions = Table(
    "work_sessions",
    metadata,
    Column("id", sa.String, primary_key=True),
    Column("student", sa.String, nullable=False, index=True),
    Column("purpose", sa.String, nullable=False),
    Column("assignment", sa.String),
    Column("started", sa.Double),
    Column("deadline", sa.Double),
    Column("finished", sa.Double),
    Index(None, "purpose", "finished"),
)


def _per_session(name: str, *keys: str, **types: Any) -> Table:
    """Make a table of rows that belong to a work session, and differ in their `keys`."""
    return Table(
        name,
        metadata,
        Column("session", ForeignKey("work_sessions.id"), primary_key=True),
        *(Column(key, sa.String, primary_key=True) for key in keys),
        *(Column(column, kind, nullable=False) for column, kind in types.items()),
    )


work_drafts = _per_session("work_drafts", "field", draft=sa.Text)

# What practice adds to a work session. See practice/records.py.
practice_sessions = _per_session(
    "practice_sessions", title=sa.String, topic=sa.String, marked=sa.Boolean, items=sa.LargeBinary
)
practice_responses = _per_session("practice_responses", "field", response=sa.LargeBinary)
practice_outcomes = _per_session(
    "practice_outcomes",
    "problem",
    topic=sa.String,
    skills=sa.JSON,
    time=sa.Double,
    score=sa.Double,
    rating=sa.Integer,
)
practice_mistakes = _per_session(
    "practice_mistakes", "problem", "name", feedback=sa.Text, time=sa.Double
)
practice_plans = Table(
    "practice_plans",
    metadata,
    Column("student", sa.String, primary_key=True),
    Column("exam_date", sa.Date, nullable=False),
)
